#include "probe/survey.h"

#include "base/vector.h"
#include "rollout/formula.h"

/* What one trajectory's estimate leaves, beside its share of the sum. */
struct trajectory_outcome {
    double distance, place[2];
};

/* What one block leaves. */
struct plg_survey_slot {
    size_t trajectories;
    double largest_reward;
    double *sums;                        /* [series][dim] */
    struct trajectory_outcome *outcomes; /* [series][trajectory] */
    float *importance;                   /* [trajectory] */
};

/* A block lies in order of time. A worker lays it out again by trajectory, each starting on a
 * whole vector, so that the policy's kernel can sum one trajectory's scores. */
struct plg_survey_worker {
    struct plg_block *block;
    struct plg_weights weights;
    void **baseline_scratch; /* [series] */
    struct plg_samples samples;
    size_t *start; /* [trajectory] */
    float *c, *c_old;
    double *estimate; /* 0 between trajectories */
};

static const double SLOT_BYTES = 256e6; /* for all slots together, unless one needs more */

static void alloc_worker(const struct plg_survey *survey, struct plg_survey_worker *worker,
                         struct plg_arena *arena)
{
    static const struct plg_baseline none = {.type = &plg_baseline_constant};
    const struct plg_policy *policy = survey->policy->policy;
    const size_t room = survey->block_size * plg_round_up(survey->horizon, PLG_MAX_LANES);
    const struct plg_samples samples = plg_samples_alloc(policy->env, room, arena);
    *worker = (struct plg_survey_worker){
        .block = plg_block_alloc(policy, survey->horizon, survey->block_size, arena),
        .baseline_scratch = PLG_NEW(arena, void *, survey->series_count),
        .samples = samples,
        .start = PLG_NEW(arena, size_t, survey->block_size),
        .c = PLG_NEW(arena, float, samples.stride),
        .c_old = survey->old ? PLG_NEW(arena, float, samples.stride) : NULL,
        .estimate = PLG_NEW(arena, double, policy->dim)};
    if (arena->failed)
        return;
    size_t more_arrays = 0;
    for (size_t k = 0; k < survey->series_count; k++) {
        const struct plg_baseline *baseline = survey->series[k].estimator.baseline;
        if (baseline->type->alloc_scratch)
            worker->baseline_scratch[k] = baseline->type->alloc_scratch(baseline, arena);
        more_arrays = plg_max(more_arrays, plg_formula_arrays(&survey->series[k].estimator));
    }
    worker->weights = plg_weights_alloc(worker->block, &none, more_arrays, arena);
}

static size_t length_of(const struct plg_block *block, size_t trajectory)
{
    return (size_t)block->time[block->last[trajectory]] + 1;
}

static void regroup(const struct plg_survey_worker *worker, const float *by_time,
                    float *by_trajectory)
{
    const struct plg_block *block = worker->block;
    for (size_t t = 0; t < block->times; t++)
        for (size_t i = block->first[t]; i < block->first[t + 1]; i++)
            by_trajectory[worker->start[block->trajectory[i]] + t] = by_time[i];
}

static void regroup_samples(const struct plg_survey_worker *worker)
{
    const struct plg_block *block = worker->block;
    const struct plg_samples *from = &block->samples, *to = &worker->samples;
    for (size_t j = 1; j < block->trajectories; j++)
        worker->start[j] =
            worker->start[j - 1] + plg_round_up(length_of(block, j - 1), PLG_MAX_LANES);
    for (size_t k = 0; k < block->policy->env->observation_size; k++)
        regroup(worker, from->observation + k * from->stride, to->observation + k * to->stride);
    for (size_t k = 0; k < block->policy->env->action_size; k++)
        regroup(worker, from->action + k * from->stride, to->action + k * to->stride);
}

static void standardise(const struct plg_series *series, struct plg_survey_worker *worker,
                        const float *importance)
{
    struct plg_weights *weights = &worker->weights;
    if (series->scale == 0)
        return;
    const float shift = (float)series->shift, inverse = (float)(1 / series->scale);
    for (size_t i = 0; i < worker->block->samples.count; i++)
        weights->advantage[i] =
            (weights->advantage[i] - shift * (importance ? importance[i] : 1)) * inverse;
    plg_discount(&series->estimator, worker->block, weights->advantage, weights->c);
}

