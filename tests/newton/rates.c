/* The constants of the rates, against plain dense computations and against real steps. */
#include <stdio.h>

#include "newton/expected.h"
#include "newton/fixture.h"
#include "support/quad.h"
#include "support/support.h"

enum { N = 5, D = 3, SIDE = (N + 1) * D };

struct instance {
    struct plg_newton *s;
    struct plg_arena arena;
    const double *w_star;
};

static struct instance open_instance(const char *type, const char *options, const char *algorithm,
                                     const char *settings)
{
    char all[200];
    snprintf(all, sizeof all, "preset=analysed update_size=1steps %s", settings);
    struct plg_task *task = open_task(type, options);
    struct instance it = {.s = open_solver(task, algorithm, all)};
    struct plg_optimum best;
    plg_task_release(task);
    SUCCEED(plg_newton_optimum(it.s, &test_work, &it.arena, &best, &test_error));
    it.w_star = best.w;
    return it;
}

/* N samples of D features, with C and λ that span several orders of magnitude. */
static struct instance draw_instance(uint32_t number, const char *loss, const char *algorithm,
                                     const char *settings)
{
    struct plg_stream stream = case_stream(number);
    char options[120], all[120];
    snprintf(options, sizeof options, "n=%d d=%d condition=10 data_seed=%u C=%g", N, D,
             plg_stream_bits(&stream), pow(10, 3 * plg_stream_uniform(&stream) - 2));
    snprintf(all, sizeof all, "%s theta=random seed=%u lambda=%g", settings, number,
             pow(10, 3 * plg_stream_uniform(&stream) - 2));
    return open_instance(loss, options, algorithm, all);
}

static void close_instance(struct instance *it)
{
    close_solver(it->s);
    plg_arena_free(&it->arena);
}

static struct plg_mean_projection mean_of(const struct instance *it, enum plg_mean_place place)
{
    struct plg_mean_projection mean;
    SUCCEED(plg_sketched_mean(it->s, it->w_star, place, &mean, &test_work, &test_error));
    return mean;
}

struct square_matrix {
    double at[SIDE][SIDE];
};

/* Adds a share of the Hessian of ridge's f_i. */
static void add_hessian(const struct plg_newton *s, size_t i, double share, struct square_matrix *H)
{
    double a[D] = {0};
    plg_row_add(plg_data_row(&s->problem->data, i), 1, a);
    for (size_t k = 0; k < s->d; k++)
        for (size_t l = 0; l < s->d; l++)
            H->at[k][l] += share * s->problem->loss.C * (a[k] * a[l] + (k == l) * s->lambda);
}

static struct square_matrix hessian(const struct plg_newton *s)
{
    struct square_matrix H = {0};
    for (size_t i = 0; i < s->n; i++)
        add_hessian(s, i, 1 / (double)s->n, &H);
    return H;
}

/* Adds the projector onto the rows of J that `subset` marks, or onto their sum, by Gram-Schmidt. */
static void add_projector(const struct square_matrix *J, unsigned subset, bool summed,
                          double chance, struct square_matrix *sum)
{
    struct square_matrix basis = {0};
    size_t count = 0;
    for (size_t i = 0; i < SIDE; i++)
        if (subset >> i & 1)
            plg_axpy(SIDE, 1, J->at[i], basis.at[summed ? 0 : count++]);
    for (size_t r = 0; r < (summed ? 1 : count); r++) {
        double *q = basis.at[r];
        for (size_t c = 0; c < r; c++)
            plg_axpy(SIDE, -plg_dot(SIDE, q, basis.at[c]), basis.at[c], q);
        plg_scale(SIDE, 1 / plg_norm(SIDE, q), q);
        cblas_dger(CblasRowMajor, SIDE, SIDE, chance, q, 1, q, 1, sum->at[0], SIDE);
    }
}

static void add_subsets(const struct square_matrix *J, unsigned among, int size, bool summed,
                        double chance, struct square_matrix *sum)
{
    double count = 0;
    for (unsigned subset = 0; subset < 1U << among; subset++)
        count += __builtin_popcount(subset) == size;
    for (unsigned subset = 0; subset < 1U << among; subset++)
        if (__builtin_popcount(subset) == size)
            add_projector(J, subset, summed, chance / count, sum);
}

static double eigenvalue(struct square_matrix A, int size, size_t which)
{
    double values[SIDE];
    cr_assert_eq(LAPACKE_dsyev(LAPACK_ROW_MAJOR, 'N', 'L', size, A.at[0], SIDE, values), 0);
    return values[which];
}

