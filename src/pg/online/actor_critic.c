/* Actor-critic, as in section 13.5 of Sutton and Barto (2018). An update is one episode, and each
 * of its steps is
 *
 *     δ ← r + γ V(s′) − V(s)                      V(s′) = 0 if s′ is terminal
 *     z_v ← γλ z_v + ∇V(s)                        v ← v + α δ z_v
 *     z_θ ← γλ z_θ + I ∇ log π(a|s)               θ ← θ + η δ z_θ
 *     I ← γ I
 *
 * That is the book's second box, and at λ = 0 its first. */
#include <stdlib.h>

#include "base/vector.h"
#include "pg/defaults.h"
#include "pg/online/td_critic.h"
#include "pg/stage.h"
#include "policy/finite.h"
#include "rollout/least_squares.h"

/* Past this, the policy's floats would soon overflow. */
static const double LARGEST = 1e18;

struct actor_critic {
    struct plg_learner learner; /* first, so that the rollout's pointer to it is one to this */
    struct plg_pg *pg;
    struct plg_td_critic critic;
    struct plg_td_features now, next;
    struct plg_trace trace;    /* z_θ */
    struct plg_samples sample; /* the step in hand, alone among zeros */
    float *per_sample;
    double discount; /* I */
};

static void take_step(struct actor_critic *ac, const struct plg_block *block, size_t t)
{
    const struct plg_env *env = block->policy->env;
    const struct plg_samples *all = &block->samples, *one = &ac->sample;
    for (size_t k = 0; k < env->observation_size; k++)
        one->observation[k * one->stride] = all->observation[k * all->stride + t];
    for (size_t k = 0; k < env->action_size; k++)
        one->action[k * one->stride] = all->action[k * all->stride + t];
}

/* Also notes in the learner what this step's π and V were, since both are about to change. */
static double td_error(struct actor_critic *ac, const struct plg_block *block, size_t t,
                       const struct plg_samples *after, bool has_future)
{
    const struct plg_pg *pg = ac->pg;
    const struct plg_objective *objective = &pg->setup.objective;
    block->policy->kernels->log_probability(&pg->batch.policy, &ac->sample, ac->per_sample,
                                            block->scratch);
    const double log_probability = ac->per_sample[0];
    if (t == 0)
        plg_td_features_find(&ac->critic, &ac->sample, 0, &ac->now);
    plg_td_features_find(&ac->critic, after, 0, &ac->next);
    const double value = plg_td_value(&ac->critic, &ac->now);
    const double future = has_future ? plg_td_value(&ac->critic, &ac->next) : 0;
    const double reward = block->reward[t] - objective->entropy * log_probability;
    const double delta = reward + objective->gamma * future - value;
    ac->learner.log_probability[t] = (float)log_probability;
    ac->learner.value[t] = (float)value;
    ac->learner.td_error[t] = (float)delta;
    return delta;
}

/* Where in θ the parameters of this observation begin. */
static size_t window_at(const struct plg_policy *policy, const struct plg_samples *sample)
{
    return policy->env->states ? plg_window_of(policy, (size_t)sample->observation[0]) : 0;
}

static void move_actor(struct actor_critic *ac, const struct plg_block *block, double decay,
                       double delta)
{
    struct plg_pg *pg = ac->pg;
    plg_trace_decay(&ac->trace, decay);
    plg_trace_open(&ac->trace, window_at(block->policy, &ac->sample));
    ac->per_sample[0] = (float)ac->discount;
    block->policy->kernels->score_sum(&pg->batch.policy, &ac->sample, ac->per_sample, ac->trace.z,
                                      block->scratch);
    plg_trace_add_to(&ac->trace, pg->setup.params.eta * delta, pg->solver.theta);
    plg_trace_add_to(&ac->trace, delta, pg->u);
    plg_project(pg->scratch, pg->solver.theta);
    ac->discount = plg_next_discount(ac->discount, plg_time_decay(&pg->estimator));
}

/* A finite task's policy is a table, of which the next step needs only one row. */
static enum plg_status act_anew(struct plg_pg *pg, const struct plg_samples *after,
                                struct plg_error *error)
{
    const struct plg_policy *policy = &pg->setup.policy;
    const double *theta = pg->solver.theta;
    if (!(cblas_dasum((blasint)policy->row_width, theta + window_at(policy, after), 1) < LARGEST))
        return PLG_FAIL(error, PLG_DIVERGED, "the steps made θ overflow; try a smaller eta");
    if (policy->env->states)
        plg_table_refresh(pg->batch.policy.data, theta, (size_t)after->observation[0]);
    else
        policy->kernels->freeze(&pg->batch.policy, theta, pg->scratch->policy);
    return PLG_OK;
}

