/* Value iteration in doubles finds a stable gain, and Newton's method (Hewer, 1971) goes on from
 * it. Each of its steps solves for the change in P from the residual, and so measures the error. */
#include "exact/riccati.h"

#include "exact/lqr_algebra.h"
#include "linalg/semidefinite.h"
#include "linalg/wide_rows.h"
#include "linalg/wide_system.h"

enum { MAX_SWEEPS = 300, MAX_QUICK_STEPS = 8, MAX_STEPS = 400, MAX_WIDE_DOUBLINGS = 90 };
/* Value iteration starts from Q's diagonal and from I, and then from multiples of both. */
enum { MAX_STARTS = 20 };
static const double START_FACTOR = 1e8;
static const double ACCURACY = 1e-11, LEAST_PIVOT = 1e-24;

struct plg_riccati {
    const struct plg_lqr *lqr;
    double gamma;
    struct plg_wide *A, *B, *R, *N, *K, *P, *C, *E, *change, *spare[2];
    double *rounded[4];
    struct plg_wide_system control; /* R + γBᵀPB */
    struct plg_semidefinite rounded_control;
};

static void widen(size_t count, const double *from, struct plg_wide *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = plg_widen(from ? from[i] : 0);
}

static void narrow(size_t count, const struct plg_wide *from, double *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = from[i].high;
}

struct plg_riccati *plg_riccati_alloc(const struct plg_lqr *lqr, double gamma,
                                      struct plg_arena *arena)
{
    struct plg_riccati *r = PLG_NEW(arena, struct plg_riccati, 1);
    if (!r)
        return NULL;
    *r = (struct plg_riccati){.lqr = lqr, .gamma = gamma};
    struct plg_wide **matrices[] = {&r->A, &r->B, &r->R,      &r->N,        &r->K,       &r->P,
                                    &r->C, &r->E, &r->change, &r->spare[0], &r->spare[1]};
    for (size_t i = 0; i < PLG_COUNT_OF(matrices); i++)
        *matrices[i] = PLG_NEW(arena, struct plg_wide, largest_matrix(lqr));
    for (size_t i = 0; i < PLG_COUNT_OF(r->rounded); i++)
        r->rounded[i] = PLG_NEW(arena, double, largest_matrix(lqr));
    plg_wide_system_init(&r->control, lqr->m, arena);
    plg_semidefinite_init(&r->rounded_control, lqr->m, arena);
    if (arena->failed)
        return NULL;
    widen(lqr->n * lqr->n, lqr->A, r->A);
    widen(lqr->n * lqr->m, lqr->B, r->B);
    widen(lqr->m * lqr->m, lqr->R, r->R);
    widen(lqr->n * lqr->m, lqr->N, r->N);
    return r;
}

/* out += factor · ab, or factor · aᵀb for FIRST. */
static void add_product(enum transposed which, size_t rows, size_t inner, size_t columns,
                        double factor, const struct plg_wide *a, const struct plg_wide *b,
                        struct plg_wide *out)
{
    plg_wide_axpy_fn *const axpy = PLG_ISA_PICK(plg_wide_axpy);
    for (size_t i = 0; i < rows; i++)
        for (size_t k = 0; k < inner; k++) {
            const struct plg_wide entry = plg_wide_multiply(
                plg_widen(factor), a[which == FIRST ? k * rows + i : i * inner + k]);
            if (entry.high != 0)
                axpy(columns, entry, b + k * columns, out + i * columns);
        }
}

/* out = Nᵀ + γBᵀPM */
static void couple(struct plg_riccati *r, const struct plg_wide *M, struct plg_wide *out)
{
    const size_t n = r->lqr->n, m = r->lqr->m;
    widen(m * n, NULL, r->spare[0]);
    add_product(FIRST, m, n, n, r->gamma, r->B, r->P, r->spare[0]);
    for (size_t i = 0; i < m * n; i++)
        out[i] = r->N[i % n * m + i / n];
    add_product(NEITHER, m, n, n, 1, r->spare[0], M, out);
}

/* Sets C, and change = Q + KᵀRK + NK + KᵀNᵀ + γCᵀPC − P. */
static void find_residual(struct plg_riccati *r)
{
    const size_t n = r->lqr->n, m = r->lqr->m;
    for (size_t i = 0; i < n * n; i++) {
        r->C[i] = r->A[i];
        r->change[i] = plg_wide_subtract(plg_widen(r->lqr->Q[i]), r->P[i]);
    }
    add_product(NEITHER, n, m, n, 1, r->B, r->K, r->C);
    for (size_t i = 0; i < m * n; i++)
        r->spare[0][i] = r->N[i % n * m + i / n];
    add_product(NEITHER, m, m, n, 1, r->R, r->K, r->spare[0]);
    add_product(FIRST, n, m, n, 1, r->K, r->spare[0], r->change);
    add_product(NEITHER, n, m, n, 1, r->N, r->K, r->change);
    widen(n * n, NULL, r->spare[0]);
    add_product(FIRST, n, n, n, r->gamma, r->C, r->P, r->spare[0]);
    add_product(NEITHER, n, n, n, 1, r->spare[0], r->C, r->change);
}

