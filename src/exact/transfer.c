#include "exact/transfer.h"

#include <float.h>
#include <lapacke.h>

#include "base/vector.h"
#include "exact/design.h"

enum { MOST_FEATURES = 128 };

/* Below these shares, a misfit and an eigenvalue are rounding. */
static const double MISFIT_ROUNDING = 1e-10, EIGENVALUE_ROUNDING = 1e-10;

enum plg_status plg_transfer_start(struct plg_transfer *transfer, const struct plg_policy *policy,
                                   double gamma, enum plg_row_kind kind,
                                   const struct plg_work *work, struct plg_arena *arena,
                                   struct plg_error *error)
{
    const struct plg_mdp *mdp = policy->env->mdp;
    const size_t dim = policy->dim;
    *transfer = (struct plg_transfer){.kind = kind,
                                      .w_star = PLG_NEW(arena, double, dim),
                                      .difference = PLG_NEW(arena, double, dim),
                                      .last_visits = PLG_NEW(arena, double, mdp->states),
                                      .last_log_pi = PLG_NEW(arena, double, mdp->pairs)};
    if (plg_finite_of(policy)->kind == PLG_POLICY_LOG_LINEAR && dim <= MOST_FEATURES) {
        transfer->grams = PLG_NEW(arena, double, (3 * dim * dim));
        transfer->eigenvalues = PLG_NEW(arena, double, dim);
    }
    return plg_comparator_start(&transfer->comparator, policy, gamma, work, arena, error);
}

static double best_occupancy(const struct plg_transfer *t, size_t s)
{
    return (1 - t->comparator.truth->exact.objective.gamma) * t->comparator.best_visits[s];
}

/* a/b, where what never happens counts for nothing. */
static double ratio(double a, double b)
{
    return a == 0 ? 0 : a / b;
}

/* Leaves (1−γ) w·x for each action in `by_action`. */
static const double *predict(const struct plg_transfer *t, size_t s, const double *w)
{
    const struct plg_finite_exact *f = t->comparator.truth;
    const struct plg_policy *policy = f->exact.policy;
    (t->kind == PLG_ROW_FEATURE ? plg_finite_of(policy)->map->push : plg_table_dot_scores)(
        f->table, s, w + plg_window_of(policy, s), f->by_action, f->scratch);
    plg_scale(f->mdp->actions, 1 - f->exact.objective.gamma, f->by_action);
    return f->by_action;
}

static void add_misfit(struct plg_transfer *t)
{
    const struct plg_finite_exact *f = t->comparator.truth;
    const size_t actions = f->mdp->actions;
    const double size = f->mdp->reward_bound / (1 - f->exact.objective.gamma);
    double bias = 0, approx = 0, worst = 0;
    for (size_t s = 0; s < f->mdp->states; s++) {
        if (!plg_acts_in(f, s))
            continue;
        const double *fit = predict(t, s, t->w_star);
        for (size_t a = 0, pair = s * actions; a < actions; a++, pair++) {
            const double miss =
                fit[a] - (t->kind == PLG_ROW_FEATURE ? f->values.Q[pair]
                                                     : plg_advantage(&f->values, s, pair));
            bias += best_occupancy(t, s) / (double)actions * miss * miss;
            approx += plg_occupancy(f, s) * f->table->probability[pair] * miss * miss;
            worst = fmax(worst, fabs(miss));
        }
    }
    if (worst <= MISFIT_ROUNDING * size)
        return;
    t->misfits = true;
    t->bias = fmax(t->bias, bias);
    t->approx = fmax(t->approx, approx);
}

static void add_solver_error(struct plg_transfer *t, const double *w)
{
    const struct plg_finite_exact *f = t->comparator.truth;
    const size_t dim = f->exact.policy->dim, actions = f->mdp->actions;
    if (plg_distance(dim, w, t->w_star) <= MISFIT_ROUNDING * plg_norm(dim, t->w_star))
        return;
    plg_copy(dim, w, t->difference);
    plg_axpy(dim, -1, t->w_star, t->difference);
    double stat = DBL_MIN; /* an error where ν has underflowed must not pass for none */
    for (size_t s = 0; s < f->mdp->states; s++) {
        const double *miss = predict(t, s, t->difference);
        for (size_t a = 0; a < actions; a++)
            stat +=
                plg_occupancy(f, s) * f->table->probability[s * actions + a] * miss[a] * miss[a];
    }
    t->stat = fmax(t->stat, stat);
}

/* The largest ratio of ν* to ν, which bounds κ for any features. */
static double largest_ratio(const struct plg_transfer *t)
{
    const struct plg_finite_exact *f = t->comparator.truth;
    double largest = 0;
    for (size_t pair = 0; pair < f->mdp->pairs; pair++) {
        const size_t s = pair / f->mdp->actions;
        largest = fmax(largest, ratio(best_occupancy(t, s) / (double)f->mdp->actions,
                                      plg_occupancy(f, s) * f->table->probability[pair]));
    }
    return largest;
}

