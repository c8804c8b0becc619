/* `episode` shows what training drew: its rows, with scores that are worked out here, give u. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "shell/support.h"

SHELL_SUITE(episode);

enum { MOST_PARAMETERS = 80, HIDDEN = 3 };

/* Plain policies, in double precision */

enum shape { TABLE, GAIN, NETWORK };

struct subject {
    const char *commands;
    enum shape shape;
    size_t actions;    /* 0 for one continuous action, whose log σ is the last parameter */
    double half_width; /* of that action's range, if the task scales it */
};

#define SMALL_NETWORK " hidden=3 scale_obs=off learn_scale=off"
static const struct subject garnet = {"env garnet theta=random H=12", TABLE, 4, 1};
static const struct subject lqr = {"env lqr learn_sigma=on H=8", GAIN, 0, 1};
static const struct subject cartpole = {"env cartpole learn_sigma=on" SMALL_NETWORK, NETWORK, 0, 1};
static const struct subject gym_cartpole = {"env CartPole-v1" SMALL_NETWORK, NETWORK, 2, 1};
static const struct subject windy = {"env windy learn_sigma=on H=15" SMALL_NETWORK, NETWORK, 0, 2};

struct vector {
    size_t size;
    double at[MOST_PARAMETERS];
};

static struct vector vector_of(const json_t *value)
{
    struct vector vector = {json_array_size(value), {json_number_value(value)}};
    cr_assert_leq(vector.size, MOST_PARAMETERS);
    for (size_t k = 0; k < vector.size; k++)
        vector.at[k] = json_number_value(json_array_get(value, k));
    vector.size += vector.size == 0;
    return vector;
}

static struct vector printed(const char *name, int update)
{
    return vector_of(json_object_get(succeed("print %s at=%d", name, update), "value"));
}

/* Returns where the next layer's parameters begin. */
static const double *apply_layer(const double *theta, const struct vector *in, struct vector *out)
{
    for (size_t j = 0; j < out->size; j++) {
        out->at[j] = theta[in->size * out->size + j];
        for (size_t i = 0; i < in->size; i++)
            out->at[j] += in->at[i] * theta[i * out->size + j];
    }
    return theta + (in->size + 1) * out->size;
}

static struct vector outputs_of(const struct subject *subject, const struct vector *theta,
                                const json_t *row)
{
    const json_t *observation = json_object_get(row, "observation");
    const struct vector x = vector_of(observation ? observation : json_object_get(row, "state"));
    struct vector hidden = {.size = HIDDEN},
                  out = {.size = subject->actions ? subject->actions : 1};
    for (size_t a = 0; subject->shape == TABLE && a < out.size; a++)
        out.at[a] = theta->at[(size_t)x.at[0] * out.size + a];
    for (size_t i = 0; subject->shape == GAIN && i < x.size; i++)
        out.at[0] += theta->at[i] * x.at[i];
    if (subject->shape != NETWORK)
        return out;
    const double *rest = apply_layer(theta->at, &x, &hidden);
    for (size_t j = 0; j < HIDDEN; j++)
        hidden.at[j] = tanh(hidden.at[j]);
    apply_layer(rest, &hidden, &out);
    return out;
}

static double log_pi(const struct subject *subject, const struct vector *theta, const json_t *row)
{
    const struct vector out = outputs_of(subject, theta, row);
    const double action = field(row, "action");
    if (!subject->actions) {
        const double sigma = subject->half_width * exp(theta->at[theta->size - 1]);
        const double z = (action - subject->half_width * out.at[0]) / sigma;
        return -z * z / 2 - log(sigma * sqrt(2 * M_PI));
    }
    double total = 0;
    for (size_t a = 0; a < out.size; a++)
        total += exp(out.at[a]);
    return out.at[(size_t)action] - log(total);
}

/* sum += factor · Σ_t (the row's weight) ∇log π, with the score from central differences. */
static void add_estimate(const struct subject *subject, struct vector theta, const json_t *rows,
                         const char *weight, double factor, struct vector *sum)
{
    const double h = 1e-5;
    for (size_t t = 0; t < json_array_size(rows); t++)
        for (size_t k = 0; k < theta.size; k++) {
            const json_t *row = json_array_get(rows, t);
            const double own = theta.at[k];
            theta.at[k] = own + h;
            const double above = log_pi(subject, &theta, row);
            theta.at[k] = own - h;
            const double below = log_pi(subject, &theta, row);
            theta.at[k] = own;
            sum->at[k] += factor * field(row, weight) * (above - below) / (2 * h);
        }
}

static double distance(const struct vector *a, const struct vector *b)
{
    double sum = 0;
    for (size_t k = 0; k < a->size; k++)
        sum += pow(a->at[k] - (b ? b->at[k] : 0), 2);
    return sqrt(sum);
}

