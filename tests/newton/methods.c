/* What every method promises: convergence by default, replay, honest counts, quick refusals. */
#include <stdio.h>
#include <stdlib.h>

#include "newton/fixture.h"

static const char *const losses[] = {"logistic", "ridge", "huber"};
static const char *const systems[] = {"rosenbrock", "powell", "broyden", "chandrasekhar"};

static struct plg_newton_distance distance_of(struct plg_newton *s)
{
    struct plg_newton_distance distance;
    struct plg_error error;
    cr_assert_eq(plg_newton_distance(&s->base, &(struct plg_work){0}, &distance, &error), PLG_OK);
    return distance;
}

static void expect_derivatives(struct plg_task *task)
{
    struct plg_newton *s = open_solver(task, "newton", "theta=random lambda=0.1");
    struct plg_sum *at = &s->objective;
    enum { D = 8 };
    const double v[D] = {0.3, -1, 0.5, 0.2, -0.7, 0.9, 0.1, -0.4}, e = 1e-6;
    double Hv[D], ahead[D], moved[D];
    const double slope = plg_dot(D, at->gradient, v);
    plg_curvature_times(plg_sum_curvature(at), v, Hv);
    plg_copy(D, s->w, moved);
    plg_axpy(D, e, v, moved);
    plg_sum_evaluate(at, moved);
    const double f_ahead = at->f;
    plg_copy(D, at->gradient, ahead);
    plg_axpy(D, -2 * e, v, moved);
    plg_sum_evaluate(at, moved);
    cr_expect_float_eq((f_ahead - at->f) / (2 * e), slope, 1e-6 * (1 + fabs(slope)), "%s",
                       task->type->name);
    for (size_t k = 0; !s->params.equations && k < D; k++)
        cr_expect_float_eq((ahead[k] - at->gradient[k]) / (2 * e), Hv[k], 1e-7);
    close_solver(s);
    plg_task_release(task);
}

Test(problems, derivatives_match_finite_differences)
{
    for (size_t k = 0; k < PLG_COUNT_OF(losses); k++)
        expect_derivatives(open_task(losses[k], "n=600 d=8 nonzeros=5 C=3"));
    for (size_t k = 0; k < PLG_COUNT_OF(systems); k++)
        expect_derivatives(open_task(systems[k], "d=8"));
}

/* Sparse rows and dense rows take different paths. */
Test(problems, the_formed_hessian_matches_its_products)
{
    enum { D = 45 };
    static const char *const shapes[] = {"n=300 d=45 nonzeros=10", "n=300 d=45"};
    for (size_t k = 0; k < PLG_COUNT_OF(shapes); k++) {
        struct plg_task *task = open_task("logistic", shapes[k]);
        struct plg_newton *s = open_solver(task, "gd", "theta=30");
        struct plg_curvature H = plg_sum_curvature(&s->objective);
        static double matrix[D][D], rough[D][D], scratch[PLG_CURVATURE_BLOCK * D];
        struct plg_error error;
        cr_assert_eq(plg_curvature_form(H, matrix[0], scratch, &(struct plg_work){0}, &error),
                     PLG_OK);
        H.tolerance = 0.01;
        cr_assert_eq(plg_curvature_form(H, rough[0], scratch, &(struct plg_work){0}, &error),
                     PLG_OK);
        for (size_t i = 0; i < D; i++) {
            double unit[D] = {0}, product[D];
            unit[i] = 1;
            plg_curvature_times(H, unit, product);
            cr_expect_lt(plg_distance(i + 1, product, matrix[i]), 1e-15);
            cr_expect_lt(plg_distance(i + 1, product, rough[i]), 0.01 * H.lambda);
        }
        close_solver(s);
        plg_task_release(task);
    }
}

