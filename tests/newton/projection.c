/* Every closed form against the generic step that it stands for,
 *
 *     x ← x − η W⁻¹ Mᵀ (M W⁻¹ Mᵀ)† SᵀF(x),      M = Sᵀ DF(x),
 *
 * taken here on dense matrices with LAPACK's SVD, and sharing only the data and the draws. */
#include <stdio.h>

#include "newton/fixture.h"

enum { N = 6, D = 4, MOST = (N + 1) * D, STEPS = 120 };

struct system {
    size_t equations, unknowns;
    double F[MOST], M[MOST][MOST], W[MOST][MOST];
};

static struct system empty_system(size_t equations, size_t unknowns)
{
    struct system system = {.equations = equations, .unknowns = unknowns};
    for (size_t k = 0; k < unknowns; k++)
        system.W[k][k] = 1;
    return system;
}

/* With W = L Lᵀ, the step is L⁻ᵀ (M L⁻ᵀ)† F. */
static void project(struct system *s, double eta, double *x)
{
    const int m = (int)s->equations, n = (int)s->unknowns;
    double singular[MOST];
    lapack_int rank;
    cr_assert_eq(LAPACKE_dpotrf(LAPACK_ROW_MAJOR, 'L', n, s->W[0], MOST), 0);
    cblas_dtrsm(CblasRowMajor, CblasRight, CblasLower, CblasTrans, CblasNonUnit, m, n, 1, s->W[0],
                MOST, s->M[0], MOST);
    cr_assert_eq(
        LAPACKE_dgelss(LAPACK_ROW_MAJOR, m, n, 1, s->M[0], MOST, s->F, 1, singular, 1e-14, &rank),
        0);
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, n, s->W[0], MOST, s->F, 1);
    plg_axpy(s->unknowns, -eta, s->F, x);
}

struct term {
    double a[D], p, h, f, g[D], H[D][D];
};

static struct term term_at(const struct plg_newton *s, size_t i, const double *w)
{
    struct term t = {0};
    plg_row_add(plg_data_row(&s->problem->data, i), 1, t.a);
    const double y = s->problem->data.labels[i], z = plg_dot(D, t.a, w), lambda = s->lambda;
    t.p = -y / (1 + exp(y * z));
    t.h = 1 / (2 + 2 * cosh(z));
    t.f = log(1 + exp(-y * z)) + lambda / 2 * plg_dot(D, w, w);
    for (size_t k = 0; k < D; k++) {
        t.g[k] = t.p * t.a[k] + lambda * w[k];
        for (size_t l = 0; l < D; l++)
            t.H[k][l] = t.h * t.a[k] * t.a[l] + (k == l) * lambda;
    }
    return t;
}

/* Takes the generic form of the step that `s` has just made. x begins with w. */
typedef void generic_step(const struct plg_newton *s, double *x);

static void follow(struct plg_task *task, const char *algorithm, const char *settings,
                   generic_step *step, size_t steps)
{
    char all[160];
    snprintf(all, sizeof all, "preset=analysed update_size=1steps %s", settings);
    struct plg_newton *s = open_solver(task, algorithm, all);
    double x[MOST] = {0}, travelled = 0;
    plg_copy(D, s->w, x);
    for (size_t t = 0; t < steps; t++) {
        update(s);
        step(s, x);
        travelled += metric(s, "step_norm");
        cr_assert_leq(plg_distance(D, x, s->w), 1e-10, "%s %s is off by %g at step %zu", algorithm,
                      settings, plg_distance(D, x, s->w), t);
    }
    cr_assert_gt(travelled, 0.01);
    close_solver(s);
}

static void check(const char *algorithm, const char *settings, generic_step *step)
{
    struct plg_task *task = open_task("logistic", "n=6 d=4 nonzeros=3 condition=3");
    static const char *const variations[] = {"lambda=1/n", "lambda=0.02 eta=0.7", "lambda=0.9",
                                             "theta=0.3,-0.2,0.1,0.5 eta=0.7 seed=5"};
    for (size_t k = 0; k < PLG_COUNT_OF(variations); k++) {
        char both[120];
        snprintf(both, sizeof both, "%s %s", settings, variations[k]);
        follow(task, algorithm, both, step, STEPS);
    }
    plg_task_release(task);
}

