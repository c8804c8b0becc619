/* What `print` can show of a policy-gradient run. */
#include "base/vector.h"
#include "exact/finite.h"
#include "exact/lqr.h"
#include "pg/pg.h"
#include "pg/reference.h"
#include "pg/update.h"

#define GETTER(name)                                                                          \
    static enum plg_status name(const struct plg_solver *solver, const struct plg_work *work, \
                                struct plg_arena *arena, struct plg_matrix *value,            \
                                struct plg_error *error)

static enum plg_status give(size_t rows, size_t columns, double factor, const double *values,
                            struct plg_arena *arena, struct plg_matrix *value,
                            struct plg_error *error)
{
    double *copy = PLG_NEW(arena, double, (rows * columns));
    PLG_TRY(plg_arena_check(arena, "printing", error));
    plg_axpy(rows * columns, factor, values, copy);
    *value = (struct plg_matrix){rows, columns, copy};
    return PLG_OK;
}

static enum plg_status require_update(const struct plg_solver *solver, const char *name,
                                      struct plg_error *error)
{
    return solver->update > 0 ? PLG_OK
                              : PLG_FAIL(error, PLG_INVALID,
                                         "there is no %s before the first update; type step", name);
}

GETTER(get_theta)
{
    (void)work;
    return give(1, solver->dim, 1, solver->theta, arena, value, error);
}

GETTER(get_theta_out)
{
    (void)work;
    return give(1, solver->dim, 1, plg_update_of(solver).theta_out, arena, value, error);
}

GETTER(get_u)
{
    (void)work;
    PLG_TRY(require_update(solver, "u", error));
    return give(1, solver->dim, 1, plg_update_of(solver).u, arena, value, error);
}

GETTER(get_w)
{
    (void)work;
    PLG_TRY(require_update(solver, "w", error));
    return give(1, solver->dim, 1, plg_update_of(solver).w, arena, value, error);
}

/* The model at the current θ. */
static enum plg_status evaluate(const struct plg_solver *solver, const char *what,
                                const struct plg_work *work, struct plg_arena *arena,
                                struct plg_exact **exact, struct plg_error *error)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    PLG_TRY(plg_require_model(setup, what, error));
    *exact = plg_exact_alloc(&setup->policy, setup->objective, arena);
    PLG_TRY(plg_arena_check(arena, "printing", error));
    return plg_exact_gradient(*exact, solver->theta, work, error);
}

static enum plg_status sample_fisher(const struct plg_subject *subject, const struct plg_work *work,
                                     double *F, struct plg_error *error)
{
    const size_t dim = subject->setup->dim;
    struct plg_reference *reference;
    PLG_TRY(plg_reference_draw(subject->scratch, subject->update.theta, subject->update.number,
                               work, subject->arena, &reference, error));
    plg_subproblem_allow_direct(&reference->fisher.subproblem, subject->arena);
    PLG_TRY(plg_arena_check(subject->arena, "the Fisher matrix", error));
    plg_subproblem_matrix(&reference->fisher.subproblem, F);
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < i; j++)
            F[i * dim + j] = F[j * dim + i];
    return plg_work_check(work, error);
}

GETTER(get_fisher)
{
    const size_t dim = solver->dim;
    if (dim > PLG_DIRECT_MAX_DIM)
        return PLG_FAIL(error, PLG_TOO_LARGE,
                        "F is printed for at most %d parameters, and this policy has %zu",
                        PLG_DIRECT_MAX_DIM, dim);
    double *unit = PLG_NEW(arena, double, dim), *F = PLG_NEW(arena, double, (dim * dim));
    struct plg_subject subject;
    PLG_TRY(plg_subject_open(solver, NULL, arena, &subject, error));
    *value = (struct plg_matrix){dim, dim, F};
    if (!subject.setup->has_model)
        return sample_fisher(&subject, work, F, error);
    PLG_TRY(plg_exact_gradient(subject.scratch->exact, solver->theta, work, error));
    plg_exact_fisher(subject.scratch->exact, unit, F);
    return PLG_OK;
}