static bool sum_quickly(struct plg_riccati *r)
{
    const size_t n = r->lqr->n;
    double *C = r->rounded[0], *sum = r->rounded[1];
    narrow(n * n, r->C, C);
    narrow(n * n, r->change, sum);
    if (lyapunov(FIRST, n, r->gamma, C, r->rounded + 2, sum) > SAFE_DOUBLINGS)
        return false;
    widen(n * n, sum, r->change);
    return true;
}

/* As lyapunov() does. The first square takes γ into the power, since √γ would be rounded. */
static bool sum_widely(struct plg_riccati *r)
{
    const size_t n = r->lqr->n;
    struct plg_wide *power = r->spare[0], *spare = r->spare[1];
    memcpy(power, r->C, n * n * sizeof *power);
    for (size_t i = 0; i < MAX_WIDE_DOUBLINGS; i++) {
        const double factor = i == 0 ? r->gamma : 1;
        narrow(n * n, power, r->rounded[0]);
        const double size = plg_norm(n * n, r->rounded[0]);
        if (size < 1e-60 || !(size < 1e100))
            return size < 1;
        widen(n * n, NULL, spare);
        add_product(FIRST, n, n, n, factor, power, r->change, spare);
        add_product(NEITHER, n, n, n, 1, spare, power, r->change);
        widen(n * n, NULL, spare);
        add_product(NEITHER, n, n, n, factor, power, power, spare);
        memcpy(power, spare, n * n * sizeof *power);
    }
    return false;
}

/* The unit of state i, as a cost. P may cancel to 0 under a cross term. */
static double unit(const struct plg_riccati *r, size_t i)
{
    const size_t k = i * (r->lqr->n + 1);
    return sqrt(fabs(r->P[k].high) + 1e-16 * r->lqr->Q[k] + 1e-280);
}

/* Moves P to the cost of K, and returns by what share; or infinity if K is not stable. */
static double correct_cost(struct plg_riccati *r, bool quickly)
{
    const size_t n = r->lqr->n;
    find_residual(r);
    if (!(quickly ? sum_quickly(r) : sum_widely(r)))
        return INFINITY;
    for (size_t k = 0; k < n * n; k++)
        r->P[k] = plg_wide_add(r->P[k], r->change[k]);
    for (size_t k = 0; k < n * n; k++)
        r->rounded[0][k] = r->change[k].high / unit(r, k / n) / unit(r, k % n);
    return plg_norm(n * n, r->rounded[0]);
}

static bool settle_cost(struct plg_riccati *r, const double *P, bool quickly)
{
    widen(r->lqr->n * r->lqr->n, P, r->P);
    double moved = 1;
    for (size_t step = 0; step < MAX_QUICK_STEPS && isfinite(moved) && moved > ACCURACY; step++)
        moved = correct_cost(r, quickly);
    return moved <= ACCURACY;
}

bool plg_riccati_refine(struct plg_riccati *r, const double *K, double *P, double *E)
{
    const size_t n = r->lqr->n, m = r->lqr->m;
    widen(m * n, K, r->K);
    if (!settle_cost(r, P, true) && !settle_cost(r, NULL, false))
        return false;
    couple(r, r->C, r->E);
    add_product(NEITHER, m, m, n, 1, r->R, r->K, r->E);
    narrow(n * n, r->P, P);
    narrow(m * n, r->E, E);
    return true;
}

/* K = −(R + γBᵀPB)⁻¹(Nᵀ + γBᵀPA). `settled` is cleared if that moves it, or is not determined. */
static enum plg_status improve_gain(struct plg_riccati *r, bool *settled,
                                    const struct plg_work *work, struct plg_error *error)
{
    const size_t n = r->lqr->n, m = r->lqr->m;
    couple(r, r->A, r->E);
    widen(m * m, r->lqr->R, r->control.matrix);
    add_product(NEITHER, m, n, m, 1, r->spare[0], r->B, r->control.matrix);
    PLG_TRY(plg_wide_system_factor(&r->control, LEAST_PIVOT, work, error));
    *settled &= r->control.rank == m;
    for (size_t j = 0; j < n; j++) {
        struct plg_wide *column = r->spare[1];
        for (size_t i = 0; i < m; i++)
            column[i] = plg_wide_subtract(plg_widen(0), r->E[i * n + j]);
        plg_wide_system_solve(&r->control, column);
        for (size_t i = 0; i < m; i++) {
            const double floor = ACCURACY * unit(r, j) / sqrt(r->control.diagonal[i]);
            *settled &= fabs(column[i].high - r->K[i * n + j].high) <=
                        100 * ACCURACY * (fabs(column[i].high) + floor);
            r->K[i * n + j] = column[i];
        }
    }
    return PLG_OK;
}

