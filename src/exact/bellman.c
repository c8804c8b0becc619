#include "exact/bellman.h"

#include "base/vector.h"

enum { RESTART = 40, MAX_CYCLES = 2000, RESCUE_SWEEPS = 400, AHEAD = 512 };
/* Of the residual, relative to the solution: a little above what rounding allows. */
static const double TOLERANCE = 1e-14;
/* A cycle that leaves more of the residual than this is followed by preconditioned ones. On most
 * random models those would only take longer. */
static const double SLOW_CYCLE = 1e-5;
/* A solution this much longer than its right side means a singular system. */
static const double MAX_GROWTH = 1e12;

static void set_chain(struct plg_chain *chain, const struct plg_mdp *mdp, double gamma,
                      const double *pi)
{
    uint32_t count = 0;
    for (size_t s = 0; s < mdp->states; s++) {
        /* What the start never leads to plays no part, and at γ = 1 need have no value. */
        const bool ends = mdp->terminal[s] || (gamma == 1 && !mdp->reachable[s]);
        double leak = ends ? 1 : 1 - gamma;
        for (size_t pair = s * mdp->actions; !ends && pair < (s + 1) * mdp->actions; pair++)
            for (size_t k = mdp->first[pair]; pi[pair] > 0 && k < mdp->first[pair + 1]; k++) {
                const double weight = gamma * pi[pair] * mdp->probability[k];
                if (mdp->terminal[mdp->next[k]]) {
                    leak += weight;
                } else {
                    if (chain->entry)
                        chain->entry[count] = mdp->fronts.entry[k];
                    chain->next[count] = mdp->next[k];
                    chain->weight[count++] = weight;
                }
            }
        chain->first[s + 1] = count;
        chain->leak[s] = leak;
    }
}

void plg_chain_times(const struct plg_chain *chain, bool transposed, const double *x, double *out)
{
    const uint32_t *next = chain->next;
    const double *weight = chain->weight;
    if (transposed)
        plg_zero(chain->states, out);
    for (size_t s = 0; s < chain->states; s++) {
        size_t k = chain->first[s];
        const size_t end = chain->first[s + 1];
        /* A model too large for the cache is a third quicker for this. */
        for (size_t j = k + AHEAD; j < end + AHEAD; j += 8) {
            __builtin_prefetch(weight + j, 0, 0);
            __builtin_prefetch(next + j, 0, 0);
        }
        if (transposed) {
            for (const double share = x[s]; k < end; k++)
                out[next[k]] += weight[k] * share;
            continue;
        }
        double even = 0, odd = 0;
        for (; k + 1 < end; k += 2) {
            even += weight[k] * x[next[k]];
            odd += weight[k + 1] * x[next[k + 1]];
        }
        out[s] = even + odd + (k < end ? weight[k] * x[next[k]] : 0);
    }
}

void plg_bellman_back_up(const struct plg_mdp *mdp, double gamma, const double *V, double *Q)
{
    for (size_t pair = 0; pair < mdp->pairs; pair++)
        Q[pair] = mdp->mean_reward[pair] + gamma * plg_bellman_mean(mdp, V, pair);
}

struct plg_bellman plg_bellman_alloc(const struct plg_mdp *mdp, double gamma,
                                     struct plg_arena *arena)
{
    struct plg_bellman bellman = {
        .mdp = mdp,
        .chain = {.states = mdp->states,
                  .first = PLG_NEW(arena, uint32_t, mdp->states + 1),
                  .next = PLG_NEW(arena, uint32_t, mdp->transitions + AHEAD),
                  .weight = PLG_NEW(arena, double, mdp->transitions + AHEAD),
                  .leak = PLG_NEW(arena, double, mdp->states)}};
    if (plg_elimination_pays(mdp, &mdp->fronts, gamma)) {
        bellman.factors = plg_factors_alloc(mdp, arena);
        bellman.chain.entry = PLG_NEW(arena, uint32_t, mdp->transitions);
    } else {
        bellman.basis = PLG_NEW(arena, double, (RESTART + 2) * mdp->states);
        bellman.sweeper = plg_sweeper_alloc(mdp->states, arena);
    }
    return bellman;
}

static enum plg_status endless(struct plg_error *error)
{
    return PLG_FAIL(error, PLG_DIVERGED,
                    "J is not finite: gamma is 1, and under this policy an episode need not end");
}

enum plg_status plg_bellman_set(struct plg_bellman *bellman, double gamma, const double *pi,
                                const struct plg_work *work, struct plg_error *error)
{
    bellman->discounted = gamma < 1;
    set_chain(&bellman->chain, bellman->mdp, gamma, pi);
    if (!bellman->factors || plg_factors_set(bellman->factors, &bellman->chain, work))
        return PLG_OK;
    PLG_TRY(plg_work_check(work, error));
    return endless(error);
}

/* One cycle of GMRES (Saad and Schultz, 1986). The basis begins with the residual, and `size` is
 * |b| + |x|. If `swept`, it is preconditioned on the right. */