Test(rates, rho_is_the_least_eigenvalue_of_the_mean_projector)
{
    for (uint32_t number = 0; number < 36; number++) {
        const bool energy = number % 2, summed = number / 2 % 2;
        const int size = 1 + (int)(number / 4 % D);
        char settings[60];
        snprintf(settings, sizeof settings, "sketch=%s sketch_size=%d",
                 summed ? "average" : "batch", size);
        struct instance it = draw_instance(number, "ridge", energy ? "snrvm" : "snr", settings);
        struct square_matrix J = hessian(it.s), sum = {0};
        /* With H = L Lᵀ, a projection in H's metric is a plain one onto rows of L. */
        if (energy) {
            cr_assert_eq(LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'L', D, J.at[0], SIDE), 0);
            J.at[0][1] = J.at[0][2] = J.at[1][2] = 0;
        }
        add_subsets(&J, D, size, summed, 1, &sum);
        const struct plg_mean_projection mean = mean_of(&it, PLG_AT_SOLUTION);
        cr_expect(mean.exact);
        cr_expect_float_eq(mean.rho, eigenvalue(sum, D, 0), 1e-10, "case %u", number);
        close_instance(&it);
    }
}

Test(rates, rho_of_tcs_weighs_its_two_kinds_of_equation_by_the_coin)
{
    for (uint32_t number = 0; number < 10; number++) {
        struct instance it = draw_instance(number, "ridge", "tcs", "sketch_size=2");
        struct square_matrix J = {0}, sum = {0};
        for (size_t i = 0; i < N; i++) {
            plg_row_add(plg_data_row(&it.s->problem->data, i), 1, J.at[i] + N);
            for (size_t k = 0; k < D; k++) {
                J.at[N + k][i] = J.at[i][N + k] / (it.s->lambda * N);
                J.at[N + k][N + k] = -1;
            }
            J.at[i][i] = 1;
        }
        add_subsets(&J, N, 2, false, N / (N + 2.0), &sum);
        add_projector(&J, ((1U << D) - 1) << N, false, 2 / (N + 2.0), &sum);
        cr_expect_float_eq(mean_of(&it, PLG_AT_SOLUTION).rho, eigenvalue(sum, N + D, 0), 1e-10);
        close_instance(&it);
    }
}

/* In the plane, one Gaussian mixture has ρ = σ₁/(σ₁ + σ₂), for the singular values of J. */
Test(rates, a_sampled_rho_is_near_its_closed_form_and_is_not_called_exact)
{
    struct instance it =
        open_instance("ridge", "n=20 d=2 condition=4", "snr", "sketch=gaussian sketch_size=1");
    const double low = eigenvalue(hessian(it.s), 2, 0), high = eigenvalue(hessian(it.s), 2, 1);
    const struct plg_mean_projection mean = mean_of(&it, PLG_AT_SOLUTION);
    cr_expect_not(mean.exact);
    cr_expect_float_eq(mean.rho, low / (low + high), 4.5 * 0.5 / sqrt(10000));
    close_instance(&it);
}

/* E V⁺ = (1 − ημ) V − 2η(1 − η) f, whether or not the equations are linear. */
static void expect_mean_step(struct instance it)
{
    struct plg_newton *s = it.s;
    for (int step = 0; step < 3; step++)
        update(s);
    const struct plg_mean_projection mean = mean_of(&it, PLG_AT_ITERATE);
    const double V = plg_sketched_distance(s, it.w_star), eta = s->params.eta;
    double w[SIDE], alpha[N];
    plg_copy(s->d, s->w, w);
    if (s->alpha)
        plg_copy(N, s->alpha, alpha);
    struct test_mean next = {0};
    for (int draw = 0; draw < 3000; draw++) {
        update(s);
        test_mean_add(&next, plg_sketched_distance(s, it.w_star));
        plg_copy(s->d, w, s->w);
        if (s->alpha)
            plg_copy(N, alpha, (double *)s->alpha);
    }
    const double slack = mean.exact ? 1e-6 * V : 4.5 * test_mean_error(&next);
    test_expect_mean(&next, (1 - eta * mean.mu) * V - 2 * eta * (1 - eta) * mean.f, slack,
                     s->base.algorithm->name);
    close_instance(&it);
}

Test(rates, f_and_its_star_convexity_predict_the_mean_of_real_steps)
{
    /* Two step sizes tell f and μ apart. */
    for (uint32_t number = 0; number < 4; number++) {
        char settings[60];
        snprintf(settings, sizeof settings, "eta=%g sketch_size=2 sketch=%s", number % 2 ? 1 : 0.4,
                 number < 2 ? "batch" : "gaussian");
        expect_mean_step(draw_instance(number, "logistic", "snr", settings));
        expect_mean_step(draw_instance(number, "logistic", "tcs", settings));
        expect_mean_step(draw_instance(number, "ridge", "snrvm", settings));
        expect_mean_step(open_instance("broyden", "d=5", "snr", settings));
    }
    expect_mean_step(open_instance("chandrasekhar", "d=4", "kaczmarz", "eta=0.7"));
    expect_mean_step(open_instance("powell", "d=4", "newton", "eta=0.5"));
}

/* Plain SAN or SANA on ridge. x is the error of (w, α_1, ..., α_n), and equation N is the mean's.
 */
