#include "rollout/batch.h"

#include "base/vector.h"

/* Normalising needs the batch's mean advantage, which no block knows, so each estimate comes with
 * the same sum for an advantage of 1, and the mean is taken out at the end. */
enum sum { SUM_G, SUM_G_OF_ONES, SUM_GW, SUM_GW_OF_ONES, SUM_HESSIAN, SUM_COUNT };

/* What one block leaves. The last slot holds the batch's totals. */
struct plg_block_sums {
    double *sums[SUM_COUNT], *returns;
    struct plg_visits visits;
    struct plg_tally tally;
};

enum { SLOTS_PER_WORKER = 8 };
/* All that further threads may take, so that settings which fit with one thread fit with many. */
static const double HELPERS_BYTES = (double)PLG_ARENA_LIMIT / 4;
static const double KEPT_BYTES = 256e6;
static const struct plg_standardisation AS_THEY_ARE = {0, 1};

double plg_window_mean(const struct plg_window *window)
{
    const size_t count = plg_min(window->seen, PLG_WINDOW);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += window->returns[i];
    return count ? sum / (double)count : NAN;
}

/* In halves, since a compiler clears the whole with a string instruction that is slow to start. */
static void clear_tally(struct plg_tally *tally)
{
    enum { HALF = sizeof *tally / 2 };
    memset(tally, 0, HALF);
    memset((char *)tally + HALF, 0, HALF);
}

static bool is_wanted(const struct plg_batch_request *request, enum sum sum)
{
    if (sum == SUM_HESSIAN)
        return request->hessian;
    const bool weighted = sum == SUM_GW || sum == SUM_GW_OF_ONES;
    const bool of_ones = sum == SUM_G_OF_ONES || sum == SUM_GW_OF_ONES;
    return (weighted ? request->weighted_gradient : request->gradient) &&
           (!of_ones || (request->estimator && request->estimator->normalize));
}

/* A run of trajectories, split evenly into blocks. */
struct batch_round {
    struct plg_sampler *sampler;
    const struct plg_batch_request *request;
    const struct plg_work *work;
    size_t first, count, blocks, visits;
};

/* Then its block's visits go straight to the request. */
static bool is_only_block(const struct batch_round *round)
{
    return round->first == 0 && round->blocks == 1;
}

static void sum_scores(const struct plg_batch_request *request, struct plg_sampler_worker *worker,
                       enum sum sum, struct plg_block_sums *slot)
{
    if (!is_wanted(request, sum))
        return;
    const struct plg_block *block = worker->block;
    struct plg_weights *weights = &worker->weights;
    if (sum == SUM_G_OF_ONES || sum == SUM_GW_OF_ONES) {
        worker->weighed_by = NULL;
        plg_discount(request->estimator, block, sum == SUM_GW_OF_ONES ? weights->importance : NULL,
                     weights->c);
    }
    plg_zero(block->policy->dim, slot->sums[sum]);
    block->policy->kernels->score_sum(sum < SUM_GW ? request->policy : request->old,
                                      &block->samples, weights->c, slot->sums[sum], block->scratch);
}

static void estimate(const struct plg_batch_request *request, struct plg_sampler_worker *worker,
                     struct plg_block_sums *slot)
{
    const struct plg_block *block = worker->block;
    struct plg_weights *weights = &worker->weights;
    struct plg_tally *tally = &slot->tally;
    for (size_t i = 0; request->estimator->normalize && i < block->samples.count; i++) {
        tally->advantages += weights->advantage[i];
        tally->squared_advantages += (double)weights->advantage[i] * weights->advantage[i];
    }
    sum_scores(request, worker, SUM_G, slot);
    sum_scores(request, worker, SUM_G_OF_ONES, slot);
    if (request->hessian) {
        worker->weighed_by = NULL;
        plg_zero(block->policy->dim, slot->sums[SUM_HESSIAN]);
        plg_add_hessian(request->estimator, block, request->policy, request->direction, weights,
                        worker->slope_scratch, slot->sums[SUM_HESSIAN]);
    }
    if (!request->old)
        return;
    worker->weighed_by = NULL;
    plg_reweigh(request->estimator, block, request->policy, request->old, weights);
    sum_scores(request, worker, SUM_GW, slot);
    sum_scores(request, worker, SUM_GW_OF_ONES, slot);
    for (size_t j = 0; j < block->trajectories; j++) {
        const double weight = weights->importance[block->last[j]];
        tally->importance += weight;
        tally->squared_importance += weight * weight;
        tally->largest_importance = fmax(tally->largest_importance, weight);
    }
}

