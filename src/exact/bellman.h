/* The linear system (I − γP_π)x = b of one policy on a finite MDP, and its transpose. Models with
 * local moves are solved by elimination, and the rest by GMRES. Nothing allocates after `alloc`. */
#ifndef PLG_EXACT_BELLMAN_H
#define PLG_EXACT_BELLMAN_H

#include "env/mdp/mdp.h"

/* γP_π, by rows. A move that ends the episode is left out. */
struct plg_chain {
    size_t states;
    uint32_t *first, *next;
    uint32_t *entry; /* of each weight in the factors, if there are any */
    double *weight;
    double *leak; /* 1 − Σ weight, found without subtracting */
};

/* out = γP_π x, or with its transpose. */
void plg_chain_times(const struct plg_chain *chain, bool transposed, const double *x, double *out);

struct plg_bellman {
    const struct plg_mdp *mdp;
    struct plg_chain chain;
    struct plg_factors *factors; /* NULL if elimination would cost too much */
    double *basis;               /* for GMRES */
    struct plg_sweeper *sweeper; /* for GMRES, where it is slow */
    bool discounted;
    bool resumes; /* GMRES starts from the x that it is given, and not from 0 */
};

/* γ decides only which way is quicker. */
struct plg_bellman plg_bellman_alloc(const struct plg_mdp *mdp, double gamma,
                                     struct plg_arena *arena);
/* `pi` has a probability for each pair. Both fail with PLG_DIVERGED if the system is singular. */
enum plg_status plg_bellman_set(struct plg_bellman *bellman, double gamma, const double *pi,
                                const struct plg_work *work, struct plg_error *error);
enum plg_status plg_bellman_solve(const struct plg_bellman *bellman, bool transposed,
                                  const double *b, double *x, const struct plg_work *work,
                                  struct plg_error *error);

/* The mean of V over a pair's next states. V has states + 1 entries, and the last is 0. */
static inline double plg_bellman_mean(const struct plg_mdp *mdp, const double *V, size_t pair)
{
    double mean = 0;
    for (size_t k = mdp->first[pair]; k < mdp->first[pair + 1]; k++)
        mean += mdp->probability[k] * V[mdp->next[k]];
    return mean;
}

/* Q = r + γPV, for every pair. */
void plg_bellman_back_up(const struct plg_mdp *mdp, double gamma, const double *V, double *Q);

struct plg_factors *plg_factors_alloc(const struct plg_mdp *mdp, struct plg_arena *arena);
/* False if the system is singular, or the work was cancelled. */
bool plg_factors_set(struct plg_factors *factors, const struct plg_chain *chain,
                     const struct plg_work *work);
void plg_factors_solve(const struct plg_factors *factors, bool transposed, const double *b,
                       double *x);

struct plg_sweeper *plg_sweeper_alloc(size_t states, struct plg_arena *arena);
void plg_sweeper_set(const struct plg_sweeper *sweeper, const struct plg_chain *chain);
/* A rough solution, which is linear in b. x may be b. */
void plg_sweeper_solve(const struct plg_sweeper *sweeper, const struct plg_chain *chain,
                       bool transposed, const double *b, double *x);

#endif
