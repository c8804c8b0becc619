/* An algorithm's batches: where they are kept, the operations on them, and what they add up to. */
#include <string.h>

#include "base/vector.h"
#include "pg/formula/algorithm.h"

static const double MOST_TRAJECTORIES = 1e8;
/* An algorithm that has stopped sampling would never use up its budget. */
enum { MOST_IDLE_UPDATES = 10000 };

/* NaN unless the settings decide it. */
static double fixed_value(const struct plg_interpreter *in, const struct plg_node *node)
{
    if (!node || node->operation == PLG_OP_NUMBER)
        return node ? node->number : 0;
    if (node->symbol)
        return node->symbol->setting ? in->values[node->symbol->index].number : NAN;
    return plg_apply(node->operation, fixed_value(in, node->operands[0]),
                     fixed_value(in, node->operands[1]), fixed_value(in, node->operands[2]));
}

/* A count that only the run will tell gets room for several blocks; more are drawn again. */
static double largest_sample(const struct plg_interpreter *in, const struct plg_node *node)
{
    enum { UNKNOWN = 256 };
    double largest = node->operation == PLG_OP_SAMPLE ? fixed_value(in, node->operands[0]) : 1;
    largest = isnan(largest) ? UNKNOWN : largest;
    for (size_t i = 0; i < PLG_MAX_OPERANDS; i++)
        if (node->operands[i])
            largest = fmax(largest, largest_sample(in, node->operands[i]));
    return largest;
}

static double largest_among(const struct plg_interpreter *in, const struct plg_line *line)
{
    double largest = 1;
    for (; line; line = line->next)
        largest = fmax(fmax(largest, line->value ? largest_sample(in, line->value) : 1),
                       fmax(largest_among(in, line->body), largest_among(in, line->otherwise)));
    return largest;
}

static enum plg_status start_natural(struct plg_interpreter *in, size_t visits,
                                     struct plg_error *error)
{
    struct plg_pg *pg = in->pg;
    struct plg_arena *arena = &pg->solver.arena;
    plg_claim(&pg->solver.settings, "solver");
    if (pg->setup.params.solver == PLG_SOLVER_NONE) {
        pg->setup.direction = PLG_DIRECTION_PLAIN;
        return PLG_OK;
    }
    plg_claim(&pg->solver.settings, PLG_NATURAL_SETTINGS);
    plg_claim(&pg->solver.metrics, "residual");
    in->right_side = PLG_NEW(arena, double, pg->setup.dim);
    in->solution = PLG_NEW(arena, double, pg->setup.dim);
    if (pg->setup.params.solver == PLG_SOLVER_SKETCH)
        in->w_start = PLG_NEW(arena, double, pg->setup.dim);
    return plg_natural_start(&in->natural, pg->scratch, visits, arena, error);
}

enum plg_status plg_algo_start_batches(struct plg_interpreter *in, struct plg_error *error)
{
    struct plg_pg *pg = in->pg;
    const struct plg_algorithm_file *file = in->file;
    const struct plg_pg_params *params = &pg->setup.params;
    struct plg_arena *arena = &pg->solver.arena;
    plg_pg_claim_sampling(pg, file->passes_again);
    const size_t largest = (size_t)fmin(largest_among(in, in->formula->lines), MOST_TRAJECTORIES);
    const struct plg_batch_size size = {.trajectories = largest,
                                        .visits = plg_min(params->kept_steps, largest * params->H),
                                        .workers = pg->solver.workers,
                                        .again = file->passes_again,
                                        .hessian = file->uses[PLG_OP_HESSIAN]};
    in->slots = PLG_NEW(arena, struct plg_batch_slot, file->batches);
    for (size_t k = 0; k < file->batches && !arena->failed; k++)
        in->slots[k] = (struct plg_batch_slot){
            .batch = plg_batch_alloc(&pg->setup, &pg->estimator, size, arena),
            .theta = PLG_NEW(arena, double, pg->setup.dim),
            .g = PLG_NEW(arena, double, pg->setup.dim)};
    in->pool = plg_visits_alloc(pg->setup.env, params->kept_steps, arena);
    in->from = plg_frozen_alloc(&pg->setup.policy, arena);
    in->stepped = PLG_NEW(arena, double, pg->setup.dim);
    PLG_TRY(plg_arena_check(arena, "these settings", error));
    if (file->uses[PLG_OP_ASCEND]) {
        plg_ascent_start(&in->ascent, pg->scratch, &in->slots->batch, true, &pg->solver.state,
                         arena);
        pg->solver.eta_meaning = plg_step_rules[params->optimizer].eta_meaning;
    }
    return file->uses[PLG_OP_NATURAL] ? start_natural(in, size.visits, error) : PLG_OK;
}