Test(problems, generated_data_has_the_condition_number_asked_for)
{
    struct plg_task *task = open_task("ridge", "n=20000 d=7 nonzeros=3 condition=400");
    struct plg_newton *s = open_solver(task, "newton", "lambda=0");
    double variances[7];
    plg_curvature_diagonal(plg_sum_curvature(&s->objective), variances);
    cr_expect_float_eq(variances[0] / variances[6], 400, 30);
    cr_expect_float_eq(s->problem->data.mean_square, 1, 0.1);
    close_solver(s);
    plg_task_release(task);
}

Test(problems, the_optimum_of_a_small_ridge_is_its_closed_form)
{
    struct plg_task *task;
    struct plg_error error;
    cr_assert_eq(try_task("ridge", "two", "3 1:1\n4 2:2\n", "", &task, &error), PLG_OK);
    struct plg_newton *s = open_solver(task, "gd", ""); /* w* = (3/2, 8/5), f* = 1.925 */
    const struct plg_newton_distance distance = distance_of(s);
    cr_expect_float_eq(distance.w_error, hypot(1.5, 1.6), 1e-14);
    cr_expect_float_eq(distance.gap, 6.25 - 1.925, 1e-14);
    close_solver(s);
    plg_task_release(task);
}

Test(problems, separable_data_without_lambda_has_no_minimiser)
{
    struct plg_task *task;
    struct plg_error error;
    cr_assert_eq(try_task("logistic", "two", "1 1:1\n-1 1:-2\n", "", &task, &error), PLG_OK);
    struct plg_newton *s = open_solver(task, "newton", "lambda=0");
    cr_expect(isnan(distance_of(s).w_error));
    close_solver(s);
    plg_task_release(task);
}

Test(problems, a_stopped_solve_for_the_optimum_leaves_nothing_behind)
{
    struct plg_task *task = open_task("logistic", "");
    struct plg_newton *s = open_solver(task, "newton", "");
    const atomic_bool stop = true;
    struct plg_newton_distance distance;
    struct plg_error error;
    cr_assert_eq(
        plg_newton_distance(&s->base, &(struct plg_work){.cancel = &stop}, &distance, &error),
        PLG_CANCELLED);
    run_to(s, 1e-14, 30);
    cr_expect_lt(distance_of(s).w_error, 1e-10);
    cr_expect_lt(distance_of(s).gap, 1e-15);
    cr_expect_eq(s->problem->solved, 1);
    close_solver(s);
    plg_task_release(task);
}

static void expect_convergence(struct plg_task *task, const char *algorithm, const char *settings,
                               double passes)
{
    struct plg_newton *s = open_solver(task, algorithm, settings);
    const double score = run_to(s, 1e-6, passes);
    cr_expect_leq(score, 1e-6, "%s %s on %s: %g", algorithm, settings, task->type->name, score);
    if (s->lambda > 0) /* by strong convexity */
        cr_expect_leq(distance_of(s).w_error, 1.001 * score / s->objective.lambda + 1e-12);
    close_solver(s);
}

Test(methods, defaults_converge_on_each_loss)
{
    for (size_t k = 0; k < PLG_COUNT_OF(losses); k++) {
        struct plg_task *task = open_task(losses[k], "n=200 d=8 condition=5");
        for (const struct plg_algorithm *const *a = plg_newton_family.algorithms; *a; a++) {
            if (*a != &plg_newton_sgd && *a != &plg_newton_polyak) {
                expect_convergence(task, (*a)->name, "", 5000);
                continue;
            }
            struct plg_newton *s = open_solver(task, (*a)->name, "");
            const double first = distance_of(s).gap;
            run_to(s, 0, 500);
            cr_expect_lt(distance_of(s).gap, first / 20, "%s on %s", (*a)->name, losses[k]);
            close_solver(s);
        }
        plg_task_release(task);
    }
}

Test(methods, defaults_converge_on_each_system)
{
    static const char *const algorithms[] = {"newton", "snr", "kaczmarz", "polyak"};
    for (size_t k = 0; k < PLG_COUNT_OF(systems); k++) {
        struct plg_task *task = open_task(systems[k], "d=8");
        for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++)
            expect_convergence(task, algorithms[a], "", 2000);
        plg_task_release(task);
    }
}

