/* K* and w* of systems whose units, costs and controls span twenty orders of magnitude. */
#include "exact/fixture.h"
#include "exact/lqr.h"
#include "linalg/wide_rows.h"
#include "support/quad.h"

enum { SIZE = 3, ENTRIES = SIZE * SIZE, CASES = 400 };
typedef struct quad_matrix matrix;

/* c + factor·ab. Every matrix is SIZE × SIZE, with zeros for what a system lacks. */
static matrix add_product(matrix c, quad factor, matrix a, matrix b)
{
    for (size_t k = 0; k < ENTRIES; k++)
        for (size_t l = 0; l < SIZE; l++)
            c.at[k / SIZE][k % SIZE] += factor * a.at[k / SIZE][l] * b.at[l][k % SIZE];
    return c;
}

static matrix times(matrix a, matrix b)
{
    return add_product((matrix){0}, 1, a, b);
}

static matrix transpose(matrix a)
{
    matrix t = {0};
    for (size_t k = 0; k < ENTRIES; k++)
        t.at[k / SIZE][k % SIZE] = a.at[k % SIZE][k / SIZE];
    return t;
}

static matrix divide(matrix a, matrix b)
{
    return quad_solve(SIZE, SIZE, a, b, true);
}

static const matrix identity = {{{1}, {0, 1}, {0, 0, 1}}};

struct system {
    size_t n, m;
    double gamma;
    matrix A, B, Q, R, N;
};

/* The structured doubling of Chu, Fan, Lin and Wang (2004), after completing the square. √γ is
 * folded into the first step. */
static matrix best_gain(const struct system *s)
{
    const matrix shift = divide(s->R, transpose(s->N));
    matrix A = add_product(s->A, -1, s->B, shift), H = add_product(s->Q, -1, s->N, shift);
    matrix G = add_product((matrix){0}, s->gamma, s->B, divide(s->R, transpose(s->B)));
    for (int step = 0; step < 60; step++) {
        const quad factor = step == 0 ? s->gamma : 1;
        const matrix W = add_product(identity, 1, G, H), WA = divide(W, A);
        G = add_product(G, factor, times(A, divide(W, G)), transpose(A));
        H = add_product(H, factor, times(transpose(A), H), WA);
        A = add_product((matrix){0}, factor, A, WA);
    }
    const matrix BP = add_product((matrix){0}, s->gamma, transpose(s->B), H);
    return divide(add_product(s->R, 1, BP, s->B), add_product(transpose(s->N), 1, BP, s->A));
}

/* A is stable, a chain of integrators, or unstable. The control has any strength. */
static struct system draw_system(struct plg_stream *stream, uint32_t number)
{
    struct system s = {.n = 1 + plg_stream_below(stream, SIZE),
                       .m = 1 + plg_stream_below(stream, 2),
                       .gamma = (const double[]){0.9, 0.9999, 1 - 1e-10, 1}[number % 4],
                       .R = identity};
    const double strength = any_magnitude(stream), spread = number % 3 == 0 ? 0.25 : 1;
    for (size_t i = 0; i < s.n; i++) {
        for (size_t j = 0; j < s.n; j++) {
            s.A.at[i][j] =
                number % 3 == 1 ? j == i || j == i + 1 : spread * plg_stream_normal(stream);
            s.Q.at[i][j] = i == j ? 1 : 0.25;
        }
        for (size_t j = 0; j < s.m; j++) {
            s.B.at[i][j] = strength * plg_stream_normal(stream);
            s.N.at[i][j] = number % 5 < 2 ? 0.5 * plg_stream_uniform(stream) - 0.25 : 0;
        }
    }
    return s;
}

static void rescale(size_t rows, size_t columns, const matrix *M, const double *left,
                    const double *right, double *out)
{
    for (size_t k = 0; k < rows * columns; k++)
        out[k] = left[k / columns] * (double)M->at[k / columns][k % columns] * right[k % columns];
}

