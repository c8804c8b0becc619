/* The settings that the theorems of Liu et al. prescribe, from the constants at one iterate. */
#include "probe/theory.h"

#include <stdio.h>

#include "base/vector.h"
#include "pg/pg.h"
#include "probe/assumptions.h"

enum plg_liu_method plg_liu_method_of(const struct plg_setup *setup)
{
    if (plg_has_subproblem(setup))
        return setup->recursive ? PLG_LIU_SRVR_NPG : PLG_LIU_NPG;
    return setup->recursive ? PLG_LIU_SRVR_PG : PLG_LIU_PG;
}

/* The symbols, with the provenance of each bit of plg_liu_setting's `uses`. */
struct labelled_symbols {
    struct plg_liu_symbols s;
    enum plg_provenance bounds, mu, sigma2, W, gap;
};

static struct labelled_symbols symbols_at(const struct plg_setup *setup,
                                          const struct plg_constants *c)
{
    const double gamma = setup->params.gamma;
    const double horizon = gamma < 1 ? 1 / (1 - gamma) : (double)setup->params.H;
    const bool gap_known = c->gap.provenance == PLG_EXACT;
    return (struct labelled_symbols){{.R = c->R.value,
                                      .G = c->G.value,
                                      .M = c->M.value,
                                      .mu = c->mu_F.value > 0 ? c->mu_F.value : NAN,
                                      .sigma2 = c->sigma2.value,
                                      .W = c->W.value,
                                      .gap = gap_known ? c->gap.value : 2 * c->R.value * horizon,
                                      .kl = NAN,
                                      .gamma = gamma,
                                      .horizon = horizon,
                                      .dim = (double)setup->dim},
                                     plg_worse(c->R.provenance, c->G.provenance),
                                     c->mu_F.provenance,
                                     c->sigma2.provenance,
                                     c->W.provenance,
                                     gap_known ? PLG_EXACT : PLG_ESTIMATED};
}

/* The theorems want μ_F, σ² and W at every θ, so one iterate's can only stand in for them. */
static void add_setting(struct plg_theory_table *table, const struct labelled_symbols *from,
                        const char *name, struct plg_liu_setting setting, double in_use)
{
    const enum plg_provenance sources[] = {from->bounds, from->mu, from->sigma2, from->W,
                                           from->gap};
    const unsigned stand_ins = PLG_USES_MU | PLG_USES_SIGMA | PLG_USES_W;
    enum plg_provenance provenance = setting.uses & stand_ins ? PLG_ESTIMATED : PLG_EXACT;
    for (size_t bit = 0; bit < PLG_COUNT_OF(sources); bit++)
        if (setting.uses >> bit & 1)
            provenance = plg_worse(provenance, sources[bit]);
    if (setting.formula)
        plg_table_add_setting(table, name, setting.formula, setting.value, provenance, in_use);
}

static void list_settings(const struct plg_subject *subject, const struct labelled_symbols *from,
                          const struct plg_liu_settings *p, struct plg_theory_table *table)
{
    const struct plg_setup *setup = subject->setup;
    const struct plg_pg_params *params = &setup->params;
    const bool by_sgd = setup->sampled && params->solver == PLG_SOLVER_SGD;
    add_setting(table, from, "eta", p->eta, params->eta);
    add_setting(table, from, "updates", p->K, subject->update.number);
    add_setting(table, from, "N", p->N, plg_batch_in_use(setup));
    add_setting(table, from, "B", p->B, (double)params->B);
    add_setting(table, from, "m", p->m, setup->epoch_length > 0 ? (double)params->m : NAN);
    add_setting(table, from, "H", p->H, (double)params->H);
    add_setting(table, from, "T", p->T, by_sgd ? (double)params->sgd_iters : NAN);
    add_setting(table, from, "trajectories", p->trajectories,
                setup->sampled ? subject->solver->row[PLG_PG_TRAJECTORIES] : NAN);
}

static void add_constant(struct plg_theory_table *table, const char *name, const char *meaning,
                         struct plg_constant constant)
{
    plg_table_add_constant(table, name, meaning, constant.value, constant.provenance);
}

