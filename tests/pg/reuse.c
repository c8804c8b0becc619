/* reuse-npg against closed forms, and what must hold of its window. */
#include <stdio.h>

#include "env/mdp/mdp.h"
#include "exact/finite.h"
#include "pg/reuse/window.h"
#include "support/support.h"

static const struct plg_reuse_window *window_of(const struct plg_pg *pg)
{
    return pg->own[0];
}

/* Frees both. */
static bool same_state(struct plg_pg *a, struct plg_pg *b)
{
    const struct plg_state *x = &a->solver.state, *y = &b->solver.state;
    bool same = x->count == y->count;
    for (size_t i = 0; same && i < x->count; i++)
        same = x->arrays[i].bytes == y->arrays[i].bytes &&
               memcmp(x->arrays[i].data, y->arrays[i].data, x->arrays[i].bytes) == 0;
    plg_solver_free(&a->solver);
    plg_solver_free(&b->solver);
    return same;
}

static const char *const variants[][2] = {
    {"cartpole", "window=5"},
    {"cartpole", "N=70 window=100 window_steps=1 solver=sketch learn_scale=on learn_sigma=on"},
    {"CartPole-v1", "H=40 window_steps=150 solver=sgd optimizer=adam"},
    {"grid", "window=3 gamma_t=on entropy=0.1"}};

Test(reuse, the_registered_state_is_all_that_lasts)
{
    for (size_t k = 0; k < PLG_COUNT_OF(variants); k++) {
        struct plg_pg *straight = test_pg(variants[k][0], "reuse-npg", variants[k][1]);
        struct plg_pg *resumed = test_pg(variants[k][0], "reuse-npg", variants[k][1]);
        test_iterate(straight, 12);
        for (size_t update = 0; update < 12; update++) {
            resumed = test_change(resumed, variants[k][1]);
            test_iterate(resumed, 1);
        }
        cr_expect(same_state(straight, resumed), "%s", variants[k][1]);
    }
}

Test(reuse, scratch_from_later_updates_changes_no_bit)
{
    for (size_t k = 0; k < PLG_COUNT_OF(variants); k++) {
        struct plg_pg *early = test_pg(variants[k][0], "reuse-npg", variants[k][1]);
        struct plg_pg *late = test_pg(variants[k][0], "reuse-npg", variants[k][1]);
        test_iterate(early, 1);
        test_iterate(late, 12);
        PLG_STATE_COPY(&early->solver.state, &late->solver.state);
        test_iterate(early, 3);
        test_iterate(late, 3);
        cr_expect(same_state(early, late), "%s", variants[k][1]);
    }
}

Test(reuse, threads_change_no_bit)
{
    struct plg_work work = {0};
    struct plg_pg *many = NULL, *one = test_pg(variants[1][0], "reuse-npg", variants[1][1]);
    SUCCEED(plg_pool_alloc(3, NULL, &work.pool, &test_error));
    SUCCEED(test_try_pg(variants[1][0], "reuse-npg", variants[1][1], 3, &many));
    for (size_t k = 0; k < 4; k++)
        SUCCEED(plg_solver_iterate(&many->solver, &work, &test_error));
    plg_pool_free(work.pool);
    test_iterate(one, 4);
    cr_expect(same_state(one, many));
}

Test(reuse, the_window_holds_the_latest_trajectories_that_fit_and_all_are_counted)
{
    enum { UPDATES = 25, MOST = 6, MOST_STEPS = 130 };
    struct plg_pg *pg = test_pg("CartPole-v1", "reuse-npg", "H=60 window=6 window_steps=130");
    const struct plg_recent *recent = &window_of(pg)->recent;
    size_t lengths[UPDATES], total = 0, by_steps = 0;
    for (size_t k = 0; k < UPDATES; k++) {
        test_iterate(pg, 1);
        total += lengths[k] = (size_t)pg->solver.row[PLG_PG_LENGTH];
        size_t kept = 0, steps = 0;
        while (kept <= k && kept < MOST && steps + lengths[k - kept] <= MOST_STEPS)
            steps += lengths[k - kept++];
        by_steps += kept < plg_min(k + 1, MOST);
        cr_assert(recent->trajectories == kept && recent->steps == steps);
        for (size_t j = 0; j < kept; j++)
            cr_expect_eq(plg_recent_end(recent, j) - recent->first[j], lengths[k + 1 - kept + j]);
    }
    cr_expect_gt(by_steps, 0);
    cr_expect_eq(pg->solver.row[PLG_PG_TRAJECTORIES], UPDATES);
    cr_expect_eq(pg->solver.row[PLG_PG_ENV_STEPS], (double)total);
    pg = test_change(pg, "H=60 window=60");
    test_iterate(pg, 1);
    cr_expect_eq(window_of(pg)->recent.trajectories, 1, "another size starts afresh");
    plg_solver_free(&pg->solver);
}