static enum plg_status weigh(const struct plg_survey *survey, size_t k,
                             struct plg_survey_worker *worker, struct plg_survey_slot *slot,
                             struct plg_error *error)
{
    const struct plg_series *series = &survey->series[k];
    const struct plg_block *block = worker->block;
    struct plg_weights *weights = &worker->weights;
    weights->baseline_scratch = worker->baseline_scratch[k];
    PLG_TRY(plg_weigh(&series->estimator, block, survey->policy, weights, error));
    standardise(series, worker, NULL);
    regroup(worker, weights->c, worker->c);
    if (!survey->old || k + 1 < survey->series_count)
        return PLG_OK;
    plg_reweigh(&series->estimator, block, survey->policy, survey->old, weights);
    standardise(series, worker, weights->importance);
    for (size_t i = 0; i < block->samples.count; i++)
        weights->c[i] *= (float)-survey->keep;
    regroup(worker, weights->c, worker->c_old);
    for (size_t j = 0; j < block->trajectories; j++)
        slot->importance[j] = weights->importance[block->last[j]];
    return PLG_OK;
}

/* Moves a stretch of the estimate x into the sum, and adds its part of ‖x‖² - 2 x·centre. */
static void absorb(const struct plg_survey *survey, const struct plg_series *series, size_t first,
                   size_t count, double *estimate, double *sum, struct trajectory_outcome *outcome)
{
    double *x = estimate + first;
    outcome->distance += plg_dot(count, x, x) - 2 * plg_dot(count, x, series->centre + first);
    for (size_t axis = 0; axis < 2 && survey->plane[axis]; axis++)
        outcome->place[axis] += plg_dot(count, x, survey->plane[axis] + first);
    plg_axpy(count, 1, x, sum + first);
    plg_zero(count, x);
}

static struct trajectory_outcome estimate(const struct plg_survey *survey, size_t k,
                                          size_t trajectory, struct plg_survey_worker *worker,
                                          double *sum)
{
    const struct plg_policy *policy = survey->policy->policy;
    const struct plg_series *series = &survey->series[k];
    const size_t start = worker->start[trajectory], width = policy->row_width;
    const struct plg_samples steps =
        plg_samples_part(&worker->samples, start, length_of(worker->block, trajectory));
    double *x = worker->estimate;
    policy->kernels->score_sum(survey->policy, &steps, worker->c + start, x,
                               worker->block->scratch);
    if (survey->old && k + 1 == survey->series_count)
        policy->kernels->score_sum(survey->old, &steps, worker->c_old + start, x,
                                   worker->block->scratch);

    struct trajectory_outcome outcome = {.distance = series->centre_square};
    enum { COST_OF_A_WINDOW = 64 };
    if (steps.count * (width + COST_OF_A_WINDOW) >= policy->dim)
        absorb(survey, series, 0, policy->dim, x, sum, &outcome);
    else /* a large table: only the states visited; one that comes again has been cleared */
        for (size_t i = 0; i < steps.count; i++)
            absorb(survey, series, (size_t)steps.observation[i] * width, width, x, sum, &outcome);
    return outcome;
}

/* The trajectories from `first` up to `total`. */
struct extension {
    struct plg_survey *survey;
    const struct plg_work *work;
    size_t first, total;
};

static enum plg_status survey_block(void *context, size_t block, size_t slot_index,
                                    size_t worker_index, struct plg_error *error)
{
    const struct extension *more = context;
    const struct plg_survey *survey = more->survey;
    struct plg_survey_worker *worker = &survey->workers[worker_index];
    struct plg_survey_slot *slot = &survey->slots[slot_index];
    const size_t first = more->first + block * survey->block_size;
    const size_t dim = survey->policy->policy->dim;
    const struct plg_draw draw = {.policy = survey->policy,
                                  .key = survey->key,
                                  .first = first,
                                  .count = plg_min(survey->block_size, more->total - first)};
    PLG_TRY(plg_block_roll(worker->block, &draw, more->work, error));
    slot->trajectories = draw.count;
    const float *rewards = worker->block->reward;
    slot->largest_reward =
        fabsf(rewards[cblas_isamax((blasint)worker->block->samples.count, rewards, 1)]);
    regroup_samples(worker);
    plg_zero(survey->series_count * dim, slot->sums);
    for (size_t k = 0; k < survey->series_count; k++) {
        PLG_TRY(weigh(survey, k, worker, slot, error));
        for (size_t j = 0; j < draw.count; j++) {
            PLG_TRY(plg_work_check(more->work, error));
            slot->outcomes[k * survey->block_size + j] =
                estimate(survey, k, j, worker, slot->sums + k * dim);
        }
    }
    return PLG_OK;
}

