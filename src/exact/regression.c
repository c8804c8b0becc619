/* Natural directions on a finite MDP. Where each state has parameters of its own there is a closed
 * form. Otherwise the rows √(dπ)·x are decomposed, since forming F would square their condition
 * number; and where they are too many for that, conjugate gradients are used. */
#include "base/vector.h"
#include "exact/design.h"
#include "exact/gram.h"
#include "linalg/cg.h"

static const double CG_TOLERANCE = 1e-11, CG_ACCEPTABLE = 1e-6, CG_CHECKED = 1e-10;
enum { CG_USUAL_STEPS = 12, CG_MAX_STEPS = 10000 };

struct plg_exact_regression {
    double *y;                 /* [pair] */
    double *pull;              /* the barrier's gradient */
    struct plg_design *design; /* NULL if it is too large */
    struct plg_gram *gram;     /* NULL if there is a design, or this is too large too */
    double *right_side, *scratch[PLG_CG_VECTORS]; /* for conjugate gradients */
};

struct plg_exact_regression *plg_regression_alloc(const struct plg_policy *policy,
                                                  struct plg_arena *arena)
{
    const size_t dim = policy->dim, pairs = policy->env->mdp->pairs;
    struct plg_exact_regression *r = PLG_NEW(arena, struct plg_exact_regression, 1);
    if (!r)
        return NULL;
    *r = (struct plg_exact_regression){.y = PLG_NEW(arena, double, pairs),
                                       .pull = PLG_NEW(arena, double, dim),
                                       .right_side = PLG_NEW(arena, double, dim)};
    for (size_t k = 0; k < PLG_CG_VECTORS; k++)
        r->scratch[k] = PLG_NEW(arena, double, dim);
    if (!plg_finite_of(policy)->map->fit)
        r->design = plg_design_alloc(policy, arena);
    if (!r->design)
        r->gram = plg_gram_alloc(policy, arena);
    return r;
}

/* Q − V would leave a near-certain action an advantage of rounding error, which would outweigh all
 * the rare actions. Measured from that action's own Q, it is as small as it should be. */
static void fill_targets(const struct plg_finite_exact *f, enum plg_row_kind kind)
{
    const size_t actions = f->mdp->actions;
    const double inverse = 1 / plg_fisher_scale(f->exact.objective.gamma);
    for (size_t s = 0; s < f->mdp->states; s++) {
        const bool refined = f->values.refined && kind == PLG_ROW_SCORE;
        const double *Q = (refined ? f->values.advantage : f->values.Q) + s * actions;
        const double *pi = f->table->probability + s * actions;
        const double origin = kind == PLG_ROW_SCORE ? Q[cblas_idamax((blasint)actions, pi, 1)] : 0;
        double *y = f->regression->y + s * actions;
        for (size_t a = 0; a < actions; a++)
            y[a] = inverse * (Q[a] - origin);
        const double mean = kind == PLG_ROW_SCORE ? plg_table_mean(f->table, s, y) : 0;
        for (size_t a = 0; a < actions; a++)
            y[a] -= mean;
    }
}

static void fit_each_state(const struct plg_finite_exact *f, enum plg_row_kind kind, double *w)
{
    const struct plg_policy *policy = f->exact.policy;
    const struct plg_mdp *mdp = f->mdp;
    const double barrier = f->exact.objective.barrier / (double)mdp->pairs;
    plg_zero(policy->dim, w);
    for (size_t s = 0; s < mdp->states; s++) {
        if (!plg_acts_in(f, s))
            continue;
        double *y = f->regression->y + s * mdp->actions, *window = w + plg_window_of(policy, s);
        for (size_t a = 0; barrier > 0 && a < mdp->actions; a++)
            y[a] += barrier / plg_occupancy(f, s) *
                    (exp(-f->table->log_probability[s * mdp->actions + a]) - (double)mdp->actions);
        if (kind == PLG_ROW_FEATURE)
            plg_copy(mdp->actions, y, window);
        else
            plg_finite_of(policy)->map->fit(f->table, s, y, window);
    }
}