/* Features in units from 1 to 10,000, none of them centred. */
static struct plg_task *open_unscaled(const char *loss, double label_size)
{
    struct plg_text text = {0};
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = 3}, 0);
    for (int i = 0; i < 400; i++) {
        double a[5], margin = plg_stream_normal(&stream);
        for (int k = 0; k < 5; k++) {
            a[k] = -log(plg_stream_uniform(&stream));
            margin += (k - 2) * a[k];
        }
        plg_text_add(&text, "%g", label_size > 0 ? label_size * margin : margin > 0);
        for (int k = 0; k < 5; k++)
            plg_text_add(&text, " %d:%g", k + 1, a[k] * pow(10, k));
        plg_text_add(&text, "\n");
    }
    struct plg_task *task;
    struct plg_error error;
    cr_assert_eq(try_task(loss, "unscaled", text.data, "", &task, &error), PLG_OK);
    plg_text_free(&text);
    return task;
}

Test(methods, the_safeguard_rescues_san_and_sana_on_unscaled_data)
{
    struct plg_task *task = open_unscaled("logistic", 0);
    static const char *const algorithms[] = {"san", "sana"};
    for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++) {
        expect_convergence(task, algorithms[a], "", 300);
        expect_convergence(task, algorithms[a], "lambda=1e-7 theta=0.001", 300);
        struct plg_newton *bare = open_solver(task, algorithms[a], "preset=analysed");
        cr_expect_gt(run_to(bare, 1e-6, 300), 1e-2);
        struct plg_newton *safe = open_solver(task, algorithms[a], "");
        update(safe);
        cr_expect_eq(metric(safe, "passes"), 2, "measuring the curvature is a pass");

        cr_expect_str_eq(safe->base.event, "safeguard");
        close_solver(bare);
        close_solver(safe);
        struct plg_newton *before = open_solver(task, "sgd", "update_size=1025");
        struct plg_newton *fork = open_solver(task, algorithms[a], "");
        update(before);
        PLG_STATE_COPY(&before->base.state, &fork->base.state);
        cr_expect_leq(run_to(fork, 1e-6, 1025 + 300), 1e-6,
                      "a late fork measures the curvature too");
        close_solver(before);
        close_solver(fork);
    }
    plg_task_release(task);
}

Test(methods, the_safeguard_rescues_newton)
{
    struct plg_task *task = open_task("logistic", "scale=rms");
    struct plg_newton *bare = open_solver(task, "newton", "theta=3 safeguard=off");
    cr_expect_gt(run_to(bare, 1e-6, 60), 1e-2);
    expect_convergence(task, "newton", "theta=3", 60);
    struct plg_newton *safe = open_solver(task, "newton", "theta=3");
    update(safe);
    cr_expect_eq(metric(safe, "safeguarded"), 1);
    cr_expect_gt(metric(safe, "passes"), 1, "its trials are counted");
    close_solver(safe);
    close_solver(bare);
    plg_task_release(task);
    task = open_unscaled("huber", 1000);
    expect_convergence(task, "newton", "lambda=1e-9", 300);
    expect_convergence(task, "newton", "lambda=0", 300);
    plg_task_release(task);
}

Test(methods, newton_solves_wide_data_without_the_hessian)
{
    struct plg_task *task = open_task("logistic", "n=300 d=50000 nonzeros=20");
    expect_convergence(task, "newton", "", 100);
    plg_task_release(task);
}

