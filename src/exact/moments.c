/* A recursion backwards in time. With G the return to go, and x the sum of scores to go (REINFORCE)
 * or the estimate to go (GPOMDP), each state keeps, for k = 0, 1, 2,
 *
 *   c_k = E[Gᵏ]       v_k = E[Gᵏ |x|²]       u_k = E[Gᵏ x]
 *
 * side by side as one record y_k. Capitals are the same for a pair, with x still that of the next
 * state.
 *
 * A model may fall into parts that no transition joins, as Taxi does by destination. Under a table,
 * x then has entries only for the states of one part, so the parts share the columns of u. */
#include "exact/moments.h"

#include "base/vector.h"

enum { C, V, U, POWERS = 3 };
static const double MAX_COST = 4e9, MAX_ENTRIES = 2e7;

struct recursion {
    const struct plg_table *table;
    const struct plg_mdp *mdp;
    struct plg_moment_request request;
    size_t columns, width; /* of u, and of one record */
    size_t *part, *window; /* [state]: its part, and the first column of its score */
    size_t parts;
    double *now, *later; /* [states + 1][POWERS][width] */
    double *sum;         /* [columns] */
    struct plg_table_scratch *scratch;
};

static bool acts_in(const struct plg_mdp *mdp, size_t s)
{
    return mdp->reachable[s] && !mdp->terminal[s];
}

/* The model's order keeps each part together. */
static void find_parts(struct recursion *r)
{
    const struct plg_mdp *mdp = r->mdp;
    const struct plg_policy *policy = r->table->policy;
    r->parts = 1;
    r->columns = policy->row_width;
    if (policy->row_width == policy->dim)
        return;
    for (size_t i = 0, used = 0; i < mdp->states; i++) {
        const size_t s = mdp->order[i];
        if (used > 0 && mdp->part[s] != mdp->part[mdp->order[i - 1]]) {
            r->parts++;
            used = 0;
        }
        r->part[s] = r->parts - 1;
        r->window[s] = used;
        used += acts_in(mdp, s) ? policy->row_width : 0;
        r->columns = plg_max(r->columns, used);
    }
}

/* What a pair's Y_k hold besides u. */
struct pair_moments {
    double c[POWERS], v[POWERS], cross[POWERS]; /* the last is ψ·U_k */
};

/* Y_k = Σ_s' P Σ_j binom(k,j) E[R^(k−j)] γʲ y_j(s'). The long U_k are never formed: `share` times
 * each goes straight into the state's u_k. GPOMDP needs only u_0 and u_1. */
static struct pair_moments lift(const struct recursion *r, size_t pair, double share)
{
    const struct plg_mdp *mdp = r->mdp;
    const size_t s = pair / mdp->actions, powers = r->request.reinforce ? POWERS : 2;
    const double gamma = r->request.gamma, noise = mdp->reward_noise * mdp->reward_noise;
    struct pair_moments Y = {0};
    for (size_t i = mdp->first[pair]; i < mdp->first[pair + 1]; i++) {
        const double p = mdp->probability[i], R = mdp->reward[i];
        const double factors[POWERS][POWERS] = {
            {1}, {R, gamma}, {R * R + noise, 2 * R * gamma, gamma * gamma}};
        for (size_t j = 0; j < POWERS; j++) {
            const double *y = r->later + (mdp->next[i] * (size_t)POWERS + j) * r->width;
            const double cross = j < powers ? plg_dot(r->table->policy->row_width, r->scratch->row,
                                                      y + U + r->window[s])
                                            : 0;
            for (size_t k = j; k < POWERS; k++) {
                const double factor = p * factors[k][j];
                Y.c[k] += factor * y[C];
                Y.v[k] += factor * y[V];
                Y.cross[k] += factor * cross;
                if (k < powers)
                    plg_axpy(r->columns, share * factor, y + U,
                             r->now + (s * POWERS + k) * r->width + U);
            }
        }
    }
    return Y;
}

