/* A rate for bare SAN and SANA, which is our own. Below, w and α stand for their errors,
 * and polgrad-newton(7) has the rest of the proof.
 *
 * On a quadratic f_j, a step of η = 1 keeps s w + α_j, and ends with α_j = H_j w. Here s is 1 for
 * SAN and 1 − 1/n for SANA. As H_j lies between μ and L, 2 w·α_j ≥ m‖w‖² + k‖α_j‖² after it, with
 * m = 2μL/(μ + L) and k = 2/(μ + L). The weights of V are chosen so that all else cancels. */
#include "newton/average.h"
#include "newton/expected.h"

static bool is_san(const struct plg_newton *s)
{
    return s->base.algorithm == &plg_newton_san;
}

static double kept_share(const struct plg_newton *s)
{
    return is_san(s) ? 1 : 1 - 1 / (double)s->n;
}

static struct plg_loss_point loss_at(const struct plg_newton *s, size_t i, const double *w)
{
    const struct plg_data *data = &s->problem->data;
    return plg_loss_at(&s->problem->loss, plg_row_dot(plg_data_row(data, i), w), data->labels[i]);
}

struct plg_average_rate plg_average_rate(const struct plg_newton *s, const double *w_star)
{
    const double n = (double)s->n, mu = s->objective.lambda, share = kept_share(s);
    double L = mu;
    for (size_t i = 0; i < s->n; i++)
        L = fmax(L,
                 mu + loss_at(s, i, w_star).h * plg_row_square(plg_data_row(&s->problem->data, i)));
    const double m = 2 * mu * L / (mu + L), k = 2 / (mu + L);
    struct plg_average_rate rate = {mu, L, .a = share + m, .b = 1 + share * k, .c = is_san(s)};
    /* For SAN, r is the smaller root of (1 + m) r² − (nm + m + 2) r + nm. */
    const double middle = n * m + m + 2;
    const double r = 2 * n * m / (middle + sqrt(middle * middle - 4 * (1 + m) * n * m));
    rate.rate = is_san(s) ? fmin(r, k / rate.b) / (n + 1) : fmin(m / rate.a, k / (n * rate.b));
    return rate;
}

/* α_i − ∇f_i(w) */
static void find_excess(const struct plg_newton *s, size_t i, const double *w, double *excess)
{
    const struct plg_average *own = s->own;
    const double lambda = s->objective.lambda;
    for (size_t k = 0; k < s->d; k++)
        excess[k] =
            (own->table ? own->table[i * own->stride + k] + own->offset[k] : lambda * s->w[k]) -
            lambda * w[k];
    plg_row_add(plg_data_row(&s->problem->data, i), own->slopes[i] - loss_at(s, i, w).p, excess);
}

/* The step on sample j, u = (sI + H_j)⁻¹ (∇f_j − α_j), by Sherman-Morrison. */
static void find_step(const struct plg_newton *s, size_t j, double *u)
{
    const struct plg_row a = plg_data_row(&s->problem->data, j);
    const double diagonal = kept_share(s) + s->objective.lambda, h = loss_at(s, j, s->w).h;
    find_excess(s, j, s->w, u);
    plg_row_add(a, -h * plg_row_dot(a, u) / (diagonal + h * plg_row_square(a)), u);
    plg_scale(s->d, -1 / diagonal, u);
}

static enum plg_status find_distance(const struct plg_newton *s, const double *w_star,
                                     double *vectors, double *now, double *next,
                                     const struct plg_work *work, struct plg_error *error)
{
    const size_t d = s->d;
    const double n = (double)s->n;
    const struct plg_average_rate V = plg_average_rate(s, w_star);
    double *w = vectors, *alpha = w + d, *sum = alpha + d, *u = sum + d;
    plg_copy(d, s->w, w);
    plg_axpy(d, -1, w_star, w);
    double squares = 0, change = 0;
    for (size_t j = 0; j < s->n; j++) {
        if (j % 64 == 0)
            PLG_TRY(plg_work_check(work, error));
        find_excess(s, j, w_star, alpha);
        plg_axpy(d, 1, alpha, sum);
        squares += plg_dot(d, alpha, alpha);
        find_step(s, j, u);
        change += (V.a + V.b * kept_share(s)) * plg_dot(d, u, u) +
                  2 * (V.b * plg_dot(d, alpha, u) - V.a * plg_dot(d, w, u));
    }
    const double own = plg_dot(d, w, w), total = plg_dot(d, sum, sum);
    const double cross = total + 2 * plg_dot(d, w, sum);
    *now = V.a * own + V.b * squares + V.c * (own + cross);
    /* SAN's last equation takes the mean from every α_i. */
    *next = *now + (is_san(s) ? (change - V.b * total / n - V.c * cross) / (n + 1) : change / n);
    return PLG_OK;
}

enum plg_status plg_average_distance(const struct plg_newton *s, const double *w_star, double *now,
                                     double *next, const struct plg_work *work,
                                     struct plg_error *error)
{
    struct plg_arena arena = {0};
    double *vectors = PLG_NEW(&arena, double, 4 * s->d);
    enum plg_status status = plg_arena_check(&arena, "the rate", error);
    if (status == PLG_OK)
        status = find_distance(s, w_star, vectors, now, next, work, error);
    plg_arena_free(&arena);
    return status;
}
