#include "probe/episode.h"

#include <string.h>

#include "base/vector.h"
#include "pg/pg.h"

/* A block, with its weights as they count in u, and the memory to take one trajectory out of it. */
struct block_view {
    const struct plg_batch_request *request;
    const struct plg_block *block;
    float *log_probability, *to_go, *baseline, *advantage, *c;
    float *importance, *old_c; /* NULL unless the batch is reweighed */
    struct plg_samples own;
    float *own_c;
    double *g;
};

static float *copy_of(const struct plg_block *block, const float *array, struct plg_arena *arena)
{
    float *copy = plg_block_array(block, arena);
    if (copy)
        memcpy(copy, array, block->samples.count * sizeof *copy);
    return copy;
}

/* c becomes (c - mean · the weight of an advantage of 1) / deviation, as in rollout/batch.c. */
static void standardise(const struct plg_estimator *estimator, const struct plg_block *block,
                        struct plg_standardisation by, const float *importance,
                        struct plg_weights *weights)
{
    if (!estimator->normalize)
        return;
    float *unit = weights->shaped_reward;
    plg_discount(estimator, block, importance, unit);
    for (size_t i = 0; i < block->samples.count; i++) {
        weights->c[i] = (float)((weights->c[i] - by.mean * unit[i]) / by.deviation);
        weights->advantage[i] = (float)((weights->advantage[i] - by.mean) / by.deviation);
    }
}

static enum plg_status weigh(struct block_view *view, const struct plg_witness *witness,
                             struct plg_weights *weights, struct plg_arena *arena,
                             struct plg_error *error)
{
    const struct plg_batch_request *request = view->request;
    const struct plg_block *block = view->block;
    const struct plg_standardisation by = witness->standardisation;
    if (witness->window == 0)
        PLG_TRY(plg_weigh(request->estimator, block, request->policy, weights, error));
    standardise(request->estimator, block, by, NULL, weights);
    view->to_go = copy_of(block, weights->to_go, arena);
    view->baseline = copy_of(block, weights->value, arena);
    view->advantage = copy_of(block, weights->advantage, arena);
    view->c = copy_of(block, weights->c, arena);
    if (request->old) {
        plg_reweigh(request->estimator, block, request->policy, request->old, weights);
        standardise(request->estimator, block, by, weights->importance, weights);
        view->importance = weights->importance;
        view->old_c = weights->c;
    }
    view->log_probability = weights->log_probability;
    view->own = plg_samples_alloc(block->policy->env, block->times, arena);
    view->own_c = PLG_NEW(arena, float, view->own.stride);
    view->g = PLG_NEW(arena, double, block->policy->dim);
    return plg_arena_check(arena, "looking at this batch", error);
}

static void copy_column(const float *from, size_t from_stride, float *to, size_t to_stride,
                        size_t count)
{
    for (size_t k = 0; k < count; k++)
        to[k * to_stride] = from[k * from_stride];
}

/* Puts the steps of trajectory j in view->own. Its first sample is sample j. */
static void take_trajectory(struct block_view *view, uint32_t j)
{
    const struct plg_block *block = view->block;
    const struct plg_samples *all = &block->samples;
    const struct plg_env *env = block->policy->env;
    struct plg_samples *own = &view->own;
    own->count = 0;
    for (uint32_t i = j; i != block->nowhere; i = block->next[i], own->count++) {
        copy_column(all->observation + i, all->stride, own->observation + own->count, own->stride,
                    env->observation_size);
        copy_column(all->action + i, all->stride, own->action + own->count, own->stride,
                    env->action_size);
    }
}

/* view->g += factor · Σ c_t ψ_t over trajectory j, which has been taken. */
static void add_scores(struct block_view *view, uint32_t j, const struct plg_frozen *policy,
                       const float *c, double factor)
{
    const struct plg_block *block = view->block;
    size_t t = 0;
    for (uint32_t i = j; i != block->nowhere; i = block->next[i])
        view->own_c[t++] = (float)factor * c[i];
    memset(view->own_c + t, 0, (plg_round_up(t, PLG_MAX_LANES) - t) * sizeof(float));
    block->policy->kernels->score_sum(policy, &view->own, view->own_c, view->g, block->scratch);
}