static void list_bounds(const struct plg_constants *c, struct plg_theory_table *table)
{
    add_constant(table, "R", "largest |reward|", c->R);
    add_constant(table, "G", "largest ‖ψ‖", c->G);
    add_constant(table, "M", "largest ‖∇² log π‖", c->M);
}

static void list_weights(const struct plg_constants *c, struct plg_theory_table *table)
{
    add_constant(table, "W", "variance of the last step's weights", c->W);
}

static void list_smoothness(const struct labelled_symbols *from, struct plg_theory_table *table)
{
    plg_table_add_constant(table, "L", "smoothness of J, 2MR/(1−γ)²",
                           (double)plg_liu_smoothness(&from->s), from->bounds);
}

static void list_shared_constants(const struct plg_constants *c,
                                  const struct labelled_symbols *from,
                                  struct plg_theory_table *table)
{
    list_bounds(c, table);
    add_constant(table, "mu_F", "least eigenvalue of F", c->mu_F);
    add_constant(table, "sigma2", "variance of GPOMDP, no baseline", c->sigma2);
    list_weights(c, table);
    list_smoothness(from, table);
}

static void list_drift(const struct plg_setup *setup, const struct labelled_symbols *from,
                       struct plg_theory_table *table)
{
    if (setup->recursive)
        plg_table_add_constant(table, "C_gamma", "Lemma I.1's, corrected",
                               (double)plg_liu_drift(&from->s),
                               plg_worse(PLG_ESTIMATED, plg_worse(from->bounds, from->W)));
}

static void list_gap(const struct labelled_symbols *from, struct plg_theory_table *table)
{
    plg_table_add_constant(table, "gap",
                           from->gap == PLG_EXACT ? "J* − J" : "J* − J, at most 2R/(1−γ)",
                           (double)from->s.gap, from->gap);
}

static void list_every_constant(const struct plg_setup *setup, const struct plg_constants *c,
                                const struct labelled_symbols *from, struct plg_theory_table *table)
{
    const double N = setup->sampled ? plg_batch_in_use(setup) : INFINITY;
    const bool reinforce = setup->params.estimator == PLG_ESTIMATOR_REINFORCE;
    double truncation = (double)plg_liu_truncation(&from->s, (long double)setup->params.H);
    /* A sample's R and G are too low if anything, and a bias that is known may show it. */
    if (from->bounds == PLG_ESTIMATED && truncation < c->truncation_bias.value)
        truncation = c->truncation_bias.value;
    list_shared_constants(c, from, table);
    add_constant(table, "nu",
                 reinforce ? "E‖g‖² of REINFORCE, no baseline" : "E‖g‖² of GPOMDP, no baseline",
                 c->nu);
    plg_table_add_constant(table, "abc_A", "E‖u‖² ≤ 2A·gap + B‖∇Jᴴ‖² + C", 0, PLG_EXACT);
    plg_table_add_constant(table, "abc_B", "1 − 1/N", 1 - 1 / N, PLG_EXACT);
    plg_table_add_constant(table, "abc_C", "ν/N", c->nu.value / N, c->nu.provenance);
    add_constant(table, "truncation_bias", "‖∇J − ∇Jᴴ‖", c->truncation_bias);
    plg_table_add_constant(table, "truncation_bound", "τ, its bound in Lemma B.1", truncation,
                           from->bounds);
    list_gap(from, table);
    list_drift(setup, from, table);
}

struct plg_theory plg_theory_apply(const struct plg_subject *subject, const struct plg_constants *c,
                                   double eps)
{
    const struct plg_setup *setup = subject->setup;
    struct labelled_symbols from = symbols_at(setup, c);
    struct plg_theory theory = {.damped = plg_has_subproblem(setup) && setup->params.damping > 0};
    if (theory.damped) {
        from.s.mu = fmax(c->mu_F.value, 0) + setup->params.damping * c->live;
        from.mu = from.mu == PLG_EXACT ? PLG_EXACT : PLG_ESTIMATED;
    }
    list_every_constant(setup, c, &from, &theory.constants);
    const struct plg_liu_settings p =
        plg_liu_for_stationarity(plg_liu_method_of(setup), &from.s, eps);
    list_settings(subject, &from, &p, &theory.settings);
    return theory;
}

