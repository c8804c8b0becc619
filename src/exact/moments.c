/* A recursion backwards in time. With G the return to go, and x the sum of scores to go (REINFORCE)
 * or the estimate to go (GPOMDP), each state keeps, for k = 0, 1, 2,
 *
 *   c_k = E[Gᵏ]       v_k = E[Gᵏ |x|²]       u_k = E[Gᵏ x]
 *
 * side by side as one record y_k. Capitals are the same for a pair, with x still that of the next
 * state. */
#include "exact/moments.h"

#include "base/vector.h"

enum { C, V, U, POWERS = 3 };
static const double MAX_COST = 4e9, MAX_ENTRIES = 2e7;

struct recursion {
    const struct plg_table *table;
    const struct plg_mdp *mdp;
    struct plg_moment_request request;
    size_t width;        /* of one record */
    double *now, *later; /* [states + 1][POWERS][width] */
    double *lifted;      /* [POWERS][width] */
    struct plg_table_scratch *scratch;
};

/* Y_k = Σ_s' P Σ_j binom(k,j) E[R^(k−j)] γʲ y_j(s') */
static void lift(const struct recursion *r, size_t pair)
{
    const struct plg_mdp *mdp = r->mdp;
    const size_t width = r->width;
    const double gamma = r->request.gamma, noise = mdp->reward_noise * mdp->reward_noise;
    double *restrict Y = r->lifted;
    plg_zero(POWERS * width, Y);
    for (size_t k = mdp->first[pair]; k < mdp->first[pair + 1]; k++) {
        const double p = mdp->probability[k], R = mdp->reward[k];
        const double *y = r->later + (size_t)mdp->next[k] * POWERS * width;
        for (size_t i = 0; i < width; i++) {
            const double y0 = p * y[i], y1 = p * gamma * y[width + i];
            const double y2 = p * gamma * gamma * y[2 * width + i];
            Y[i] += y0;
            Y[width + i] += R * y0 + y1;
            Y[2 * width + i] += (R * R + noise) * y0 + 2 * R * y1 + y2;
        }
    }
}

static void add_action(const struct recursion *r, size_t s, size_t a)
{
    const struct plg_policy *policy = r->table->policy;
    const size_t width = r->width, window = U + plg_window_of(policy, s), n = policy->row_width;
    const double pi = r->table->probability[s * r->mdp->actions + a], gamma = r->request.gamma;
    const double b = r->request.baseline ? r->request.baseline[s] : 0;
    double *psi = r->scratch->row, cross[POWERS];
    plg_table_row(r->table, PLG_ROW_SCORE, s, a, psi, r->scratch);
    const double square = plg_dot(n, psi, psi);
    lift(r, s * r->mdp->actions + a);
    for (size_t k = 0; k < POWERS; k++)
        cross[k] = plg_dot(n, psi, r->lifted + k * width + window);

    for (size_t k = 0; k < POWERS; k++) {
        const double *Y = r->lifted + k * width;
        double *y = r->now + (s * POWERS + k) * width;
        y[C] += pi * Y[C];
        if (r->request.reinforce) { /* x = ψ + x⁺ */
            y[V] += pi * (square * Y[C] + 2 * cross[k] + Y[V]);
            plg_axpy(policy->dim, pi, Y + U, y + U);
            plg_axpy(n, pi * Y[C], psi, y + window);
        } else if (k < 2) { /* x = ψ (G − b) + γ x⁺, which needs only u_0, u_1 and v_0 */
            plg_axpy(policy->dim, pi * gamma, Y + U, y + U);
            plg_axpy(n, pi * (Y[width + C] - b * Y[C]), psi, y + window);
            if (k == 0)
                y[V] += pi * (square * (Y[2 * width + C] - 2 * b * Y[width + C] + b * b) +
                              2 * gamma * (cross[1] - b * cross[0]) + gamma * gamma * Y[V]);
        }
    }
}

static enum plg_status run(struct recursion *r, struct plg_moments *moments,
                           const struct plg_work *work, struct plg_error *error)
{
    const struct plg_mdp *mdp = r->mdp;
    const size_t record = POWERS * r->width;
    for (size_t s = 0; s <= mdp->states; s++)
        r->now[s * record + C] = r->later[s * record + C] = 1;
    for (size_t t = 0; t < r->request.horizon; t++) {
        PLG_TRY(plg_work_check(work, error));
        double *spent = r->later;
        r->later = r->now;
        r->now = spent;
        for (size_t s = 0; s < mdp->states; s++) {
            if (mdp->terminal[s] || !mdp->reachable[s])
                continue;
            plg_zero(record, r->now + s * record);
            for (size_t a = 0; a < mdp->actions; a++)
                add_action(r, s, a);
        }
    }
    plg_zero(record, r->lifted);
    for (size_t s = 0; s < mdp->states; s++)
        plg_axpy(record, mdp->start[s], r->now + s * record, r->lifted);
    const double *mean = r->lifted + r->request.reinforce * r->width + U;
    moments->second = r->lifted[r->request.reinforce * 2 * r->width + V];
    moments->variance = fmax(0, moments->second - plg_dot(r->table->policy->dim, mean, mean));
    return PLG_OK;
}

enum plg_status plg_exact_moments(const struct plg_table *table,
                                  const struct plg_moment_request *request,
                                  struct plg_moments *moments, const struct plg_work *work,
                                  struct plg_error *error)
{
    const struct plg_policy *policy = table->policy;
    const struct plg_mdp *mdp = policy->env->mdp;
    const size_t width = U + policy->dim, entries = (mdp->states + 1) * POWERS * width;
    const double overhead = 100; /* of a pair, in entries */
    const double cost = (double)request->horizon * (double)(mdp->transitions + mdp->pairs) *
                        ((double)width + overhead);
    if (cost > MAX_COST || (double)entries > MAX_ENTRIES)
        return PLG_FAIL(error, PLG_TOO_LARGE, "the model is too large for an exact variance");
    struct plg_arena arena = {0};
    struct recursion r = {table,
                          mdp,
                          *request,
                          width,
                          PLG_NEW(&arena, double, entries),
                          PLG_NEW(&arena, double, entries),
                          PLG_NEW(&arena, double, POWERS *width),
                          policy->kernels->alloc_scratch(policy, &arena)};
    enum plg_status status = plg_arena_check(&arena, "the exact variance", error);
    if (status == PLG_OK)
        status = run(&r, moments, work, error);
    plg_arena_free(&arena);
    return status;
}
