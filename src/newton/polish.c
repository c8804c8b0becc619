/* Newton's method with w, the margins and ∇f in wide numbers. A step is then the residual ∇f in the
 * units of w, and so measures the error, provided that the curvature holds along it. */
#include "newton/polish.h"

#include <float.h>

#include "base/vector.h"

enum { MAX_STEPS = 400, MAX_IDLE_STEPS = 6, MAX_BISECTIONS = 200 };
static const double W_ACCURACY = 1e-10, F_ACCURACY = 1e-20, CG_TOLERANCE = 1e-14;
/* A margin that moves by this share of the loss's bend leaves the curvature as it was. */
static const double SMALL_MOVE = 1e-6;

struct polish {
    struct plg_sum *at;
    struct plg_linear *linear;
    struct plg_wide *w, *gradient;
    double *margins;      /* less the label, unless the loss is logistic */
    double *step, *moves; /* of w, and of each margin */
    double decrement;     /* step·∇f, which is twice the fall that it predicts */
    double rounding;      /* of an f that is summed in doubles */
    bool regular;         /* the curvature has full rank */
};

static bool is_logistic(const struct plg_sum *at)
{
    return at->problem->loss.kind == PLG_LOSS_LOGISTIC;
}

static struct plg_wide margin_at_zero(const struct plg_sum *at, size_t i)
{
    return plg_widen(is_logistic(at) ? 0 : -at->rows.labels[i]);
}

static struct plg_loss_point loss_at(const struct plg_sum *at, size_t i, double margin)
{
    return plg_loss_at(&at->problem->loss, margin, is_logistic(at) ? at->rows.labels[i] : 0);
}

/* sum + a·x */
static struct plg_wide add_dot(struct plg_wide sum, struct plg_row a, const double *x)
{
    for (size_t k = 0; k < a.count; k++)
        sum = plg_wide_add_times(sum, a.values[k], plg_widen(x[a.columns[k]]));
    return sum;
}

static double f_from(const struct plg_sum *at, struct plg_wide losses, const double *w)
{
    return losses.high / (double)at->n + at->lambda / 2 * plg_dot(at->d, w, w);
}

double plg_polished_f(const struct plg_sum *at, const double *w)
{
    struct plg_wide losses = {0};
    for (size_t i = 0; i < at->n; i++) {
        const double margin = add_dot(margin_at_zero(at, i), plg_data_row(&at->rows, i), w).high;
        const double loss = plg_loss_value(&at->problem->loss, loss_at(at, i, margin));
        losses = plg_wide_add(losses, plg_widen(loss));
    }
    return f_from(at, losses, w);
}

/* Adds the sample to the gradient, and returns its loss. */
static double visit(struct polish *p, size_t i)
{
    struct plg_sum *at = p->at;
    const struct plg_row a = plg_data_row(&at->rows, i);
    struct plg_wide margin = margin_at_zero(at, i);
    double size = 0;
    for (size_t k = 0; k < a.count; k++) {
        margin = plg_wide_add_times(margin, a.values[k], p->w[a.columns[k]]);
        size += fabs(a.values[k] * p->w[a.columns[k]].high);
    }
    const struct plg_loss_point point = loss_at(at, i, p->margins[i] = margin.high);
    const struct plg_wide slope = is_logistic(at) || point.h == 0
                                      ? plg_widen(point.p)
                                      : plg_wide_multiply(plg_widen(point.h), margin);
    for (size_t k = 0; k < a.count; k++)
        p->gradient[a.columns[k]] =
            plg_wide_add_times(p->gradient[a.columns[k]], a.values[k], slope);
    at->slopes[i] = point.p;
    at->curvatures[i] = point.h;
    p->rounding +=
        DBL_EPSILON * size * (fabs(point.p) + point.h * DBL_EPSILON * size) / (double)at->n;
    return plg_loss_value(&at->problem->loss, point);
}

/* Leaves p->at as plg_sum_evaluate() would. */
static void evaluate(struct polish *p)
{
    struct plg_sum *at = p->at;
    for (size_t k = 0; k < at->d; k++) {
        at->w[k] = p->w[k].high;
        p->gradient[k] = plg_wide_multiply(plg_widen(at->lambda * (double)at->n), p->w[k]);
    }
    struct plg_wide losses = {0};
    p->rounding = 0;
    for (size_t i = 0; i < at->n; i++)
        losses = plg_wide_add(losses, plg_widen(visit(p, i)));
    for (size_t k = 0; k < at->d; k++)
        at->gradient[k] = p->gradient[k].high / (double)at->n;
    at->f = f_from(at, losses, at->w);
    at->evaluated = false;
}