/* With fresh trajectories, γᵗ and a table that has settled, nothing is left to bias u. */
Test(reuse, on_policy_the_table_is_V_and_u_is_the_gradient)
{
    enum { STATES = 5, DIM = 3 * STATES };
    struct plg_pg *pg = test_pg("garnet", "reuse-npg",
                                "states=5 actions=3 theta=random gamma=0.7 H=40 eta=0 N=100 "
                                "window=100 rounds=1 critic_passes=8 gamma_t=on gae_lambda=0.5");
    struct test_mean V[STATES] = {0}, u[DIM] = {0};
    cr_assert_eq(pg->solver.dim, DIM);
    for (size_t k = 0; k < 100; k++) {
        test_iterate(pg, 1);
        for (size_t s = 0; s < STATES; s++)
            test_mean_add(&V[s], window_of(pg)->critic.v[s]);
        for (size_t j = 0; j < DIM; j++)
            test_mean_add(&u[j], pg->u[j]);
    }
    struct plg_exact *exact = pg->scratch->exact;
    SUCCEED(plg_exact_gradient(exact, pg->solver.theta, &test_work, &test_error));
    for (size_t s = 0; s < STATES; s++)
        test_expect_mean(&V[s], plg_finite_exact_of(exact)->values.V[s], 0, "V");
    for (size_t j = 0; j < DIM; j++)
        test_expect_mean(&u[j], exact->gradient[j], 0, "u");
    plg_solver_free(&pg->solver);
}

/* All but one pull of the window come from the uniform μ. Then, with x = min(cap μ, π) normalised,
 * V is the mean reward under min(μ, π), and u_a = x_a (r_a - x·r). Without a cap, that is ∇J. */
static void check_stale_bandit(const char *cap_text, double cap)
{
    enum { ARMS = 3, RUNS = 60 };
    static const double pi[ARMS] = {0.7, 0.2, 0.1};
    struct test_mean V = {0}, u[ARMS] = {0};
    double r[ARMS];
    for (int seed = 0; seed < RUNS; seed++) {
        char settings[256];
        const int length = snprintf(settings, sizeof settings,
                                    "arms=3 theta=zero eta=0 rounds=1 critic_passes=30 window=2000 "
                                    "weight_cap=%s seed=%d N=2000",
                                    cap_text, seed);
        struct plg_pg *pg = test_pg("bandit", "reuse-npg", settings);
        test_iterate(pg, 1);
        snprintf(settings + length, sizeof settings - (size_t)length, " N=1");
        pg = test_change(pg, settings);
        for (size_t a = 0; a < ARMS; a++)
            pg->solver.theta[a] = log(pi[a]);
        test_iterate(pg, 1);
        test_mean_add(&V, window_of(pg)->critic.v[0]);
        for (size_t a = 0; a < ARMS; a++) {
            test_mean_add(&u[a], pg->u[a]);
            r[a] = pg->setup.env->mdp->mean_reward[a];
        }
        plg_solver_free(&pg->solver);
    }
    double c[ARMS], x[ARMS];
    for (size_t a = 0; a < ARMS; a++) {
        c[a] = fmin(1.0 / ARMS, pi[a]);
        x[a] = fmin(cap / ARMS, pi[a]);
    }
    plg_scale(ARMS, 1 / (x[0] + x[1] + x[2]), x);
    test_expect_mean(&V, plg_dot(ARMS, c, r) / (c[0] + c[1] + c[2]), 0, "V");
    for (size_t a = 0; a < ARMS; a++)
        test_expect_mean(&u[a], x[a] * (r[a] - plg_dot(ARMS, x, r)), 0, "u");
}

Test(reuse, a_stale_window_has_the_bias_that_clipping_predicts)
{
    check_stale_bandit("none", INFINITY);
    check_stale_bandit("1", 1);
}

/* An LQR's V is quadratic, so the critic needs no cosines. */
Test(reuse, on_an_lqr_u_is_the_gradient)
{
    struct plg_pg *pg = test_pg("lqr", "reuse-npg",
                                "gamma=0.7 H=40 eta=0 N=400 window=400 rounds=1 critic_passes=6 "
                                "critic_features=0 gamma_t=on gae_lambda=0");
    struct test_mean u[2] = {0};
    cr_assert_eq(pg->solver.dim, 2);
    for (size_t k = 0; k < 40; k++) {
        test_iterate(pg, 1);
        for (size_t j = 0; j < 2; j++)
            test_mean_add(&u[j], pg->u[j]);
    }
    struct plg_exact *exact = pg->scratch->exact;
    SUCCEED(plg_exact_gradient(exact, pg->solver.theta, &test_work, &test_error));
    for (size_t j = 0; j < 2; j++) {
        test_expect_mean(&u[j], exact->gradient[j], 0, "u");
        cr_expect_lt(test_mean_error(&u[j]), 0.02 * plg_norm(2, exact->gradient));
    }
    plg_solver_free(&pg->solver);
}

Test(reuse, what_cannot_work_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"N=21 window=20", "do not fit in window=20"},
        {"N=100steps", "counts N in trajectories"},
        {"estimator=reinforce", "only estimator=gpomdp"},
        {"estimator=exact", "no exact form"},
        {"solver=none", "natural steps"},
        {"N=100000 window=100000 H=1000000", "steps at most"},
        {"window=100000 window_steps=1000000 critic_features=2048", "the limit is 4 GiB"}};
    for (size_t k = 0; k < PLG_COUNT_OF(cases); k++) {
        struct plg_pg *pg = NULL;
        cr_expect_neq(test_try_pg("cartpole", "reuse-npg", cases[k][0], 1, &pg), PLG_OK);
        cr_expect(strstr(test_error.message, cases[k][1]), "%s", test_error.message);
    }
}