static void plain_step(const struct plg_newton *s, size_t j, double *x)
{
    const double spread = s->base.algorithm == &plg_newton_sana ? 1.0 / N : 0;
    double u[D] = {0};
    if (j == N) {
        for (size_t i = 0; i < N; i++)
            plg_axpy(D, 1.0 / N, x + D * (i + 1), u);
    } else {
        struct square_matrix H = {0};
        add_hessian(s, j, 1, &H);
        for (size_t k = 0; k < D; k++) {
            u[k] = plg_dot(D, H.at[k], x) - x[D * (j + 1) + k];
            H.at[k][k] += 1 - spread;
        }
        cr_assert_eq(LAPACKE_dposv(LAPACK_ROW_MAJOR, 'L', D, 1, H.at[0], SIDE, u, 1), 0);
        plg_axpy(D, -1, u, x);
        plg_axpy(D, 1, u, x + D * (j + 1));
    }
    for (size_t i = 0; i < N; i++)
        plg_axpy(D, j == N ? -1 : -spread, u, x + D * (i + 1));
}

/* The inner product whose square is V. */
static double product(struct plg_average_rate V, const double *x, const double *y)
{
    double x_sum[D] = {0}, y_sum[D] = {0};
    for (size_t i = 0; i <= N; i++) {
        plg_axpy(D, 1, x + D * i, x_sum);
        plg_axpy(D, 1, y + D * i, y_sum);
    }
    return V.a * plg_dot(D, x, y) + V.b * plg_dot(SIDE - D, x + D, y + D) +
           V.c * plg_dot(D, x_sum, y_sum);
}

static double mean_product(const struct plg_newton *s, struct plg_average_rate V, const double *x,
                           const double *y)
{
    const size_t equations = N + (s->base.algorithm == &plg_newton_san);
    double sum = 0, moved[2][SIDE];
    for (size_t j = 0; j < equations; j++) {
        plg_copy(SIDE, x, moved[0]);
        plg_copy(SIDE, y, moved[1]);
        plain_step(s, j, moved[0]);
        plain_step(s, j, moved[1]);
        sum += product(V, moved[0], moved[1]);
    }
    return sum / (double)equations;
}

/* The least share that a step takes off E V, over all states. SANA's α_i always sum to 0. */
static double least_fall(const struct plg_newton *s, struct plg_average_rate V)
{
    const bool centred = s->base.algorithm == &plg_newton_sana;
    const size_t size = centred ? SIDE - D : SIDE;
    struct square_matrix basis = {0}, now = {0}, next = {0};
    for (size_t r = 0; r < size; r++) {
        basis.at[r][r] = 1;
        if (centred && r >= D)
            basis.at[r][SIDE - D + r % D] = -1;
        for (size_t c = 0; c <= r; c++) {
            now.at[r][c] = product(V, basis.at[r], basis.at[c]);
            next.at[r][c] = mean_product(s, V, basis.at[r], basis.at[c]);
        }
    }
    double values[SIDE];
    cr_assert_eq(LAPACKE_dsygv(LAPACK_ROW_MAJOR, 1, 'N', 'L', (lapack_int)size, next.at[0], SIDE,
                               now.at[0], SIDE, values),
                 0);
    return 1 - values[size - 1];
}

Test(rates, sans_rate_holds_from_every_state_and_is_nearly_attained)
{
    double closest[2] = {0};
    for (uint32_t number = 0; number < 60; number++) {
        struct instance it = draw_instance(number, "ridge", number % 2 ? "san" : "sana", "");
        const struct plg_average_rate V = plg_average_rate(it.s, it.w_star);
        const double share = V.rate / least_fall(it.s, V);
        cr_expect(share > 0 && share <= 1 + 1e-9, "case %u: %g", number, share);
        closest[number % 2] = fmax(closest[number % 2], share);
        close_instance(&it);
    }
    cr_expect(closest[0] > 0.9 && closest[1] > 0.8, "%g, %g", closest[0], closest[1]);
}

static void follow_plainly(struct instance it)
{
    struct plg_newton *s = it.s;
    const struct plg_average_rate V = plg_average_rate(s, it.w_star);
    double x[SIDE] = {0};
    plg_copy(D, s->w, x);
    plg_axpy(D, -1, it.w_star, x);
    for (size_t i = 0; i < N; i++) {
        const struct plg_row a = plg_data_row(&s->problem->data, i);
        const double residual = plg_row_dot(a, it.w_star) - s->problem->data.labels[i];
        plg_row_add(a, -s->problem->loss.C * residual, x + D * (i + 1));
        plg_axpy(D, -s->problem->loss.C * s->lambda, it.w_star, x + D * (i + 1));
    }
    for (int step = 0; step < 25; step++) {
        double now, next;
        SUCCEED(plg_average_distance(s, it.w_star, &now, &next, &test_work, &test_error));
        cr_assert_float_eq(now / product(V, x, x), 1, 1e-7);
        cr_assert_float_eq(next / mean_product(s, V, x, x), 1, 1e-7);
        update(s);
        if (s->last.averaged)
            plain_step(s, N, x);
        plain_step(s, s->last.sample, x);
    }
    close_instance(&it);
}

Test(rates, sans_distance_and_its_next_mean_are_those_of_the_plain_method)
{
    for (uint32_t number = 0; number < 8; number++)
        follow_plainly(draw_instance(number, "ridge", number % 2 ? "san" : "sana", ""));
    follow_plainly(open_instance("ridge", "n=5 d=3", "sana", "")); /* its sparse form */
}
