/* The stochastic recursive variance-reduced estimate: Algorithms 1 and 2 of Liu, Zhang, Başar and
 * Yin (2020). t counts the updates of an epoch, from 0 to m - 1. */
#include "base/vector.h"
#include "pg/pg.h"

static enum plg_status start(struct plg_pg *pg, struct plg_error *error)
{
    struct plg_solver *solver = &pg->solver;
    pg->g = PLG_NEW(&solver->arena, double, solver->dim);
    pg->g_w = PLG_NEW(&solver->arena, double, solver->dim);
    PLG_STATE_ADD(&solver->state, "epoch_position", pg->epoch);
    solver->row[PLG_PG_EPOCH] = 0;
    return plg_pg_start_sampling(pg, error);
}

/* u can be carried on only while it estimates the gradient of the same objective. */
static bool objective_changed(struct plg_pg *pg)
{
    const struct plg_pg_params *p = &pg->params;
    const double now[] = {(double)p->H, p->gamma,  pg->estimator.credit, p->gae_lambda, p->gamma_t,
                          p->normalize, p->entropy};
    _Static_assert(sizeof now == sizeof pg->epoch.objective, "one entry for each setting");
    bool changed = false;
    for (size_t i = 0; i < PLG_COUNT_OF(now); i++) {
        changed |= pg->epoch.objective[i] != now[i];
        pg->epoch.objective[i] = now[i];
    }
    return changed;
}

static bool weights_degenerate(const struct plg_pg *pg)
{
    return plg_effective_share(&pg->batch) < pg->params.ess_min;
}

static enum plg_status recurse(struct plg_pg *pg, const struct plg_work *work,
                               struct plg_error *error)
{
    const size_t dim = pg->solver.dim;
    /* Line 7: B trajectories from θ_t. They give g(τ|θ_t) and, by (3.1), g_w(τ|θ_{t-1}). */
    pg->policy.kernels->freeze(&pg->other, pg->theta_before, pg->scratch);
    PLG_TRY(plg_pg_draw(pg, true, pg->g, pg->g_w, work, error));
    pg->solver.row[PLG_PG_ESS] = plg_effective_share(&pg->batch);
    pg->solver.row[PLG_PG_WEIGHT_MAX] = pg->batch.largest_importance;
    pg->carried_norm = plg_norm(dim, pg->u);

    if (weights_degenerate(pg)) { /* not in the paper: g_w is noise, so this batch stands alone */
        plg_copy(dim, pg->g, pg->u);
        pg->solver.event = "ess";
        return PLG_OK;
    }
    if (!plg_all_finite(dim, pg->g_w))
        return PLG_FAIL(
            error, PLG_DIVERGED,
            "the importance weights overflowed; try a smaller eta, or set ess_min or weight_cap");

    /* Line 8: u_t = u_{t-1} + (1/B) Σ (g(τ|θ_t) - g_w(τ|θ_{t-1})) */
    plg_axpy(dim, +1, pg->g, pg->u);
    plg_axpy(dim, -1, pg->g_w, pg->u);
    return PLG_OK;
}

static enum plg_status run(struct plg_pg *pg, const struct plg_work *work, struct plg_error *error)
{
    double *row = pg->solver.row;
    uint64_t t = pg->epoch.next_inner;
    if (objective_changed(pg) || t >= pg->params.m)
        t = 0;
    if (t == 0) {
        /* Line 3: u_0 = (1/N) Σ g(τ|θ_0) */
        PLG_TRY(plg_pg_draw(pg, false, pg->u, NULL, work, error));
        row[PLG_PG_EPOCH]++;
    } else {
        PLG_TRY(recurse(pg, work, error));
    }
    const bool ends = t + 1 == pg->params.m || (t > 0 && weights_degenerate(pg));
    pg->epoch.next_inner = ends ? 0 : t + 1;
    row[PLG_PG_INNER] = (double)t;
    row[PLG_PG_EPOCHS] = row[PLG_PG_EPOCH] - !ends;
    return PLG_OK;
}

static void explain(const struct plg_pg *pg, struct plg_text *out)
{
    const double *row = pg->solver.row;
    const size_t dim = pg->solver.dim;
    plg_text_add(out, "epoch      %.0f, at t = %.0f of 0 … %zu\n", row[PLG_PG_EPOCH],
                 row[PLG_PG_INNER], pg->params.m - 1);
    if (row[PLG_PG_INNER] == 0) {
        plg_stage_batch.explain(pg, out);
        return;
    }
    plg_pg_explain_batch(pg, "B", out);
    plg_text_add(out, "weights    largest %.3g, effective sample size %.2g of %zu\n",
                 row[PLG_PG_WEIGHT_MAX], row[PLG_PG_ESS] * pg->batch.trajectories, pg->params.B);
    if (weights_degenerate(pg)) {
        plg_text_add(
            out, "estimate   below ess_min, so u = (1/B) Σ g and the epoch ends    ‖u‖ = %.4g\n",
            row[PLG_PG_GRAD_NORM]);
        return;
    }
    plg_text_add(out, "estimate   u ← u + (1/B) Σ (g − g_w)    ‖u‖ = %.4g, from %.4g\n",
                 row[PLG_PG_GRAD_NORM], pg->carried_norm);
    plg_text_add(out, "           ‖g‖ = %.4g, ‖g_w‖ = %.4g, ‖g − g_w‖ = %.4g\n",
                 plg_norm(dim, pg->g), plg_norm(dim, pg->g_w), plg_distance(dim, pg->g, pg->g_w));
}

const struct plg_stage plg_stage_recursion = {start, run, explain};