enum outcome { UNSTABLE, UNSETTLED, SETTLED };

static enum plg_status newton(struct plg_riccati *r, const double *K, const double *P, bool quickly,
                              enum outcome *outcome, const struct plg_work *work,
                              struct plg_error *error)
{
    widen(r->lqr->m * r->lqr->n, K, r->K);
    widen(r->lqr->n * r->lqr->n, P, r->P);
    for (size_t step = 0; step < (quickly ? MAX_QUICK_STEPS : MAX_STEPS); step++) {
        const double moved = correct_cost(r, quickly);
        if (!isfinite(moved))
            break;
        bool settled = moved <= ACCURACY;
        PLG_TRY(improve_gain(r, &settled, work, error));
        *outcome = settled ? SETTLED : UNSETTLED;
        if (settled)
            break;
    }
    return PLG_OK;
}

/* Value iteration from a diagonal P that leaves no mode unseen. From a large start even a weak
 * control is used at once, where from a small one it might take for ever. */
static void sweep(struct plg_riccati *r, int start, double *K, double *P)
{
    const struct plg_lqr *lqr = r->lqr;
    const size_t n = lqr->n, m = lqr->m;
    double *C = r->rounded[0], *next = r->rounded[1], *spare = r->rounded[2], *E = r->rounded[3];
    const double size = pow(START_FACTOR, floor(start / 2.0));
    for (size_t k = 0; k < n * n; k++)
        P[k] = k % (n + 1) ? 0 : size * (start % 2 == 0 && lqr->Q[k] > 0 ? lqr->Q[k] : 1);
    for (size_t step = 0; step < MAX_SWEEPS; step++) {
        control_cost(lqr, r->gamma, P, spare, r->rounded_control.matrix);
        plg_semidefinite_factor(&r->rounded_control);
        multiply(NEITHER, m, n, n, 1, spare, lqr->A, 0, E);
        add_cross_term(lqr, E);
        for (size_t j = 0; j < n; j++) {
            cblas_dcopy((blasint)m, E + j, (blasint)n, spare, 1);
            plg_semidefinite_solve(&r->rounded_control, spare);
            for (size_t i = 0; i < m; i++)
                K[i * n + j] = -spare[i];
        }
        close_loop(lqr, K, C, next, spare);
        sandwich(FIRST, n, next, r->gamma, C, P, spare, next);
        bool moves = false;
        for (size_t k = 0; k < n * n; k += n + 1)
            moves |= fabs(next[k] - P[k]) > 1e-13 * P[k];
        plg_copy(n * n, next, P);
        if (!moves)
            return;
    }
}

static enum plg_status search(struct plg_riccati *r, double *K, double *P,
                              const struct plg_work *work, struct plg_error *error)
{
    enum outcome outcome = UNSTABLE;
    for (int start = 0; start < MAX_STARTS && outcome != SETTLED; start++) {
        PLG_TRY(plg_work_check(work, error));
        sweep(r, start, K, P);
        PLG_TRY(newton(r, K, P, true, &outcome, work, error));
        if (outcome != SETTLED)
            PLG_TRY(newton(r, K, NULL, false, &outcome, work, error));
    }
    if (outcome == UNSTABLE)
        return PLG_FAIL(error, PLG_DIVERGED, "no gain was found that makes this system stable");
    if (outcome == UNSETTLED)
        return PLG_FAIL(
            error, PLG_DIVERGED,
            "the best gain is unknown: it is at the edge of stability, or rounding hides it");
    narrow(r->lqr->m * r->lqr->n, r->K, K);
    narrow(r->lqr->n * r->lqr->n, r->P, P);
    return PLG_OK;
}

enum plg_status plg_lqr_best_gain(const struct plg_lqr *lqr, double gamma, double *K, double *P,
                                  const struct plg_work *work, struct plg_error *error)
{
    struct plg_arena arena = {0};
    struct plg_riccati *r = plg_riccati_alloc(lqr, gamma, &arena);
    double *cost = P ? P : PLG_NEW(&arena, double, lqr->n * lqr->n);
    enum plg_status status = plg_arena_check(&arena, "the best gain", error);
    if (status == PLG_OK)
        status = search(r, K, cost, work, error);
    plg_arena_free(&arena);
    return status;
}

bool plg_lqr_is_stable_alone(const struct plg_lqr *lqr, double gamma)
{
    struct plg_arena arena = {0};
    const size_t size = lqr->n * lqr->n;
    double *room = PLG_NEW(&arena, double, 3 * size);
    const bool stable =
        room && lyapunov(FIRST, lqr->n, gamma, lqr->A, (double *[]){room, room + size},
                         room + 2 * size) < MAX_DOUBLINGS;
    plg_arena_free(&arena);
    return stable;
}
