/* sample, grad, hessian and kl. */
#include "base/vector.h"
#include "exact/finite.h"
#include "pg/operations.h"
#include "rollout/formula.h"

/* Past this, each further thread's sums take more memory than a rare small batch is worth. */
enum { MOST_PARAMETERS_FOR_THREADS = 100000 };

struct plg_batch plg_batch_alloc(const struct plg_setup *setup,
                                 const struct plg_estimator *estimator, struct plg_batch_size size,
                                 struct plg_arena *arena)
{
    const struct plg_sampler_spec spec = {.policy = &setup->policy,
                                          .baseline = estimator ? estimator->baseline : NULL,
                                          .more_arrays = plg_formula_arrays(estimator),
                                          .horizon = setup->params.H,
                                          .trajectories = size.trajectories,
                                          .visits = size.visits,
                                          .workers = size.workers,
                                          .largest_block = size.largest_block,
                                          .again = size.again,
                                          .hessian = size.hessian};
    return (struct plg_batch){.estimator = estimator,
                              .policy = plg_frozen_alloc(&setup->policy, arena),
                              .visits = plg_visits_alloc(setup->env, size.visits, arena),
                              .barrier_gradient = setup->objective.barrier > 0
                                                      ? PLG_NEW(arena, double, setup->dim)
                                                      : NULL,
                              .sampler = plg_sampler_alloc(&spec, arena)};
}

void plg_add_barrier(struct plg_scratch *scratch, const struct plg_frozen *policy, double times,
                     double *gradient)
{
    const double barrier = scratch->setup->objective.barrier;
    if (barrier > 0)
        plg_barrier(plg_table_of(policy), times * barrier, gradient, scratch->policy);
}

enum plg_status plg_sample(struct plg_scratch *scratch, const struct plg_sampling *sampling,
                           struct plg_batch *batch, const struct plg_work *work,
                           struct plg_error *error)
{
    const size_t dim = scratch->setup->dim;
    batch->key = sampling->key;
    batch->theta = sampling->theta;
    plg_freeze(scratch, &batch->policy, sampling->theta, work);
    batch->policy.greedy = sampling->greedy;
    if (sampling->at)
        plg_freeze(scratch, &scratch->other, sampling->at, work);
    if (batch->estimator)
        PLG_TRY(plg_baseline_prepare(batch->estimator->baseline, sampling->theta, work, error));
    const bool with_visits = batch->visits.capacity > 0 && !sampling->without_visits;
    const struct plg_batch_request request = {.policy = &batch->policy,
                                              .estimator = batch->estimator,
                                              .old = sampling->at ? &scratch->other : NULL,
                                              .key = sampling->key,
                                              .trajectories = sampling->trajectories,
                                              .with_block_squares = sampling->with_error,
                                              .least_steps = sampling->least_steps,
                                              .gradient = sampling->g,
                                              .weighted_gradient = sampling->g_at,
                                              .visits = with_visits ? &batch->visits : NULL,
                                              .window = sampling->window,
                                              .witness = scratch->witness};
    PLG_TRY(plg_sample_batch(&batch->sampler, &request, work, &batch->tally, error));
    if (batch->barrier_gradient && sampling->g) {
        plg_zero(dim, batch->barrier_gradient);
        plg_add_barrier(scratch, &batch->policy, 1, batch->barrier_gradient);
        plg_axpy(dim, 1, batch->barrier_gradient, sampling->g);
    }
    if (sampling->g_at)
        plg_add_barrier(scratch, &scratch->other, 1, sampling->g_at);
    return PLG_OK;
}

static enum plg_status pass_again(struct plg_batch *batch, struct plg_batch_request request,
                                  const struct plg_work *work, struct plg_tally *tally,
                                  struct plg_error *error)
{
    request.policy = &batch->policy;
    request.key = batch->key;
    request.trajectories = (size_t)batch->tally.trajectories;
    request.again = true;
    PLG_TRY(plg_baseline_prepare(request.estimator->baseline, batch->theta, work, error));
    return plg_sample_batch(&batch->sampler, &request, work, tally, error);
}

