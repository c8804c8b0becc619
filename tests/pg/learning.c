/* The defaults learn, on seeds that they were not tuned on. */
#include <stdio.h>

#include "support/support.h"

static void expect_solved(const char *task, const char *algorithm)
{
    int solved = 0;
    for (int seed = 1; seed <= 10; seed++) {
        char settings[32];
        snprintf(settings, sizeof settings, "seed=%d", seed);
        struct plg_pg *pg = test_pg(task, algorithm, settings);
        const struct plg_solver *solver = &pg->solver;
        bool reached = false;
        while (!reached && solver->row[solver->cost] < solver->common.budget.count) {
            test_iterate(pg, 1);
            reached = !solver->score_pending &&
                      solver->row[solver->score] >= solver->common.target.number;
        }
        solved += reached;
        plg_solver_free(&pg->solver);
    }
    cr_expect_geq(solved, 8, "%s on %s: %d of 10", algorithm, task, solved);
}

Test(learning, the_papers_algorithms_solve_the_papers_tasks)
{
    static const char *const algorithms[] = {"pg", "npg", "srvr-pg", "srvr-npg", "trpo"};
    for (size_t a = 0; a < PLG_COUNT_OF(algorithms); a++) {
        expect_solved("cartpole", algorithms[a]);
        expect_solved("mountaincar", algorithms[a]);
    }
}

Test(learning, the_default_algorithm_solves_the_gymnasium_tasks)
{
    static const char *const tasks[] = {"CartPole-v0", "CartPole-v1", "Acrobot-v1", "Pendulum-v1",
                                        "MountainCarContinuous-v0"};
    for (size_t k = 0; k < PLG_COUNT_OF(tasks); k++)
        expect_solved(tasks[k], plg_pg_algorithms[0]->name);
}

/* By the returns of its last 20 trajectories, long after it has learned. */
Test(learning, reuse_npg_learns_in_tens_of_trajectories_and_does_not_unlearn)
{
    static const struct {
        const char *task;
        double least;
    } cases[] = {{"Pendulum-v1", -250}, {"Acrobot-v1", -110}, {"CartPole-v1", 450},
                 {"cartpole", 850},     {"mountaincar", 85},  {"grid", 0.9},
                 {"corridor", -16},     {"lqr", -30}};
    for (size_t k = 0; k < PLG_COUNT_OF(cases); k++) {
        int good = 0;
        for (int seed = 1001; seed <= 1003; seed++) {
            char settings[32];
            snprintf(settings, sizeof settings, "seed=%d", seed);
            struct plg_pg *pg = test_pg(cases[k].task, "reuse-npg", settings);
            test_iterate(pg, 80);
            double mean = 0;
            for (size_t i = 60; i < 80; i++)
                mean += pg->window.returns[i] / 20;
            good += mean >= cases[k].least;
            plg_solver_free(&pg->solver);
        }
        cr_expect_geq(good, 2, "%s: %d of 3", cases[k].task, good);
    }
}

Test(learning, the_textbook_methods_solve_the_classroom_tasks)
{
    expect_solved("corridor", "reinforce");
    expect_solved("corridor", "actor-critic");
    expect_solved("CliffWalking-v1", "actor-critic");
    expect_solved("CartPole-v1", "actor-critic");
}

/* Plain steps can learn a task and then lose it, so this looks at the end of the budget. */
Test(learning, the_textbook_methods_end_their_budgets_well)
{
    static const struct {
        const char *task, *algorithm;
        double least;
    } cases[] = {{"cartpole", "actor-critic", 800}, {"lqr", "reinforce", -45}};
    for (size_t k = 0; k < PLG_COUNT_OF(cases); k++) {
        int good = 0;
        for (int seed = 1001; seed <= 1010; seed++) {
            char settings[32];
            snprintf(settings, sizeof settings, "seed=%d", seed);
            struct plg_pg *pg = test_pg(cases[k].task, cases[k].algorithm, settings);
            test_iterate(pg, (uint32_t)pg->solver.common.budget.count);
            good += pg->solver.row[pg->solver.score] >= cases[k].least;
            plg_solver_free(&pg->solver);
        }
        cr_expect_geq(good, 8, "%s: %d of 10", cases[k].task, good);
    }
}