static void add_action(const struct recursion *r, size_t s, size_t a)
{
    const size_t pair = s * r->mdp->actions + a, n = r->table->policy->row_width;
    const double pi = r->table->probability[pair], gamma = r->request.gamma;
    const double b = r->request.baseline ? r->request.baseline[s] : 0;
    double *psi = r->scratch->row;
    plg_table_row(r->table, PLG_ROW_SCORE, s, a, psi, r->scratch);
    const double square = plg_dot(n, psi, psi);
    const struct pair_moments Y = lift(r, pair, r->request.reinforce ? pi : pi * gamma);
    for (size_t k = 0; k < POWERS; k++) {
        double *y = r->now + (s * POWERS + k) * r->width;
        y[C] += pi * Y.c[k];
        if (r->request.reinforce) { /* x = ψ + x⁺ */
            y[V] += pi * (square * Y.c[k] + 2 * Y.cross[k] + Y.v[k]);
            plg_axpy(n, pi * Y.c[k], psi, y + U + r->window[s]);
        } else if (k < 2) { /* x = ψ (G − b) + γ x⁺, which needs only u_0, u_1 and v_0 */
            plg_axpy(n, pi * (Y.c[k + 1] - b * Y.c[k]), psi, y + U + r->window[s]);
            if (k == 0)
                y[V] += pi * (square * (Y.c[2] - 2 * b * Y.c[1] + b * b) +
                              2 * gamma * (Y.cross[1] - b * Y.cross[0]) + gamma * gamma * Y.v[0]);
        }
    }
}

static struct plg_moments moments_at_start(const struct recursion *r)
{
    const struct plg_mdp *mdp = r->mdp;
    const size_t power = r->request.reinforce; /* REINFORCE's estimate is G x, and GPOMDP's is x */
    double second = 0, slope = 0;
    for (size_t s = 0; s < mdp->states; s++)
        second += mdp->start[s] * r->now[(s * POWERS + 2 * power) * r->width + V];
    for (size_t part = 0; part < r->parts; part++) {
        plg_zero(r->columns, r->sum);
        for (size_t s = 0; s < mdp->states; s++)
            if (r->part[s] == part)
                plg_axpy(r->columns, mdp->start[s], r->now + (s * POWERS + power) * r->width + U,
                         r->sum);
        slope += plg_dot(r->columns, r->sum, r->sum);
    }
    return (struct plg_moments){second, fmax(0, second - slope)};
}

static enum plg_status run(struct recursion *r, struct plg_moments *moments,
                           const struct plg_work *work, struct plg_error *error)
{
    const struct plg_mdp *mdp = r->mdp;
    const size_t record = POWERS * r->width;
    const size_t filled = r->request.reinforce ? record : 2 * r->width + U;
    for (size_t s = 0; s <= mdp->states; s++)
        r->now[s * record + C] = r->later[s * record + C] = 1;
    for (size_t t = 0; t < r->request.horizon; t++) {
        PLG_TRY(plg_work_check(work, error));
        double *spent = r->later;
        r->later = r->now;
        r->now = spent;
        /* In this order, the records that one state reads are still in the cache for the next. */
        for (size_t i = 0; i < mdp->states; i++) {
            const size_t s = mdp->order[i];
            if (!acts_in(mdp, s))
                continue;
            plg_zero(filled, r->now + s * record);
            for (size_t a = 0; a < mdp->actions; a++)
                add_action(r, s, a);
        }
    }
    *moments = moments_at_start(r);
    return PLG_OK;
}

static enum plg_status reserve(struct recursion *r, struct plg_arena *arena,
                               struct plg_error *error)
{
    const struct plg_policy *policy = r->table->policy;
    const struct plg_mdp *mdp = r->mdp;
    r->part = PLG_NEW(arena, size_t, mdp->states);
    r->window = PLG_NEW(arena, size_t, mdp->states);
    PLG_TRY(plg_arena_check(arena, "the exact variance", error));
    find_parts(r);
    r->width = U + r->columns;
    const size_t entries = (mdp->states + 1) * POWERS * r->width;
    const double overhead = 100; /* of a pair, in entries */
    const double cost = (double)r->request.horizon * (double)(mdp->transitions + mdp->pairs) *
                            ((double)r->width + overhead) +
                        (double)r->parts * (double)mdp->states;
    if (cost > MAX_COST || (double)entries > MAX_ENTRIES)
        return PLG_FAIL(error, PLG_TOO_LARGE, "the model is too large for an exact variance");
    r->now = PLG_NEW(arena, double, entries);
    r->later = PLG_NEW(arena, double, entries);
    r->sum = PLG_NEW(arena, double, r->columns);
    r->scratch = policy->kernels->alloc_scratch(policy, arena);
    return plg_arena_check(arena, "the exact variance", error);
}

enum plg_status plg_exact_moments(const struct plg_table *table,
                                  const struct plg_moment_request *request,
                                  struct plg_moments *moments, const struct plg_work *work,
                                  struct plg_error *error)
{
    struct plg_arena arena = {0};
    struct recursion r = {.table = table, .mdp = table->policy->env->mdp, .request = *request};
    enum plg_status status = reserve(&r, &arena, error);
    if (status == PLG_OK)
        status = run(&r, moments, work, error);
    plg_arena_free(&arena);
    return status;
}
