#include "probe/newton_rates.h"

#include <stdio.h>
#include <string.h>

/* Rounding holds V up at about this share of its scale, or lower. */
static const double ROUNDING = 1e-20;

bool plg_rate_is_random(const struct plg_solver *solver)
{
    return solver->algorithm != &plg_newton_newton;
}

static enum plg_status require_bare(const struct plg_newton *s, struct plg_error *error)
{
    const struct plg_newton_params *p = &s->params;
    const char *breach = NULL;
    if ((p->traits & PLG_NEWTON_SAFEGUARD) && p->safeguard)
        breach = "the safeguard changes the steps";
    else if ((p->traits & PLG_NEWTON_DIAGONAL) && p->diagonal == PLG_DIAGONAL_ON)
        breach = "diagonal=on changes the steps";
    else if ((p->traits & PLG_NEWTON_SAMPLING) && p->sampling == PLG_NEWTON_SHUFFLE)
        breach = "shuffled samples are not independent";
    else if ((p->traits & PLG_NEWTON_SOLVER) && p->preset != PLG_NEWTON_ANALYSED)
        breach = "preset=tuned solves the Newton system only roughly";
    if (!breach)
        return PLG_OK;
    return PLG_FAIL(error, PLG_DIVERGED, "%s; the bare method is `algo %s preset=analysed`", breach,
                    s->base.algorithm->name);
}

enum plg_status plg_rate_start(struct plg_finding *finding, const struct plg_work *work,
                               struct plg_error *error)
{
    struct plg_newton_rate *own = finding->own;
    const struct plg_newton *s = plg_newton_of(finding->subject->solver);
    struct plg_optimum best;
    PLG_TRY(require_bare(s, error));
    *own = (struct plg_newton_rate){
        .last = s,
        .linear = plg_rate_is_linear(s),
        .steps = PLG_NEW(finding->arena, double, (size_t)finding->updates + 1),
        .least = INFINITY};
    PLG_TRY(plg_newton_optimum(s, work, finding->arena, &best, error));
    if (!best.unique)
        return PLG_FAIL(error, PLG_DIVERGED, "no single solution w* is known");
    own->w_star = best.w;
    return PLG_OK;
}

/* `theory` also follows runs whose settings changed, so they are checked at every update. */
enum plg_status plg_rate_take_in(struct plg_newton_rate *own, const struct plg_newton *s, double V,
                                 struct plg_error *error)
{
    PLG_TRY(require_bare(s, error));
    if (s->lambda != own->last->lambda)
        return PLG_FAIL(error, PLG_DIVERGED, "lambda changed along the run, and w* with it");
    own->steps[s->base.update] = (double)s->steps;
    if (s->base.update == 0) {
        own->first = V;
        own->scale = fmax(V, plg_dot(s->d, own->w_star, own->w_star));
    }
    return PLG_OK;
}

void plg_rate_right(const struct plg_finding *finding, uint32_t k, double terms[PLG_MAX_TERMS])
{
    const struct plg_newton_rate *own = finding->own;
    terms[0] = own->first * (k == 0 ? 1 : exp(own->steps[k] * log1p(-own->rate)));
    terms[1] = ROUNDING * own->scale;
}

void plg_rate_add_run(struct plg_finding *finding)
{
    const struct plg_newton_rate *own = finding->own;
    plg_table_add_constant(&finding->constants, "V0", "V at the start", own->first, PLG_EXACT);
    plg_table_add_constant(&finding->constants, "k", "steps so far", (double)own->last->steps,
                           PLG_EXACT);
}

static double passes_of_a_step(const struct plg_newton *s)
{
    const double n = (double)s->n;
    if (s->method->visit)
        return 1 / n;
    if (s->alpha)
        return 2 * (double)s->sketch->tau / (n + (double)s->sketch->tau);
    return s->params.equations && s->sketch ? (double)s->sketch->picked / n : 1;
}

void plg_rate_add_settings(struct plg_finding *finding, double eta, const char *why,
                           long double steps, const char *formula, enum plg_provenance provenance)
{
    const struct plg_newton_rate *own = finding->own;
    const struct plg_newton *s = own->last;
    struct plg_theory_table *table = &finding->settings;
    steps = own->failed ? NAN : plg_whole_count(steps);
    plg_table_add_setting(table, "eta", why, eta, PLG_EXACT, s->params.eta);
    plg_table_add_setting(table, "steps", formula, steps, provenance, (double)s->steps);
    plg_table_add_setting(table, "passes", "what those steps read", steps * passes_of_a_step(s),
                          provenance, s->base.row[PLG_NEWTON_PASSES]);
}

long double plg_rate_steps(const struct plg_newton_rate *own, double eps, double rate)
{
    return own->first <= eps ? 1 : logl(eps / own->first) / log1pl(-rate);
}

enum plg_status plg_rate_fail(struct plg_finding *finding, const struct plg_error *error)
{
    if (finding->bounding)
        return PLG_DIVERGED;
    struct plg_newton_rate *own = finding->own;
    own->failed = true;
    snprintf(finding->note, sizeof finding->note, "No count of steps follows: %.200s. ",
             error->message);
    return PLG_OK;
}

void plg_rate_note(struct plg_finding *finding, const char *meaning_of_V)
{
    const struct plg_newton_rate *own = finding->own;
    const size_t used = strlen(finding->note);
    snprintf(finding->note + used, sizeof finding->note - used, "V is %s.%s", meaning_of_V,
             own->linear || own->failed
                 ? ""
                 : " The equations are not linear, so the assumption is measured where each "
                   "update ended, and is not proved.");
}
