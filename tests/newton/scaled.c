/* w* and f* on data whose columns span twenty orders of magnitude, or are nearly equal. */
#include "base/gap.h"
#include "newton/fixture.h"
#include "support/quad.h"

enum { ROWS = 24, COLUMNS = 4, CASES = 600 };
#define FAULTS TEST_SOURCE_DIR "/tests/golden/faults/"

static const struct plg_work alone;
static struct plg_error fault;
static double largest_term; /* about the largest a·w can have, in the last task drawn */

static struct plg_task *draw_task(uint32_t number)
{
    const char *loss = (const char *[]){"ridge", "logistic", "huber"}[number % 3];
    struct plg_stream stream = case_stream(number);
    double scales[COLUMNS];
    for (size_t j = 0; j < COLUMNS; j++)
        scales[j] = any_magnitude(&stream);
    /* The first two columns may be like timestamps: large, and equal to as many as 12 digits. */
    const double offset = number / 3 % 2 ? pow(10, 12 * plg_stream_uniform(&stream)) : 0;
    const double label_scale = any_magnitude(&stream);
    largest_term = (1 + offset) * label_scale;
    struct plg_text text = {0};
    for (size_t i = 0; i < ROWS; i++) {
        double x[COLUMNS];
        for (size_t j = 0; j < COLUMNS; j++)
            x[j] = plg_stream_normal(&stream);
        const double y = x[0] - x[1] + x[2] + 2 * plg_stream_normal(&stream);
        plg_text_add(&text, "%.17g", number % 3 != 1 ? label_scale * y : i < 2 ? (double)i : y > 0);
        for (size_t j = 0; j < COLUMNS; j++)
            plg_text_add(&text, " %zu:%.17g", j + 1, scales[j] * (x[j] + (j < 2) * offset));
        plg_text_add(&text, "\n");
    }
    struct plg_task *task;
    cr_assert_eq(try_task(loss, "drawn.svm", text.data, "", &task, &fault), PLG_OK, "%s",
                 fault.message);
    plg_text_free(&text);
    return task;
}

/* One step of Newton's method. Returns f before it. */
static double newton_step(const struct plg_newton *s, struct quad_matrix *w)
{
    const struct plg_data *data = &s->problem->data;
    struct quad_matrix H = {0}, gradient = {0};
    quad f = 0;
    for (size_t i = 0; i < ROWS; i++) {
        const double *a = plg_data_row(data, i).values, y = data->labels[i];
        quad z = 0;
        for (size_t j = 0; j < COLUMNS; j++)
            z += a[j] * w->at[j][0];
        quad p = z - y, h = 1, loss = p * p / 2;
        if (s->problem->loss.kind == PLG_LOSS_LOGISTIC) {
            const long double wrong = 1 / (1 + expl((long double)(y * z)));
            p = -y * wrong, h = wrong * (1 - wrong), loss = log1pl(expl((long double)(-y * z)));
        } else if (s->problem->loss.kind == PLG_LOSS_HUBER && quad_size(p) > 1) {
            loss = quad_size(p) - 0.5, p = p > 0 ? 1 : -1, h = 0;
        }
        for (size_t j = 0; j < COLUMNS; j++) {
            gradient.at[j][0] += p * a[j] + s->lambda * w->at[j][0];
            for (size_t k = 0; k < COLUMNS; k++)
                H.at[j][k] += h * a[j] * a[k] + (j == k) * s->lambda;
            loss += s->lambda * w->at[j][0] * w->at[j][0] / 2;
        }
        f += loss / ROWS;
    }
    const struct quad_matrix step = quad_solve(COLUMNS, 1, H, gradient, false);
    for (size_t j = 0; j < COLUMNS; j++)
        w->at[j][0] -= step.at[j][0];
    return (double)f;
}

/* Rounding w* to doubles can move a margin out of Huber's bend, and Newton's method with it. */
static bool can_start_from(const struct plg_newton *s, const double *w)
{
    for (size_t i = 0; s->problem->loss.kind == PLG_LOSS_HUBER && i < ROWS; i++) {
        const double *a = plg_data_row(&s->problem->data, i).values;
        double size = 0, residual = -s->problem->data.labels[i];
        for (size_t j = 0; j < COLUMNS; j++) {
            size += fabs(a[j] * w[j]);
            residual += a[j] * w[j];
        }
        if (fabs(fabs(residual) - 1) < 4 * DBL_EPSILON * size)
            return false;
    }
    return true;
}

/* f is convex, so a point where the reference's steps come to rest is its minimiser. */
static void expect_rest(const struct plg_newton *s, const struct plg_optimum *best, uint32_t number)
{
    struct quad_matrix w = {0};
    for (size_t j = 0; j < COLUMNS; j++)
        w.at[j][0] = best->w[j];
    double f = NAN;
    for (int step = 0; step < 6; step++)
        f = newton_step(s, &w);
    cr_expect_leq(quad_error(COLUMNS, best->w, &w, 0), 1e-8, "case %u: %g", number,
                  quad_error(COLUMNS, best->w, &w, 0));
    cr_expect_float_eq(best->f / f, 1, 1e-11, "case %u", number);
}

