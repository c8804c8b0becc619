/* The best policy of a finite MDP, by policy iteration. */
#include "base/vector.h"
#include "exact/finite.h"

/* An action must gain this share of the largest |Q| to replace another, so ties cannot cycle. */
static const double TIE = 1e-12;
enum { MAX_SOFT_STEPS = 500, SEARCH_STEPS = 60 };

struct search {
    const struct plg_mdp *mdp;
    struct plg_objective objective;
    struct plg_best *best;
    const struct plg_work *work;
    struct plg_error *error;
};

static enum plg_status evaluate(const struct search *search)
{
    struct plg_best *best = search->best;
    PLG_TRY(plg_work_check(search->work, search->error));
    PLG_TRY(plg_values_find(&best->values, search->objective.gamma, search->objective.entropy,
                            best->pi, best->log_pi, search->work, search->error));
    best->J = plg_dot(search->mdp->states, search->mdp->start, best->values.V);
    return PLG_OK;
}

static double largest_magnitude(size_t count, const double *x)
{
    return fabs(x[cblas_idamax((blasint)count, x, 1)]);
}

/* Moves to the first best action where that gains something, or with `always`, everywhere. */
static bool improve(const struct search *search, bool always)
{
    const struct plg_mdp *mdp = search->mdp;
    const struct plg_values *values = &search->best->values;
    const double tie = TIE * largest_magnitude(mdp->pairs, values->Q);
    bool changed = false;
    for (size_t s = 0; s < mdp->states; s++) {
        const double *Q = values->Q + s * mdp->actions;
        double *pi = search->best->pi + s * mdp->actions, top = Q[0];
        for (size_t a = 1; a < mdp->actions; a++)
            top = fmax(top, Q[a]);
        if (!always && top <= plg_dot(mdp->actions, pi, Q) + tie)
            continue;
        size_t choice = 0;
        while (Q[choice] < top - (always ? tie : 0))
            choice++;
        plg_zero(mdp->actions, pi);
        pi[choice] = 1;
        changed = true;
    }
    return changed;
}

/* From the uniform policy, so that at γ = 1 episodes keep ending unless J* is infinite. */
static enum plg_status iterate(const struct search *search)
{
    do
        PLG_TRY(evaluate(search));
    while (improve(search, false));
    if (search->objective.gamma == 1)
        return PLG_OK; /* the first of tied actions might go round in circles */
    return improve(search, true) ? evaluate(search) : PLG_OK;
}

/* π ∝ exp(Q/τ). This is Newton's method, so it stops one step after the values settle. */
static enum plg_status iterate_softly(const struct search *search)
{
    const struct plg_mdp *mdp = search->mdp;
    struct plg_best *best = search->best;
    const double tau = search->objective.entropy;
    PLG_TRY(evaluate(search));
    for (size_t step = 0; step < MAX_SOFT_STEPS; step++) {
        double gain = 0;
        for (size_t s = 0; s < mdp->states; s++) {
            if (mdp->terminal[s] || !mdp->reachable[s])
                continue;
            double *logits = best->log_pi + s * mdp->actions;
            for (size_t a = 0; a < mdp->actions; a++)
                logits[a] += best->values.Q[s * mdp->actions + a] / tau;
            const double soft =
                tau * plg_softmax(mdp->actions, logits, best->pi + s * mdp->actions);
            gain = fmax(gain, soft - best->values.V[s]);
        }
        PLG_TRY(evaluate(search));
        if (gain <= TIE * (tau + largest_magnitude(mdp->states, best->values.V)))
            return PLG_OK;
    }
    return PLG_FAIL(search->error, PLG_DIVERGED, "the regularised optimum is not finite");
}

static enum plg_status evaluate_coin(const struct search *search, double p)
{
    for (size_t pair = 0; pair < search->mdp->pairs; pair++) {
        search->best->pi[pair] = pair % 2 ? 1 - p : p;
        search->best->log_pi[pair] = log(search->best->pi[pair]);
    }
    return evaluate(search);
}

/* A golden-section search over the one probability that all states share. */
static enum plg_status search_coin(const struct search *search)
{
    const double section = (3 - sqrt(5)) / 2;
    double low = 0, high = 1;
    for (size_t step = 0; step < SEARCH_STEPS; step++) {
        const double left = low + section * (high - low), right = high - section * (high - low);
        PLG_TRY(evaluate_coin(search, left));
        const double at_left = search->best->J;
        PLG_TRY(evaluate_coin(search, right));
        if (at_left > search->best->J)
            high = right;
        else
            low = left;
    }
    return PLG_OK;
}

enum plg_status plg_best_find(const struct plg_mdp *mdp, struct plg_objective objective,
                              bool aliased, struct plg_arena *arena, struct plg_best *best,
                              const struct plg_work *work, struct plg_error *error)
{
    *best = (struct plg_best){NAN, PLG_NEW(arena, double, mdp->pairs),
                              PLG_NEW(arena, double, mdp->pairs), plg_values_alloc(mdp, arena)};
    PLG_TRY(plg_arena_check(arena, "the best policy", error));
    for (size_t pair = 0; pair < mdp->pairs; pair++) {
        best->pi[pair] = 1 / (double)mdp->actions;
        best->log_pi[pair] = log(best->pi[pair]);
    }
    const struct search search = {mdp, objective, best, work, error};
    return aliased                 ? search_coin(&search)
           : objective.entropy > 0 ? iterate_softly(&search)
                                   : iterate(&search);
}