static void gmres_cycle(const struct plg_bellman *bellman, bool transposed, bool swept,
                        double residual, double size, double *x)
{
    const size_t n = bellman->chain.states;
    double h[RESTART][RESTART + 1], g[RESTART + 1] = {residual}, cosine[RESTART], sine[RESTART];
    double y[RESTART] = {0}, length = residual;
    double *spare = bellman->basis + (RESTART + 1) * n;
    size_t k = 0;
    for (; k < RESTART && fabs(g[k]) > TOLERANCE / 2 * fmax(size, plg_norm(k, y)); k++) {
        double *v = bellman->basis + k * n, *next = v + n, *column = h[k];
        plg_scale(n, 1 / length, v);
        if (swept) {
            plg_sweeper_solve(bellman->sweeper, &bellman->chain, transposed, v, spare);
            v = spare;
        }
        plg_chain_times(&bellman->chain, transposed, v, next);
        for (size_t i = 0; i < n; i++)
            next[i] = v[i] - next[i];
        for (size_t j = 0; j <= k; j++) {
            column[j] = plg_dot(n, next, bellman->basis + j * n);
            plg_axpy(n, -column[j], bellman->basis + j * n, next);
        }
        length = plg_norm(n, next);
        for (size_t j = 0; j < k; j++)
            cblas_drot(1, &column[j], 1, &column[j + 1], 1, cosine[j], sine[j]);
        const double diagonal = hypot(column[k], length);
        cosine[k] = column[k] / diagonal;
        sine[k] = length / diagonal;
        column[k] = diagonal;
        g[k + 1] = -sine[k] * g[k];
        g[k] *= cosine[k];
        plg_copy(k + 1, g, y);
        cblas_dtrsv(CblasColMajor, CblasUpper, CblasNoTrans, CblasNonUnit, (blasint)k + 1, h[0],
                    RESTART + 1, y, 1);
    }
    plg_zero(n, spare);
    for (size_t j = 0; j < k; j++)
        plg_axpy(n, y[j], bellman->basis + j * n, spare);
    if (swept)
        plg_sweeper_solve(bellman->sweeper, &bellman->chain, transposed, spare, spare);
    plg_axpy(n, 1, spare, x);
}

static double find_residual(const struct plg_bellman *bellman, bool transposed, const double *b,
                            const double *x)
{
    double *r = bellman->basis;
    plg_chain_times(&bellman->chain, transposed, x, r);
    for (size_t i = 0; i < bellman->chain.states; i++)
        r[i] += b[i] - x[i];
    return plg_norm(bellman->chain.states, r);
}

static enum plg_status iterate(const struct plg_bellman *bellman, bool transposed, const double *b,
                               double *x, const struct plg_work *work, struct plg_error *error)
{
    const size_t n = bellman->chain.states;
    const double size = plg_norm(n, b);
    if (size > 0 && cblas_dasum((blasint)n, bellman->chain.leak, 1) == 0)
        return endless(error);
    double residual = bellman->resumes ? find_residual(bellman, transposed, b, x) : size;
    if (!(residual < size)) {
        residual = size;
        plg_zero(n, x);
        plg_copy(n, b, bellman->basis);
    }
    bool swept = false;
    double before = INFINITY;
    for (size_t cycle = 0; cycle < MAX_CYCLES; cycle++) {
        const double length = plg_norm(n, x);
        if (!bellman->discounted && !(length <= MAX_GROWTH * size))
            return endless(error);
        if (!(length <= 10 * MAX_GROWTH * size))
            break;
        if (residual <= TOLERANCE * (size + length))
            return PLG_OK;
        PLG_TRY(plg_work_check(work, error));
        if (!swept && residual > SLOW_CYCLE * before) {
            plg_sweeper_set(bellman->sweeper, &bellman->chain);
            swept = true;
        }
        before = residual;
        gmres_cycle(bellman, transposed, swept, residual, size + length, x);
        residual = find_residual(bellman, transposed, b, x);
        /* Restarts can stall on a long path. Value iteration never does. */
        for (size_t sweeps = swept && residual > before / 2 ? RESCUE_SWEEPS : 0; sweeps > 0;
             sweeps--) {
            PLG_TRY(plg_work_check(work, error));
            plg_sweeper_solve(bellman->sweeper, &bellman->chain, transposed, bellman->basis,
                              bellman->basis);
            plg_axpy(n, 1, bellman->basis, x);
            residual = find_residual(bellman, transposed, b, x);
        }
    }
    return PLG_FAIL(error, PLG_DIVERGED,
                    "the values are unknown, as they do not converge; use a gamma further below 1");
}

enum plg_status plg_bellman_solve(const struct plg_bellman *bellman, bool transposed,
                                  const double *b, double *x, const struct plg_work *work,
                                  struct plg_error *error)
{
    if (!bellman->factors)
        return iterate(bellman, transposed, b, x, work, error);
    plg_factors_solve(bellman->factors, transposed, b, x);
    return plg_all_finite(bellman->chain.states, x) ? PLG_OK : endless(error);
}
