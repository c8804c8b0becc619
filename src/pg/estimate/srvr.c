/* The stochastic recursive variance-reduced estimate: Algorithms 1 and 2 of Liu, Zhang, Başar and
 * Yin (2020). t counts the updates of an epoch. A refresh, at t = 0, is a plain batch of N, and
 * every later update corrects an earlier estimate, its anchor, with a batch of B:
 *
 *     u_t = g(θ_t) + keep · (anchor's u - g_w(anchor's θ))
 *
 *                 refreshes             anchor              keep
 *     SRVR        every m updates       update t - 1        1
 *     SVRPG       every m updates       the refresh         1
 *     STORM-PG    once                  update t - 1        1 - α
 *     PAGE-PG     with probability p    update t - 1        1
 */
#include "base/hash.h"
#include "base/vector.h"
#include "pg/stage.h"

struct srvr {
    /* Which row of that table it is, beside setup.epoch_length: */
    const char *rule;
    double keep, refresh_probability;
    double credit; /* tells one estimator from another */

    /* Lasting: */
    struct epoch_position {
        uint64_t next_inner; /* 0 if the next update begins an epoch */
        double objective[9]; /* the settings that u is a gradient for */
    } epoch;
    double *snapshot; /* SVRPG's θ and then u, at the last refresh */

    double *g, *g_w;
    double carried_norm; /* ‖the anchor's u‖ */
};

static struct plg_anchor anchor_of(const struct plg_pg *pg, const struct srvr *r)
{
    const uint32_t update = pg->solver.update;
    if (r->snapshot)
        return (struct plg_anchor){r->snapshot, r->snapshot + pg->solver.dim, r->keep,
                                   update - (uint32_t)r->epoch.next_inner};
    return (struct plg_anchor){pg->theta_before, pg->u, r->keep, update - 1};
}

/* An anchor serves only while it estimates the gradient of the same objective, by the same rule. */
static bool objective_changed(const struct plg_pg *pg, struct srvr *r)
{
    const struct plg_pg_params *p = &pg->setup.params;
    /* A saved run fixes how many entries there are, so two switches share one. */
    const double biases = p->normalize + 2 * pg->estimator.bootstrap;
    const double now[] = {(double)p->H, p->gamma,   r->credit,           p->gae_lambda, p->gamma_t,
                          biases,       p->entropy, r->snapshot != NULL, p->barrier};
    _Static_assert(sizeof now == sizeof r->epoch.objective, "one entry for each setting");
    bool changed = false;
    for (size_t i = 0; i < PLG_COUNT_OF(now); i++) {
        changed |= r->epoch.objective[i] != now[i];
        r->epoch.objective[i] = now[i];
    }
    return changed;
}

static bool epoch_is_full(const struct plg_pg *pg, uint64_t updates)
{
    return pg->setup.epoch_length > 0 && updates >= pg->setup.epoch_length;
}

static bool coin_says_refresh(const struct plg_pg *pg, const struct srvr *r)
{
    struct plg_stream coin = plg_stream_open(plg_pg_key(pg, PLG_FOR_COIN), 0);
    return r->refresh_probability > 0 && plg_stream_uniform(&coin) < r->refresh_probability;
}

static bool weights_degenerate(const struct plg_pg *pg)
{
    return plg_effective_share(&pg->batch.tally) < pg->setup.params.ess_min;
}

/* Line 3: u_0 = (1/N) Σ g(τ|θ_0) */
static enum plg_status refresh(struct plg_pg *pg, const struct srvr *r, const struct plg_work *work,
                               struct plg_error *error)
{
    const size_t dim = pg->solver.dim;
    plg_pg_advance_scaling(pg);
    PLG_TRY(plg_pg_draw(pg, &(struct plg_sampling){.g = pg->u}, work, error));
    double *epoch = &pg->solver.row[PLG_PG_EPOCH];
    *epoch = isnan(*epoch) ? 1 : *epoch + 1; /* a run may have begun without epochs */
    if (r->snapshot) {
        plg_copy(dim, pg->solver.theta, r->snapshot);
        plg_copy(dim, pg->u, r->snapshot + dim);
    }
    return PLG_OK;
}