static enum plg_status factor(struct polish *p, const struct plg_work *work,
                              struct plg_error *error)
{
    PLG_TRY(plg_linear_prepare(p->linear, plg_sum_curvature(p->at), work, error));
    p->regular = p->linear->direct ? p->linear->rank == p->at->d : p->at->lambda > 0;
    return PLG_OK;
}

/* Gives Huber's outliers this share of the curvature of the parabola that bounds their loss. */
static enum plg_status lend(struct polish *p, double share, const struct plg_work *work,
                            struct plg_error *error)
{
    struct plg_sum *at = p->at;
    for (size_t i = 0; i < at->n; i++)
        if (loss_at(at, i, p->margins[i]).h == 0)
            at->curvatures[i] = share * at->slopes[i] / p->margins[i];
    return plg_linear_prepare(p->linear, plg_sum_curvature(at), work, error);
}

/* A small share gives the best step, but one that is too small is lost in the factorisation's
 * rounding, and a direction with it. */
static enum plg_status lend_least(struct polish *p, const struct plg_work *work,
                                  struct plg_error *error)
{
    double share = 1e-9;
    PLG_TRY(lend(p, share, work, error));
    if (!p->linear->direct || p->linear->rank == p->at->d)
        return PLG_OK;
    PLG_TRY(lend(p, 1, work, error));
    const size_t full_rank = p->linear->rank;
    do {
        PLG_TRY(lend(p, share, work, error));
        share *= 1e3;
    } while (p->linear->rank < full_rank && share < 2);
    return PLG_OK;
}

static enum plg_status find_step(struct polish *p, const struct plg_work *work,
                                 struct plg_error *error)
{
    struct plg_sum *at = p->at;
    PLG_TRY(factor(p, work, error));
    if (!p->regular && at->problem->loss.kind == PLG_LOSS_HUBER)
        PLG_TRY(lend_least(p, work, error));
    PLG_TRY(plg_linear_solve(p->linear, at->gradient, CG_TOLERANCE, p->step, work, error));
    p->decrement = fabs(plg_dot(at->d, at->gradient, p->step));
    for (size_t i = 0; i < at->n; i++)
        p->moves[i] = add_dot(plg_widen(0), plg_data_row(&at->rows, i), p->step).high;
    return PLG_OK;
}

/* Whether f is as good as quadratic along the step. */
static bool curvature_holds(const struct polish *p)
{
    const struct plg_loss *loss = &p->at->problem->loss;
    for (size_t i = 0; loss->kind != PLG_LOSS_SQUARE && i < p->at->n; i++) {
        const double h = loss_at(p->at, i, p->margins[i]).h;
        const double moved = loss_at(p->at, i, p->margins[i] - p->moves[i]).h;
        const double bend = is_logistic(p->at) ? 1 : loss->delta;
        const bool crosses = fabs(p->moves[i]) > fabs(p->margins[i]);
        if (fabs(p->moves[i]) > SMALL_MOVE * bend && (h != moved || (h == 0 && crosses)))
            return false;
    }
    return true;
}

static bool falls_at(const struct polish *p, double length)
{
    const struct plg_sum *at = p->at;
    double sum = 0;
    for (size_t i = 0; i < at->n; i++)
        sum +=
            p->moves[i] * (at->slopes[i] - loss_at(at, i, p->margins[i] - length * p->moves[i]).p);
    return sum / (double)at->n + length * at->lambda * plg_dot(at->d, p->step, p->step) <
           p->decrement;
}

/* Where f is least along the step. Huber's bend can be a very small share of it. */
static double best_length(const struct polish *p)
{
    const double accuracy = is_logistic(p->at) ? 0.01 : DBL_EPSILON;
    double low = is_logistic(p->at) ? 1e-30 : 1e-80, high = is_logistic(p->at) ? 8 : 1e30;
    for (int k = 0; k < MAX_BISECTIONS && high > low * (1 + accuracy); k++) {
        const double middle = high > 2 * low ? sqrt(low * high) : (low + high) / 2;
        *(falls_at(p, middle) ? &low : &high) = middle;
    }
    return high;
}

/* The length of the part of ∇f that the step does not answer: in the equations that a factorisation
 * left out, or all that conjugate gradients left. */
static double unanswered(const struct polish *p)
{
    const struct plg_sum *at = p->at;
    if (p->linear->direct && p->linear->rank == at->d)
        return 0;
    plg_curvature_times(plg_sum_curvature(at), p->step, at->spare);
    return plg_distance(at->d, at->spare, at->gradient);
}