GETTER(get_policy)
{
    (void)work;
    struct plg_subject subject;
    PLG_TRY(plg_subject_open(solver, NULL, arena, &subject, error));
    const struct plg_env *env = subject.setup->env;
    if (!env->states)
        PLG_TRY(plg_require_model(subject.setup, "print policy", error));
    if (env->lqr)
        return give(env->lqr->m, env->lqr->n, 1, solver->theta, arena, value, error);
    const struct plg_table *table = plg_policy_at(subject.scratch, solver->theta, arena).data;
    PLG_TRY(plg_arena_check(arena, "printing", error));
    *value = (struct plg_matrix){env->states, env->actions, table->probability};
    return PLG_OK;
}

GETTER(get_value)
{
    struct plg_exact *exact;
    PLG_TRY(evaluate(solver, "print value", work, arena, &exact, error));
    const struct plg_lqr_exact *q = plg_lqr_exact_of(exact);
    const struct plg_finite_exact *f = plg_finite_exact_of(exact);
    return q ? give(q->lqr->n, q->lqr->n, 1, q->P, arena, value, error)
             : give(1, f->mdp->states, 1, f->plain_V, arena, value, error);
}

GETTER(get_action_values)
{
    struct plg_exact *exact;
    PLG_TRY(evaluate(solver, "print q", work, arena, &exact, error));
    const struct plg_finite_exact *f = plg_finite_exact_of(exact);
    if (!f)
        return PLG_FAIL(error, PLG_INVALID, "print q needs a finite task");
    double *V = PLG_NEW(arena, double, f->mdp->states + 1);
    double *Q = PLG_NEW(arena, double, f->mdp->pairs);
    PLG_TRY(plg_arena_check(arena, "printing", error));
    plg_copy(f->mdp->states, f->plain_V, V);
    plg_bellman_back_up(f->mdp, exact->objective.gamma, V, Q);
    *value = (struct plg_matrix){f->mdp->states, f->mdp->actions, Q};
    return PLG_OK;
}

GETTER(get_occupancy)
{
    struct plg_exact *exact;
    PLG_TRY(evaluate(solver, "print occupancy", work, arena, &exact, error));
    const struct plg_lqr_exact *q = plg_lqr_exact_of(exact);
    const struct plg_finite_exact *f = plg_finite_exact_of(exact);
    const double scale = plg_fisher_scale(exact->objective.gamma);
    return q ? give(q->lqr->n, q->lqr->n, scale, q->X, arena, value, error)
             : give(1, f->mdp->states, scale, f->visits, arena, value, error);
}

GETTER(get_scaling)
{
    (void)work;
    const struct plg_setup *setup = plg_setup_of(solver);
    if (!plg_can_scale(&setup->params))
        return PLG_FAIL(error, PLG_INVALID, "this policy does not scale its observations");
    const struct plg_scaling scaling = plg_scaling_of(setup);
    const size_t size = setup->env->observation_size;
    double *rows = PLG_NEW(arena, double, 2 * size);
    PLG_TRY(plg_arena_check(arena, "printing", error));
    for (size_t k = 0; k < size; k++) {
        rows[2 * k] = scaling.observation_centre ? scaling.observation_centre[k] : 0;
        rows[2 * k + 1] = scaling.observation_scale ? scaling.observation_scale[k] : 1;
    }
    *value = (struct plg_matrix){size, 2, rows};
    return PLG_OK;
}

const struct plg_quantity plg_pg_quantities[] = {
    {"theta", "The current parameters θ.", get_theta},
    {"theta_out",
     "One of the iterates so far, drawn uniformly. It is the output of Algorithm 1 of Liu et al.",
     get_theta_out},
    {"u", "The last update's gradient estimate.", get_u},
    {"w", "The last update's direction, before the step rule.", get_w},
    {"fisher", "The Fisher matrix F at the current θ.", get_fisher},
    {"scaling",
     "For each observation, the centre that is taken from it and the factor that then multiplies "
     "it.",
     get_scaling},
    {"policy", "With a model: π(a|s), with a row for each state; on lqr, the gain K.", get_policy},
    {"value", "With a model: V(s); on lqr, the P of V(x) = −xᵀPx − c.", get_value},
    {"q", "On a finite task: Q(s,a), with a row for each state.", get_action_values},
    {"occupancy", "With a model: d(s); on lqr, the second moment of x under d.", get_occupancy},
    {0},
};