static void expect_near(double found, double expected, const char *what)
{
    cr_expect(fabs(found - expected) <= 2e-4 * (1 + fabs(expected)), "%s is %.8g, not %.8g", what,
              found, expected);
}

/* Rebuilding u */

static void check_u(const struct subject *subject, const char *settings)
{
    enum { UPDATE = 3 };
    succeed("%s algo=pg N=5 baseline=none estimator=gpomdp gae_lambda=1 gamma_t=on normalize=off "
            "entropy=0 bootstrap=off; set %s; reset; run %d",
            subject->commands, settings, UPDATE + 1);
    const struct vector theta = printed("theta", UPDATE - 1), u = printed("u", UPDATE);
    const double count = field(succeed("episode at=%d", UPDATE), "batch");
    struct vector mean = {.size = theta.size};
    double shares = 0;
    for (size_t number = 1; number <= (size_t)count; number++) {
        const json_t *reply = succeed("episode %zu at=%d", number, UPDATE);
        const json_t *rows = json_object_get(reply, "rows"), *first = json_array_get(rows, 0);
        struct vector g = {.size = theta.size};
        add_estimate(subject, theta, rows, "weight", 1, &g);
        expect_near(field(reply, "g_norm"), distance(&g, NULL), "g_norm");
        expect_near(field(first, "probability"), exp(log_pi(subject, &theta, first)), "π");
        for (size_t k = 0; k < g.size; k++)
            mean.at[k] += g.at[k] / count;
        shares += field(reply, "share");
    }
    cr_assert_gt(distance(&u, NULL), 1e-3);
    cr_expect_lt(distance(&mean, &u), 1e-4 * distance(&u, NULL), "%s with %s: off by %g of %g",
                 subject->commands, settings, distance(&mean, &u), distance(&u, NULL));
    expect_near(shares, 1, "the sum of the shares");
}

static void check_each_estimator_and_baseline(const struct subject *subject, bool has_model)
{
    static const char *const estimators[] = {"reinforce", "gpomdp", "mine"};
    static const char *const baselines[] = {"none",  "2.5",     "mean", "linear",
                                            "value", "running", "exact"};
    succeed("%s; define mine = gamma^t * (r + gamma*V_next - V) - 0.1*logp", subject->commands);
    for (size_t i = 0; i < PLG_COUNT_OF(estimators); i++)
        for (size_t j = 0; j < PLG_COUNT_OF(baselines) - !has_model; j++) {
            char settings[64];
            snprintf(settings, sizeof settings, "estimator=%s baseline=%s", estimators[i],
                     baselines[j]);
            check_u(subject, settings);
        }
}

Test(episode, rebuilds_u_on_a_finite_task)
{
    check_each_estimator_and_baseline(&garnet, true);
}

Test(episode, rebuilds_u_on_an_lqr)
{
    check_each_estimator_and_baseline(&lqr, true);
}

Test(episode, rebuilds_u_on_control_tasks)
{
    check_each_estimator_and_baseline(&cartpole, false);
    check_each_estimator_and_baseline(&gym_cartpole, false);
}

Test(episode, rebuilds_u_from_actions_in_the_units_of_a_task_file)
{
    check_u(&windy, "baseline=linear");
    const json_t *row = json_array_get(json_object_get(succeed("episode 2"), "rows"), 7);
    const struct vector state = vector_of(json_object_get(row, "state"));
    const struct vector seen = vector_of(json_object_get(row, "observation"));
    expect_near(seen.at[1], sin(state.at[0]), "sin(angle)");
    expect_near(seen.at[2], state.at[1] / 4, "spin/4");
}

Test(episode, rebuilds_u_under_each_setting_that_shapes_the_weights)
{
    relaunch(3);
    for (const char *const *settings =
             PLG_WORDS("baseline=value gae_lambda=0.8", "gamma_t=off", "entropy=0.3",
                       "baseline=mean normalize=on", "estimator=reinforce normalize=on",
                       "N=150steps baseline=mean", "baseline=linear bootstrap=on H=9",
                       "N=70 H=200 baseline=mean normalize=on");
         *settings; settings++)
        check_u(&gym_cartpole, *settings);
}

Test(episode, columns_follow_from_one_another)
{
    succeed("env cartpole algo=pg gamma=0.9 gamma_t=on baseline=linear; run 4");
    const json_t *reply = succeed("episode 3"), *rows = json_object_get(reply, "rows");
    double to_go = 0, total = 0;
    for (size_t t = json_array_size(rows); t-- > 0;) {
        const json_t *row = json_array_get(rows, t);
        to_go = field(row, "reward") + 0.9 * to_go;
        total += field(row, "reward");
        cr_expect_eq(field(row, "t"), (double)t);
        expect_near(field(row, "to_go"), to_go, "to_go");
        expect_near(field(row, "advantage"), to_go - field(row, "baseline"), "advantage");
        expect_near(field(row, "weight"), pow(0.9, (double)t) * field(row, "advantage"), "weight");
    }
    expect_near(field(reply, "total_reward"), total, "total_reward");
}

