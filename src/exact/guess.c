/* Dijkstra's search, backwards from the states of highest value. An action is valued as if its
 * moves to states that are still open left the agent where it was. News of a reward then crosses a
 * maze in one pass, where policy iteration would take a round for every few cells. */
#include "exact/guess.h"

#include "base/vector.h"

/* At γ = 1 each step costs this share of the largest reward, so that ties go to the quicker way. */
static const double HASTE = 1e-9;
static const uint32_t CLOSED = UINT32_MAX;

struct arrival {
    uint32_t from, pair, transition;
};

/* A pair is worth earned / settled. */
struct prospect {
    double earned, settled;
};

struct candidate {
    double value;
    uint32_t state, action;
};

struct guess {
    const struct plg_mdp *mdp;
    double gamma;
    uint32_t *first; /* [state], of its arrivals */
    struct arrival *arrivals;
    struct prospect *prospects;
    struct candidate *heap; /* the open states, with the highest value on top */
    uint32_t *place;        /* [state], in the heap */
    size_t open;
};

static void put(const struct guess *g, size_t place, struct candidate candidate)
{
    g->heap[place] = candidate;
    g->place[candidate.state] = (uint32_t)place;
}

static void rise(const struct guess *g, size_t place, struct candidate candidate)
{
    for (; place > 0 && g->heap[(place - 1) / 2].value < candidate.value; place = (place - 1) / 2)
        put(g, place, g->heap[(place - 1) / 2]);
    put(g, place, candidate);
}

static struct candidate close_best(struct guess *g)
{
    const struct candidate best = g->heap[0], last = g->heap[--g->open];
    size_t place = 0;
    for (size_t child = 1; child < g->open; place = child, child = 2 * place + 1) {
        child += g->heap[child + 1].value > g->heap[child].value;
        if (g->heap[child].value <= last.value)
            break;
        put(g, place, g->heap[child]);
    }
    put(g, place, last);
    g->place[best.state] = CLOSED;
    return best;
}

static void consider(const struct guess *g, uint32_t s, uint32_t pair)
{
    const struct prospect p = g->prospects[pair];
    const double value = p.settled > 0 ? p.earned / p.settled : -INFINITY;
    if (value > g->heap[g->place[s]].value)
        rise(g, g->place[s], (struct candidate){value, s, pair - s * (uint32_t)g->mdp->actions});
}

static void list_arrivals(const struct guess *g)
{
    const struct plg_mdp *mdp = g->mdp;
    for (size_t k = 0; k < mdp->transitions; k++)
        g->first[mdp->next[k]]++;
    for (size_t s = 0; s < mdp->states; s++)
        g->first[s + 1] += g->first[s];
    for (uint32_t s = 0, pair = 0; s < mdp->states; s++)
        for (; pair < (s + 1) * mdp->actions; pair++)
            for (uint32_t k = mdp->first[pair]; k < mdp->first[pair + 1]; k++)
                g->arrivals[--g->first[mdp->next[k]]] = (struct arrival){s, pair, k};
}

static void open_state(struct guess *g, uint32_t s)
{
    const struct plg_mdp *mdp = g->mdp;
    const double cost = g->gamma < 1 ? 0 : mdp->reward_bound > 0 ? HASTE * mdp->reward_bound : 1;
    put(g, g->open++, (struct candidate){-INFINITY, s, 0});
    for (uint32_t pair = s * (uint32_t)mdp->actions; pair < (s + 1) * mdp->actions; pair++) {
        g->prospects[pair] = (struct prospect){mdp->mean_reward[pair] - cost, 1 - g->gamma};
        for (size_t k = mdp->first[pair]; k < mdp->first[pair + 1]; k++)
            if (mdp->terminal[mdp->next[k]])
                g->prospects[pair].settled += g->gamma * mdp->probability[k];
        consider(g, s, pair);
    }
}

static void pass_back(const struct guess *g, struct candidate closed)
{
    for (size_t i = g->first[closed.state]; i < g->first[closed.state + 1]; i++) {
        const struct arrival arrival = g->arrivals[i];
        if (g->place[arrival.from] == CLOSED)
            continue;
        const double weight = g->gamma * g->mdp->probability[arrival.transition];
        g->prospects[arrival.pair].earned += weight * closed.value;
        g->prospects[arrival.pair].settled += weight;
        consider(g, arrival.from, arrival.pair);
    }
}

static enum plg_status run(struct guess *g, double *pi, uint32_t *order,
                           const struct plg_work *work, struct plg_error *error)
{
    const struct plg_mdp *mdp = g->mdp;
    list_arrivals(g);
    for (uint32_t s = 0; s < mdp->states; s++)
        if (mdp->terminal[s])
            *order++ = s;
        else
            open_state(g, s);
    while (g->open > 0) {
        PLG_TRY(plg_work_check(work, error));
        const struct candidate best = close_best(g);
        *order++ = best.state;
        if (best.value == -INFINITY)
            continue;
        for (size_t a = 0; a < mdp->actions; a++)
            pi[best.state * mdp->actions + a] = a == best.action;
        pass_back(g, best);
    }
    return PLG_OK;
}

enum plg_status plg_guess_best(const struct plg_mdp *mdp, double gamma, double *pi, uint32_t *order,
                               const struct plg_work *work, struct plg_error *error)
{
    struct plg_arena arena = {0};
    struct guess g = {.mdp = mdp,
                      .gamma = gamma,
                      .first = PLG_NEW(&arena, uint32_t, mdp->states + 1),
                      .arrivals = PLG_NEW(&arena, struct arrival, mdp->transitions),
                      .prospects = PLG_NEW(&arena, struct prospect, mdp->pairs),
                      .heap = PLG_NEW(&arena, struct candidate, mdp->states),
                      .place = PLG_NEW(&arena, uint32_t, mdp->states)};
    enum plg_status status = plg_arena_check(&arena, "the best policy", error);
    if (status == PLG_OK)
        status = run(&g, pi, order, work, error);
    plg_arena_free(&arena);
    return status;
}