Test(methods, newton_and_san_ignore_C_and_gradient_descent_does_not)
{
    struct plg_task *plain = open_task("logistic", ""), *scaled = open_task("logistic", "C=1000");
    static const char *const algorithms[] = {"newton", "snr", "snm", "tcs", "san", "sana", "gd"};
    for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++) {
        struct plg_newton *one = open_solver(plain, algorithms[a], "eta=1");
        struct plg_newton *other = open_solver(scaled, algorithms[a], "eta=1");
        for (int t = 0; t < 3; t++) {
            update(one);
            update(other);
        }
        const double apart = plg_distance(one->d, one->w, other->w);
        cr_expect(one->base.algorithm == &plg_newton_gd ? apart > 1 : apart < 1e-9, "%s: %g",
                  algorithms[a], apart);
        close_solver(one);
        close_solver(other);
    }
    plg_task_release(plain);
    plg_task_release(scaled);
}

/* At every update, a fresh solver and one that has run ahead both go on from the state alone. */
static void expect_replay(struct plg_task *task, const char *algorithm, const char *settings)
{
    struct plg_newton *s = open_solver(task, algorithm, settings);
    struct plg_newton *used = open_solver(task, algorithm, settings);
    for (int t = 0; t < 9; t++) {
        struct plg_newton *copies[] = {open_solver(task, algorithm, settings), used};
        update(used);
        for (size_t c = 0; c < 2; c++) {
            PLG_STATE_COPY(&s->base.state, &copies[c]->base.state);
            update(copies[c]);
        }
        distance_of(s);
        update(s);
        for (size_t c = 0; c < 2; c++)
            for (size_t k = 0; k < s->base.state.count; k++) {
                const struct plg_array *array = &s->base.state.arrays[k];
                cr_assert_arr_eq(array->data, copies[c]->base.state.arrays[k].data, array->bytes,
                                 "%s %s: %s at update %d", algorithm, settings, array->name, t);
            }
        close_solver(copies[0]);
    }
    close_solver(s);
    close_solver(used);
}

Test(methods, replay_is_bit_for_bit)
{
    struct plg_task *tasks[] = {open_task("logistic", "n=60 d=9 scale=rms"),
                                open_task("huber", "n=60 d=9 delta=0.1"),
                                open_task("broyden", "d=9")};
    static const char *const settings[] = {"",
                                           "update_size=23steps sampling=uniform sketch=gaussian",
                                           "preset=analysed eta=0.01 lambda=0.1 solver=cg"};
    for (size_t k = 0; k < PLG_COUNT_OF(tasks); k++) {
        for (const struct plg_algorithm *const *a = plg_newton_family.algorithms; *a; a++) {
            const struct plg_newton_method *method = (*a)->method;
            if (k == 2 && !(method->traits & PLG_NEWTON_EQUATIONS))
                continue;
            for (size_t v = 0; v < PLG_COUNT_OF(settings); v++)
                expect_replay(tasks[k], (*a)->name, settings[v]);
        }
        plg_task_release(tasks[k]);
    }
}

/* Steps are deferred and batched within an update, which must not change where they lead. */
Test(methods, the_size_of_an_update_does_not_change_the_path)
{
    struct plg_task *task = open_task("logistic", "n=50 d=12 nonzeros=4 scale=rms");
    for (const struct plg_algorithm *const *a = plg_newton_family.algorithms; *a; a++) {
        struct plg_newton *fine = open_solver(task, (*a)->name, "update_size=1steps lambda=0.05");
        struct plg_newton *coarse = open_solver(task, (*a)->name, "update_size=3 lambda=0.05");
        update(coarse);
        while (fine->steps < coarse->steps)
            update(fine);
        cr_expect_lt(plg_distance(fine->d, fine->w, coarse->w), 1e-10, "%s", (*a)->name);
        cr_expect_eq(fine->reads, coarse->reads);
        close_solver(fine);
        close_solver(coarse);
    }
    plg_task_release(task);
}

