/* The set-up of a run: its task, policy, objective, horizon and seed. Once its solver has started
 * nobody writes it, so any thread may read it. A learned scaling is only pointed to from here: it
 * is lasting state, and moves with the solver as θ does. */
#ifndef PLG_PG_SETUP_H
#define PLG_PG_SETUP_H

#include "exact/exact.h"
#include "pg/params.h"
#include "pg/scaling.h"

/* What an update's w stands for. */
enum plg_direction_kind {
    PLG_DIRECTION_PLAIN,   /* u itself, or steps along such gradients */
    PLG_DIRECTION_NATURAL, /* F⁻¹u */
    PLG_DIRECTION_VALUES,  /* the regression of Q on the features */
    PLG_DIRECTION_MIRROR   /* a step of mirror descent */
};

struct plg_setup {
    struct plg_pg_params params; /* first, as it is what solver->params points to */
    const struct plg_env *env;
    struct plg_policy policy;
    struct plg_learned_scaling *learned_scaling; /* NULL unless learn_scale applies */
    size_t dim;
    uint32_t seed;
    struct plg_objective objective;
    struct plg_estimator estimator; /* with no baseline, since that learns */
    bool has_model;                 /* J and ∇J can be worked out */

    /* What the stages say of themselves: */
    bool sampled;        /* u comes from trajectories, and not from the model */
    bool recursive;      /* small batches correct an earlier estimate */
    bool has_critic;     /* the update's baseline estimates V, the value of a state */
    size_t epoch_length; /* 0 unless an epoch ends after so many updates */
    enum plg_direction_kind direction;
};

/* NULL if the solver is of another family, or cannot run. */
const struct plg_setup *plg_setup_of(const struct plg_solver *solver);

/* Fails, saying what `what` needs, unless there is a model. Takes NULL. */
enum plg_status plg_require_model(const struct plg_setup *setup, const char *what,
                                  struct plg_error *error);

/* What stands between the task and the policy, at the update where the set-up's solver stands. The
 * one scaling serves every θ of that update. */
struct plg_scaling plg_scaling_of(const struct plg_setup *setup);

/* Fills in what follows from setup->params, which the caller has read. */
enum plg_status plg_setup_complete(struct plg_setup *setup, struct plg_arena *arena,
                                   struct plg_error *error);

/* The scratch that works out J and ∇J. The set-up must have a model. */
static inline struct plg_exact *plg_exact_for(const struct plg_setup *setup,
                                              struct plg_arena *arena)
{
    return plg_exact_alloc(&setup->policy, setup->objective, arena);
}

/* The key of a purpose at the iterate that so many updates have led to. */
static inline struct plg_key plg_key_at(const struct plg_setup *setup, enum plg_purpose purpose,
                                        uint32_t iterate)
{
    return (struct plg_key){setup->seed, purpose, iterate, 0};
}

/* The η of the update that starts from that iterate. */
static inline double plg_eta_at(const struct plg_setup *setup, uint32_t iterate)
{
    const struct plg_pg_params *params = &setup->params;
    return plg_scheduled(params->schedule, params->eta, iterate, params->schedule_scale,
                         params->gamma);
}

/* Whether w comes from a regression, which `damping` then applies to. */
static inline bool plg_has_subproblem(const struct plg_setup *setup)
{
    return setup->direction == PLG_DIRECTION_NATURAL || setup->direction == PLG_DIRECTION_VALUES;
}

/* GPOMDP for the run's objective, with nothing that adds bias. */
struct plg_estimator plg_unbiased_estimator(const struct plg_setup *setup,
                                            const struct plg_baseline *baseline);

/* Names the settings that make its mean other than ∇Jᴴ, and returns how many there are. */
enum { PLG_MAX_BIASES = 8 };
size_t plg_estimator_biases(const struct plg_estimator *estimator,
                            const char *causes[PLG_MAX_BIASES]);

/* Or may be: only a measurement can tell of a formula. */
static inline bool plg_estimator_may_be_biased(const struct plg_estimator *estimator)
{
    const char *causes[PLG_MAX_BIASES];
    return estimator->credit == PLG_CREDIT_FORMULA || plg_estimator_biases(estimator, causes) > 0;
}

#endif