/* Rounded down. A batch of one block needs no division, which would show on a bandit. */
static size_t share_of(size_t total, size_t part, size_t whole)
{
    return part == 0 ? 0 : part == whole ? total : total * part / whole;
}

static enum plg_status run_block(void *context, size_t index, size_t slot_index,
                                 size_t worker_index, struct plg_error *error)
{
    const struct batch_round *round = context;
    const struct plg_batch_request *request = round->request;
    const bool kept = index < round->sampler->kept_count, drawn = kept && request->again;
    struct plg_sampler_worker *worker =
        kept ? &round->sampler->kept[index] : &round->sampler->workers[worker_index];
    struct plg_block_sums *slot = &round->sampler->slots[slot_index];
    struct plg_block *block = worker->block;
    const size_t from = share_of(round->count, index, round->blocks);
    const size_t to = share_of(round->count, index + 1, round->blocks);
    const struct plg_draw draw = {request->policy, request->key, round->first + from, to - from,
                                  NULL};
    if (!drawn)
        PLG_TRY(plg_block_roll(block, &draw, round->work, error));

    if (request->witness) {
        worker->weighed_by = NULL;
        PLG_TRY(request->witness->see(request->witness, request, block, &worker->weights,
                                      round->work, error));
    }

    plg_copy(draw.count, block->returns, slot->returns);
    clear_tally(&slot->tally);
    slot->tally.trajectories = (double)draw.count;
    slot->tally.steps = (double)block->samples.count;
    if (!request->estimator)
        return PLG_OK;
    if (!drawn || worker->weighed_by != request->estimator)
        PLG_TRY(plg_weigh(request->estimator, block, request->policy, &worker->weights, error));
    worker->weighed_by = request->estimator;
    for (size_t j = 0; j < draw.count; j++)
        slot->tally.discounted_returns += worker->weights.to_go[j];
    if (request->visits) {
        const size_t quota =
            share_of(round->visits, to, round->count) - share_of(round->visits, from, round->count);
        struct plg_stream stream = plg_stream_open(request->key, (uint32_t)draw.first);
        plg_visits_draw(is_only_block(round) ? request->visits : &slot->visits, quota,
                        request->estimator, block, &worker->weights, &stream);
    }
    estimate(request, worker, slot);
    return PLG_OK;
}

/* The first block's sum changes places with the total, which saves two passes over a large θ. */
static void add_sum(size_t dim, bool first, double **sum, double **total)
{
    if (first) {
        double *spare = *total;
        *total = *sum;
        *sum = spare;
    } else {
        plg_axpy(dim, 1, *sum, *total);
    }
}

static void merge(void *context, size_t slot_index)
{
    const struct batch_round *round = context;
    const struct plg_batch_request *request = round->request;
    const struct plg_sampler *sampler = round->sampler;
    struct plg_block_sums *slot = &sampler->slots[slot_index];
    struct plg_block_sums *total = &sampler->slots[sampler->loop.slot_count];
    const size_t dim = sampler->policy->dim;
    struct plg_tally *tally = &total->tally;
    for (size_t j = 0; j < (size_t)slot->tally.trajectories; j++) {
        tally->returns += slot->returns[j];
        tally->squared_returns += slot->returns[j] * slot->returns[j];
        if (request->window)
            request->window->returns[request->window->seen++ % PLG_WINDOW] = slot->returns[j];
    }
    tally->trajectories += slot->tally.trajectories;
    tally->steps += slot->tally.steps;
    tally->discounted_returns += slot->tally.discounted_returns;
    tally->advantages += slot->tally.advantages;
    tally->squared_advantages += slot->tally.squared_advantages;
    tally->importance += slot->tally.importance;
    tally->squared_importance += slot->tally.squared_importance;
    if (slot->tally.largest_importance > tally->largest_importance)
        tally->largest_importance = slot->tally.largest_importance;
    tally->blocks++;
    if (request->with_block_squares)
        tally->block_squares +=
            plg_dot(dim, slot->sums[SUM_G], slot->sums[SUM_G]) / slot->tally.trajectories;
    for (enum sum sum = 0; sum < SUM_COUNT; sum++)
        if (is_wanted(request, sum))
            add_sum(dim, tally->blocks == 1, &slot->sums[sum], &total->sums[sum]);
    if (request->visits && !is_only_block(round))
        plg_visits_append(request->visits, &slot->visits);
}