/* Until the witness ends, a pull's `share` is only its product with u. */
static struct plg_pull measure_pull(const struct plg_episode_witness *witness,
                                    struct block_view *view, uint32_t j)
{
    struct plg_episode_report *episode = witness->episode;
    const struct plg_block *block = view->block;
    const size_t dim = episode->dim, number = episode->trajectories + block->first_number + j + 1;
    take_trajectory(view, j);
    plg_zero(dim, view->g);
    if (block->learner) /* each score was taken at its own θ, and u is their only record */
        plg_copy(dim, witness->u, view->g);
    else
        add_scores(view, j, view->request->policy, view->c, 1);
    if (number == episode->number) {
        episode->g_norm = plg_norm(dim, view->g);
        plg_copy(plg_min(dim, PLG_SHORT_GRADIENT), view->g, episode->g);
    }
    if (view->old_c && episode->correction != 0)
        add_scores(view, j, view->request->old, view->old_c, -episode->correction);
    return (struct plg_pull){number, view->own.count, block->returns[j], plg_norm(dim, view->g),
                             plg_dot(dim, view->g, witness->u)};
}

/* Ties go by number, so that the order in which threads arrive changes nothing. */
static bool pulls_further(const struct plg_pull *a, const struct plg_pull *b)
{
    return a->length > b->length || (a->length == b->length && a->number < b->number);
}

static void rank_pull(struct plg_episode_witness *witness, struct plg_pull pull)
{
    struct plg_episode_report *episode = witness->episode;
    if (isnan(pull.length))
        return;
    pthread_mutex_lock(&witness->lock);
    size_t place = episode->pull_count;
    for (; place > 0 && pulls_further(&pull, &episode->pulls[place - 1]); place--)
        if (place < PLG_MOST_PULLS)
            episode->pulls[place] = episode->pulls[place - 1];
    if (place < PLG_MOST_PULLS)
        episode->pulls[place] = pull;
    episode->pull_count += episode->pull_count < PLG_MOST_PULLS;
    pthread_mutex_unlock(&witness->lock);
}

static void copy_reweighing(const struct block_view *view, uint32_t j,
                            struct plg_episode_report *episode)
{
    const struct plg_block *block = view->block;
    struct plg_episode_step *step = episode->steps, *end = step + episode->pull.steps;
    episode->reweighed = view->old_c;
    for (uint32_t i = j; i != block->nowhere && step < end; i = block->next[i], step++) {
        step->importance = view->old_c ? view->importance[i] : NAN;
        step->old_weight = view->old_c ? view->old_c[i] : NAN;
    }
}

static void copy_steps(const struct block_view *view, uint32_t j,
                       struct plg_episode_report *episode)
{
    const struct plg_block *block = view->block;
    const struct plg_samples *samples = &block->samples;
    const struct plg_env *env = episode->env;
    const enum plg_credit credit = view->request->estimator->credit;
    if (!block->learner) /* whose own have come with the weights */
        block->policy->kernels->log_probability(view->request->policy, samples,
                                                view->log_probability, block->scratch);
    size_t t = 0;
    for (uint32_t i = j; i != block->nowhere; i = block->next[i], t++) {
        plg_gather(episode->observations + t * env->observation_size, samples->observation + i,
                   samples->stride, env->observation_size);
        plg_gather(episode->actions + t * env->action_size, samples->action + i, samples->stride,
                   env->action_size);
        /* The whole return has one baseline, that of the start. A formula has no advantage of its
         * own apart from its weight. */
        episode->steps[t] = (struct plg_episode_step){
            .log_probability = view->log_probability[i],
            .reward = block->reward[i],
            .to_go = view->to_go[i],
            .baseline = view->baseline[credit == PLG_CREDIT_WHOLE_RETURN ? j : i],
            .advantage = credit == PLG_CREDIT_FORMULA ? view->to_go[i] - view->baseline[i]
                                                      : view->advantage[i],
            .weight = view->c[i]};
    }
    copy_reweighing(view, j, episode);
}