static bool is_named(const struct plg_interpreter *in, const struct plg_batch_slot *slot,
                     const struct plg_symbol *replaced)
{
    for (const struct plg_symbol *s = in->formula->symbols;
         s < in->formula->symbols + in->formula->symbol_count; s++)
        if (s->kind == PLG_A_BATCH && s != replaced && in->values[s->index].slot == slot)
            return true;
    return false;
}

/* Each of the update's visits is as likely as any other to be in the pool. */
static void add_to_pool(struct plg_interpreter *in, const struct plg_batch *batch)
{
    const struct plg_visits *visits = &batch->visits;
    struct plg_visits *pool = &in->pool;
    struct plg_key key = plg_pg_key(in->pg, PLG_FOR_FORMULA);
    key.part = in->now.samples;
    struct plg_stream stream = plg_stream_open(key, 1);
    if (in->now.visits_offered == 0)
        plg_visits_clear(pool);
    pool->live_share += visits->live_share * batch->tally.trajectories;
    for (size_t i = 0; i < visits->samples.count; i++) {
        const double offered = (double)++in->now.visits_offered;
        const size_t to = pool->samples.count < pool->capacity
                              ? pool->samples.count++
                              : (size_t)(plg_stream_uniform(&stream) * offered);
        if (to < pool->capacity) {
            plg_visits_put(pool, to, visits, i);
            pool->weight[to] *= (float)batch->tally.trajectories;
        }
    }
}

/* A valid θ, in `to`. */
static const double *projected(struct plg_interpreter *in, const double *theta, double *to)
{
    plg_copy(in->pg->setup.dim, theta, to);
    plg_project(in->pg->scratch, to);
    return to;
}

static bool same(const struct plg_interpreter *in, const double *a, const double *b)
{
    return memcmp(a, b, in->pg->setup.dim * sizeof *a) == 0;
}

enum plg_status plg_algo_sample(struct plg_interpreter *in, const union plg_algo_value *operands,
                                const struct plg_symbol *replaced, bool with_gradient,
                                struct plg_batch_slot **result)
{
    struct plg_pg *pg = in->pg;
    const double count = operands[0].number;
    if (!(count >= 1 && count <= MOST_TRAJECTORIES && count == floor(count)))
        return PLG_FAIL(in->error, isfinite(count) ? PLG_INVALID : PLG_DIVERGED,
                        "a batch is a whole number of trajectories from 1 to 1e8, not %g", count);
    struct plg_key key = plg_pg_key(pg, PLG_FOR_BATCH);
    key.part = in->now.samples;
    if (operands[2].slot)
        key = operands[2].slot->batch.key;
    if (in->now.last)
        add_to_pool(in, &in->now.last->batch);
    struct plg_batch_slot *slot = in->slots;
    while (slot->busy || is_named(in, slot, replaced))
        slot++;
    if (slot == in->now.solved)
        in->now.solved = NULL;
    const double *at = operands[1].vector ? operands[1].vector : pg->solver.theta;
    if (same(in, at, pg->theta_before)) /* projecting twice may move the last bit */
        plg_copy(pg->setup.dim, at, slot->theta);
    else
        projected(in, at, slot->theta);
    slot->busy = true;
    slot->has_gradient = with_gradient;
    struct plg_sampling sampling = {.theta = slot->theta,
                                    .key = key,
                                    .trajectories = (size_t)count,
                                    .g = with_gradient ? slot->g : NULL};
    PLG_TRY(plg_pg_draw_into(pg, &slot->batch, &sampling, in->work, in->error));
    in->now.samples++;
    in->now.total.trajectories += slot->batch.tally.trajectories;
    in->now.total.steps += slot->batch.tally.steps;
    in->now.total.returns += slot->batch.tally.returns;
    *result = in->now.last = slot;
    return PLG_OK;
}

static enum plg_status grad(struct plg_interpreter *in, struct plg_batch_slot *slot,
                            const double *at, double *g)
{
    struct plg_tally weights;
    if (!at && slot->has_gradient) {
        plg_copy(in->pg->setup.dim, slot->g, g);
        return PLG_OK;
    }
    return plg_grad_at(in->pg->scratch, &slot->batch,
                       at ? projected(in, at, in->other) : slot->theta, g, &weights, in->work,
                       in->error);
}

static enum plg_status natural(struct plg_interpreter *in, struct plg_batch_slot *slot,
                               const double *v, double *w)
{
    struct plg_pg *pg = in->pg;
    const size_t dim = pg->setup.dim;
    if (pg->setup.params.solver == PLG_SOLVER_NONE) {
        plg_copy(dim, v, w);
        return PLG_OK;
    }
    struct plg_key key = plg_pg_key(pg, PLG_FOR_SOLVER);
    key.part = in->now.solves++;
    plg_copy(dim, v, in->right_side);
    if (in->w_start)
        plg_copy(dim, in->w_start, w);
    plg_fisher_pose(&in->natural.fisher, &slot->batch.policy,
                    plg_fisher_regression(&pg->setup, &slot->batch, in->right_side));
    PLG_TRY(plg_natural(&in->natural, key, w, in->work, in->error));
    plg_copy(dim, w, in->solution);
    pg->solver.row[PLG_PG_RESIDUAL] = in->natural.residual;
    in->now.solved = slot;
    return PLG_OK;
}