static struct plg_sampler_worker alloc_worker(const struct plg_sampler_spec *spec,
                                              size_t block_size, struct plg_arena *arena)
{
    struct plg_sampler_worker worker = {
        .block = plg_block_alloc(spec->policy, spec->horizon, block_size, arena)};
    if (worker.block && spec->baseline)
        worker.weights = plg_weights_alloc(worker.block, spec->baseline, spec->more_arrays, arena);
    if (spec->hessian)
        worker.slope_scratch = spec->policy->kernels->alloc_slope_scratch(spec->policy, arena);
    return worker;
}

/* The gradient's pass then has the activations of the rollout. */
static void add_memories(const struct plg_sampler_spec *spec, struct plg_sampler_worker *workers,
                         size_t count, struct plg_arena *arena)
{
    for (size_t i = 0; spec->baseline && i < count && !arena->failed; i++) {
        const struct plg_block *block = workers[i].block;
        plg_add_memory(spec->policy, block->most_trajectories * spec->horizon, block->scratch,
                       arena);
    }
}

static struct plg_block_sums alloc_slot(const struct plg_sampler_spec *spec, size_t block_size,
                                        struct plg_arena *arena)
{
    const size_t visits = plg_min(spec->visits, block_size * spec->horizon);
    struct plg_block_sums slot = {.returns = PLG_NEW(arena, double, block_size),
                                  .visits = plg_visits_alloc(spec->policy->env, visits, arena)};
    for (size_t k = 0; spec->baseline && k < (spec->hessian ? SUM_COUNT : SUM_HESSIAN); k++)
        slot.sums[k] = PLG_NEW(arena, double, spec->policy->dim);
    return slot;
}

struct plg_sampler plg_sampler_alloc(const struct plg_sampler_spec *spec, struct plg_arena *arena)
{
    const struct plg_policy *policy = spec->policy;
    const size_t block_size =
        plg_min(plg_block_size(policy, spec->horizon),
                spec->largest_block ? spec->largest_block : spec->trajectories);
    const size_t blocks = (spec->trajectories + block_size - 1) / block_size;
    struct plg_sampler sampler = {
        .policy = policy, .horizon = spec->horizon, .block_size = block_size};
    struct plg_ordered_loop *loop = &sampler.loop;
    *loop = (struct plg_ordered_loop){
        .worker_count = plg_min(spec->workers, blocks), .fill = run_block, .merge = merge};
    loop->errors = PLG_NEW(arena, struct plg_error, SLOTS_PER_WORKER * loop->worker_count);
    sampler.workers = PLG_NEW(arena, struct plg_sampler_worker, loop->worker_count);
    sampler.slots =
        PLG_NEW(arena, struct plg_block_sums, SLOTS_PER_WORKER * loop->worker_count + 1);
    if (arena->failed)
        return sampler;
    const double before = arena->wanted;
    sampler.slots[0] = alloc_slot(spec, block_size, arena);
    const double slot_bytes = arena->wanted - before;
    sampler.workers[0] = alloc_worker(spec, block_size, arena);
    const double worker_bytes = arena->wanted - before + (SLOTS_PER_WORKER - 1) * slot_bytes;
    const double without_memory = arena->wanted;
    add_memories(spec, sampler.workers, 1, arena);
    const double helper_bytes = worker_bytes + arena->wanted - without_memory;
    loop->worker_count = plg_min(loop->worker_count, 1 + (size_t)(HELPERS_BYTES / helper_bytes));
    loop->slot_count =
        loop->worker_count > 1 ? plg_min(SLOTS_PER_WORKER * loop->worker_count, blocks) : 1;
    for (size_t i = 1; i < loop->worker_count; i++)
        sampler.workers[i] = alloc_worker(spec, block_size, arena);
    for (size_t i = 1; i <= loop->slot_count; i++)
        sampler.slots[i] = alloc_slot(spec, block_size, arena);
    add_memories(spec, sampler.workers + 1, loop->worker_count - 1, arena);
    if (!spec->again)
        return sampler;
    sampler.kept_count = plg_min(blocks, (size_t)(KEPT_BYTES / worker_bytes));
    sampler.kept = PLG_NEW(arena, struct plg_sampler_worker, sampler.kept_count);
    for (size_t i = 0; i < sampler.kept_count && !arena->failed; i++)
        sampler.kept[i] = alloc_worker(spec, block_size, arena);
    /* More memories than this would not stay in the cache. */
    add_memories(spec, sampler.kept, plg_min(sampler.kept_count, 4), arena);
    return sampler;
}