/* Without λ nothing bounds the error, so each entry of ∇f must be as small as its terms' rounding.
 */
static bool is_stationary(const struct polish *p, double first_f)
{
    const struct plg_sum *at = p->at;
    const double typical = 1e-14 * sqrt(first_f * at->problem->loss.C);
    plg_zero(at->d, at->spare);
    for (size_t i = 0; i < at->n; i++) {
        const struct plg_row a = plg_data_row(&at->rows, i);
        for (size_t k = 0; k < a.count; k++)
            at->spare[a.columns[k]] += fabs(a.values[k]) * (fabs(at->slopes[i]) + typical);
    }
    for (size_t k = 0; k < at->d; k++)
        if (!(fabs(p->gradient[k].high) <= 1e-12 * at->spare[k] ||
              (is_logistic(at) && fabs(at->gradient[k]) <= 1e-20 * at->spare[k] / typical)))
            return false;
    return true;
}

/* f is λ-strongly convex, so a gradient g can hide at most ‖g‖/λ of w and ‖g‖²/2λ of f. */
static void judge(const struct polish *p, bool quadratic, double first_f,
                  struct plg_optimum *optimum)
{
    const struct plg_sum *at = p->at;
    const double size = plg_norm(at->d, at->w), left = unanswered(p);
    const bool flat = p->decrement <= F_ACCURACY * (at->f + F_ACCURACY * first_f);
    const bool still = plg_norm(at->d, p->step) <= W_ACCURACY * size ||
                       p->decrement <= DBL_EPSILON * DBL_EPSILON * DBL_EPSILON * at->f;
    if (at->lambda > 0)
        optimum->found = flat && quadratic && left * left <= 1e-12 * at->lambda * at->f;
    else
        optimum->found = flat && (left == 0 || is_stationary(p, first_f));
    optimum->unique = optimum->found && p->regular && quadratic && still &&
                      left <= 100 * W_ACCURACY * at->lambda * size;
    optimum->f = at->f;
    optimum->floor = F_ACCURACY * F_ACCURACY * first_f;
    optimum->cancels = p->rounding > 1e-14 * at->f;
    plg_copy(at->d, at->w, optimum->w);
}

/* Without λ, Huber's minimum may be flat on one side of a sample that sits on the bend. */
static enum plg_status check_edges(struct polish *p, struct plg_optimum *optimum,
                                   const struct plg_work *work, struct plg_error *error)
{
    struct plg_sum *at = p->at;
    if (!optimum->unique || at->lambda > 0 || at->problem->loss.kind != PLG_LOSS_HUBER)
        return PLG_OK;
    for (size_t i = 0; i < at->n; i++)
        if (fabs(p->margins[i]) > (1 - SMALL_MOVE) * at->problem->loss.delta)
            at->curvatures[i] = 0;
    PLG_TRY(factor(p, work, error));
    optimum->unique = p->regular;
    return PLG_OK;
}

enum plg_status plg_polish(struct plg_sum *at, struct plg_linear *linear, double first_f,
                           struct plg_optimum *optimum, struct plg_arena *arena,
                           const struct plg_work *work, struct plg_error *error)
{
    struct polish p = {.at = at,
                       .linear = linear,
                       .w = PLG_NEW(arena, struct plg_wide, at->d),
                       .gradient = PLG_NEW(arena, struct plg_wide, at->d),
                       .margins = PLG_NEW(arena, double, at->n),
                       .step = PLG_NEW(arena, double, at->d),
                       .moves = PLG_NEW(arena, double, at->n)};
    PLG_TRY(plg_arena_check(arena, "solving for w*", error));
    for (size_t k = 0; k < at->d; k++)
        p.w[k] = plg_widen(optimum->w[k]);
    for (int steps = 0, idle = 0; steps < MAX_STEPS && idle < MAX_IDLE_STEPS; steps++) {
        evaluate(&p);
        PLG_TRY(find_step(&p, work, error));
        const bool quadratic = curvature_holds(&p);
        judge(&p, quadratic, first_f, optimum);
        if (optimum->unique || (optimum->found && !p.regular) || !isfinite(p.decrement))
            break;
        idle += optimum->found || (quadratic && p.decrement <= F_ACCURACY * at->f);
        const bool stiffened = !p.regular && at->problem->loss.kind == PLG_LOSS_HUBER;
        const double length = quadratic && !stiffened ? 1 : best_length(&p);
        for (size_t k = 0; k < at->d; k++)
            p.w[k] = plg_wide_add_times(p.w[k], -length, plg_widen(p.step[k]));
    }
    return check_edges(&p, optimum, work, error);
}
