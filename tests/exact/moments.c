/* The exact moments of the estimators, against a sum over every trajectory. */
#include "exact/moments.h"

#include "exact/fixture.h"

enum { STEPS = 4, DIM = 10 };

/* One beginning of a trajectory, with the sum of its scores and its GPOMDP estimate so far. */
struct beginning {
    size_t state, steps;
    double chance, paid, scores[DIM], gpomdp[DIM];
};

struct enumeration {
    const struct plg_finite_exact *f;
    struct plg_moment_request request;
    double second, mean[DIM];
};

static void add_trajectory(struct enumeration *sums, const struct beginning *whole)
{
    for (size_t i = 0; i < DIM; i++) {
        const double g =
            sums->request.reinforce ? whole->paid * whole->scores[i] : whole->gpomdp[i];
        sums->mean[i] += whole->chance * g;
        sums->second += whole->chance * g * g;
    }
}

// NOLINTNEXTLINE(misc-no-recursion): it goes STEPS deep.
static void enumerate(struct enumeration *sums, const struct beginning *from)
{
    const struct plg_mdp *mdp = sums->f->mdp;
    if (from->steps == STEPS) {
        add_trajectory(sums, from);
        return;
    }
    const double *pi = sums->f->table->probability + 2 * from->state;
    const double discount = pow(sums->request.gamma, (double)from->steps);
    for (size_t a = 0, pair = 2 * from->state; a < 2; a++, pair++)
        for (size_t k = mdp->first[pair]; k < mdp->first[pair + 1]; k++) {
            struct beginning to = *from;
            to.state = mdp->next[k];
            to.steps++;
            to.chance *= pi[a] * mdp->probability[k];
            to.paid += discount * mdp->reward[k];
            for (size_t b = 0; b < 2; b++)
                to.scores[2 * from->state + b] += (a == b) - pi[b];
            plg_axpy(DIM, discount * mdp->reward[k], to.scores, to.gpomdp);
            enumerate(sums, &to);
        }
}

/* States 0, 3 and 4 are one part, and 1 and 2 are another. */
Test(moments, of_a_model_in_two_parts_match_a_sum_over_trajectories)
{
    struct fixture f;
    MUST(try_task(&plg_task_mdp, "parts.mdp",
                  "discount: 0.8\nstates: 5\nactions: 2\nstart: 0.1 0.2 0.3 0.4 0\n"
                  "T: 0\n0.3 0 0 0.7 0\n0 0 1 0 0\n0 0.6 0.4 0 0\n1 0 0 0 0\n0 0 0 0 1\n"
                  "T: 1\n0 0 0 0.5 0.5\n0 0.9 0.1 0 0\n0 1 0 0 0\n0.2 0 0 0.8 0\n0 0 0 0 1\n"
                  "R: 0 : 0 : * 1\nR: 1 : 1 : * -2\nR: 0 : 2 : 1 3\nR: 1 : 3 : * 0.5\n",
                  NULL, &f));
    use_policy(&f, PLG_POLICY_TABULAR, (struct plg_objective){.gamma = 0.8}, 1);
    MUST(plg_exact_gradient(f.exact, f.theta, &alone, &fault));
    cr_assert_eq(f.dim, DIM);
    const struct plg_finite_exact *truth = plg_finite_exact_of(f.exact);
    cr_assert_not_null(truth);
    for (int reinforce = 0; reinforce < 2; reinforce++) {
        struct enumeration sums = {.f = truth, .request = {reinforce, 0.8, STEPS, NULL}};
        for (size_t s = 0; s < 4; s++)
            enumerate(&sums, &(struct beginning){.state = s, .chance = f.mdp->start[s]});
        struct plg_moments moments;
        MUST(plg_exact_moments(sums.f->table, &sums.request, &moments, &alone, &fault));
        cr_expect_float_eq(moments.second, sums.second, 1e-12);
        cr_expect_float_eq(moments.variance, sums.second - plg_dot(DIM, sums.mean, sums.mean),
                           1e-12);
    }
    close_fixture(&f);
}
