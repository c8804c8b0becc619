/* What must hold of whole updates. */
#include <stdio.h>
#include <stdlib.h>

#include "support/support.h"

static const char *const algorithms[] = {"pg", "npg", "srvr-pg", "srvr-npg", "trpo"};

/* Frees both. */
static bool same_theta(struct plg_pg *a, struct plg_pg *b)
{
    const bool same = memcmp(a->solver.theta, b->solver.theta, a->solver.dim * sizeof(double)) == 0;
    plg_solver_free(&a->solver);
    plg_solver_free(&b->solver);
    return same;
}

static struct plg_pg *trained(const char *algorithm, const char *settings, size_t updates)
{
    struct plg_pg *pg = test_pg("cartpole", algorithm, settings);
    test_iterate(pg, updates);
    return pg;
}

Test(algorithms, with_one_update_an_epoch_srvr_is_the_batch_method)
{
    static const char plain[] = "preset=analysed m=1 N=40 eta=0.0001";
    static const char natural[] =
        "preset=analysed m=1 N=40 sampler=batch baseline=linear optimizer=kl eta=0.01";
    cr_expect(same_theta(trained("srvr-pg", plain, 12), trained("pg", plain, 12)));
    cr_expect(same_theta(trained("srvr-npg", natural, 12), trained("npg", natural, 12)));
}

Test(algorithms, each_of_the_papers_settings_acts_under_the_defaults)
{
    static const char *const changes[] = {"eta=0.0003", "N=23", "H=20",
                                          "B=11",       "m=1",  "sgd_iters=17"};
    static const unsigned has[] = {007, 047, 037, 077, 007};
    for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++)
        for (size_t k = 0; k < PLG_COUNT_OF(changes); k++)
            cr_expect_eq(
                !same_theta(trained(algorithms[a], "", 20), trained(algorithms[a], changes[k], 20)),
                (has[a] >> k) & 1, "%s %s", algorithms[a], changes[k]);
}

Test(algorithms, threads_change_no_bit)
{
    static const char settings[] = "N=700 B=90 H=150 normalize=on";
    for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++)
        for (size_t threads = 2; threads <= 7; threads += 5) {
            struct plg_work work = {0};
            struct plg_pg *pg = NULL;
            SUCCEED(plg_pool_alloc(threads, NULL, &work.pool, &test_error));
            SUCCEED(test_try_pg("cartpole", algorithms[a], settings, threads, &pg));
            for (size_t k = 0; k < 4; k++)
                SUCCEED(plg_solver_iterate(&pg->solver, &work, &test_error));
            plg_pool_free(work.pool);
            cr_expect(same_theta(pg, trained(algorithms[a], settings, 4)), "%s", algorithms[a]);
        }
}

Test(algorithms, threads_fill_a_large_table_alike)
{
    static const char settings[] = "states=300 N=400 B=200";
    struct plg_work work = {0};
    struct plg_pg *shared = NULL, *alone = test_pg("garnet", "srvr-pg", settings);
    SUCCEED(plg_pool_alloc(4, NULL, &work.pool, &test_error));
    SUCCEED(test_try_pg("garnet", "srvr-pg", settings, 4, &shared));
    for (size_t k = 0; k < 6; k++)
        SUCCEED(plg_solver_iterate(&shared->solver, &work, &test_error));
    plg_pool_free(work.pool);
    test_iterate(alone, 6);
    cr_expect(same_theta(shared, alone));
}

Test(algorithms, a_terse_solver_takes_the_same_steps)
{
    static const char *const tasks[] = {"cartpole", "FrozenLake-v1"};
    static const char *const variants[] = {"", "baseline=none", "baseline=none optimizer=kl"};
    for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++)
        for (size_t i = 0; i < PLG_COUNT_OF(tasks) * PLG_COUNT_OF(variants); i++) {
            const char *task = tasks[i % 2], *variant = variants[i / 2];
            struct plg_pg *terse = test_pg(task, algorithms[a], variant);
            struct plg_pg *full = test_pg(task, algorithms[a], variant);
            terse->solver.terse = true;
            test_iterate(terse, 8);
            test_iterate(full, 8);
            cr_expect(same_theta(terse, full), "%s %s %s", task, algorithms[a], variant);
        }
}

