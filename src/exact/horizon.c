#include "exact/horizon.h"

#include "base/vector.h"
#include "exact/finite.h"

/* Twice the time that leaves this share leaves about its square, and room to stray on the way. */
static const double LEFT = 0.1;
/* Defaults are wanted at once, so a larger model, or a longer wait, goes by the discount alone. */
static const double MAX_TRANSITIONS = 5e4, MAX_WORK = 1e7;

static double by_discount(double gamma)
{
    return gamma < 1 ? ceil(log(LEFT) / log(gamma)) : 0;
}

/* The steps after which Σ γᵗP(s_t = s)·|V*(s)| is a small share of what it was at first. */
static double settling_time(const struct plg_chain *chain, const double *V, double gamma,
                            double *mass, double *next)
{
    const size_t states = chain->states;
    const double most = MAX_WORK / (double)(chain->first[states] + states);
    double first = 0;
    for (size_t t = 0; (double)t < most; t++) {
        double left = 0;
        for (size_t s = 0; s < states; s++)
            left += mass[s] * fabs(V[s]);
        first = t == 0 ? left : first;
        if (left <= LEFT * first)
            return (double)t;
        plg_chain_times(chain, true, mass, next);
        plg_copy(states, next, mass);
    }
    return fmax(floor(most), by_discount(gamma));
}

static double find_time(const struct plg_mdp *mdp, double gamma, struct plg_arena *arena)
{
    struct plg_best best;
    struct plg_error ignored;
    double *mass = PLG_NEW(arena, double, mdp->states), *next = PLG_NEW(arena, double, mdp->states);
    if ((double)mdp->transitions > MAX_TRANSITIONS ||
        plg_best_find(mdp, (struct plg_objective){.gamma = gamma}, false, arena, &best,
                      &(struct plg_work){0}, &ignored) != PLG_OK)
        return by_discount(gamma);
    struct plg_bellman *bellman = &best.values.bellman;
    plg_copy(mdp->states, mdp->start, mass);
    const double time = settling_time(&bellman->chain, best.values.V, gamma, mass, next);
    for (size_t pair = 0; pair < mdp->pairs; pair++)
        best.pi[pair] = 1 / (double)mdp->actions;
    if (plg_bellman_set(bellman, gamma, best.pi, &(struct plg_work){0}, &ignored) != PLG_OK)
        return time;
    plg_copy(mdp->states, mdp->start, mass);
    return fmax(time, settling_time(&bellman->chain, best.values.V, gamma, mass, next));
}

double plg_horizon_settling_time(const struct plg_mdp *mdp, double gamma)
{
    if (!mdp)
        return by_discount(gamma);
    struct plg_memo *memo = &mdp->memos[PLG_MEMO_SETTLING_TIME];
    double time;
    if (plg_memo_recall(memo, gamma, &time))
        return time;
    struct plg_arena arena = {0};
    time = find_time(mdp, gamma, &arena);
    plg_arena_free(&arena);
    plg_memo_keep(memo, gamma, time);
    return time;
}

size_t plg_horizon_needed(const struct plg_mdp *mdp, double gamma, size_t usual, size_t longest)
{
    const double time = plg_horizon_settling_time(mdp, gamma);
    return time <= (double)usual ? usual : plg_min((size_t)fmin(ceil(time / 5) * 10, 1e9), longest);
}