Test(methods, a_change_of_settings_still_leads_to_the_minimiser)
{
    struct plg_task *task = open_task("logistic", "n=200 d=8 condition=5");
    static const char *const algorithms[] = {"newton", "snm", "tcs", "san", "sana", "sag", "svrg"};
    static const char *const changes[] = {"lambda=0.02", "lambda=0.01 preset=analysed",
                                          "preset=analysed", "lambda=0.002"};
    for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++) {
        struct plg_newton *s = open_solver(task, algorithms[a], "update_size=0.7");
        update(s);
        for (size_t c = 0; c < PLG_COUNT_OF(changes); c++) {
            struct plg_newton *next = open_solver(task, algorithms[a], changes[c]);
            PLG_STATE_COPY(&s->base.state, &next->base.state);
            close_solver(s);
            s = next;
            update(s);
            cr_expect_leq(run_to(s, 1e-9, metric(s, "passes") + 1000), 1e-9, "%s %s", algorithms[a],
                          changes[c]);
        }
        close_solver(s);
    }
    plg_task_release(task);
}

Test(methods, a_step_that_is_too_long_diverges)
{
    struct plg_task *task = open_task("ridge", "");
    struct plg_newton *s = open_solver(task, "gd", "eta=1000 safeguard=off");
    struct plg_error error;
    enum plg_status status = PLG_OK;
    for (int t = 0; t < 20 && status == PLG_OK; t++)
        status = plg_solver_iterate(&s->base, &(struct plg_work){0}, &error);
    cr_expect_eq(status, PLG_DIVERGED);
    close_solver(s);
    plg_task_release(task);
}

Test(methods, what_cannot_work_is_refused_with_the_way_out)
{
    static const struct {
        const char *task, *options, *algorithm, *settings, *message;
    } cases[] = {
        {"logistic", "n=20242 d=47236 nonzeros=2", "san", "",
         "7.65 GB for its 20242 × 47236 table"},
        {"logistic", "n=20242 d=47236 nonzeros=2", "sana", "preset=analysed lambda=0.1",
         "try diagonal=on"},
        {"logistic", "n=10 d=47236", "snm", "", "(17.8 GB), and takes at most 4000 features; try"},
        {"logistic", "n=10 d=47236", "newton", "solver=direct", "solver=cg never forms it"},
        {"logistic", "", "tcs", "lambda=0", "needs lambda above 0"},
        {"logistic", "", "gd", "theta=1,2", "theta has 2 numbers, but w has 20"},
        {"powell", "", "san", "", "needs a linear model"},
    };
    for (size_t k = 0; k < PLG_COUNT_OF(cases); k++) {
        struct plg_task *task = open_task(cases[k].task, cases[k].options);
        struct plg_newton *s;
        struct plg_error error;
        cr_assert_neq(try_solver(task, cases[k].algorithm, cases[k].settings, &s, &error), PLG_OK);
        cr_expect(strstr(error.message, cases[k].message), "%s", error.message);
        plg_task_release(task);
    }
}

/* A pass is 50,000 steps here, so it is quick only if a step does not touch every unknown. */
Test(methods, a_step_on_a_large_system_moves_only_the_unknowns_of_its_equation)
{
    struct plg_task *task = open_task("broyden", "d=100000");
    struct plg_newton *s = open_solver(task, "kaczmarz", "update_size=1steps");
    update(s);
    const size_t i = s->sketch->picks[0];
    cr_assert(i > 0 && i + 1 < s->d);
    /* At the start F_i = −1, and its gradient is (−1, 7, −2). */
    const double gradient[] = {-1, 7, -2};
    for (size_t k = 0; k < s->d; k++) {
        const double moved = k + 1 >= i && k <= i + 1 ? gradient[k + 1 - i] / 54 : 0;
        if (fabs(s->w[k] + 1 - moved) > 1e-15)
            cr_assert_fail("unknown %zu is %g after a step on equation %zu", k, s->w[k], i);
    }
    close_solver(s);
    s = open_solver(task, "kaczmarz", "");
    update(s);
    /* Away from the ends, each unknown of the root is −√½. */
    cr_assert(metric(s, "w_norm") < 0.99 * sqrt(1e5) && metric(s, "w_norm") > sqrt(0.5e5));
    cr_assert_leq(s->sketch->width, 3);
    close_solver(s);
    plg_task_release(task);
}
