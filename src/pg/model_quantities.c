/* What `print` can show where there is a model. */
#include "base/vector.h"
#include "exact/lqr.h"
#include "pg/model.h"

static enum plg_status give(size_t rows, size_t columns, double factor, const double *values,
                            struct plg_arena *arena, struct plg_matrix *value,
                            struct plg_error *error)
{
    double *copy = PLG_NEW(arena, double, rows *columns);
    PLG_TRY(plg_arena_check(arena, "printing", error));
    plg_axpy(rows * columns, factor, values, copy);
    *value = (struct plg_matrix){rows, columns, copy};
    return PLG_OK;
}

enum plg_status plg_get_policy(struct plg_solver *solver, const struct plg_work *work,
                               struct plg_arena *arena, struct plg_matrix *value,
                               struct plg_error *error)
{
    (void)work;
    const struct plg_pg *pg = plg_pg_of(solver);
    const struct plg_env *env = pg->params.env;
    if (!env->states)
        PLG_TRY(plg_require_model(solver, "print policy", error));
    if (env->lqr)
        return give(env->lqr->m, env->lqr->n, 1, solver->theta, arena, value, error);
    struct plg_frozen frozen = plg_frozen_alloc(&pg->policy, arena);
    PLG_TRY(plg_arena_check(arena, "printing", error));
    pg->policy.kernels->freeze(&frozen, solver->theta, pg->scratch);
    const struct plg_table *table = frozen.data;
    *value = (struct plg_matrix){env->states, env->actions, table->probability};
    return PLG_OK;
}

static enum plg_status evaluate(struct plg_solver *solver, const char *what,
                                const struct plg_work *work, struct plg_error *error)
{
    PLG_TRY(plg_require_model(solver, what, error));
    return plg_exact_gradient(plg_solver_exact(solver), solver->theta, work, error);
}

enum plg_status plg_get_value(struct plg_solver *solver, const struct plg_work *work,
                              struct plg_arena *arena, struct plg_matrix *value,
                              struct plg_error *error)
{
    PLG_TRY(evaluate(solver, "print value", work, error));
    const struct plg_lqr_exact *q = plg_lqr_exact_of(plg_solver_exact(solver));
    const struct plg_finite_exact *f = plg_finite_exact_of(plg_solver_exact(solver));
    return q ? give(q->lqr->n, q->lqr->n, 1, q->P, arena, value, error)
             : give(1, f->mdp->states, 1, f->plain_V, arena, value, error);
}

enum plg_status plg_get_action_values(struct plg_solver *solver, const struct plg_work *work,
                                      struct plg_arena *arena, struct plg_matrix *value,
                                      struct plg_error *error)
{
    PLG_TRY(evaluate(solver, "print q", work, error));
    const struct plg_finite_exact *f = plg_finite_exact_of(plg_solver_exact(solver));
    if (!f)
        return PLG_FAIL(error, PLG_INVALID, "print q needs a finite task");
    double *V = PLG_NEW(arena, double, f->mdp->states + 1);
    double *Q = PLG_NEW(arena, double, f->mdp->pairs);
    PLG_TRY(plg_arena_check(arena, "printing", error));
    plg_copy(f->mdp->states, f->plain_V, V);
    plg_bellman_back_up(f->mdp, f->exact.objective.gamma, V, Q);
    *value = (struct plg_matrix){f->mdp->states, f->mdp->actions, Q};
    return PLG_OK;
}

enum plg_status plg_get_occupancy(struct plg_solver *solver, const struct plg_work *work,
                                  struct plg_arena *arena, struct plg_matrix *value,
                                  struct plg_error *error)
{
    PLG_TRY(evaluate(solver, "print occupancy", work, error));
    struct plg_exact *exact = plg_solver_exact(solver);
    const struct plg_lqr_exact *q = plg_lqr_exact_of(exact);
    const struct plg_finite_exact *f = plg_finite_exact_of(exact);
    const double scale = plg_fisher_scale(exact->objective.gamma);
    return q ? give(q->lqr->n, q->lqr->n, scale, q->X, arena, value, error)
             : give(1, f->mdp->states, scale, f->visits, arena, value, error);
}

enum plg_status plg_get_exact_fisher(struct plg_solver *solver, const struct plg_work *work,
                                     struct plg_arena *arena, struct plg_matrix *value,
                                     struct plg_error *error)
{
    const size_t dim = solver->dim;
    double *unit = PLG_NEW(arena, double, dim), *F = PLG_NEW(arena, double, dim *dim);
    PLG_TRY(plg_arena_check(arena, "the Fisher matrix", error));
    PLG_TRY(evaluate(solver, "print fisher", work, error));
    plg_exact_fisher(plg_solver_exact(solver), unit, F);
    *value = (struct plg_matrix){dim, dim, F};
    return PLG_OK;
}