/* out += Σ_a d π y x, in one state. Overwrites y. */
static void add_weighted(const struct plg_finite_exact *f, enum plg_row_kind kind, size_t s,
                         double *y, double *out)
{
    const struct plg_finite_map *map = plg_finite_of(f->exact.policy)->map;
    for (size_t a = 0; a < f->mdp->actions; a++)
        y[a] *= plg_occupancy(f, s) * f->table->probability[s * f->mdp->actions + a];
    (kind == PLG_ROW_FEATURE ? map->pull : plg_table_add_scores)(
        f->table, s, y, out + plg_window_of(f->exact.policy, s), f->scratch);
}

/* out = E_ν[xxᵀ] v */
static void gram_times(const struct plg_finite_exact *f, enum plg_row_kind kind, const double *v,
                       double *out)
{
    const struct plg_finite_map *map = plg_finite_of(f->exact.policy)->map;
    plg_zero(f->exact.policy->dim, out);
    for (size_t s = 0; s < f->mdp->states; s++)
        if (f->visits[s] > 0) {
            (kind == PLG_ROW_FEATURE ? map->push : plg_table_dot_scores)(
                f->table, s, v + plg_window_of(f->exact.policy, s), f->by_action, f->scratch);
            add_weighted(f, kind, s, f->by_action, out);
        }
}

void plg_finite_fisher_times(struct plg_exact *exact, const double *v, double *out)
{
    gram_times((const struct plg_finite_exact *)exact, PLG_ROW_SCORE, v, out);
}

struct products {
    const struct plg_finite_exact *f;
    enum plg_row_kind kind;
    const struct plg_work *work;
    size_t count;
};

/* The matrix is formed once the products have cost about as much as that does. */
static void apply_gram(void *context, const double *v, double *out)
{
    struct products *p = context;
    struct plg_gram *gram = p->f->regression->gram;
    const size_t unformed = CG_USUAL_STEPS + p->f->exact.policy->dim / 64;
    if (gram && p->count == unformed)
        plg_gram_form(gram, p->f, p->kind, p->work);
    if (gram && p->count++ >= unformed)
        plg_gram_times(gram, v, out);
    else
        gram_times(p->f, p->kind, v, out);
}

static enum plg_status fit_iteratively(const struct plg_finite_exact *f, enum plg_row_kind kind,
                                       double damping, double *w, bool *checked,
                                       const struct plg_work *work, struct plg_error *error)
{
    const struct plg_exact_regression *r = f->regression;
    const struct plg_cg cg = {.dim = f->exact.policy->dim,
                              .times = apply_gram,
                              .context = &(struct products){f, kind, work, 0},
                              .damping = damping,
                              .scratch = r->scratch,
                              .by_length = true,
                              .most_iterations = CG_MAX_STEPS,
                              .tolerance = CG_TOLERANCE};
    plg_copy(cg.dim, r->pull, r->right_side);
    for (size_t s = 0; s < f->mdp->states; s++)
        add_weighted(f, kind, s, r->y + s * f->mdp->actions, r->right_side);
    struct plg_cg_result result;
    PLG_TRY(plg_cg_solve(&cg, r->right_side, w, work, &result, error));
    if (!(result.residual <= CG_ACCEPTABLE))
        return PLG_FAIL(error, PLG_DIVERGED,
                        "F is too large and too near singular for its exact inverse; set damping");
    if (checked)
        *checked = result.residual <= CG_CHECKED && !plg_features_are_uneven(f->exact.policy);
    return PLG_OK;
}

enum plg_status plg_finite_regress(struct plg_finite_exact *f, enum plg_row_kind kind,
                                   double damping, double *w, bool *checked,
                                   const struct plg_work *work, struct plg_error *error)
{
    if (plg_finite_of(f->exact.policy)->map->gives_probabilities)
        kind = PLG_ROW_SCORE; /* it has no logits */
    fill_targets(f, kind);
    if (plg_finite_of(f->exact.policy)->map->fit && damping == 0) {
        fit_each_state(f, kind, w);
        if (checked)
            *checked = f->settled;
        return PLG_OK;
    }
    const struct plg_exact_regression *r = f->regression;
    plg_zero(f->exact.policy->dim, r->pull);
    plg_barrier(f->table, f->exact.objective.barrier, r->pull, f->scratch);
    if (r->design)
        plg_design_fit(r->design, &(struct plg_design_request){f, kind, r->y, r->pull, damping}, w,
                       checked);
    else
        PLG_TRY(fit_iteratively(f, kind, damping, w, checked, work, error));
    if (checked)
        *checked &= f->settled;
    return PLG_OK;
}
