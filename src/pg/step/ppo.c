/* Proximal policy optimisation (Schulman, Wolski, Dhariwal, Radford and Klimov, 2017): several
 * passes of minibatch steps, over the batch's kept steps, up the clipped surrogate
 *
 *     L(θ) = E min(ρ Â, clip(ρ, 1 - ε, 1 + ε) Â),      ρ = π_θ(a|s) / π_old(a|s) */
#include "base/vector.h"
#include "pg/stage.h"
#include "pg/step/clip.h"

struct ppo {
    struct plg_stepper stepper;
    double *gradient; /* ∇L */
    uint32_t *order;
    float *old_log_probability, *credit; /* for each kept step */
    struct plg_visits minibatch;
    void *scratch; /* the policy's; the solver's own still remembers the kept steps */
    float *c;
    struct plg_clip clip; /* its `clipped` is of the last pass, and its `outside` of all */
    plg_clip_kernel *apply_clip;
    double eta;
    size_t steps; /* of the optimizer */
};

static enum plg_status start(struct plg_pg *pg, void *own, struct plg_error *error)
{
    const struct plg_pg_params *params = &pg->setup.params;
    const struct plg_visits *kept = &pg->batch.visits;
    const struct plg_policy *policy = &pg->setup.policy;
    const size_t dim = pg->solver.dim;
    struct plg_arena *arena = &pg->solver.arena;
    if (params->optimizer == PLG_OPTIMIZER_KL)
        return PLG_FAIL(error, PLG_INVALID,
                        "ppo limits its steps by clipping, so its optimizer is adam, adagrad or "
                        "plain; for steps of a set KL, use trpo");
    const struct plg_visits minibatch =
        plg_visits_alloc(pg->setup.env, plg_min(params->ppo_minibatch, kept->capacity), arena);
    struct ppo *ppo = own;
    *ppo = (struct ppo){
        .stepper = {params->optimizer, dim, params->beta1, params->beta2, NULL, NULL},
        .gradient = PLG_NEW(arena, double, dim),
        .order = PLG_NEW(arena, uint32_t, kept->capacity),
        .old_log_probability = PLG_NEW(arena, float, kept->samples.stride),
        .credit = PLG_NEW(arena, float, kept->samples.stride),
        .minibatch = minibatch,
        .scratch = policy->kernels->alloc_scratch(policy, arena),
        .c = PLG_NEW(arena, float, minibatch.samples.stride),
        .clip = {.epsilon = (float)params->ppo_clip,
                 .old_log_probability = PLG_NEW(arena, float, minibatch.samples.stride),
                 .advantage = PLG_NEW(arena, float, minibatch.samples.stride)},
        .apply_clip = PLG_ISA_PICK(plg_clip)};
    plg_add_memory(policy, minibatch.capacity, ppo->scratch, arena);
    plg_stepper_start(&ppo->stepper, "policy", &pg->solver.state, arena);
    pg->solver.eta_meaning = "size of a minibatch step";
    return PLG_OK;
}

static void shuffle(const struct plg_visits *kept, uint32_t *order, struct plg_stream *stream)
{
    kept->draw_bits(stream, kept->samples.count, order);
    for (uint32_t i = 0; i < kept->samples.count; i++) {
        const size_t j = plg_bits_below(order[i], i + 1);
        order[i] = order[j];
        order[j] = i;
    }
}

/* ∇L = E[ρ Â ψ], less the steps whose ρ has left the clip range on the side that Â favours. */
static void differentiate(struct plg_pg *pg, struct ppo *ppo, const uint32_t *chosen, size_t count,
                          const struct plg_work *work)
{
    const struct plg_policy_kernels *kernels = pg->setup.policy.kernels;
    const struct plg_samples *kept = &pg->batch.visits.samples;
    struct plg_scratch *scratch = pg->scratch;
    struct plg_samples *samples = &ppo->minibatch.samples;
    samples->count = count;
    plg_visits_take_samples(&ppo->minibatch, kept, chosen);
    const float over_share = (float)kept->count / (float)count;
    ppo->clip.count = count;
    for (size_t k = 0; k < count; k++) {
        ppo->clip.old_log_probability[k] = ppo->old_log_probability[chosen[k]];
        ppo->clip.advantage[k] = ppo->credit[chosen[k]] * over_share;
    }
    plg_freeze(scratch, &scratch->other, pg->solver.theta, work);
    kernels->log_probability(&scratch->other, samples, ppo->c, ppo->scratch);
    ppo->apply_clip(&ppo->clip, ppo->c);
    plg_zero(pg->solver.dim, ppo->gradient);
    kernels->score_sum(&scratch->other, samples, ppo->c, ppo->gradient, ppo->scratch);
    plg_add_barrier(scratch, &scratch->other, 1, ppo->gradient);
}

