/* ∇Jᴴ = Σ_t Σ_s γᵗ P(s_t = s) Σ_a Q_{H−t}(s,a) ∇π(a|s), where Q_k counts k rewards. The
 * distributions run forwards and the values backwards, so every √H-th distribution is kept and the
 * ones between are found again. */
#include "base/vector.h"
#include "exact/finite.h"

struct sweep {
    const struct plg_finite_exact *f;
    size_t horizon, span;
    double *kept, *between;    /* [span + 1][states] each */
    double *V, *spare_V, *sum; /* sum[pair] = Σ_t γᵗ P(s_t = s) Adv_{H−t}(s,a) */
};

/* Fills `between` with the distributions from a kept one onwards. */
static void replay(const struct sweep *sweep, size_t block, size_t steps)
{
    const size_t states = sweep->f->mdp->states;
    plg_copy(states, sweep->kept + block * states, sweep->between);
    for (size_t i = 0; i < steps; i++)
        plg_chain_times(&sweep->f->values.bellman.chain, true, sweep->between + i * states,
                        sweep->between + (i + 1) * states);
}

/* One pass over the model, since a large one does not fit in the cache. */
static void step_back(struct sweep *sweep, const double *distribution)
{
    const struct plg_finite_exact *f = sweep->f;
    const struct plg_mdp *mdp = f->mdp;
    const size_t actions = mdp->actions;
    const double gamma = f->exact.objective.gamma, entropy = f->exact.objective.entropy;
    double *restrict later = sweep->V, *restrict V = sweep->spare_V, *restrict Q = f->by_action;
    for (size_t s = 0; s < mdp->states; s++) {
        if (mdp->terminal[s])
            continue;
        const size_t first = s * actions;
        double mean = 0;
        for (size_t a = 0, pair = first; a < actions; a++, pair++) {
            double value = mdp->mean_reward[pair] + gamma * plg_bellman_mean(mdp, later, pair);
            if (entropy > 0)
                value -= entropy * f->table->log_probability[pair];
            mean += f->table->probability[pair] * value;
            Q[a] = value;
        }
        V[s] = mean;
        for (size_t a = 0; distribution[s] != 0 && a < actions; a++)
            sweep->sum[first + a] += distribution[s] * (Q[a] - mean);
    }
    sweep->V = V;
    sweep->spare_V = later;
}

static enum plg_status run(struct sweep *sweep, double *J, double *gradient,
                           const struct plg_work *work, struct plg_error *error)
{
    const struct plg_finite_exact *f = sweep->f;
    const size_t states = f->mdp->states, span = sweep->span;
    const size_t blocks = (sweep->horizon + span - 1) / span;
    plg_copy(states, f->mdp->start, sweep->kept);
    for (size_t block = 0; block + 1 < blocks; block++) {
        PLG_TRY(plg_work_check(work, error));
        replay(sweep, block, span);
        plg_copy(states, sweep->between + span * states, sweep->kept + (block + 1) * states);
    }
    for (size_t block = blocks; block-- > 0;) {
        PLG_TRY(plg_work_check(work, error));
        const size_t steps = plg_min(span, sweep->horizon - block * span);
        replay(sweep, block, steps - 1);
        for (size_t i = steps; i-- > 0;)
            step_back(sweep, sweep->between + i * states);
    }
    plg_zero(f->exact.policy->dim, gradient);
    for (size_t s = 0; s < states; s++)
        plg_table_add_slopes(f->table, s, sweep->sum + s * f->mdp->actions,
                             gradient + plg_window_of(f->exact.policy, s), f->scratch);
    *J = plg_dot(states, f->mdp->start, sweep->V) +
         plg_barrier(f->table, f->exact.objective.barrier, gradient, f->scratch);
    return PLG_OK;
}

enum plg_status plg_finite_truncated(struct plg_exact *exact, size_t horizon, double *J,
                                     double *gradient, const struct plg_work *work,
                                     struct plg_error *error)
{
    const struct plg_finite_exact *f = (const struct plg_finite_exact *)exact;
    const size_t states = f->mdp->states, span = (size_t)sqrt((double)horizon) + 1;
    struct plg_arena arena = {0};
    struct sweep sweep = {f,
                          horizon,
                          span,
                          PLG_NEW(&arena, double, (span + 1) * states),
                          PLG_NEW(&arena, double, (span + 1) * states),
                          PLG_NEW(&arena, double, states + 1),
                          PLG_NEW(&arena, double, states + 1),
                          PLG_NEW(&arena, double, f->mdp->pairs)};
    enum plg_status status = plg_arena_check(&arena, "the truncated gradient", error);
    if (status == PLG_OK)
        status = run(&sweep, J, gradient, work, error);
    plg_arena_free(&arena);
    return status;
}