/* F = ∇f on a finite sum. */
static struct system newton_system(const struct plg_newton *s, const double *w)
{
    struct system system = empty_system(D, D);
    for (size_t i = 0; s->params.equations && i < D; i++) {
        uint32_t columns[D];
        double values[D];
        system.F[i] = s->problem->equations->at(D, i, w, columns, values);
        plg_row_add((struct plg_row){plg_data_row(&s->objective.rows, i).count, columns, values}, 1,
                    system.M[i]);
    }
    for (size_t i = 0; !s->params.equations && i < N; i++) {
        const struct term t = term_at(s, i, w);
        plg_axpy(D, 1.0 / N, t.g, system.F);
        for (size_t k = 0; k < D; k++)
            plg_axpy(D, 1.0 / N, t.H[k], system.M[k]);
    }
    return system;
}

static void newton_step(const struct plg_newton *s, double *x)
{
    struct system system = newton_system(s, x);
    project(&system, s->params.eta, x);
}

static void sketched_step(const struct plg_newton *s, double *x)
{
    const struct plg_projector *sketch = s->sketch;
    const struct system whole = newton_system(s, x);
    struct system system = empty_system(sketch->tau, D);
    for (size_t c = 0; c < sketch->tau; c++) {
        double column[D] = {0};
        plg_projector_add_column(sketch, c, 1, column);
        system.F[c] = plg_dot(D, column, whole.F);
        for (size_t k = 0; k < D; k++)
            plg_axpy(D, column[k], whole.M[k], system.M[c]);
    }
    if (s->base.algorithm == &plg_newton_snrvm)
        memcpy(system.W, whole.M, sizeof system.W);
    project(&system, s->params.eta, x);
}

static const char *const sketches[] = {"sketch=sample", "sketch=average sketch_size=2",
                                       "sketch=batch sketch_size=2",
                                       "sketch=gaussian sketch_size=3"};

Test(projection, newton)
{
    check("newton", "solver=direct", newton_step);
    check("newton", "solver=cg", newton_step);
}

Test(projection, snr_and_snrvm_with_each_sketch)
{
    for (size_t k = 0; k < PLG_COUNT_OF(sketches); k++) {
        check("snr", sketches[k], sketched_step);
        check("snrvm", sketches[k], sketched_step);
    }
    check("kaczmarz", "", sketched_step);
}

Test(projection, on_systems)
{
    static const char *const systems[] = {"broyden", "chandrasekhar"};
    for (size_t which = 0; which < PLG_COUNT_OF(systems); which++) {
        struct plg_task *task = open_task(systems[which], "d=4");
        follow(task, "newton", "", newton_step, 10);
        follow(task, "kaczmarz", "eta=0.7", sketched_step, STEPS);
        for (size_t k = 0; k < PLG_COUNT_OF(sketches); k++)
            follow(task, "snr", sketches[k], sketched_step, STEPS);
        plg_task_release(task);
    }
}

/* In SAN, SANA and SNM, x is (w, α_1, ..., α_n). */
static size_t block(size_t i)
{
    return (i + 1) * D;
}

static void add_mean_equations(struct system *system, const double *x)
{
    for (size_t k = 0; k < D; k++, system->equations++)
        for (size_t i = 0; i < N; i++) {
            system->F[system->equations] += x[block(i) + k] / N;
            system->M[system->equations][block(i) + k] = 1.0 / N;
        }
}

static void average_step(const struct plg_newton *s, double *x)
{
    struct system system = empty_system(0, MOST);
    add_mean_equations(&system, x);
    if (s->last.averaged)
        project(&system, 1, x);
    if (s->base.algorithm == &plg_newton_san)
        system = empty_system(0, MOST);
    const size_t j = s->last.sample;
    const struct term t = term_at(s, j, x);
    for (size_t k = 0; k < D; k++, system.equations++) {
        system.F[system.equations] = t.g[k] - x[block(j) + k];
        plg_copy(D, t.H[k], system.M[system.equations]);
        system.M[system.equations][block(j) + k] = -1;
        plg_copy(D, t.H[k], system.W[k]);
    }
    project(&system, s->params.eta, x);
}

Test(projection, san)
{
    check("san", "", average_step);
    check("san", "sampling=shuffle", average_step);
}

Test(projection, sana_in_its_sparse_and_table_forms)
{
    check("sana", "", average_step);
}