static enum plg_status recurse(struct plg_pg *pg, struct srvr *r, const struct plg_work *work,
                               struct plg_error *error)
{
    const size_t dim = pg->solver.dim;
    const struct plg_anchor anchor = anchor_of(pg, r);
    /* Line 7: B trajectories from θ_t. They give g(τ|θ_t) and, by (3.1), g_w(τ|θ_{t-1}). */
    struct plg_sampling small = {
        .trajectories = pg->setup.params.B, .g = r->g, .at = anchor.theta, .g_at = r->g_w};
    PLG_TRY(plg_pg_draw(pg, &small, work, error));
    pg->solver.row[PLG_PG_ESS] = plg_effective_share(&pg->batch.tally);
    pg->solver.row[PLG_PG_WEIGHT_MAX] = pg->batch.tally.largest_importance;
    r->carried_norm = plg_norm(dim, anchor.u);

    if (weights_degenerate(pg)) { /* not in the paper: g_w is noise, so this batch stands alone */
        plg_copy(dim, r->g, pg->u);
        pg->solver.event = "ess";
        return PLG_OK;
    }
    if (!plg_all_finite(dim, r->g_w))
        return PLG_FAIL(
            error, PLG_DIVERGED,
            "the importance weights overflowed; try a smaller eta, or set ess_min or weight_cap");

    /* Line 8, at keep = 1: u_t = u_{t-1} + (1/B) Σ (g(τ|θ_t) - g_w(τ|θ_{t-1})) */
    for (size_t j = 0; j < dim; j++)
        pg->u[j] = r->g[j] + anchor.keep * (anchor.u[j] - r->g_w[j]);
    return PLG_OK;
}

static enum plg_status run(struct plg_pg *pg, void *own, const struct plg_work *work,
                           struct plg_error *error)
{
    struct srvr *r = own;
    double *row = pg->solver.row;
    uint64_t t = r->epoch.next_inner;
    if (objective_changed(pg, r) || pg->rescaled || epoch_is_full(pg, t) ||
        coin_says_refresh(pg, r))
        t = 0;
    PLG_TRY(t == 0 ? refresh(pg, r, work, error) : recurse(pg, r, work, error));
    const bool ends = epoch_is_full(pg, t + 1) || (t > 0 && weights_degenerate(pg));
    r->epoch.next_inner = ends ? 0 : t + 1;
    row[PLG_PG_INNER] = (double)t;
    row[PLG_PG_EPOCHS] = row[PLG_PG_EPOCH] - !ends;
    return PLG_OK;
}

static void explain(const struct plg_pg *pg, const void *own, struct plg_text *out)
{
    const struct srvr *r = own;
    const double *row = pg->solver.row;
    const size_t dim = pg->solver.dim, B = pg->setup.params.B;
    plg_text_add(out, "epoch      %.0f, at t = %.0f", row[PLG_PG_EPOCH], row[PLG_PG_INNER]);
    if (pg->setup.epoch_length > 0)
        plg_text_add(out, " of 0 … %zu", pg->setup.epoch_length - 1);
    plg_text_add(out, "\n");
    if (row[PLG_PG_INNER] == 0) {
        plg_stage_batch.explain(pg, NULL, out);
        return;
    }
    plg_pg_explain_batch(pg, "B", out);
    plg_text_add(out, "weights    largest %.3g, effective sample size %.2g of %zu\n",
                 row[PLG_PG_WEIGHT_MAX], row[PLG_PG_ESS] * (double)B, B);
    if (row[PLG_PG_ESS] < pg->setup.params.ess_min) {
        plg_text_add(
            out, "estimate   below ess_min, so u = (1/B) Σ g and the epoch ends    ‖u‖ = %.4g\n",
            row[PLG_PG_GRAD_NORM]);
        return;
    }
    plg_text_add(out, "estimate   %s    ‖u‖ = %.4g, from %.4g\n", r->rule, row[PLG_PG_GRAD_NORM],
                 r->carried_norm);
    plg_text_add(out, "           ‖g‖ = %.4g, ‖g_w‖ = %.4g, ‖g − g_w‖ = %.4g\n",
                 plg_norm(dim, r->g), plg_norm(dim, r->g_w), plg_distance(dim, r->g, r->g_w));
}

