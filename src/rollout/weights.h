/* Every estimator is Σ_t c_t ψ_t. This file computes the weights c_t for a block. */
#ifndef PLG_ROLLOUT_WEIGHTS_H
#define PLG_ROLLOUT_WEIGHTS_H

#include "rollout/block.h"

enum plg_credit {
    PLG_CREDIT_WHOLE_RETURN, /* REINFORCE */
    PLG_CREDIT_TO_GO,        /* GPOMDP, (2.6) */
    PLG_CREDIT_FORMULA       /* the user's, which is all of c_t */
};

struct plg_estimator {
    enum plg_credit credit;
    double gamma;
    double lambda;                       /* of GAE; 1 adds no bias */
    bool gamma_t;                        /* weights step t by γᵗ, as the gradient of J does */
    double entropy;                      /* each reward is r - entropy · log π */
    double weight_cap;                   /* the largest importance weight; INFINITY adds no bias */
    const struct plg_baseline *baseline; /* NULL until one has been made for `baseline_choice` */
    struct plg_mixed baseline_choice;    /* a value of the `baseline` setting */
    bool bootstrap; /* a trajectory that was cut off earns the baseline's value of where it stopped
                     */
    bool normalize; /* standardises the advantages over the batch */
    char name[80];  /* such as gpomdp+linear; may be empty */
    /* Of a formula: lines whose last defines it, and those once compiled (rollout/formula.h). */
    const char *definition;
    const struct plg_weight_formula *formula;
};

/* Arrays with a value for each sample of a block. */
struct plg_weights {
    float *to_go;      /* the discounted return from here on */
    float *value;      /* the baseline */
    float *advantage;  /* c without its γᵗ; a formula's whole c */
    float *importance; /* w_{0:t} of (3.2) */
    float *c;
    float
        *end_value; /* for each trajectory, when bootstrapping: the baseline after its last step */
    /* Scratch: */
    float *log_probability, *other_log_probability, *shaped_reward;
    float *more; /* for a formula */
    double *for_trajectory;
    void *baseline_scratch;
};

struct plg_weights plg_weights_alloc(const struct plg_block *block,
                                     const struct plg_baseline *baseline, size_t more_arrays,
                                     struct plg_arena *arena);

/* Fills in to_go, value, advantage and c for g, the estimate at the policy that drew the block.
 * It fails only where a formula is not finite. */
enum plg_status plg_weigh(const struct plg_estimator *estimator, const struct plg_block *block,
                          const struct plg_frozen *policy, struct plg_weights *weights,
                          struct plg_error *error);

/* After plg_weigh(): fills in importance, and replaces advantage and c by those of g_w in (3.1),
 * whose scores are to be taken at `old` and whose mean is the gradient there. */
void plg_reweigh(const struct plg_estimator *estimator, const struct plg_block *block,
                 const struct plg_frozen *policy, const struct plg_frozen *old,
                 struct plg_weights *weights);

/* After plg_weigh() by an estimator that gives credit to go: product += the derivative of g_w as
 * its θ moves from the block's own along v. Its mean is ∇²Jᴴ v if the estimator is unbiased. */
void plg_add_hessian(const struct plg_estimator *estimator, const struct plg_block *block,
                     const struct plg_frozen *policy, const double *v, struct plg_weights *weights,
                     void *slope_scratch, double *product);

/* out_t = Σ_{h ≥ t} factor^(h-t) x_h along each trajectory. x may be out. */
static inline void plg_sum_ahead(const struct plg_block *block, const float *x, double factor,
                                 float *out)
{
    block->passes->sum_ahead(block, x, factor, out);
}

/* c_t = γᵗ x_t, without the γᵗ if the estimator has none. A NULL x is all ones. */
void plg_discount(const struct plg_estimator *estimator, const struct plg_block *block,
                  const float *x, float *c);

/* Smaller weights change nothing, and would slow the kernels down as they became subnormal. */
#define PLG_NEGLIGIBLE_WEIGHT 1e-20

/* γᵗ⁺¹ from γᵗ, until that is negligible. */
static inline double plg_next_discount(double discount, double decay)
{
    return discount > PLG_NEGLIGIBLE_WEIGHT ? discount * decay : 0;
}

/* The factor by which a sample's weight falls with each time step. */
static inline double plg_time_decay(const struct plg_estimator *estimator)
{
    return estimator->gamma_t ? estimator->gamma : 1;
}

#endif
