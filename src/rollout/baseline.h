/* Baselines. One that no trajectory shapes for itself adds no bias. */
#ifndef PLG_ROLLOUT_BASELINE_H
#define PLG_ROLLOUT_BASELINE_H

#include "rollout/visits.h"
#include "solve/state.h"

struct plg_baseline {
    const struct plg_baseline_type *type;
    const struct plg_env *env;
    size_t horizon;
    double gamma;
    bool endless; /* it fits returns that go on past the horizon, and so takes no account of time */
    const float *centre,
        *scale;      /* a fit reads (observation - centre) * scale; either may be NULL */
    double memory;   /* in trajectories: older ones count for less by e^(-age/memory) */
    double constant; /* for plg_baseline_constant */
    struct plg_critic_spec {
        size_t width, steps; /* the units of a hidden layer, and its Adam steps on each batch */
        double eta;
        size_t layers; /* hidden ones */
        enum plg_critic_target { PLG_TARGET_RETURN, PLG_TARGET_GAE } target;
    } critic;
    void *data; /* the type's own */
};

/* All but `predict` may be NULL. */
struct plg_baseline_type {
    /* Sets `data`, and registers what lasts. */
    void (*start)(struct plg_baseline *baseline, struct plg_state *state, struct plg_arena *arena);
    void *(*alloc_scratch)(const struct plg_baseline *baseline, struct plg_arena *arena);
    /* Gets ready for trajectories that are drawn at θ. */
    enum plg_status (*prepare)(const struct plg_baseline *baseline, const double *theta,
                               const struct plg_work *work, struct plg_error *error);
    /* Fills in weights->value, given weights->to_go. Called on several threads at once. */
    void (*predict)(const struct plg_baseline *baseline, const struct plg_block *block,
                    struct plg_weights *weights);
    /* Takes in the visits of a batch, once the batch has been used. */
    void (*learn)(struct plg_baseline *baseline, const struct plg_visits *visits,
                  size_t trajectories, struct plg_key key);
};

/* A number; 0 is no baseline. */
extern const struct plg_baseline_type plg_baseline_constant;
/* The mean return to go of the block's other trajectories at the same time step. */
extern const struct plg_baseline_type plg_baseline_mean;
/* The mean of all returns so far, this block's included: the one that does add bias. */
extern const struct plg_baseline_type plg_baseline_running;
/* A ridge regression on quadratic features, or a table of states, fitted on earlier batches. */
const struct plg_baseline_type *plg_baseline_linear(const struct plg_env *env);
/* A tanh network fitted on earlier batches; where states can be counted, the table again. */
const struct plg_baseline_type *plg_baseline_value(const struct plg_env *env);

PLG_ISA_DECLARE(const struct plg_baseline_type, plg_baseline_quadratic);

static inline void plg_baseline_start(struct plg_baseline *baseline, struct plg_state *state,
                                      struct plg_arena *arena)
{
    if (baseline->type->start)
        baseline->type->start(baseline, state, arena);
}

static inline enum plg_status plg_baseline_prepare(const struct plg_baseline *baseline,
                                                   const double *theta, const struct plg_work *work,
                                                   struct plg_error *error)
{
    return baseline->type->prepare ? baseline->type->prepare(baseline, theta, work, error) : PLG_OK;
}

static inline void plg_baseline_learn(struct plg_baseline *baseline,
                                      const struct plg_visits *visits, size_t trajectories,
                                      struct plg_key key)
{
    if (baseline->type->learn)
        baseline->type->learn(baseline, visits, trajectories, key);
}

/* The mean return to go of the block's other trajectories, or 0. A fit uses it until it has seen a
 * batch: without any baseline the first update is wild, and Adam remembers that for long. */
void plg_predict_from_peers(const struct plg_block *block, struct plg_weights *weights);

/* What a fit keeps of the past when so many new trajectories come. */
double plg_baseline_retention(const struct plg_baseline *baseline, size_t trajectories);

#endif
