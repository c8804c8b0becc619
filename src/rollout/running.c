/* Sutton and Barto's baseline for the gradient bandit (their section 2.8): the mean of all returns
 * so far, the current one included. In longer episodes it averages the returns to go over ν. */
#include "rollout/baseline.h"

enum { SUM, WEIGHT, TOTALS };

static void start(struct plg_baseline *baseline, struct plg_state *state, struct plg_arena *arena)
{
    baseline->data = plg_state_doubles(state, arena, "baseline_running", TOTALS);
}

static void predict(const struct plg_baseline *baseline, const struct plg_block *block,
                    struct plg_weights *weights)
{
    const double *past = baseline->data;
    double sum = past[SUM], weight = past[WEIGHT], share = plg_fisher_scale(baseline->gamma);
    for (size_t t = 0; t < block->times && share > 1e-100; t++) {
        for (size_t i = block->first[t]; i < block->first[t + 1]; i++) {
            sum += share * weights->to_go[i];
            weight += share;
        }
        share *= baseline->gamma;
    }
    for (size_t i = 0; i < block->samples.count; i++)
        weights->value[i] = (float)(sum / weight);
}

static void learn(struct plg_baseline *baseline, const struct plg_visits *visits,
                  size_t trajectories, struct plg_key key)
{
    (void)key;
    double *past = baseline->data;
    for (size_t i = 0; i < visits->samples.count; i++) {
        const double weight = visits->weight[i] * (double)trajectories;
        past[SUM] += weight * visits->to_go[i];
        past[WEIGHT] += weight;
    }
}

const struct plg_baseline_type plg_baseline_running = {
    .start = start, .predict = predict, .learn = learn};