Test(algorithms, the_registered_state_is_all_that_lasts)
{
    static const char *const variants[] = {"m=5", "m=5 optimizer=adam baseline=mean N=300steps",
                                           "preset=analysed eta=1e-6"};
    for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++)
        for (size_t v = 0; v < PLG_COUNT_OF(variants); v++) {
            struct plg_pg *resumed =
                test_change(trained(algorithms[a], variants[v], 7), variants[v]);
            test_iterate(resumed, 13);
            cr_expect(same_theta(resumed, trained(algorithms[a], variants[v], 20)), "%s %s",
                      algorithms[a], variants[v]);
        }
}

Test(algorithms, an_epoch_costs_n_plus_m_minus_one_times_b)
{
    struct plg_pg *pg = trained("srvr-pg", "N=10 B=3 m=4 ess_min=0", 9);
    const double *row = pg->solver.row;
    cr_expect_eq(row[PLG_PG_TRAJECTORIES], 2 * (10 + 3 * 3) + 10);
    cr_expect(row[PLG_PG_EPOCHS] == 2 && row[PLG_PG_EPOCH] == 3 && row[PLG_PG_INNER] == 0);
    pg = test_change(pg, "N=10 B=3 m=4 ess_min=0 H=50");
    test_iterate(pg, 1);
    cr_expect(pg->solver.row[PLG_PG_EPOCH] == 4 && pg->solver.row[PLG_PG_INNER] == 0,
              "a new H starts an epoch");
    pg = test_change(pg, "N=10 B=3 m=4 ess_min=1 H=50");
    test_iterate(pg, 1);
    cr_expect(pg->solver.event && pg->solver.row[PLG_PG_EPOCHS] == 4, "a low ESS ends one");
    plg_solver_free(&pg->solver);
}

Test(algorithms, a_kl_step_has_the_kl_asked_for)
{
    for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++) {
        struct plg_pg *pg = test_pg("cartpole", algorithms[a],
                                    "optimizer=kl eta=0.003 schedule=constant max_scale=none N=30");
        for (size_t k = 0; k < 5; k++) {
            test_iterate(pg, 1);
            const double share = pg->solver.row[PLG_PG_KL] / 0.003;
            cr_expect(share <= 1.05 && share > (pg->setup.params.line_search ? 0.3 : 0.7), "%s: %g",
                      algorithms[a], share);
        }
        plg_solver_free(&pg->solver);
    }
}

Test(algorithms, theta_out_is_a_uniform_draw_from_the_iterates)
{
    enum { UPDATES = 4, SEEDS = 400 };
    struct test_mean chosen[UPDATES] = {0};
    for (int seed = 0; seed < SEEDS; seed++) {
        char settings[64];
        snprintf(settings, sizeof settings, "policy=linear N=2 H=5 seed=%d", seed);
        struct plg_pg *pg = test_pg("Pendulum-v1", "pg", settings);
        double first[UPDATES];
        for (size_t k = 0; k < UPDATES; k++) {
            first[k] = pg->solver.theta[0];
            test_iterate(pg, 1);
        }
        for (size_t k = 0; k < UPDATES; k++)
            test_mean_add(&chosen[k], pg->theta_out[0] == first[k]);
        plg_solver_free(&pg->solver);
    }
    for (size_t k = 0; k < UPDATES; k++)
        test_expect_mean(&chosen[k], 1.0 / UPDATES, 0, "share");
}

Test(algorithms, what_cannot_work_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"theta=1,2,3", "has 194 parameters"},
        {"hidden=256,256 solver=direct", "use solver=cg"},
        {"hidden=1024,1024,1024,1024,1024,1024,1024,1024,1024,1024,1024,1024,1024,1024,1024,1024,"
         "1024,1024,1024,1024,1024,1024,1024,1024",
         "the limit is 4 GiB"}};
    for (size_t k = 0; k < PLG_COUNT_OF(cases); k++) {
        char settings[256];
        snprintf(settings, sizeof settings, "learn_sigma=on %s", cases[k][0]);
        struct plg_pg *pg = NULL;
        cr_expect_neq(test_try_pg("cartpole", "npg", settings, 1, &pg), PLG_OK);
        cr_expect(strstr(test_error.message, cases[k][1]), "%s", test_error.message);
    }
}

Test(algorithms, epochs_count_from_one_in_a_run_that_began_without_them)
{
    struct plg_pg *plain = trained("pg", "", 3),
                  *pg = test_pg("cartpole", "srvr-pg", "m=2 ess_min=0");
    PLG_STATE_COPY(&plain->solver.state, &pg->solver.state);
    test_iterate(pg, 3);
    cr_expect(pg->solver.row[PLG_PG_EPOCH] == 2 && pg->solver.row[PLG_PG_EPOCHS] == 1);
    plg_solver_free(&plain->solver);
    plg_solver_free(&pg->solver);
}

