#include "rollout/weights.h"

#include "base/vector.h"
#include "rollout/baseline.h"
#include "rollout/formula.h"

struct plg_weights plg_weights_alloc(const struct plg_block *block,
                                     const struct plg_baseline *baseline, size_t more_arrays,
                                     struct plg_arena *arena)
{
    const struct plg_baseline_type *type = baseline->type;
    return (struct plg_weights){
        .to_go = plg_block_array(block, arena),
        .value = plg_block_array(block, arena),
        .advantage = plg_block_array(block, arena),
        .importance = plg_block_array(block, arena),
        .c = plg_block_array(block, arena),
        .end_value = PLG_NEW(arena, float, block->ends.stride),
        .log_probability = plg_block_array(block, arena),
        .other_log_probability = plg_block_array(block, arena),
        .shaped_reward = plg_block_array(block, arena),
        .more =
            more_arrays ? PLG_NEW(arena, float, more_arrays *plg_block_array_size(block)) : NULL,
        .for_trajectory = PLG_NEW(arena, double, block->most_trajectories),
        .baseline_scratch = type->alloc_scratch ? type->alloc_scratch(baseline, arena) : NULL,
    };
}

/* The ends are passed off as a block with no time steps. A baseline that bootstraps reads no time,
 * and one that has nothing to go on yet leaves their values at 0. */
static void predict_ends(const struct plg_baseline *baseline, const struct plg_block *block,
                         const struct plg_weights *weights)
{
    struct plg_block ends = *block;
    struct plg_weights of_ends = *weights;
    ends.samples = block->ends;
    ends.times = 0;
    of_ends.value = memset(weights->end_value, 0, block->trajectories * sizeof(float));
    baseline->type->predict(baseline, &ends, &of_ends);
}

/* The rewards with their entropy bonus, and with the value of what a cut-off has left out. */
static const float *shaped_rewards(const struct plg_estimator *estimator,
                                   const struct plg_block *block, const float *log_probability,
                                   const struct plg_weights *weights)
{
    if (estimator->entropy == 0 && !estimator->bootstrap)
        return block->reward;
    float *shaped =
        memcpy(weights->shaped_reward, block->reward, block->samples.count * sizeof(float));
    for (size_t i = 0; estimator->entropy != 0 && i < block->samples.count; i++)
        shaped[i] -= (float)estimator->entropy * log_probability[i];
    for (size_t j = 0; estimator->bootstrap && j < block->trajectories; j++)
        if (block->cut_off[j])
            shaped[block->last[j]] += (float)estimator->gamma * weights->end_value[j];
    return shaped;
}

void plg_discount(const struct plg_estimator *estimator, const struct plg_block *block,
                  const float *x, float *c)
{
    /* REINFORCE has its γᵗ inside the return, and gives every step the same weight. */
    const double decay = estimator->credit == PLG_CREDIT_TO_GO ? plg_time_decay(estimator) : 1;
    block->passes->discount(block, x, decay, c);
}

/* Â_t = w_{0:T} (G_0 - b_0) at every t. Trajectory j's first sample is sample j. */
static void credit_whole_return(const struct plg_block *block, const float *importance,
                                struct plg_weights *weights)
{
    for (size_t i = 0; i < block->samples.count; i++) {
        const uint32_t j = block->trajectory[i];
        weights->advantage[i] =
            (importance ? importance[block->last[j]] : 1) * (weights->to_go[j] - weights->value[j]);
    }
}

/* δ_t = r_t + γ b_{t+1} - b_t, with b = 0 after the end. */
static void find_deltas(const struct plg_estimator *estimator, const struct plg_block *block,
                        const float *reward, const float *value, float *delta)
{
    for (size_t i = 0; i < block->samples.count; i++)
        delta[i] = reward[i] + (float)estimator->gamma * value[block->next[i]] - value[i];
}

/* Â_t = Σ_{h ≥ t} (γλ)^(h-t) w_{0:h} δ_h
 * Without a baseline and at λ = 1, γᵗÂ_t is the weight that (2.6) and (3.1) give to ψ_t. */
static void credit_to_go(const struct plg_estimator *estimator, const struct plg_block *block,
                         const float *reward, const float *importance, struct plg_weights *weights)
{
    const float *value = weights->value;
    float *advantage = weights->advantage;
    const size_t count = block->samples.count;
    if (!importance && estimator->lambda == 1) { /* the sum telescopes */
        for (size_t i = 0; i < count; i++)
            advantage[i] = weights->to_go[i] - value[i];
        return;
    }
    find_deltas(estimator, block, reward, value, advantage);
    for (size_t i = 0; importance && i < count; i++)
        advantage[i] *= importance[i];
    plg_sum_ahead(block, advantage, estimator->gamma * estimator->lambda, advantage);
}

static void assign_credit(const struct plg_estimator *estimator, const struct plg_block *block,
                          const float *reward, const float *importance, struct plg_weights *weights)
{
    if (estimator->credit == PLG_CREDIT_WHOLE_RETURN)
        credit_whole_return(block, importance, weights);
    else
        credit_to_go(estimator, block, reward, importance, weights);
    plg_discount(estimator, block, weights->advantage, weights->c);
}