/* A block keeps no states, so they come from taking the same actions with the same random numbers.
 */
static enum plg_status record(const struct plg_episode_witness *witness,
                              const struct block_view *view, const struct plg_work *work,
                              struct plg_error *error)
{
    struct plg_episode_report *episode = witness->episode;
    const size_t frames = witness->parts & PLG_EPISODE_FILM    ? PLG_MOST_FRAMES
                          : witness->parts & PLG_EPISODE_STILL ? 1
                                                               : 0;
    if (frames == 0 && !episode->env->legend.states)
        return PLG_OK;
    const struct plg_recording_request request = {.policy = view->request->policy,
                                                  .key = witness->key,
                                                  .number = witness->number_in_batch,
                                                  .horizon = episode->pull.steps,
                                                  .frames = frames,
                                                  .actions = episode->actions};
    return plg_recording_make(&request, work, witness->arena, &episode->recording, error);
}

static enum plg_status take_chosen(struct plg_episode_witness *witness, struct block_view *view,
                                   uint32_t j, const struct plg_work *work, struct plg_error *error)
{
    struct plg_episode_report *episode = witness->episode;
    episode->pull = measure_pull(witness, view, j);
    const size_t steps = episode->pull.steps;
    episode->steps = PLG_NEW(witness->arena, struct plg_episode_step, steps);
    episode->observations = PLG_NEW(witness->arena, float, steps * episode->env->observation_size);
    episode->actions = PLG_NEW(witness->arena, float, steps * episode->env->action_size);
    PLG_TRY(plg_arena_check(witness->arena, "this trajectory", error));
    witness->key = view->request->key;
    witness->policy = view->request->policy->data;
    witness->number_in_batch = view->block->first_number + j;
    copy_steps(view, j, episode);
    return record(witness, view, work, error);
}

/* The chosen trajectory's place in a block, or SIZE_MAX if it is not there. */
static size_t find_chosen(const struct plg_episode_witness *witness,
                          const struct plg_batch_request *request, const struct plg_block *block)
{
    const struct plg_episode_report *episode = witness->episode;
    if (request->again && (witness->policy != request->policy->data ||
                           memcmp(&witness->key, &request->key, sizeof request->key) != 0))
        return SIZE_MAX;
    const size_t number =
        request->again ? witness->number_in_batch : episode->number - 1 - episode->trajectories;
    const size_t place = number - block->first_number;
    return place < block->trajectories ? place : SIZE_MAX;
}

static enum plg_status see(struct plg_witness *base, const struct plg_batch_request *request,
                           const struct plg_block *block, struct plg_weights *weights,
                           const struct plg_work *work, struct plg_error *error)
{
    struct plg_episode_witness *witness = (struct plg_episode_witness *)base;
    const size_t chosen = find_chosen(witness, request, block);
    const bool ranks = (witness->parts & PLG_EPISODE_PULLS) && !request->again;
    if (chosen == SIZE_MAX && !ranks)
        return PLG_OK;
    struct plg_arena arena = {0};
    struct block_view view = {.request = request, .block = block};
    enum plg_status status = weigh(&view, base, weights, &arena, error);
    for (uint32_t j = 0; ranks && status == PLG_OK && j < block->trajectories; j++) {
        rank_pull(witness, measure_pull(witness, &view, j));
        status = plg_work_check(work, error);
    }
    if (status == PLG_OK && chosen != SIZE_MAX && request->again)
        copy_reweighing(&view, (uint32_t)chosen, witness->episode);
    else if (status == PLG_OK && chosen != SIZE_MAX)
        status = take_chosen(witness, &view, (uint32_t)chosen, work, error);
    plg_arena_free(&arena);
    return status;
}