/* (1/n) Σ ∇f_i(α_i) + ∇²f_i(α_i)(w − α_i) = 0, and α_j = w for the w before the step. */
static void solve_models(const struct plg_newton *s, double *x)
{
    struct system system = empty_system(D, D);
    for (size_t i = 0; i < N; i++) {
        const struct term t = term_at(s, i, x + block(i));
        for (size_t k = 0; k < D; k++) {
            system.F[k] += t.g[k] + plg_dot(D, t.H[k], x) - plg_dot(D, t.H[k], x + block(i));
            plg_axpy(D, 1, t.H[k], system.M[k]);
        }
    }
    project(&system, 1, x);
}

static void snm_step(const struct plg_newton *s, double *x)
{
    if (s->steps == 1) {
        for (size_t i = 0; i < N; i++)
            plg_copy(D, x, x + block(i));
        solve_models(s, x);
    }
    plg_copy(D, x, x + block(s->last.sample));
    solve_models(s, x);
}

Test(projection, snm)
{
    check("snm", "", snm_step);
}

/* x is (w, α), with one number α_i for each sample. */
static void tcs_step(const struct plg_newton *s, double *x)
{
    const struct plg_projector *batch = s->sketch;
    const double c = 1 / (s->lambda * N);
    struct system system = empty_system(s->last.averaged ? D : batch->tau, D + N);
    for (size_t r = 0; !s->last.averaged && r < batch->tau; r++) {
        const size_t i = batch->picks[r];
        const struct term t = term_at(s, i, x);
        system.F[r] = x[D + i] + t.p;
        plg_axpy(D, t.h, t.a, system.M[r]);
        system.M[r][D + i] = 1;
    }
    for (size_t k = 0; s->last.averaged && k < D; k++) {
        system.M[k][k] = -1;
        for (size_t i = 0; i < N; i++)
            system.M[k][D + i] = c * term_at(s, i, x).a[k];
        system.F[k] = plg_dot(D + N, system.M[k], x);
    }
    project(&system, s->params.eta, x);
}

Test(projection, tcs)
{
    check("tcs", "sketch_size=3", tcs_step);
}

static void polyak_step(const struct plg_newton *s, double *x)
{
    const struct term t = term_at(s, s->last.sample, x);
    struct system system = empty_system(1, D);
    system.F[0] = t.f;
    plg_copy(D, t.g, system.M[0]);
    project(&system, s->params.eta, x);
}

/* Its iteration is chaotic, so rounding errors grow: only a few steps can be followed. */
Test(projection, polyak)
{
    struct plg_task *task = open_task("logistic", "n=6 d=4 nonzeros=3 condition=3");
    follow(task, "polyak", "", polyak_step, 12);
    follow(task, "polyak", "eta=0.3 lambda=0.5", polyak_step, 12);
    plg_task_release(task);
}

/* The baselines are not projections; these are their textbook forms. */
static void sgd_step(const struct plg_newton *s, double *x)
{
    const struct term t = term_at(s, s->last.sample, x);
    plg_axpy(D, -s->params.eta, t.g, x);
}

static void gd_step(const struct plg_newton *s, double *x)
{
    const struct system system = newton_system(s, x);
    plg_axpy(D, -s->params.eta, system.F, x);
}

static void sag_step(const struct plg_newton *s, double *x)
{
    const struct term t = term_at(s, s->last.sample, x);
    plg_copy(D, t.g, x + block(s->last.sample));
    if (s->params.preset == PLG_NEWTON_TUNED) {
        plg_axpy(D, -s->lambda, x, x + block(s->last.sample));
        plg_scale(D, 1 - s->params.eta * s->lambda, x);
    }
    for (size_t i = 0; i < N; i++)
        plg_axpy(D, -s->params.eta / N, x + block(i), x);
}

static void svrg_step(const struct plg_newton *s, double *x)
{
    double *anchor = x + D;
    if (s->steps % N == 1) {
        plg_copy(D, x, anchor);
        gd_step(s, x);
    }
    const struct term then = term_at(s, s->last.sample, anchor);
    const struct system full = newton_system(s, anchor);
    sgd_step(s, x);
    plg_axpy(D, s->params.eta, then.g, x);
    plg_axpy(D, -s->params.eta, full.F, x);
}

Test(projection, baselines)
{
    check("gd", "", gd_step);
    check("sgd", "", sgd_step);
    check("sag", "", sag_step);
    check("sag", "preset=tuned", sag_step);
    check("svrg", "", svrg_step);
}
