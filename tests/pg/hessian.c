/* Second passes over a batch: Hessian-vector products, and g_w at a θ that is chosen later. */
#include <stdio.h>

#include "support/support.h"

enum { MOST = 256 };

struct second_pass {
    struct plg_pg *pg;
    size_t dim;
    struct plg_batch batch;
    double v[MOST], near[2][MOST]; /* θ - εv and θ + εv */
};

/* θ is moved off its start, where a network's output layer is nearly 0 and hides the rest. */
static void prepare(struct second_pass *b, const char *task, const char *settings, double epsilon,
                    struct plg_batch_size size)
{
    struct plg_pg *pg = b->pg = test_pg(task, "pg", settings);
    const size_t dim = b->dim = pg->solver.dim;
    cr_assert_leq(dim, MOST);
    test_iterate(pg, 1); /* fits the baseline */
    struct plg_stream stream = plg_stream_open((struct plg_key){.seed = 5}, 0);
    double *theta = pg->solver.theta;
    for (size_t j = 0; j < dim; j++) {
        theta[j] += (pg->setup.env->lqr ? 0.01 : 0.05) * plg_stream_normal(&stream);
        b->v[j] = plg_stream_normal(&stream) / sqrt((double)dim);
    }
    plg_project(pg->scratch, theta);
    for (size_t side = 0; side < 2; side++) {
        plg_copy(dim, theta, b->near[side]);
        plg_axpy(dim, side ? epsilon : -epsilon, b->v, b->near[side]);
        plg_project(pg->scratch, b->near[side]);
    }
    b->batch = plg_batch_alloc(&pg->setup, &pg->estimator, size, &pg->solver.arena);
    cr_assert_not(pg->solver.arena.failed);
}

static void draw(struct second_pass *b, size_t trajectories, uint32_t number,
                 struct plg_sampling more)
{
    more.theta = b->pg->solver.theta;
    more.key = plg_key_at(&b->pg->setup, PLG_FOR_BATCH, 1 + number);
    more.trajectories = trajectories;
    SUCCEED(plg_sample(b->pg->scratch, &more, &b->batch, &test_work, &test_error));
}

static void difference(size_t dim, double sides[2][MOST], double epsilon, double *slope)
{
    for (size_t j = 0; j < dim; j++)
        slope[j] = (sides[1][j] - sides[0][j]) / (2 * epsilon);
}

#define UNBIASED "eta=0 gae_lambda=1 gamma_t=on H=6 gamma=0.9 "
#define GARNET UNBIASED "states=4 actions=3 branching=2 "

Test(hessian, is_the_slope_of_g_w_on_the_same_trajectories)
{
    static const char *const cases[][2] = {
        {"Pendulum-v1", UNBIASED "hidden=9,5,8 output_gain=1 hidden_gain=1 sigma=1 entropy=0.5"},
        {"Pendulum-v1", UNBIASED "policy=linear learn_sigma=off baseline=none"},
        {"Acrobot-v1", UNBIASED "hidden=11,7 output_gain=1 hidden_gain=1 baseline=none entropy=1"},
        {"lqr", UNBIASED "learn_sigma=on sigma=1"},
        {"garnet", GARNET "policy=mlp hidden=5,4,6 output_gain=1 barrier=2"},
        {"garnet", GARNET "policy=mlp hidden=7,6 activation=relu output_gain=1 barrier=2"},
        {"garnet", GARNET "policy=log-linear features=5 entropy=0.3"},
        {"garnet", GARNET "policy=direct baseline=exact"}};
    const double epsilon = 4e-3;
    for (int isa = 0; test_next_isa(&isa);)
        for (size_t k = 0; k < PLG_COUNT_OF(cases); k++) {
            struct second_pass b;
            prepare(&b, cases[k][0], cases[k][1], epsilon,
                    (struct plg_batch_size){45, .workers = 1, .again = true, .hessian = true});
            double product[MOST], g_w[2][MOST], slope[MOST];
            struct plg_tally weights;
            draw(&b, 45, 0, (struct plg_sampling){0});
            SUCCEED(plg_hessian(b.pg->scratch, &b.batch, b.v, product, &test_work, &test_error));
            for (size_t side = 0; side < 2; side++)
                SUCCEED(plg_grad_at(b.pg->scratch, &b.batch, b.near[side], g_w[side], &weights,
                                    &test_work, &test_error));
            difference(b.dim, g_w, epsilon, slope);
            test_expect_close(b.dim, product, slope, 2e-3, cases[k][1]);
            plg_solver_free(&b.pg->solver);
        }
}

