/* The memory that working with a policy takes. It belongs to the solver or to one probe, and what
 * one use leaves in it means nothing to the next. */
#ifndef PLG_PG_SCRATCH_H
#define PLG_PG_SCRATCH_H

#include "pg/setup.h"

struct plg_scratch {
    const struct plg_setup *setup;
    void *policy;                /* for the policy's kernels */
    struct plg_frozen other;     /* the policy at a θ that is not a batch's own */
    struct plg_exact *exact;     /* NULL without a model */
    struct plg_witness *witness; /* of the batches that are drawn with it; usually NULL */
};

/* NULL only if the arena has failed. */
struct plg_scratch *plg_scratch_alloc(const struct plg_setup *setup, struct plg_arena *arena);

/* The policy at θ, in memory from the arena. Usable only if that has not failed. A table has every
 * row filled. */
struct plg_frozen plg_policy_at(struct plg_scratch *scratch, const double *theta,
                                struct plg_arena *arena);

/* Its kernels give up once the work is cancelled, so use it only during that work. */
static inline void plg_freeze(struct plg_scratch *scratch, struct plg_frozen *frozen,
                              const double *theta, const struct plg_work *work)
{
    frozen->cancel = work->cancel;
    scratch->setup->policy.kernels->freeze(frozen, theta, scratch->policy);
}

/* Moves θ into the set of valid parameters. */
static inline void plg_project(struct plg_scratch *scratch, double *theta)
{
    const struct plg_policy *policy = &scratch->setup->policy;
    if (policy->kernels->project)
        policy->kernels->project(policy, theta, scratch->policy);
}

/* An unstarted baseline for the run's objective, from a value of the `baseline` setting. */
struct plg_baseline plg_baseline_for(const struct plg_scratch *scratch, struct plg_mixed choice);

#endif
