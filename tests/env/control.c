/* The control tasks, against steps recorded from Gymnasium 1.2.3 and published statistics. */
#include <stdio.h>
#include <stdlib.h>

#include "probe/eval.h"
#include "support/support.h"

enum { STRIDE = PLG_MAX_LANES, MOST = 6, LANE = 3 };

struct outcome {
    double state[MOST], observation[MOST], reward;
    bool terminated;
};

static struct outcome step_once(const struct plg_env *env, const double *from, double action,
                                uint32_t time)
{
    float state[MOST * STRIDE] = {0}, observation[MOST * STRIDE], actions[STRIDE] = {0},
                       reward[STRIDE];
    int32_t ended[STRIDE];
    for (size_t k = 0; k < env->state_size; k++)
        state[k * STRIDE + LANE] = (float)from[k];
    actions[LANE] = (float)action;
    const struct plg_lanes lanes = {.count = LANE + 1,
                                    .stride = STRIDE,
                                    .time = time,
                                    .state = state,
                                    .observation = observation,
                                    .action = actions,
                                    .reward = reward,
                                    .ended = ended};
    SUCCEED(env->step(env, &lanes, &test_error));
    struct outcome outcome = {.reward = reward[LANE], .terminated = ended[LANE] == PLG_TERMINATED};
    for (size_t k = 0; k < env->state_size; k++)
        outcome.state[k] = state[k * STRIDE + LANE];
    for (size_t k = 0; k < env->observation_size; k++)
        outcome.observation[k] = observation[k * STRIDE + LANE];
    return outcome;
}

struct recording {
    const char *task, *file;
    size_t angles; /* how many of the first components are angles, observed as cosine and sine */
    double tolerance;
    double (*margin)(const double *state); /* from a threshold of termination */
    const double *unit;                    /* in which each component is observed, if not 1 */
    double action_unit;                    /* in which the policy acts, if not 1 */
    bool wrapped; /* it keeps its angles within ±π, where Gymnasium lets them grow */
};

static double cartpole_margin(const double *s)
{
    return fmin(fabs(fabs(s[0]) - 2.4), fabs(fabs(s[2]) - M_PI / 15));
}

static double car_margin(const double *s)
{
    return fmin(fmin(fabs(s[0] - 0.45), fabs(s[0] - 0.5)), s[0] > 0.4 ? fabs(s[1]) : 1);
}

static double acrobot_margin(const double *s)
{
    return fabs(-cos(s[0]) - cos(s[0] + s[1]) - 1);
}

/* Returns whether the row was decisive about termination. */
static bool check_row(const struct recording *recording, const struct plg_env *env,
                      const double *row)
{
    const size_t n = env->state_size;
    const double *next = row + n + 1;
    const double action = recording->action_unit > 0 ? row[n] / recording->action_unit : row[n];
    double from[MOST];
    for (size_t k = 0; k < n; k++)
        from[k] =
            recording->wrapped && k < recording->angles ? remainder(row[k], 2 * M_PI) : row[k];
    const struct outcome outcome = step_once(env, from, action, 1);
    double size = 1, worst = 0;
    for (size_t k = 0, seen = 0; k < n; k++) {
        const double miss = outcome.state[k] - next[k];
        size = fmax(size, fmax(fabs(row[k]), fabs(next[k])));
        worst = fmax(worst, fabs(k < recording->angles ? remainder(miss, 2 * M_PI) : miss));
        if (k < recording->angles)
            worst = fmax(worst, fabs(outcome.observation[seen++] - cos(next[k])));
        const double unit = recording->unit ? recording->unit[k] : 1;
        worst = fmax(worst, fabs(unit * outcome.observation[seen++] -
                                 (k < recording->angles ? sin(next[k]) : next[k])));
    }
    cr_expect_leq(worst, recording->tolerance * size, "%s from %g: off by %g", recording->task,
                  row[0], worst);
    if (recording->margin && recording->margin(next) < 1e-6)
        return false;
    cr_expect_eq(outcome.terminated, next[n + 1] != 0, "%s from %g", recording->task, row[0]);
    cr_expect_float_eq(outcome.reward, next[n], 1e-6 * fmax(size, fabs(next[n])), "%s from %g",
                       recording->task, row[0]);
    return true;
}