static enum plg_status run_round(struct batch_round *round, struct plg_error *error)
{
    const struct plg_sampler *sampler = round->sampler;
    const size_t size = sampler->block_size;
    round->blocks = round->count <= size ? 1 : (round->count + size - 1) / size;
    return plg_ordered_run(&sampler->loop, round->blocks, round, round->work, error);
}

static struct plg_standardisation standardisation_of(const struct plg_tally *tally)
{
    const double mean = tally->advantages / tally->steps;
    const double deviation = sqrt(tally->squared_advantages / tally->steps - mean * mean);
    /* Equal advantages, or a single one, cannot be standardised. */
    return deviation > 1e-6 * fabs(mean) ? (struct plg_standardisation){mean, deviation}
                                         : AS_THEY_ARE;
}

static void conclude(const struct plg_batch_request *request, size_t dim,
                     const struct plg_block_sums *total)
{
    const struct plg_tally *tally = &total->tally;
    const bool standardise = request->estimator->normalize;
    const struct plg_standardisation by = standardise ? standardisation_of(tally) : AS_THEY_ARE;
    double *const means[] = {request->gradient, request->weighted_gradient};
    for (size_t k = 0; k < 2; k++) {
        if (!means[k])
            continue;
        double *sum = total->sums[k ? SUM_GW : SUM_G];
        if (by.mean != 0)
            plg_axpy(dim, -by.mean, total->sums[k ? SUM_GW_OF_ONES : SUM_G_OF_ONES], sum);
        plg_scale_into(dim, 1 / (by.deviation * tally->trajectories), sum, means[k]);
    }
    if (request->hessian)
        plg_scale_into(dim, 1 / tally->trajectories, total->sums[SUM_HESSIAN], request->hessian);
    struct plg_visits *visits = request->visits;
    if (!visits)
        return;
    plg_visits_close(visits, plg_fisher_scale(request->estimator->gamma) / tally->trajectories);
    for (size_t i = 0; standardise && i < visits->samples.count; i++)
        visits->advantage[i] = (float)((visits->advantage[i] - by.mean) / by.deviation);
}

static enum plg_status draw_batch(struct plg_sampler *sampler,
                                  const struct plg_batch_request *request,
                                  const struct plg_work *work, struct plg_tally *tally,
                                  struct plg_error *error)
{
    struct plg_block_sums *total = &sampler->slots[sampler->loop.slot_count];
    struct plg_visits *visits = request->visits;
    clear_tally(&total->tally);
    if (visits)
        plg_visits_clear(visits);

    struct batch_round round = {sampler, request, work, .count = request->trajectories};
    while (round.count > 0) {
        round.visits = visits ? visits->capacity - visits->samples.count : 0;
        PLG_TRY(run_round(&round, error));
        const double missing = (double)request->least_steps - total->tally.steps;
        if (missing <= 0)
            break;
        round.first += round.count;
        /* At most doubling: a few short episodes are a poor guide to the length of the rest. */
        round.count =
            plg_min((size_t)ceil(missing * (double)round.first / total->tally.steps), round.first);
    }
    if (request->estimator)
        conclude(request, sampler->policy->dim, total);
    *tally = total->tally;
    return PLG_OK;
}

enum plg_status plg_sample_batch(struct plg_sampler *sampler,
                                 const struct plg_batch_request *request,
                                 const struct plg_work *work, struct plg_tally *tally,
                                 struct plg_error *error)
{
    struct plg_batch_request cancellable;
    struct plg_frozen policy;
    if (request->policy->cancel != work->cancel) { /* one block of a large network takes seconds */
        policy = *request->policy;
        policy.cancel = work->cancel;
        cancellable = *request;
        cancellable.policy = &policy;
        request = &cancellable;
    }
    struct plg_witness *witness = request->witness;
    if (!witness)
        return draw_batch(sampler, request, work, tally, error);
    /* A witness sees the weights as they count in the end, so their scale must be found first. */
    clear_tally(tally);
    if (request->estimator && request->estimator->normalize) {
        const struct plg_batch_request first = {.policy = request->policy,
                                                .estimator = request->estimator,
                                                .key = request->key,
                                                .trajectories = request->trajectories,
                                                .least_steps = request->least_steps,
                                                .again = request->again};
        PLG_TRY(draw_batch(sampler, &first, work, tally, error));
    }
    witness->standardisation = standardisation_of(tally);
    PLG_TRY(draw_batch(sampler, request, work, tally, error));
    witness->close(witness, request, tally);
    return PLG_OK;
}