/* own = E_ν[xxᵀ], and both = that plus E_ν*[xxᵀ], in their lower triangles. */
static void fill_grams(const struct plg_transfer *t, double *own, double *both)
{
    const struct plg_finite_exact *f = t->comparator.truth;
    const size_t dim = f->exact.policy->dim, actions = f->mdp->actions;
    const blasint n = (blasint)dim;
    plg_zero(dim * dim, own);
    plg_zero(dim * dim, both);
    for (size_t pair = 0; pair < f->mdp->pairs; pair++) {
        const size_t s = pair / actions;
        const double weight = plg_occupancy(f, s) * f->table->probability[pair];
        double *x = t->difference;
        plg_table_row(f->table, t->kind, s, pair % actions, x, f->scratch);
        cblas_dsyr(CblasColMajor, CblasLower, n, weight, x, 1, own, n);
        cblas_dsyr(CblasColMajor, CblasLower, n, weight + best_occupancy(t, s) / (double)actions, x,
                   1, both, n);
    }
}

/* In a basis where the two matrices sum to I, the least eigenvalue of E_ν[xxᵀ] is 1/(1 + κ). That
 * basis leaves out what neither sees. Gives infinity where rounding hides the answer. */
static double relative_condition(const struct plg_transfer *t)
{
    const size_t dim = t->comparator.truth->exact.policy->dim;
    const lapack_int n = (lapack_int)dim;
    double *own = t->grams, *basis = own + dim * dim, *product = basis + dim * dim;
    double *values = t->eigenvalues;
    fill_grams(t, own, basis);
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'L', n, basis, n, values) != 0)
        return INFINITY;
    size_t first = 0;
    while (first < dim && !(values[first] > 1e-14 * values[dim - 1]))
        first++;
    if (first == dim || values[first] < EIGENVALUE_ROUNDING * values[dim - 1] ||
        (first > 0 && plg_features_are_uneven(t->comparator.truth->exact.policy)))
        return INFINITY;
    for (size_t i = first; i < dim; i++)
        plg_scale(dim, 1 / sqrt(values[i]), basis + i * dim);
    const lapack_int rank = (lapack_int)(dim - first);
    basis += first * dim;
    cblas_dsymm(CblasColMajor, CblasLeft, CblasLower, n, rank, 1, own, n, basis, n, 0, product, n);
    cblas_dgemm(CblasColMajor, CblasTrans, CblasNoTrans, rank, rank, n, 1, basis, n, product, n, 0,
                own, rank);
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'N', 'L', rank, own, rank, values) != 0)
        return INFINITY;
    return values[0] > EIGENVALUE_ROUNDING ? 1 / values[0] - 1 : INFINITY;
}

static void add_occupancy(struct plg_transfer *t)
{
    const struct plg_finite_exact *f = t->comparator.truth;
    double C_rho = 0;
    for (size_t s = 0; s < f->mdp->states; s++) {
        const double d = plg_occupancy(f, s);
        C_rho += ratio(d * d, best_occupancy(t, s));
        t->mismatch = fmax(t->mismatch, ratio(best_occupancy(t, s), d));
    }
    t->C_rho = fmax(t->C_rho, C_rho);
}

/* The four are the new d with the new π and with the last, and d* with the last π and with π*. */
static void add_concentration(struct plg_transfer *t)
{
    const struct plg_finite_exact *f = t->comparator.truth;
    const double scale = 1 - f->exact.objective.gamma;
    double sums[4] = {0};
    for (size_t pair = 0; pair < f->mdp->pairs; pair++) {
        const size_t s = pair / f->mdp->actions;
        const double last = scale * t->last_visits[s], log_pi = t->last_log_pi[pair];
        const double next = ratio(pow(plg_occupancy(f, s), 2), last);
        const double best = ratio(pow(best_occupancy(t, s), 2), last);
        sums[0] += next > 0 ? next * exp(2 * f->table->log_probability[pair] - log_pi) : 0;
        sums[1] += next * exp(log_pi);
        sums[2] += best * exp(log_pi);
        sums[3] += ratio(best * pow(t->comparator.best_pi[pair], 2), exp(log_pi));
    }
    for (size_t i = 0; i < PLG_COUNT_OF(sums); i++)
        t->C_nu = isnan(sums[i]) ? INFINITY : fmax(t->C_nu, sums[i]);
}

enum plg_status plg_transfer_add(struct plg_transfer *t, const double *theta, const double *w,
                                 const struct plg_work *work, struct plg_error *error)
{
    struct plg_finite_exact *f = t->comparator.truth;
    if (w) {
        PLG_TRY(plg_finite_regress(f, t->kind, 0, t->w_star, NULL, work, error));
        add_misfit(t);
        add_solver_error(t, w);
        t->kappa =
            fmax(t->kappa, fmin(largest_ratio(t), t->grams ? relative_condition(t) : INFINITY));
        plg_copy(f->mdp->states, f->visits, t->last_visits);
        plg_copy(f->mdp->pairs, f->table->log_probability, t->last_log_pi);
    }
    PLG_TRY(plg_exact_gradient(&f->exact, theta, work, error));
    add_occupancy(t);
    if (w)
        add_concentration(t);
    return PLG_OK;
}