static void check_recording(const struct recording *recording)
{
    struct plg_task *task = test_task(recording->task, NULL);
    char line[1024];
    snprintf(line, sizeof line, "%s/tests/golden/transitions/%s.csv", TEST_SOURCE_DIR,
             recording->file);
    FILE *file = fopen(line, "r");
    cr_assert(file && fgets(line, sizeof line, file));
    size_t decisive = 0;
    while (fgets(line, sizeof line, file)) {
        double row[2 * MOST + 3] = {0};
        char *field = line;
        for (size_t k = 0; k < PLG_COUNT_OF(row) && *field; k++, field++)
            row[k] = strtod(field, &field);
        decisive += check_row(recording, task->model, row);
    }
    cr_expect_geq(decisive, 160, "%s: %zu", recording->task, decisive);
    fclose(file);
    plg_task_release(task);
}

Test(control, steps_match_gymnasium)
{
    /* At full speed, one Runge-Kutta step of the acrobot multiplies rounding errors a hundredfold.
     */
    static const double cart_units[] = {2.4, 2, 0.2, 1}, pendulum_units[] = {1, 4};
    static const struct recording recordings[] = {
        {"CartPole-v1", "cartpole-v1", 0, 3e-7, cartpole_margin, NULL, 0, false},
        {"MountainCar-v0", "mountaincar-v0", 0, 3e-7, car_margin, NULL, 0, false},
        {"MountainCarContinuous-v0", "mountaincarcontinuous-v0", 0, 3e-7, car_margin, NULL, 0,
         false},
        {"Pendulum-v1", "pendulum-v1", 1, 5e-7, NULL, NULL, 0, false},
        {"Acrobot-v1", "acrobot-v1", 2, 1e-4, acrobot_margin, NULL, 0, false},
        {"cart-pole.task", "cartpole-v1", 0, 3e-7, cartpole_margin, cart_units, 0, false},
        {"windy.task", "pendulum-v1", 1, 5e-7, NULL, pendulum_units, 2, true},
    };
    for (int isa = 0; test_next_isa(&isa);)
        for (size_t i = 0; i < PLG_COUNT_OF(recordings); i++)
            check_recording(&recordings[i]);
}

Test(control, the_papers_cartpole_follows_its_equations)
{
    for (int isa = 0; test_next_isa(&isa);) {
        struct plg_task *task = test_task("cartpole", NULL);
        const struct outcome pushed = step_once(task->model, (const double[]){0, 0, 0, 0}, 5, 1);
        test_expect_close(
            4, pushed.state,
            (const double[]){0.0243857942107, 0.487715884213, 0.0364874726344, 0.729749452688},
            3e-7, "pushed");
        cr_expect_float_eq(pushed.reward, 9 + cos(0.0364874726344) - 1e-3, 2e-6);
        const struct outcome moving =
            step_once(task->model, (const double[]){1, -0.5, 0.1, -0.3}, -0.4, 1);
        test_expect_close(
            4, moving.state,
            (const double[]){0.965432768768, -0.691344624644, 0.074490873551, -0.51018252898}, 3e-7,
            "moving");
        const struct outcome fallen =
            step_once(task->model, (const double[]){0, 0, 0.199, 1}, 0, 1);
        cr_expect(fallen.terminated && fallen.reward == 0);
        plg_task_release(task);
    }
}

/* At θ = 0 the policy is N(0, 1), or uniform. This covers resets, and the cart-pole's first jolt,
 * without which its return would be 66. */
Test(control, aimless_policies_earn_their_known_returns)
{
    static const struct {
        const char *task;
        size_t episodes;
        double mean, error;
    } cases[] = {{"cartpole", 20000, 58.4, 0.4},
                 {"mountaincar", 2000, -49.6, 0.2},
                 {"MountainCarContinuous-v0", 2000, -97.7, 0.3},
                 {"CartPole-v1", 20000, 22.26, 0.12},
                 {"cart-pole.task", 20000, 22.26, 0.12},
                 {"MountainCar-v0", 50, -200, 0},
                 {"Acrobot-v1", 500, -498.5, 1.0}};
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++) {
        struct plg_pg *pg = test_pg(cases[i].task, "pg", "policy=linear theta=zero sigma=1");
        struct plg_evaluation found;
        SUCCEED(
            plg_evaluate(&pg->solver, cases[i].episodes, false, &test_work, &found, &test_error));
        cr_expect_leq(fabs(found.mean_return - cases[i].mean),
                      4 * hypot(found.return_se, cases[i].error), "%s: %g ± %g", cases[i].task,
                      found.mean_return, found.return_se);
        plg_solver_free(&pg->solver);
    }
}
