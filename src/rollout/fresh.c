#include "rollout/fresh.h"

#include "base/vector.h"

/* One draw: walk to step `stop`, and then sum the rewards up to the rollout's limit. */
struct plan {
    size_t stop;
    bool tails;
    uint32_t signs;
};

/* How many times a coin that comes up with probability γ does so in a row, given u in (0, 1]. */
static size_t geometric(double gamma, double u, size_t most)
{
    const double count = gamma < 1 ? log(u) / log(gamma) : INFINITY;
    return count < (double)most ? (size_t)count : most;
}

/* Step t < H is drawn in proportion to γᵗ. This is the sum of what ν gives them. */
static double share_before_horizon(double gamma, size_t horizon)
{
    return gamma < 1 ? 1 - pow(gamma, (double)horizon) : (double)horizon;
}

static struct plan make_plan(const struct plg_fresh_request *request, size_t horizon, size_t index,
                             uint32_t *limit)
{
    struct plg_stream stream = plg_stream_open(request->key, (uint32_t)index);
    const double gamma = request->gamma;
    const double point = plg_stream_uniform(&stream) * share_before_horizon(gamma, horizon);
    const size_t stop = gamma < 1 ? geometric(gamma, 1 - point, horizon - 1) : (size_t)point;
    /* The first reward comes before the first coin; the other order would estimate γQ. */
    const size_t more = geometric(gamma, plg_stream_uniform(&stream), horizon - 1 - stop);
    *limit = (uint32_t)(stop + 1 + (request->value == PLG_FRESH_NOTHING ? 0 : more));
    const bool tails = plg_stream_bits(&stream) & 1;
    return (struct plan){stop, tails && request->value == PLG_FRESH_ADVANTAGE,
                         plg_stream_bits(&stream)};
}

/* Draws another action at each visited state, into the block's idle lanes. */
static void redraw_actions(const struct plg_fresh_request *request, struct plg_block *block,
                           const struct plg_visits *visits, size_t first)
{
    const struct plg_policy *policy = block->policy;
    const struct plg_lane_rows *rows = block->rows;
    const struct plg_samples lanes = {block->trajectories, rows->stride, rows->lanes.observation,
                                      rows->action};
    for (size_t k = 0; k < policy->env->observation_size; k++)
        memcpy(lanes.observation + k * lanes.stride,
               visits->samples.observation + k * visits->samples.stride + first,
               lanes.count * sizeof(float));
    for (size_t j = 0; j < lanes.count; j++)
        rows->number[j] = (uint32_t)(first + j);
    plg_noise_kernel *fill = PLG_ISA_PICK(plg_noise_fill);
    for (uint32_t k = 0; k < policy->noise_size; k += PLG_NOISE_GROUP)
        fill(request->key, policy->noise_kind, k, UINT32_MAX, rows->number, lanes.count,
             rows->policy_noise + k * lanes.stride, lanes.stride);
    policy->kernels->act(request->policy, &lanes, rows->policy_noise, block->scratch);
}

static void harvest(const struct plg_fresh_request *request, struct plg_sampler_worker *worker,
                    const struct plan *plans, struct plg_visits *visits, size_t first)
{
    struct plg_block *block = worker->block;
    float *log_probability = worker->weights.log_probability;
    if (request->entropy != 0)
        block->policy->kernels->log_probability(request->policy, &block->samples, log_probability,
                                                block->scratch);
    for (size_t j = 0; j < block->trajectories; j++) {
        size_t i = j;
        for (size_t t = 0; t < plans[j].stop && i != block->nowhere; t++)
            i = block->next[i];
        const bool alive = i != block->nowhere;
        plg_visits_put_sample(visits, first + j, &block->samples, alive ? i : j);
        double total = 0;
        for (; i != block->nowhere; i = block->next[i])
            total += block->reward[i] -
                     (request->entropy != 0 ? request->entropy * log_probability[i] : 0);
        visits->weight[first + j] = alive;
        visits->live_share += alive;
        visits->time[first + j] = (float)plans[j].stop;
        visits->to_go[first + j] = (float)total;
        visits->advantage[first + j] = (float)(plans[j].tails ? -2 * total : 2 * total);
        visits->signs[first + j] = plans[j].signs;
    }
    if (request->value != PLG_FRESH_ADVANTAGE)
        return;
    /* On tails the rollout estimates V(s), so the action to report is an independent one. */
    redraw_actions(request, block, visits, first);
    for (size_t j = 0; j < block->trajectories; j++)
        for (size_t k = 0; plans[j].tails && k < block->policy->env->action_size; k++)
            visits->samples.action[k * visits->samples.stride + first + j] =
                block->rows->action[k * block->rows->stride + j];
}

enum plg_status plg_sample_fresh(struct plg_sampler *sampler,
                                 const struct plg_fresh_request *request,
                                 const struct plg_work *work, struct plg_visits *visits,
                                 struct plg_tally *tally, struct plg_error *error)
{
    enum { MOST = 64 };
    struct plg_sampler_worker *worker = &sampler->workers[0];
    const size_t total = visits->capacity, block_size = plg_min(sampler->block_size, MOST);
    plg_visits_clear(visits);
    *tally = (struct plg_tally){.trajectories = (double)total};
    for (size_t first = 0; first < total; first += block_size) {
        struct plan plans[MOST] = {0};
        uint32_t limits[MOST];
        const struct plg_draw draw = {request->policy, request->key, first,
                                      plg_min(block_size, total - first), limits};
        for (size_t j = 0; j < draw.count; j++)
            plans[j] = make_plan(request, sampler->horizon, first + j, &limits[j]);
        PLG_TRY(plg_block_roll(worker->block, &draw, work, error));
        harvest(request, worker, plans, visits, first);
        tally->steps += (double)worker->block->samples.count;
    }
    visits->samples.count = total;
    plg_visits_close(visits,
                     share_before_horizon(request->gamma, sampler->horizon) / (double)total);
    return PLG_OK;
}