Test(hessian, its_mean_is_the_slope_of_the_exact_gradient)
{
    enum { BATCH = 400, BATCHES = 300 };
    static const char *const cases[][2] = {
        {"garnet", GARNET "baseline=linear"},
        {"garnet", GARNET "baseline=mean entropy=0.3 barrier=0.5 estimator=reinforce"},
        {"garnet", GARNET "policy=mlp hidden=4,3 output_gain=1 baseline=exact"},
        {"lqr", UNBIASED "learn_sigma=on sigma=1"}};
    const double epsilon = 1e-5;
    for (size_t k = 0; k < PLG_COUNT_OF(cases); k++) {
        struct second_pass b;
        prepare(&b, cases[k][0], cases[k][1], epsilon,
                (struct plg_batch_size){BATCH, .workers = 1, .again = true, .hessian = true});
        double J, product[MOST], gradient[2][MOST], slope[MOST], noise = 0;
        for (size_t side = 0; side < 2; side++)
            SUCCEED(plg_exact_truncated(b.pg->scratch->exact, b.near[side], 6, &J, gradient[side],
                                        &test_work, &test_error));
        difference(b.dim, gradient, epsilon, slope);
        struct test_mean means[MOST] = {0};
        for (uint32_t number = 0; number < BATCHES; number++) {
            draw(&b, BATCH, number, (struct plg_sampling){0});
            SUCCEED(plg_hessian(b.pg->scratch, &b.batch, b.v, product, &test_work, &test_error));
            for (size_t j = 0; j < b.dim; j++)
                test_mean_add(&means[j], product[j]);
        }
        for (size_t j = 0; j < b.dim; j++) {
            test_expect_mean(&means[j], slope[j], 1e-7, cases[k][1]);
            noise = hypot(noise, test_mean_error(&means[j]));
        }
        cr_expect_lt(noise, 0.1 * plg_norm(b.dim, slope), "%s: too noisy to tell", cases[k][1]);
        plg_solver_free(&b.pg->solver);
    }
}

/* With room for no block, one block or all four, the rest are drawn again from their keys. */
Test(hessian, a_later_pass_gives_the_bits_of_one_that_was_asked_for_at_once)
{
    static const char *const variants[] = {"", "normalize=on entropy=0.1 gae_lambda=0.9"};
    for (size_t k = 0; k < 3 * PLG_COUNT_OF(variants); k++) {
        char settings[128];
        snprintf(settings, sizeof settings, "hidden=8 H=200 %s", variants[k / 3]);
        struct second_pass b;
        prepare(&b, "CartPole-v1", settings, 0.1,
                (struct plg_batch_size){k % 3 == 1 ? 32 : 100, .workers = 1, .again = k % 3});
        double g[MOST], at_once[MOST], later[MOST];
        struct plg_tally weights;
        draw(&b, 100, 0, (struct plg_sampling){.g = g, .at = b.near[0], .g_at = at_once});
        const double share = plg_effective_share(&b.batch.tally);
        draw(&b, 100, 0, (struct plg_sampling){.g = g});
        for (size_t pass = 0; pass < 2; pass++) {
            SUCCEED(plg_grad_at(b.pg->scratch, &b.batch, b.near[0], later, &weights, &test_work,
                                &test_error));
            cr_expect_arr_eq(later, at_once, b.dim * sizeof *later, "case %zu", k);
            cr_expect_eq(plg_effective_share(&weights), share);
        }
        plg_solver_free(&b.pg->solver);
    }
}