/* The arms pay nothing, so only the barrier pulls: by ±(π₁ - ½) on the two logits. */
Test(algorithms, ppo_and_trpo_climb_the_barrier)
{
#define IDLE_ARMS "means=0,0 noise=0 theta=2,0 barrier=1 baseline=none schedule=constant "
    struct plg_pg *pg =
        test_pg("bandit", "ppo", IDLE_ARMS "optimizer=plain eta=0.1 ppo_epochs=1 N=8");
    test_iterate(pg, 1);
    cr_expect_float_eq(pg->solver.theta[1], 0.1 * (1 / (1 + exp(-2)) - 0.5), 1e-9);
    plg_solver_free(&pg->solver);
    pg = test_pg("bandit", "trpo", IDLE_ARMS "eta=0.01 max_scale=none");
    test_iterate(pg, 1);
    cr_expect(pg->solver.theta[1] > 0 && pg->solver.row[PLG_PG_KL] > 0.003);
    plg_solver_free(&pg->solver);
}

Test(algorithms, a_kl_step_that_falls_short_says_why)
{
    static const char *const cases[][3] = {
        {"CartPole-v1", "eta=1e5", "no parameter moves by more than 10"},
        {"bandit", "means=0,0 noise=0 optimizer=kl", "residual 0\n"},
        {"bandit", "means=0,0 noise=0 optimizer=kl", "so θ stays"}};
    for (size_t k = 0; k < PLG_COUNT_OF(cases); k++) {
        struct plg_pg *pg = test_pg(cases[k][0], "npg", cases[k][1]);
        struct plg_text text = {0};
        test_iterate(pg, 1);
        plg_pg_explain(&pg->solver, &text);
        cr_expect(strstr(text.data, cases[k][2]), "%s", text.data);
        plg_text_free(&text);
        plg_solver_free(&pg->solver);
    }
}

Test(algorithms, settings_that_fit_with_one_thread_fit_with_many)
{
    struct plg_pg *pg = NULL;
    SUCCEED(test_try_pg("cartpole", "pg", "hidden=1024,1024 N=10000", PLG_MAX_THREADS, &pg));
    cr_expect_gt(pg->batch.sampler.loop.worker_count, 1);
    plg_solver_free(&pg->solver);
}

static atomic_bool stop;
static const struct plg_policy_kernels *real_kernels;

/* Stops the update just as it measures its step, when no stage is left to notice. */
static double stopping_kl(const struct plg_frozen *from, const struct plg_frozen *to,
                          const struct plg_samples *samples, const float *weights, void *scratch)
{
    atomic_store(&stop, true);
    const double kl = real_kernels->kl(from, to, samples, weights, scratch);
    cr_expect_eq(kl, 0, "the kernel should give up");
    return kl;
}

Test(algorithms, an_update_stopped_within_a_kernel_fails_and_leaves_no_trace)
{
    for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++) {
        struct plg_pg *pg = trained(algorithms[a], "", 4);
        struct plg_policy_kernels kernels = *(real_kernels = pg->setup.policy.kernels);
        kernels.kl = stopping_kl;
        pg->setup.policy.kernels = &kernels;
        atomic_store(&stop, false);
        cr_expect_eq(
            plg_solver_iterate(&pg->solver, &(struct plg_work){.cancel = &stop}, &test_error),
            PLG_CANCELLED);
        pg->setup.policy.kernels = real_kernels;
        struct plg_pg *before = trained(algorithms[a], "", 4);
        PLG_STATE_COPY(&before->solver.state, &pg->solver.state);
        plg_solver_free(&before->solver);
        test_iterate(pg, 4);
        cr_expect(same_theta(pg, trained(algorithms[a], "", 8)), "%s", algorithms[a]);
    }
}

/* On `stay`, an episode of T steps returns T - 1, and its scores add up to (T-1)/θ - 1/(1-θ). */
Test(algorithms, reinforce_steps_by_the_whole_return_of_one_episode)
{
    struct plg_pg *pg = test_pg("stay", "reinforce", "eta=0.0001");
    double theta = 0.5;
    for (size_t k = 0; k < 40; k++) {
        test_iterate(pg, 1);
        const double G = pg->solver.row[PLG_PG_LENGTH] - 1;
        theta += 0.0001 * G * (G / theta - 1 / (1 - theta));
        cr_assert_float_eq(*pg->solver.theta, theta, 1e-9);
    }
    cr_expect(theta != 0.5 && pg->solver.row[PLG_PG_TRAJECTORIES] == 40);
    plg_solver_free(&pg->solver);
}
