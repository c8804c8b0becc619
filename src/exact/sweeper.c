/* One Gauss-Seidel sweep, in which a state comes after those that it leads to, except round a
 * cycle. That solves a chain with no cycles outright, and leaves GMRES about one step for each
 * cycle of a deterministic one, where it would otherwise need a step for each state on the way. */
#include "base/vector.h"
#include "exact/bellman.h"

struct plg_sweeper {
    uint32_t *order, *path;
    uint32_t *cursor; /* [state]: 1 + the next of its moves to follow, or 0 if it is not yet met */
    double *diagonal, *spare;
};

struct plg_sweeper *plg_sweeper_alloc(size_t states, struct plg_arena *arena)
{
    struct plg_sweeper *sweeper = PLG_NEW(arena, struct plg_sweeper, 1);
    if (sweeper)
        *sweeper =
            (struct plg_sweeper){PLG_NEW(arena, uint32_t, states), PLG_NEW(arena, uint32_t, states),
                                 PLG_NEW(arena, uint32_t, states), PLG_NEW(arena, double, states),
                                 PLG_NEW(arena, double, states)};
    return sweeper;
}

/* 1 less the weight of staying, found without subtracting. A state that is never left gets 1. */
static double diagonal_of(const struct plg_chain *chain, uint32_t s)
{
    double leaving = chain->leak[s];
    for (size_t k = chain->first[s]; k < chain->first[s + 1]; k++)
        leaving += chain->next[k] == s ? 0 : chain->weight[k];
    return leaving > 0 ? leaving : 1;
}

/* The order in which a depth-first search leaves the states. */
void plg_sweeper_set(const struct plg_sweeper *sweeper, const struct plg_chain *chain)
{
    uint32_t *cursor = sweeper->cursor;
    size_t done = 0;
    memset(cursor, 0, chain->states * sizeof *cursor);
    for (uint32_t root = 0; root < chain->states; root++) {
        sweeper->diagonal[root] = diagonal_of(chain, root);
        sweeper->path[0] = root;
        for (size_t depth = !cursor[root]; depth > 0;) {
            const uint32_t s = sweeper->path[depth - 1];
            const uint32_t k = cursor[s] ? cursor[s] - 1 : chain->first[s];
            cursor[s] = k + 2;
            if (k == chain->first[s + 1])
                sweeper->order[done++] = sweeper->path[--depth];
            else if (!cursor[chain->next[k]])
                sweeper->path[depth++] = chain->next[k];
        }
    }
}

void plg_sweeper_solve(const struct plg_sweeper *sweeper, const struct plg_chain *chain,
                       bool transposed, const double *b, double *x)
{
    const size_t n = chain->states;
    double *rest = sweeper->spare;
    plg_copy(n, b, rest);
    plg_zero(n, x);
    for (size_t i = 0; i < n; i++) {
        const size_t s = sweeper->order[transposed ? n - 1 - i : i], end = chain->first[s + 1];
        double sum = rest[s];
        for (size_t k = chain->first[s]; !transposed && k < end; k++)
            sum += chain->weight[k] * x[chain->next[k]];
        x[s] = sum / sweeper->diagonal[s];
        for (size_t k = chain->first[s]; transposed && k < end; k++)
            rest[chain->next[k]] += chain->weight[k] * x[s];
    }
}