enum plg_status plg_grad_at(struct plg_scratch *scratch, struct plg_batch *batch, const double *at,
                            double *g_at, struct plg_tally *weights, const struct plg_work *work,
                            struct plg_error *error)
{
    const struct plg_batch_request request = {.estimator = batch->estimator,
                                              .old = &scratch->other,
                                              .weighted_gradient = g_at,
                                              .witness = scratch->witness};
    plg_freeze(scratch, &scratch->other, at, work);
    PLG_TRY(pass_again(batch, request, work, weights, error));
    if (g_at)
        plg_add_barrier(scratch, &scratch->other, 1, g_at);
    return PLG_OK;
}

enum plg_status plg_hessian(struct plg_scratch *scratch, struct plg_batch *batch, const double *v,
                            double *product, const struct plg_work *work, struct plg_error *error)
{
    const struct plg_setup *setup = scratch->setup;
    const struct plg_estimator unbiased = plg_unbiased_estimator(setup, batch->estimator->baseline);
    const struct plg_batch_request request = {
        .estimator = &unbiased, .direction = v, .hessian = product};
    struct plg_tally tally;
    PLG_TRY(pass_again(batch, request, work, &tally, error));
    if (setup->objective.barrier > 0)
        plg_barrier_hessian(plg_table_of(&batch->policy), setup->objective.barrier, v, product,
                            scratch->policy);
    return PLG_OK;
}

enum plg_status plg_sample_once(struct plg_scratch *scratch, const struct plg_estimator *estimator,
                                const struct plg_sampling *sampling, struct plg_visits *visits,
                                const struct plg_work *work, struct plg_tally *tally,
                                struct plg_error *error)
{
    const bool alone = estimator && scratch->setup->dim >= MOST_PARAMETERS_FOR_THREADS;
    const struct plg_batch_size size = {.trajectories = sampling->trajectories,
                                        .visits = visits ? visits->capacity : 0,
                                        .workers = alone ? 1 : plg_pool_threads(work->pool)};
    struct plg_arena arena = {0};
    struct plg_batch batch = plg_batch_alloc(scratch->setup, estimator, size, &arena);
    enum plg_status status = plg_arena_check(&arena, "this sample", error);
    if (visits)
        batch.visits = *visits;
    if (status == PLG_OK)
        status = plg_sample(scratch, sampling, &batch, work, error);
    if (visits)
        *visits = batch.visits;
    *tally = batch.tally;
    plg_arena_free(&arena);
    return status;
}

double plg_batch_credit(const struct plg_batch *batch, size_t i)
{
    const struct plg_visits *visits = &batch->visits;
    const double gamma = batch->estimator->gamma;
    const double weight = visits->weight[i] * visits->advantage[i] / plg_fisher_scale(gamma);
    /* Steps are kept in proportion to γᵗ, which only the advantage of GPOMDP leaves out. */
    return batch->estimator->credit == PLG_CREDIT_TO_GO ? weight
                                                        : weight / pow(gamma, visits->time[i]);
}

double plg_kl(struct plg_scratch *scratch, const struct plg_batch *batch, const double *theta,
              const struct plg_work *work)
{
    double kl;
    if (batch->model) {
        kl = batch->model->model->kl(batch->model, theta);
    } else {
        const struct plg_visits *visits = &batch->visits;
        plg_freeze(scratch, &scratch->other, theta, work);
        kl = scratch->setup->policy.kernels->kl(&batch->policy, &scratch->other, &visits->samples,
                                                visits->weight, scratch->policy);
        kl /= visits->live_share;
    }
    return kl < 0 ? 0 : kl;
}

enum plg_status plg_check_step(const struct plg_scratch *scratch, const struct plg_batch *batch,
                               double kl, struct plg_error *error)
{
    const struct plg_policy_kernels *kernels = scratch->setup->policy.kernels;
    const bool too_wide = !batch->model && kernels->sigma && kernels->sigma(&scratch->other) > 1e15;
    if (too_wide || isnan(kl))
        return PLG_FAIL(error, PLG_DIVERGED, "the step would make %s overflow; try a smaller eta",
                        too_wide ? "σ" : "the policy");
    return PLG_OK;
}