static void tally(struct plg_series_sums *sums, struct trajectory_outcome outcome, size_t number,
                  size_t dot_size)
{
    double power = 1;
    for (size_t p = 0; p < PLG_COUNT_OF(sums->distance); p++)
        sums->distance[p] += power *= outcome.distance;
    sums->along_square += outcome.place[0] * outcome.place[0];
    struct plg_cloud *cloud = &sums->cloud;
    if (dot_size == 0 || cloud->count == PLG_MAX_DOTS)
        return;
    for (size_t axis = 0; axis < 2; axis++)
        cloud->dots[cloud->count][axis] += outcome.place[axis] / (double)dot_size;
    cloud->count = (number + 1) / dot_size;
}

static void merge(void *context, size_t slot_index)
{
    struct plg_survey *survey = ((struct extension *)context)->survey;
    const struct plg_survey_slot *slot = &survey->slots[slot_index];
    const size_t dim = survey->policy->policy->dim;
    for (size_t k = 0; k < survey->series_count; k++) {
        struct plg_series *series = &survey->series[k];
        plg_axpy(dim, 1, slot->sums + k * dim, series->sum);
        for (size_t j = 0; j < slot->trajectories; j++)
            tally(&series->sums, slot->outcomes[k * survey->block_size + j], survey->drawn + j,
                  survey->dot_size);
    }
    struct plg_importance *importance = &survey->importance;
    for (size_t j = 0; survey->old && j < slot->trajectories; j++) {
        const double weight = slot->importance[j];
        importance->sum += weight;
        importance->squares += weight * weight;
        importance->largest = fmax(importance->largest, weight);
        if (importance->kept < PLG_MAX_WEIGHTS)
            importance->first[importance->kept++] = slot->importance[j];
    }
    survey->largest_reward = fmax(survey->largest_reward, slot->largest_reward);
    survey->drawn += slot->trajectories;
}

enum plg_status plg_survey_start(struct plg_survey *survey, const struct plg_work *work,
                                 struct plg_arena *arena, struct plg_error *error)
{
    const struct plg_policy *policy = survey->policy->policy;
    const size_t dim = policy->dim, count = survey->series_count;
    /* A network's scratch has a vector of sums for each parameter. */
    const size_t bytes = dim * ((count + 1) * sizeof(double) + PLG_MAX_LANES * sizeof(float));
    const size_t room = plg_max(1, (size_t)(SLOT_BYTES / (double)bytes));
    survey->block_size = plg_block_size(policy, survey->horizon);
    survey->loop.worker_count = plg_min(plg_pool_threads(work->pool), room);
    survey->loop.slot_count =
        survey->loop.worker_count > 1 ? plg_min(4 * survey->loop.worker_count, room) : 1;
    survey->loop.errors = PLG_NEW(arena, struct plg_error, survey->loop.slot_count);
    survey->loop.fill = survey_block;
    survey->loop.merge = merge;
    survey->workers = PLG_NEW(arena, struct plg_survey_worker, survey->loop.worker_count);
    survey->slots = PLG_NEW(arena, struct plg_survey_slot, survey->loop.slot_count);
    for (size_t i = 0; i < survey->loop.worker_count && !arena->failed; i++)
        alloc_worker(survey, &survey->workers[i], arena);
    for (size_t i = 0; i < survey->loop.slot_count && !arena->failed; i++)
        survey->slots[i] = (struct plg_survey_slot){
            .sums = PLG_NEW(arena, double, (count * dim)),
            .outcomes = PLG_NEW(arena, struct trajectory_outcome, count * survey->block_size),
            .importance = PLG_NEW(arena, float, survey->block_size)};
    for (size_t k = 0; k < count; k++) {
        survey->series[k].sum = PLG_NEW(arena, double, dim);
        survey->series[k].centre = PLG_NEW(arena, double, dim);
    }
    return plg_arena_check(arena, "measuring the variance", error);
}

enum plg_status plg_survey_extend(struct plg_survey *survey, size_t total,
                                  const struct plg_work *work, struct plg_error *error)
{
    struct extension more = {survey, work, survey->drawn, plg_max(total, survey->drawn)};
    const size_t blocks = (more.total - more.first + survey->block_size - 1) / survey->block_size;
    return plg_ordered_run(&survey->loop, blocks, &more, work, error);
}