static void prescribe_for_stationarity(struct plg_finding *finding, double eps)
{
    const struct plg_liu_finding *own = finding->own;
    const struct plg_setup *setup = finding->subject->setup;
    const struct labelled_symbols from = symbols_at(setup, &own->constants);
    const struct plg_theory theory = plg_theory_apply(finding->subject, &own->constants, eps);
    list_shared_constants(&own->constants, &from, &finding->constants);
    list_gap(&from, &finding->constants);
    list_drift(setup, &from, &finding->constants);
    finding->settings = theory.settings;
    const bool singular = own->constants.mu_F.value == 0 && plg_has_subproblem(setup);
    snprintf(
        finding->note, sizeof finding->note, "%s%s",
        singular && !theory.damped
            ? "F is singular at this iterate, so it says nothing."
            : "The settings are for a run that begins at this iterate, and keeps its constants.",
        theory.damped ? " Its μ is μ_F plus the damping." : "");
}

static void explain_gap_theorem(struct plg_finding *finding)
{
    const struct plg_liu_finding *own = finding->own;
    const char *name = finding->theorem->name;
    if (own->has_path && own->path.mu_F > 0)
        snprintf(
            finding->note, sizeof finding->note,
            "Theorem %s takes μ_F and σ² from the start, so its counts are too low if anything.",
            name);
    else
        snprintf(finding->note, sizeof finding->note, "Theorem %s says nothing: %.200s.", name,
                 own->reason.message);
}

/* The run that a global theorem prescribes begins where this one did. A later iterate would flatter
 * it, since σ² vanishes as the policy becomes deterministic. Damping cannot stand in for μ_F here,
 * since ε_bias is that of the undamped w*. */
static struct labelled_symbols symbols_at_start(const struct plg_finding *finding)
{
    const struct plg_liu_finding *own = finding->own;
    struct labelled_symbols from = symbols_at(finding->subject->setup, &own->constants);
    from.s.gap = own->has_path ? own->path.first_gap : NAN;
    from.s.kl = own->has_path ? own->path.first_kl : NAN;
    from.s.mu = own->has_path ? own->path.mu_F : NAN;
    from.gap = from.mu = own->has_path ? PLG_EXACT : PLG_UNAVAILABLE;
    /* Where the exact variance is out of reach, this iterate's has to do. */
    const bool known = own->first_sigma2.provenance == PLG_EXACT;
    from.s.sigma2 = known ? own->first_sigma2.value : from.s.sigma2;
    from.sigma2 = known ? PLG_EXACT : plg_worse(from.sigma2, PLG_ESTIMATED);
    return from;
}

static void prescribe_for_gap(struct plg_finding *finding, double eps)
{
    const struct plg_liu_finding *own = finding->own;
    const struct labelled_symbols from = symbols_at_start(finding);
    finding->floor = own->has_path ? plg_path_floor(&own->path) : NAN;
    struct plg_theory_table *table = &finding->constants;
    list_bounds(&own->constants, table);
    if (finding->subject->setup->recursive)
        list_weights(&own->constants, table);
    list_smoothness(&from, table);
    list_drift(finding->subject->setup, &from, table);
    plg_table_add_constant(table, "gap_0", "Δ, the gap at the start", (double)from.s.gap, from.gap);
    plg_table_add_constant(table, "kl_0", "KL(π* ‖ π) at the start", (double)from.s.kl, from.gap);
    plg_table_add_constant(table, "eps_bias", "largest transferred error so far",
                           own->path.largest_bias, from.gap);
    if (from.s.mu > 0) {
        plg_table_add_constant(table, "mu_F_0", "μ_F at the start", (double)from.s.mu, from.mu);
        plg_table_add_constant(table, "sigma2_0", "σ² at the start", (double)from.s.sigma2,
                               from.sigma2);
    }
    const struct plg_liu_settings p = plg_liu_for_gap(own->method, &from.s, eps);
    list_settings(finding->subject, &from, &p, &finding->settings);
    explain_gap_theorem(finding);
}

enum plg_status plg_liu_prescribe(struct plg_finding *finding, double eps,
                                  const struct plg_work *work, struct plg_error *error)
{
    struct plg_liu_finding *own = finding->own;
    PLG_TRY(plg_constants_find(finding->subject, work, &own->constants, error));
    (own->global ? prescribe_for_gap : prescribe_for_stationarity)(finding, eps);
    return PLG_OK;
}