static enum plg_status learn(struct plg_learner *learner, const struct plg_block *block,
                             struct plg_error *error)
{
    struct actor_critic *ac = (struct actor_critic *)learner;
    const struct plg_pg_params *params = &ac->pg->setup.params;
    const struct plg_lanes *lanes = &block->rows->lanes;
    const struct plg_samples after = {1, lanes->stride, lanes->observation, NULL};
    const size_t t = lanes->time;
    const bool last = lanes->ended[0] != PLG_RUNNING || t + 1 == block->horizon;
    const bool has_future = !last || (params->bootstrap && lanes->ended[0] != PLG_TERMINATED);
    const double decay = t == 0 ? 0 : params->gamma * params->trace; /* traces start at 0 */

    take_step(ac, block, t);
    const double delta = td_error(ac, block, t, &after, has_future);
    if (!(fabs(delta) < LARGEST))
        return PLG_FAIL(error, PLG_DIVERGED,
                        "the critic's values or the rewards have overflowed; go back and try a "
                        "smaller critic_alpha or eta");
    plg_td_learn(&ac->critic, &ac->now, decay, params->critic_alpha * delta);
    move_actor(ac, block, decay, delta);

    const struct plg_td_features spare = ac->now;
    ac->now = ac->next;
    ac->next = spare;
    return act_anew(ac->pg, &after, error);
}

static struct plg_basis draw_basis(struct plg_pg *pg)
{
    const struct plg_setup *setup = &pg->setup;
    const struct plg_learned_scaling *learned = setup->learned_scaling;
    const struct plg_least_squares_spec spec = {
        .cosines = setup->params.critic_features,
        .frequency = setup->params.critic_frequency,
        .centre = learned ? learned->centre : setup->env->observation_centre,
        .scale = learned ? learned->scale : setup->env->observation_scale};
    return plg_basis_draw(setup->env, spec, plg_pg_key(pg, PLG_FOR_CRITIC), &pg->solver.arena);
}

static enum plg_status start(struct plg_pg *pg, void *own, struct plg_error *error)
{
    const struct plg_setup *setup = &pg->setup;
    const struct plg_pg_params *params = &setup->params;
    struct plg_solver *solver = &pg->solver;
    struct plg_arena *arena = &solver->arena;
    if (setup->estimator.credit != PLG_CREDIT_TO_GO)
        return PLG_FAIL(error, PLG_INVALID,
                        "actor-critic credits each action with its TD error, and takes no other "
                        "estimator; add estimator=gpomdp");
    struct actor_critic *ac = own;
    const struct plg_basis basis = setup->env->states ? (struct plg_basis){0} : draw_basis(pg);
    ac->pg = pg;
    ac->critic = plg_td_critic_start(setup->env->states, basis, &solver->state, arena);
    ac->now = plg_td_features_alloc(&ac->critic, arena);
    ac->next = plg_td_features_alloc(&ac->critic, arena);
    ac->trace = plg_trace_alloc(setup->dim, setup->policy.row_width, arena);
    ac->sample = plg_samples_alloc(setup->env, 1, arena);
    ac->sample.count = 1;
    ac->per_sample = PLG_NEW(arena, float, ac->sample.stride);
    ac->learner = (struct plg_learner){.learn = learn,
                                       .log_probability = PLG_NEW(arena, float, params->H),
                                       .value = PLG_NEW(arena, float, params->H),
                                       .td_error = PLG_NEW(arena, float, params->H)};
    pg->setup.has_critic = true;
    pg->baseline.type = &plg_baseline_td;
    pg->baseline.data = &ac->critic;
    const struct plg_batch_size size = {
        .trajectories = 1, .visits = plg_min(params->kept_steps, params->H), .workers = 1};
    pg->batch = plg_batch_alloc(setup, &pg->estimator, size, arena);
    PLG_TRY(plg_arena_check(arena, "these settings", error));
    pg->batch.sampler.workers[0].block->learner = &ac->learner;
    solver->cost = PLG_PG_TRAJECTORIES;
    solver->eta_meaning = "the actor's step";
    if (setup->has_model || !setup->env->slow)
        solver->panes = setup->has_model ? "score critic value_error" : "return critic entropy";
    plg_text_add(&solver->caveats, "The gradient estimate is biased where the critic is wrong.\n");
    return PLG_OK;
}