static enum plg_status make_passes(struct plg_pg *pg, struct ppo *ppo, const struct plg_work *work,
                                   struct plg_error *error)
{
    const struct plg_samples *kept = &pg->batch.visits.samples;
    const size_t count = kept->count, passes = pg->setup.params.ppo_epochs;
    const size_t minibatches = (count + ppo->minibatch.capacity - 1) / ppo->minibatch.capacity;
    double *theta = pg->solver.theta;
    struct plg_stream stream = plg_stream_open(plg_pg_key(pg, PLG_FOR_SOLVER), 0);
    pg->setup.policy.kernels->log_probability(&pg->batch.policy, kept, ppo->old_log_probability,
                                              pg->scratch->policy);
    for (size_t i = 0; i < count; i++)
        ppo->credit[i] = (float)plg_batch_credit(&pg->batch, i);
    ppo->clip.outside = 0;
    for (size_t pass = 0; pass < passes; pass++) {
        shuffle(&pg->batch.visits, ppo->order, &stream);
        ppo->clip.clipped = 0;
        for (size_t k = 0; k < minibatches; k++) {
            PLG_TRY(plg_work_check(work, error));
            const size_t from = count * k / minibatches, to = count * (k + 1) / minibatches;
            differentiate(pg, ppo, ppo->order + from, to - from, work);
            plg_stepper_step(&ppo->stepper, ppo->eta, ppo->gradient, theta);
            if (!plg_all_finite(pg->solver.dim, theta))
                return PLG_FAIL(error, PLG_DIVERGED,
                                "the minibatch steps made the policy overflow; try a smaller eta");
            plg_project(pg->scratch, theta);
        }
    }
    ppo->steps = passes * minibatches;
    return PLG_OK;
}

static enum plg_status run(struct plg_pg *pg, void *own, const struct plg_work *work,
                           struct plg_error *error)
{
    struct ppo *ppo = own;
    struct plg_solver *solver = &pg->solver;
    const double eta = ppo->eta = plg_eta_at(&pg->setup, solver->update);
    plg_copy(solver->dim, solver->theta, pg->theta_before);
    PLG_TRY(make_passes(pg, ppo, work, error));
    for (size_t j = 0; j < solver->dim; j++)
        pg->w[j] = eta > 0 ? (solver->theta[j] - pg->theta_before[j]) / eta : 0;
    const double kl = plg_kl(pg->scratch, &pg->batch, solver->theta, work);
    solver->row[PLG_PG_KL] = kl;
    const double count = (double)pg->batch.visits.samples.count;
    solver->row[PLG_PG_CLIPPED] = (double)ppo->clip.clipped / count;
    solver->row[PLG_PG_CLIP_FRACTION] =
        (double)ppo->clip.outside / (count * (double)pg->setup.params.ppo_epochs);
    return eta > 0 ? plg_check_step(pg->scratch, &pg->batch, kl, error) : PLG_OK;
}

static void explain(const struct plg_pg *pg, const void *own, struct plg_text *out)
{
    const struct ppo *ppo = own;
    const double *row = pg->solver.row;
    plg_text_add(out, "direction  w = Δθ/η, from %zu minibatch steps on %zu kept steps", ppo->steps,
                 pg->batch.visits.samples.count);
    plg_text_add(out, "    ‖w‖ = %.4g\n           %.0f%% of them clipped in the last pass\n",
                 row[PLG_PG_W_NORM], 100 * row[PLG_PG_CLIPPED]);
    plg_pg_explain_step(pg, ppo->eta, "w", out);
}

const struct plg_stage plg_stage_clipped = {.settings = "barrier ppo_clip ppo_epochs ppo_minibatch",
                                            .metrics = "clipped clip_fraction",
                                            .size = sizeof(struct ppo),
                                            .start = start,
                                            .run = run,
                                            .explain = explain};