static void check_inner_update(const char *algorithm, double keep)
{
    succeed("%s; algo %s N=8 B=4 baseline=linear eta=0.03; run 3", gym_cartpole.commands,
            algorithm);
    const struct vector before = printed("theta", 1), theta = printed("theta", 2),
                        u = printed("u", 3);
    struct vector rebuilt = printed("u", 2);
    for (size_t k = 0; k < rebuilt.size; k++)
        rebuilt.at[k] *= keep;
    for (int number = 1; number <= 4; number++) {
        const json_t *rows = json_object_get(succeed("episode %d", number), "rows");
        add_estimate(&gym_cartpole, theta, rows, "weight", 0.25, &rebuilt);
        add_estimate(&gym_cartpole, before, rows, "old_weight", -0.25 * keep, &rebuilt);
        double log_ratio = 0;
        for (size_t t = 0; t < json_array_size(rows); t++) {
            const json_t *row = json_array_get(rows, t);
            log_ratio += log_pi(&gym_cartpole, &before, row) - log_pi(&gym_cartpole, &theta, row);
            expect_near(field(row, "importance"), exp(log_ratio), "importance");
        }
    }
    cr_expect_lt(distance(&rebuilt, &u), 1e-4 * distance(&u, NULL), "%s", algorithm);
}

Test(episode, rebuilds_an_inner_update_with_its_importance_weights)
{
    check_inner_update("srvr-pg m=5 ess_min=0 normalize=off", 1);
    check_inner_update("srvr-pg m=5 ess_min=0 normalize=on", 1);
    check_inner_update("storm-pg storm_alpha=0.25 ess_min=0", 0.75);
    check_inner_update("srvr-pg.algo m=5", 1);
}

/* With a window of only the new trajectories, their rows are all of u. With older ones too, a share
 * is measured against the whole window. */
Test(episode, rebuilds_the_first_round_of_reuse_npg)
{
    for (int window = 3; window <= 6; window += 3) {
        succeed("%s; algo reuse-npg N=3 window=%d gamma_t=on; run 4", gym_cartpole.commands,
                window);
        const struct vector theta = printed("theta", 3), u = printed("u", 4);
        struct vector mean = {.size = theta.size};
        double shares = 0, along = 0;
        for (int number = 1; number <= 3; number++) {
            const json_t *reply = succeed("episode %d", number);
            add_estimate(&gym_cartpole, theta, json_object_get(reply, "rows"), "weight",
                         1.0 / window, &mean);
            shares += field(reply, "share");
        }
        for (size_t k = 0; k < u.size; k++)
            along += mean.at[k] * u.at[k];
        expect_near(shares, along / pow(distance(&u, NULL), 2), "the shares");
        cr_expect_eq(distance(&mean, &u) < 1e-4 * distance(&u, NULL), window == 3);
    }
}

/* θ moves at every step, so the rows are followed from the start of the episode to its end. */
Test(episode, retraces_actor_critic_step_by_step)
{
    const double eta = 0.05;
    succeed("%s; algo actor-critic trace=0 eta=%g; run 5", garnet.commands, eta);
    struct vector theta = printed("theta", 4);
    const struct vector before = theta, after = printed("theta", 5);
    const json_t *rows = json_object_get(succeed("episode"), "rows");
    for (size_t t = 0; t < json_array_size(rows); t++) {
        json_t *row = json_array_get(rows, t), *alone = json_pack("[O]", row);
        expect_near(field(row, "probability"), exp(log_pi(&garnet, &theta, row)), "π");
        add_estimate(&garnet, theta, alone, "weight", eta, &theta);
        json_decref(alone);
    }
    cr_expect_lt(distance(&theta, &after), 1e-4 * distance(&before, &after));
}

Test(episode, rebuilds_the_u_of_reinforce)
{
    succeed("%s; algo reinforce; run 3", cartpole.commands);
    const struct vector theta = printed("theta", 2), u = printed("u", 3);
    struct vector g = {.size = theta.size};
    add_estimate(&cartpole, theta, json_object_get(succeed("episode"), "rows"), "weight", 1, &g);
    cr_expect_lt(distance(&g, &u), 1e-4 * distance(&u, NULL));
}