static enum plg_status run(struct plg_pg *pg, void *own, const struct plg_work *work,
                           struct plg_error *error)
{
    struct actor_critic *ac = own;
    struct plg_solver *solver = &pg->solver;
    plg_copy(solver->dim, solver->theta, pg->theta_before);
    plg_zero(solver->dim, pg->u);
    ac->discount = 1;
    struct plg_sampling sampling = {
        .theta = pg->theta_before, .key = plg_pg_key(pg, PLG_FOR_BATCH), .trajectories = 1};
    PLG_TRY(plg_pg_draw_into(pg, &pg->batch, &sampling, work, error));
    plg_pg_record_returns(pg, &pg->batch.tally);
    plg_copy(solver->dim, pg->u, pg->w);
    if (!plg_all_finite(solver->dim, solver->theta))
        return PLG_FAIL(error, PLG_DIVERGED, "the steps made θ overflow; try a smaller eta");

    /* The KL and the entropy are those of the policy that began the episode. */
    plg_freeze(pg->scratch, &pg->batch.policy, pg->theta_before, work);
    solver->row[PLG_PG_KL] = plg_kl(pg->scratch, &pg->batch, solver->theta, work);
    return plg_check_step(pg->scratch, &pg->batch, solver->row[PLG_PG_KL], error);
}

static void explain(const struct plg_pg *pg, const void *own, struct plg_text *out)
{
    const struct actor_critic *ac = own;
    const struct plg_pg_params *params = &pg->setup.params;
    const double *row = pg->solver.row;
    const size_t steps = (size_t)pg->batch.tally.steps;
    const char *score = params->trace > 0 ? "z" : plg_time_decay(&pg->estimator) < 1 ? "γᵗψ" : "ψ";
    plg_text_add(out, "sample     one episode of %zu step%s, return %.5g, learning at each step\n",
                 steps, steps == 1 ? "" : "s", row[PLG_PG_RETURN]);
    plg_text_add(
        out, "critic     δ = r + γV(s′) − V(s), and V(s) moves by %g·δ    mean |δ| = %.3g\n",
        params->critic_alpha, cblas_sasum((blasint)steps, ac->learner.td_error, 1) / (double)steps);
    plg_text_add(out, "estimate   u = Σ δ·%s%s    ‖u‖ = %.4g\n", score,
                 params->trace > 0 ? ", where z is the trace of the scores" : "",
                 row[PLG_PG_GRAD_NORM]);
    plg_pg_explain_step(pg, params->eta, "u, term by term", out);
}

/* Summed over an episode, δ z_θ is GAE with λ = trace, so that is the estimator that probes
 * measure.
 */
static void fix_params(struct plg_pg_params *params)
{
    params->baseline = (struct plg_mixed){.word = PLG_BASELINE_TD};
    params->gae_lambda = params->trace;
    params->normalize = false;
    params->N = (struct plg_amount){.count = 1};
}

/* A trace adds up the features of about 1/(1-λ) steps, and the critic's step would overshoot. */
static void follow_typed(const struct plg_config *typed, struct plg_config *config)
{
    const double lambda = strtod(plg_resolved(typed, config, "trace"), NULL);
    const double alpha = strtod(plg_resolved(config, config, "critic_alpha"), NULL);
    if (lambda > 0)
        plg_config_set_roughly(config, "critic_alpha", alpha * fmax(1 - lambda, 0.1));
}

static const struct plg_stage stage = {
    .settings = "trace critic_alpha critic_features critic_frequency bootstrap gamma_t kept_steps",
    .size = sizeof(struct actor_critic),
    .start = start,
    .run = run,
    .explain = explain};

const struct plg_algorithm plg_actor_critic = {
    .name = "actor-critic",
    .summary = "Sutton and Barto's actor-critic, which learns at every step",
    .help = "    δ = r + γ V(s′) - V(s)\n"
            "    V(s) ← V(s) + α δ\n"
            "    θ ← θ + η γ^t δ ∇ log π(a|s)\n\n"
            "α is critic_alpha, and an update is one episode. With trace=λ above 0, each δ also "
            "corrects the earlier steps, by eligibility traces that fade by γλ. V is a table on a "
            "finite task, and otherwise linear in fixed features; `plot critic` shows it. Source: "
            "Sutton and Barto (2018), section 13.5.",
    .family = &plg_pg_family,
    .defaults = "bootstrap=on eta=0.0003 critic_alpha=0.3 critic_features=64 critic_frequency=2.5 "
                "kept_steps=128 pace=60",
    .method = &(const struct plg_pg_method){.stages = {&stage},
                                            .own_step = true,
                                            .fix_params = fix_params,
                                            .follow_typed = follow_typed,
                                            .on_models =
                                                &(const struct plg_model_tuning){
                                                    .sampled = "pace=200", .episode_step = 0.3}},
};