static void describe(const struct plg_pg *pg, const void *own, struct plg_update *update)
{
    const struct srvr *r = own;
    /* A run that has just changed to SVRPG has taken no snapshot yet. */
    const bool anchored = r->snapshot ? pg->solver.row[PLG_PG_INNER] >= 0 : update->number > 0;
    update->anchor = anchored ? anchor_of(pg, r) : (struct plg_anchor){0};
    update->epoch_goes_on = r->epoch.next_inner > 0;
}

static enum plg_status start(struct plg_pg *pg, struct srvr *r, struct srvr row,
                             struct plg_error *error)
{
    struct plg_solver *solver = &pg->solver;
    const char *formula = pg->estimator.definition;
    *r = row;
    r->credit = formula ? (double)(plg_hash(formula, strlen(formula)) >> 12) : pg->estimator.credit;
    r->g = PLG_NEW(&solver->arena, double, solver->dim);
    r->g_w = PLG_NEW(&solver->arena, double, solver->dim);
    PLG_STATE_ADD(&solver->state, "epoch_position", r->epoch);
    plg_claim(&solver->settings, "B ess_min");
    plg_claim(&solver->metrics, "epoch inner ess weight_max");
    solver->row[PLG_PG_EPOCH] = 0;
    pg->setup.recursive = pg->holds_scaling = true;
    return plg_pg_start_sampling(pg, pg->setup.params.B, error);
}

static const char RECURSION[] = "u ← u + (1/B) Σ (g − g_w)";

static enum plg_status start_srvr(struct plg_pg *pg, void *own, struct plg_error *error)
{
    pg->setup.epoch_length = pg->setup.params.m;
    return start(pg, own, (struct srvr){.rule = RECURSION, .keep = 1}, error);
}

static enum plg_status start_svrpg(struct plg_pg *pg, void *own, struct plg_error *error)
{
    struct plg_solver *solver = &pg->solver;
    pg->setup.epoch_length = pg->setup.params.m;
    const struct srvr row = {
        .rule = "u = u₀ + (1/B) Σ (g − g_w)",
        .keep = 1,
        .snapshot = plg_state_doubles(&solver->state, &solver->arena, "snapshot", 2 * solver->dim)};
    return start(pg, own, row, error);
}

static enum plg_status start_storm(struct plg_pg *pg, void *own, struct plg_error *error)
{
    const struct srvr row = {.rule = "u ← (1/B) Σ g + (1−α) (u − (1/B) Σ g_w)",
                             .keep = 1 - pg->setup.params.storm_alpha};
    return start(pg, own, row, error);
}

static enum plg_status start_page(struct plg_pg *pg, void *own, struct plg_error *error)
{
    const struct srvr row = {
        .rule = RECURSION, .keep = 1, .refresh_probability = pg->setup.params.page_p};
    return start(pg, own, row, error);
}

#define SHARED                                                                   \
    .exact = &plg_stage_exact_gradient, .size = sizeof(struct srvr), .run = run, \
    .explain = explain, .describe = describe

const struct plg_stage plg_stage_srvr = {"m", "epochs", .start = start_srvr, SHARED};
const struct plg_stage plg_stage_svrpg = {"m", "epochs", .start = start_svrpg, SHARED};
const struct plg_stage plg_stage_storm = {"storm_alpha", .start = start_storm, SHARED};
const struct plg_stage plg_stage_page = {"page_p", .start = start_page, SHARED};