/* The first state comes before the policy has acted, so no scaling may change it. */
Test(episode, gives_states_in_the_units_of_the_task_under_a_learned_scaling)
{
    json_t *first[2];
    for (int learns = 0; learns <= 1; learns++) {
        succeed("env mountaincar algo=pg N=4 H=50 learn_scale=%s; run 4", learns ? "on" : "off");
        const json_t *reply = succeed("episode 2");
        cr_expect_null(json_object_get(reply, "approximate"));
        first[learns] = json_incref(
            json_object_get(json_array_get(json_object_get(reply, "rows"), 0), "state"));
    }
    cr_expect(json_equal(first[0], first[1]) && fabs(vector_of(first[1]).at[0] + 0.5) <= 0.1);
    json_decref(first[0]);
    json_decref(first[1]);
}

/* Whichever the task and the algorithm */

static void check_returns(const char *commands)
{
    const double mean = field(succeed("%s; run 3", commands), "return");
    const double count = field(succeed("episode"), "batch");
    double sum = 0;
    for (size_t number = 1; number <= (size_t)count; number++) {
        const json_t *reply = succeed("episode %zu", number),
                     *rows = json_object_get(reply, "rows");
        cr_expect_null(json_object_get(reply, "approximate"), "%s", commands);
        for (size_t t = 0; t < json_array_size(rows); t++)
            sum += field(json_array_get(rows, t), "reward");
    }
    expect_near(sum / count, mean, commands);
}

Test(episode, has_the_returns_that_each_algorithm_recorded)
{
    json_t *rows = json_incref(json_object_get(succeed("env cartpole; list algos"), "rows"));
    size_t checked = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        char commands[96];
        snprintf(commands, sizeof commands, "env cartpole H=20; algo %s",
                 json_string_value(json_object_get(json_array_get(rows, i), "name")));
        if (attempt(commands)) {
            check_returns(commands);
            checked++;
        }
    }
    json_decref(rows);
    cr_expect_geq(checked, 15);
    check_returns("env garnet; algo q-npg N=6");
    check_returns("env '" TEST_BUILD_DIR "/tests/countdown.so'; algo pg N=6 learn_scale=on");
}

Test(episode, ranks_the_pulls_alike_on_any_number_of_threads)
{
    static const char commands[] = "env cartpole algo=pg N=300; run 2; episode";
    json_t *alone = json_incref(succeed(commands));
    relaunch(3);
    cr_expect(json_equal(alone, succeed(commands)));
    const json_t *pulls = json_object_get(alone, "pulls"), *first = json_array_get(pulls, 0);
    for (int number = 1; number <= 300; number += 23)
        cr_expect_leq(field(succeed("episode %d", number), "g_norm"), field(first, "pull"));
    cr_expect_eq(field(succeed("episode %.0f", field(first, "number")), "g_norm"),
                 field(first, "pull"));
    json_decref(alone);
}

Test(episode, says_why_there_is_none)
{
    fail_with("before any trajectory", "env cartpole algo=pg N=4; episode");
    fail_with("drew 4 trajectories, so there is no number 5", "step; episode 5");
    fail_with("ends at t =", "episode from=100");
    fail_with("draws no trajectories", "env garnet algo=npg estimator=exact; step; episode");
    fail_with("draws no trajectories", "env logistic; step; episode");
}

Test(episode, names_the_arm_and_exports_every_row)
{
    cr_expect(says(succeed("env bandit means=2,2 noise=0 algo=pg N=1 baseline=none; step"),
                   "paid 2, so g = 2·∇log π = ("));
    succeed("env mountaincar algo=pg N=2 H=300; step; episode 2; export a.csv table; export a.md");
    for (const char *const *name = PLG_WORDS("a.csv", "a.md"); *name; name++) {
        char *text = read_file(*name, NULL);
        size_t lines = 0;
        for (const char *at = text; (at = strchr(at, '\n')); at++)
            lines++;
        cr_expect_geq(lines, 301, "%s", *name);
        cr_expect(strstr(text, "t,state_0,state_1,action,probability,") || strstr(text, "speed"));
        free(text);
    }
}

/* The still ends with the trajectory's length, which on a chaotic task no other would share. */
Test(episode, is_the_one_that_watch_plays)
{
    json_t *reply = json_incref(succeed("env Acrobot-v1 algo=pg N=40; run 12; episode 37 at=11"));
    char *still =
        output_of(0, POLGRAD " -c 'env Acrobot-v1 algo=pg N=40; run 12; episode 37 at=11; "
                             "watch; plot' | tail -n 22");
    char expected[64];
    cr_assert_lt(field(reply, "steps"), 500);
    snprintf(expected, sizeof expected, "trajectory 37  t %.0f ", field(reply, "steps"));
    cr_expect(strstr(still, expected), "no '%s' in\n%s", expected, still);
    free(still);
    json_decref(reply);
}