/* The reference sees the system in even units, and polgrad in units that are powers of two. */
Test(scaled, the_best_gain_is_that_of_structured_doubling)
{
    for (uint32_t number = 0; number < CASES; number++) {
        struct plg_stream stream = case_stream(number);
        const struct system s = draw_system(&stream, number);
        double x[SIZE], per_x[SIZE], u[SIZE], per_u[SIZE];
        for (size_t i = 0; i < SIZE; i++) {
            per_x[i] = 1 / (x[i] = number % 7 ? any_magnitude(&stream) : 1);
            per_u[i] = 1 / (u[i] = number % 7 ? any_magnitude(&stream) : 1);
        }
        double A[ENTRIES], B[ENTRIES], Q[ENTRIES], R[ENTRIES], N[ENTRIES], K[ENTRIES],
            right[ENTRIES];
        rescale(s.n, s.n, &s.A, per_x, x, A);
        rescale(s.n, s.m, &s.B, per_x, u, B);
        rescale(s.n, s.n, &s.Q, x, x, Q);
        rescale(s.m, s.m, &s.R, u, u, R);
        rescale(s.n, s.m, &s.N, x, u, N);
        const matrix gain = best_gain(&s);
        rescale(s.m, s.n, &gain, per_u, x, right);
        const struct plg_lqr lqr = {.n = s.n, .m = s.m, .A = A, .B = B, .Q = Q, .R = R, .N = N};
        if (plg_lqr_best_gain(&lqr, s.gamma, K, NULL, &alone, &fault) != PLG_OK) {
            cr_expect_fail("case %u: %s", number, fault.message);
            continue;
        }
        for (size_t k = 0; k < s.m * s.n; k++)
            cr_expect_leq(fabs(K[k] + right[k]), 1e-7 * fabs(right[k]), "case %u: %.12g, not %.12g",
                          number, K[k], -right[k]);
    }
}

/* For A = diag(a) and K = 0, P is diag(q/(1 − γa²)), and w* is −2σ²γBᵀPA/(1−γ). */
Test(scaled, the_natural_direction_of_a_gain_ignores_the_sizes_of_the_states)
{
    for (uint32_t number = 0; number < CASES / 4; number++) {
        struct plg_stream stream = case_stream(number);
        const double gamma = number % 2 ? 0.9 : 1 - 1e-12, a[] = {0.5, 1};
        const double b[] = {any_magnitude(&stream), any_magnitude(&stream)};
        const double q[] = {any_magnitude(&stream), any_magnitude(&stream)};
        struct plg_text json = {0};
        plg_text_add(&json,
                     "{\"A\": [[0.5, 0], [0, 1]], \"B\": [%.17g, %.17g], \"R\": 1, "
                     "\"Q\": [[%.17g, 0], [0, %.17g]], \"Sigma0\": [[%g, 0], [0, %g]]}",
                     b[0], b[1], q[0], q[1], any_magnitude(&stream), any_magnitude(&stream));
        struct fixture f;
        MUST(try_task(&plg_task_lqr, "a.json", json.data, "", &f));
        use_gain(&f, 1, false, (struct plg_objective){.gamma = gamma});
        double w[2];
        MUST(plg_exact_natural(f.exact, f.theta, 0, w, &alone, &fault));
        for (size_t i = 0; i < 2; i++) {
            const double right =
                -2 * gamma * b[i] * q[i] * a[i] / (1 - gamma * a[i] * a[i]) / (1 - gamma);
            cr_expect_float_eq(w[i] / right, 1, 1e-9, "case %u", number);
        }
        plg_text_free(&json);
        close_fixture(&f);
    }
}

/* A compiler that fused a product into the next sum would lose half of the digits. */
Test(scaled, rows_of_wide_numbers_keep_their_digits_in_vector_lanes)
{
    enum { COUNT = 67 };
    struct plg_stream draws = case_stream(0);
    struct plg_wide x[COUNT], y[COUNT] = {0};
    const struct plg_wide third = plg_wide_divide(plg_widen(1), plg_widen(3));
    for (size_t i = 0; i < COUNT; i++)
        x[i] = plg_wide_divide(plg_widen(plg_stream_normal(&draws)), plg_widen(7));
    for (size_t k = 0; k < 3; k++)
        PLG_ISA_PICK(plg_wide_axpy)(COUNT, third, x, y);
    for (size_t i = 0; i < COUNT; i++)
        cr_expect_leq(fabs(plg_wide_subtract(y[i], x[i]).high), 1e-30 * fabs(x[i].high));
}