static void close_batch(struct plg_witness *base, const struct plg_batch_request *request,
                        const struct plg_tally *tally)
{
    struct plg_episode_witness *witness = (struct plg_episode_witness *)base;
    struct plg_episode_report *episode = witness->episode;
    if (request->again)
        return;
    episode->window = base->window;
    episode->trajectories += (size_t)tally->trajectories;
    witness->u_is_mean = ++episode->batches == 1 && request->gradient &&
                         plg_distance(episode->dim, request->gradient, witness->u) == 0;
}

static enum plg_status require_trajectories(const struct plg_solver *solver,
                                            struct plg_error *error)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    if (!setup)
        return PLG_FAIL(error, PLG_INVALID,
                        "%s has no policy and draws no trajectories; `step` shows its update",
                        solver->algorithm->name);
    if (!setup->sampled)
        return PLG_FAIL(error, PLG_INVALID,
                        "this run is exact: it takes its gradient from the task's model, and draws "
                        "no trajectories. `algo pg estimator=gpomdp` samples them");
    if (solver->update == 0)
        return PLG_FAIL(error, PLG_INVALID,
                        "update 0 is the start, before any trajectory; `step` makes update 1");
    return PLG_OK;
}

enum plg_status plg_episode_witness_start(struct plg_episode_witness *witness,
                                          const struct plg_solver *solver, unsigned parts,
                                          struct plg_arena *arena,
                                          struct plg_episode_report *episode,
                                          struct plg_error *error)
{
    PLG_TRY(require_trajectories(solver, error));
    const struct plg_setup *setup = plg_setup_of(solver);
    const struct plg_update update = plg_update_of(solver);
    /* Weights below ess_min leave g_w out of u. A refresh has no effective sample size. */
    const bool recursed = setup->recursive && solver->row[PLG_PG_ESS] >= setup->params.ess_min;
    *episode = (struct plg_episode_report){.number = episode->number,
                                           .update = update.number,
                                           .env = setup->env,
                                           .estimator = setup->estimator,
                                           .correction = recursed ? update.anchor.keep : 0,
                                           .dim = setup->dim};
    episode->estimator.definition = NULL;
    episode->estimator.formula = NULL;
    *witness = (struct plg_episode_witness){.witness = {.see = see, .close = close_batch},
                                            .episode = episode,
                                            .parts = parts,
                                            .arena = arena,
                                            .u = PLG_NEW(arena, double, setup->dim),
                                            .u_is_free = solver->algorithm->formula};
    PLG_TRY(plg_arena_check(arena, "looking at this batch", error));
    plg_copy(setup->dim, update.u, witness->u);
    pthread_mutex_init(&witness->lock, NULL);
    return PLG_OK;
}

enum plg_status plg_episode_witness_end(struct plg_episode_witness *witness,
                                        struct plg_error *error)
{
    struct plg_episode_report *episode = witness->episode;
    pthread_mutex_destroy(&witness->lock);
    if (episode->trajectories == 0)
        return PLG_FAIL(error, PLG_INVALID, "update %u drew no trajectories", episode->update);
    if (!episode->steps)
        return PLG_FAIL(error, PLG_INVALID, "update %u drew %zu %s, so there is no number %zu",
                        episode->update, episode->trajectories,
                        episode->trajectories == 1 ? "trajectory" : "trajectories",
                        episode->number);
    const size_t averaged = episode->window ? episode->window : episode->trajectories;
    const double whole = witness->u_is_free && !witness->u_is_mean
                             ? NAN
                             : (double)averaged * plg_dot(episode->dim, witness->u, witness->u);
    episode->pull.share /= whole;
    for (size_t i = 0; i < episode->pull_count; i++)
        episode->pulls[i].share /= whole;
    return PLG_OK;
}
