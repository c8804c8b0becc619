/* The critic that an update left, held against the true V or against fresh returns. */
#ifndef PLG_PROBE_CRITIC_H
#define PLG_PROBE_CRITIC_H

#include "probe/probe.h"

/* An entry for each state of a finite model, or else for each of some freshly drawn steps. */
struct plg_critic_check {
    size_t count;
    bool by_state;
    size_t trajectories; /* that the steps came from */
    double *learned;
    double *truth;    /* V where there is a model; otherwise the return that followed the step */
    double *share;    /* of the discounted visits; they add up to 1 */
    double *position; /* the first number of each step's observation; NULL by state */
    double error;     /* the root mean square of learned − truth, by those shares */
};

bool plg_solver_has_critic(const struct plg_solver *solver);

/* The arrays come from `arena`. Fails with PLG_DIVERGED where the true V is not finite. */
enum plg_status plg_critic_check(const struct plg_subject *subject, const struct plg_work *work,
                                 struct plg_arena *arena, struct plg_critic_check *check,
                                 struct plg_error *error);

extern const struct plg_probe plg_probe_critic;

#endif