/* The batch's steps, with the policy at another θ as the one that a KL is measured from. */
static struct plg_batch seen_from(struct plg_interpreter *in, const struct plg_batch_slot *slot,
                                  const double *theta)
{
    struct plg_batch batch = slot->batch;
    if (!same(in, theta, slot->theta)) {
        plg_freeze(in->pg->scratch, &in->from, theta, in->work);
        batch.policy = in->from;
    }
    return batch;
}

static enum plg_status ascend(struct plg_interpreter *in, const struct plg_batch_slot *slot,
                              const double *w, double *theta)
{
    struct plg_pg *pg = in->pg;
    const bool at_start = same(in, pg->solver.theta, pg->theta_before);
    const double *from = at_start ? pg->theta_before : projected(in, pg->solver.theta, in->other);
    const struct plg_batch batch = seen_from(in, slot, from);
    const bool known =
        slot == in->now.solved && same(in, from, slot->theta) && same(in, w, in->solution);
    const struct plg_step step = {from, w, plg_eta_at(&pg->setup, pg->solver.update),
                                  known ? in->natural.curvature : NAN, false};
    plg_copy(pg->setup.dim, from, theta);
    PLG_TRY(plg_ascend(&in->ascent, &batch, &step, theta, in->work, in->error));
    in->now.stepped = at_start;
    plg_copy(pg->setup.dim, theta, in->stepped);
    return PLG_OK;
}

enum plg_status plg_algo_use_batch(struct plg_interpreter *in, enum plg_operation operation,
                                   const union plg_algo_value *operands,
                                   union plg_algo_value *value)
{
    struct plg_scratch *scratch = in->pg->scratch;
    struct plg_batch_slot *slot = operands[0].slot;
    const double *v = operands[1].vector;
    struct plg_tally weights;
    switch (operation) {
    case PLG_OP_GRAD:
        return grad(in, slot, v, value->vector);
    case PLG_OP_HESSIAN:
        return plg_hessian(scratch, &slot->batch, v, value->vector, in->work, in->error);
    case PLG_OP_NATURAL:
        return natural(in, slot, v, value->vector);
    case PLG_OP_ASCEND:
        return ascend(in, slot, v, value->vector);
    case PLG_OP_KL:
        value->number = plg_kl(scratch, &slot->batch, projected(in, v, in->other), in->work);
        return PLG_OK;
    case PLG_OP_ESS:
        PLG_TRY(plg_grad_at(scratch, &slot->batch, projected(in, v, in->other), NULL, &weights,
                            in->work, in->error));
        value->number = plg_effective_share(&weights);
        return PLG_OK;
    default:
        value->number = slot->batch.tally.discounted_returns / slot->batch.tally.trajectories;
        return PLG_OK;
    }
}

enum plg_status plg_algo_close_batches(struct plg_interpreter *in)
{
    struct plg_pg *pg = in->pg;
    const struct plg_batch_slot *last = in->now.last;
    in->progress->idle_updates = last ? 0 : in->progress->idle_updates + 1;
    if (in->progress->idle_updates > MOST_IDLE_UPDATES)
        return PLG_FAIL(in->error, PLG_DIVERGED, "%s has drawn no trajectory in %d updates",
                        in->file->algorithm.name, MOST_IDLE_UPDATES);
    pg->batch = seen_from(in, last ? last : in->slots, pg->theta_before);
    pg->batch.tally = in->now.total;
    if (!last) {
        plg_freeze(pg->scratch, &in->from, pg->theta_before, in->work);
        pg->batch.policy = in->from;
        pg->solver.row[PLG_PG_SCORE] = plg_window_mean(&pg->window);
        return PLG_OK;
    }
    double *kl = &pg->solver.row[PLG_PG_KL];
    if (in->now.stepped && same(in, in->stepped, pg->solver.theta)) {
        *kl = in->ascent.kl;
    } else {
        *kl = plg_kl(pg->scratch, &pg->batch, pg->solver.theta, in->work);
        PLG_TRY(plg_check_step(pg->scratch, &pg->batch, *kl, in->error));
    }
    if (in->now.samples > 1) {
        add_to_pool(in, &last->batch);
        plg_visits_close(&in->pool, 1 / in->now.total.trajectories);
        pg->batch.visits = in->pool;
    }
    plg_pg_record_returns(pg, &in->now.total);
    return PLG_OK;
}