Test(scaled, the_minimiser_is_where_newtons_method_rests_in_quadruple_precision)
{
    size_t unknown = 0, compared = 0;
    for (uint32_t number = 0; number < CASES; number++) {
        struct plg_task *task = draw_task(number);
        struct plg_newton *s = open_solver(task, "newton", number % 5 ? "" : "lambda=0");
        struct plg_arena arena = {0};
        struct plg_optimum best;
        cr_assert_eq(plg_newton_optimum(s, &alone, &arena, &best, &fault), PLG_OK);
        unknown += !best.unique;
        /* Without λ there may be no single minimiser, and Huber's bend may be below the rounding.
         */
        const enum plg_loss_kind loss = s->problem->loss.kind;
        cr_expect(best.unique || (best.found && s->lambda == 0 && loss != PLG_LOSS_SQUARE) ||
                      (loss == PLG_LOSS_HUBER && largest_term > 1e15),
                  "case %u is unknown", number);
        if (best.unique && can_start_from(s, best.w)) {
            expect_rest(s, &best, number);
            compared++;
        }
        plg_arena_free(&arena);
        close_solver(s);
        plg_task_release(task);
    }
    cr_log_info("%d cases, %zu compared, %zu unknown", CASES, compared, unknown);
    cr_expect_geq(compared, CASES * 9 / 10);
}

static struct plg_newton *open_file(const char *loss, const char *path, const char *algorithm)
{
    struct plg_task *task;
    cr_assert_eq(try_task(loss, path, NULL, "", &task, &fault), PLG_OK, "%s", fault.message);
    struct plg_newton *s = open_solver(task, algorithm, "");
    plg_task_release(task);
    return s;
}

Test(scaled, timestamps_have_their_minimiser)
{
    struct plg_newton *s = open_file("ridge", FAULTS "wstar.csv", "newton");
    struct plg_newton_distance distance;
    cr_assert_eq(plg_newton_distance(&s->base, &alone, &distance, &fault), PLG_OK);
    cr_expect_float_eq(metric(s, "f") - distance.gap, 0.0616608595, 1e-10);
    run_to(s, 1e-6, 100);
    cr_expect_float_eq(metric(s, "f"), 0.0616608595, 1e-8);
    close_solver(s);

    s = open_file("ridge", FAULTS "nomin.csv", "newton");
    struct plg_arena arena = {0};
    struct plg_optimum best;
    cr_assert_eq(plg_newton_optimum(s, &alone, &arena, &best, &fault), PLG_OK);
    cr_expect(best.unique);
    cr_expect_lt(plg_distance(2, best.w, (const double[]){-0.00831574744, 0.00831574744}), 1e-8);
    plg_arena_free(&arena);
    close_solver(s);
}

/* Only three samples lie within the bend until the step finds the direction in which two nearly
 * equal columns differ. */
Test(scaled, hubers_minimiser_is_found_along_a_direction_that_only_outliers_curve)
{
    struct plg_task *task;
    cr_assert_eq(try_task("huber", FAULTS "outliers.svm", NULL, "", &task, &fault), PLG_OK);
    struct plg_newton *s = open_solver(task, "newton", "lambda=0");
    struct plg_arena arena = {0};
    struct plg_optimum best;
    cr_assert_eq(plg_newton_optimum(s, &alone, &arena, &best, &fault), PLG_OK);
    cr_assert(best.unique);
    expect_rest(s, &best, 0);
    plg_arena_free(&arena);
    close_solver(s);
    plg_task_release(task);
}

Test(scaled, sketched_steps_lower_hubers_loss_where_it_has_no_curvature)
{
    for (uint32_t number = 0; number < 40; number++) {
        struct plg_task *task = draw_task(2 + 3 * number);
        struct plg_newton *s = open_solver(task, number % 4 ? "kaczmarz" : "snr", "");
        const double first = metric(s, "f");
        run_to(s, 0, 100);
        cr_expect_leq(metric(s, "f"), first * (1 + 1e-12), "case %u: %g", number,
                      metric(s, "f") / first);
        close_solver(s);
        plg_task_release(task);
    }
    struct plg_newton *s = open_file("huber", FAULTS "wstar.csv", "kaczmarz");
    run_to(s, 0, 100);
    cr_expect_lt(metric(s, "f"), 16.41 / 3);
    close_solver(s);
}

Test(scaled, sketched_steps_never_end_above_their_start)
{
    for (uint32_t number = 0; number < 60; number++) {
        struct plg_task *task = draw_task(number);
        struct plg_newton *s = open_solver(task, number % 4 ? "kaczmarz" : "snr", "");
        const double first = metric(s, "f");
        run_to(s, 0, 100);
        cr_expect_leq(metric(s, "f"), first * (1 + 1e-12), "case %u", number);
        close_solver(s);
        plg_task_release(task);
    }
}

Test(scaled, a_gap_below_zero_is_unknown_unless_it_is_rounding)
{
    cr_expect_eq(plg_gap(-1e-17, 1e-16), 0);
    cr_expect(isnan(plg_gap(-1e-15, 1e-16)));
}