/* The policy and the critic have moved on since each step, so the learner's notes stand for them.
 */
static void weigh_as_learned(const struct plg_estimator *estimator, const struct plg_block *block,
                             struct plg_weights *weights)
{
    const struct plg_learner *learner = block->learner;
    const size_t bytes = block->samples.count * sizeof(float);
    memcpy(weights->log_probability, learner->log_probability, bytes);
    memcpy(weights->value, learner->value, bytes);
    plg_sum_ahead(block, shaped_rewards(estimator, block, learner->log_probability, weights),
                  estimator->gamma, weights->to_go);
    plg_sum_ahead(block, learner->td_error, estimator->gamma * estimator->lambda,
                  weights->advantage);
    plg_discount(estimator, block, weights->advantage, weights->c);
}

enum plg_status plg_weigh(const struct plg_estimator *estimator, const struct plg_block *block,
                          const struct plg_frozen *policy, struct plg_weights *weights,
                          struct plg_error *error)
{
    if (estimator->bootstrap)
        predict_ends(estimator->baseline, block, weights);
    if (block->learner) {
        weigh_as_learned(estimator, block, weights);
        return PLG_OK;
    }
    if (estimator->entropy != 0 || plg_formula_reads_log_probability(estimator))
        block->policy->kernels->log_probability(policy, &block->samples, weights->log_probability,
                                                block->scratch);
    const float *reward = shaped_rewards(estimator, block, weights->log_probability, weights);
    plg_sum_ahead(block, reward, estimator->gamma, weights->to_go);
    estimator->baseline->type->predict(estimator->baseline, block, weights);
    if (estimator->formula)
        return plg_formula_weigh(
            estimator, block, (struct plg_formula_inputs){reward, weights->log_probability, NULL},
            weights, error);
    assign_credit(estimator, block, reward, NULL, weights);
    return PLG_OK;
}

void plg_reweigh(const struct plg_estimator *estimator, const struct plg_block *block,
                 const struct plg_frozen *policy, const struct plg_frozen *old,
                 struct plg_weights *weights)
{
    const struct plg_policy_kernels *kernels = block->policy->kernels;
    float *at_new = weights->log_probability, *at_old = weights->other_log_probability;
    kernels->log_probability(policy, &block->samples, at_new, block->scratch);
    kernels->log_probability(old, &block->samples, at_old, block->scratch);

    /* (3.2), as a sum of logs: a product of densities would underflow to 0/0. */
    double *log_weight = weights->for_trajectory;
    plg_zero(block->trajectories, log_weight);
    for (size_t i = 0; i < block->samples.count; i++) {
        const float weight =
            expf((float)(log_weight[block->trajectory[i]] += at_old[i] - at_new[i]));
        weights->importance[i] = weight > estimator->weight_cap   ? (float)estimator->weight_cap
                                 : weight < PLG_NEGLIGIBLE_WEIGHT ? 0
                                                                  : weight;
    }

    const float *reward = shaped_rewards(estimator, block, at_old, weights);
    if (estimator->entropy != 0)
        plg_sum_ahead(block, reward, estimator->gamma, weights->to_go);
    struct plg_error none;
    if (estimator->formula)
        plg_formula_weigh(estimator, block,
                          (struct plg_formula_inputs){reward, at_old, weights->importance}, weights,
                          &none);
    else
        assign_credit(estimator, block, reward, weights->importance, weights);
}

/* g_w is Σ c_t ψ_t, so its slope is Σ c_t ∇ψ_t v + Σ (the slope of c_t) ψ_t. The slope of w_{0:t}
 * is the sum of ψ·v so far, and an entropy bonus has that of -log π. */
void plg_add_hessian(const struct plg_estimator *estimator, const struct plg_block *block,
                     const struct plg_frozen *policy, const double *v, struct plg_weights *weights,
                     void *slope_scratch, double *product)
{
    const struct plg_policy_kernels *kernels = block->policy->kernels;
    const float *reward =
        estimator->entropy == 0 && !estimator->bootstrap ? block->reward : weights->shaped_reward;
    float *dots = weights->other_log_probability, *slope = weights->advantage;
    double *so_far = weights->for_trajectory;
    kernels->hessian_sum(policy, &block->samples, weights->c, v, product, slope_scratch);
    kernels->score_dots(policy, &block->samples, v, dots, slope_scratch);
    plg_zero(block->trajectories, so_far);
    find_deltas(estimator, block, reward, weights->value, slope);
    for (size_t i = 0; i < block->samples.count; i++)
        slope[i] = (float)(slope[i] * (so_far[block->trajectory[i]] += dots[i]) -
                           estimator->entropy * dots[i]);
    plg_sum_ahead(block, slope, estimator->gamma * estimator->lambda, slope);
    plg_discount(estimator, block, slope, weights->c);
    kernels->score_sum(policy, &block->samples, weights->c, product, block->scratch);
}
