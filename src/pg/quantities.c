/* What `print` can show of a policy-gradient run. */
#include "base/vector.h"
#include "pg/model.h"
#include "pg/reference.h"

static enum plg_status give_vector(const struct plg_solver *solver, const double *vector,
                                   struct plg_arena *arena, struct plg_matrix *value,
                                   struct plg_error *error)
{
    double *copy = PLG_NEW(arena, double, solver->dim);
    PLG_TRY(plg_arena_check(arena, "printing", error));
    plg_copy(solver->dim, vector, copy);
    *value = (struct plg_matrix){1, solver->dim, copy};
    return PLG_OK;
}

static enum plg_status require_update(const struct plg_solver *solver, const char *name,
                                      struct plg_error *error)
{
    return solver->update > 0 ? PLG_OK
                              : PLG_FAIL(error, PLG_INVALID,
                                         "there is no %s before the first update; type step", name);
}

#define GETTER(name)                                                                    \
    static enum plg_status name(struct plg_solver *solver, const struct plg_work *work, \
                                struct plg_arena *arena, struct plg_matrix *value,      \
                                struct plg_error *error)

GETTER(get_theta)
{
    (void)work;
    return give_vector(solver, solver->theta, arena, value, error);
}

GETTER(get_theta_out)
{
    (void)work;
    return give_vector(solver, plg_pg_of(solver)->theta_out, arena, value, error);
}

GETTER(get_u)
{
    (void)work;
    PLG_TRY(require_update(solver, "u", error));
    return give_vector(solver, plg_pg_of(solver)->u, arena, value, error);
}

GETTER(get_w)
{
    (void)work;
    PLG_TRY(require_update(solver, "w", error));
    return give_vector(solver, plg_pg_of(solver)->w, arena, value, error);
}

GETTER(get_fisher)
{
    const size_t dim = solver->dim;
    if (dim > PLG_DIRECT_MAX_DIM)
        return PLG_FAIL(error, PLG_TOO_LARGE,
                        "F is printed for at most %d parameters, and this policy has %zu",
                        PLG_DIRECT_MAX_DIM, dim);
    if (plg_solver_exact(solver))
        return plg_get_exact_fisher(solver, work, arena, value, error);
    struct plg_reference *reference;
    PLG_TRY(plg_reference_draw(plg_pg_of(solver), solver->theta, solver->update, work, arena,
                               &reference, error));
    double *matrix = PLG_NEW(arena, double, dim *dim);
    plg_subproblem_allow_direct(&reference->subproblem, arena);
    PLG_TRY(plg_arena_check(arena, "the Fisher matrix", error));
    reference->subproblem.cancel = work->cancel;
    plg_subproblem_matrix(&reference->subproblem, matrix);
    PLG_TRY(plg_work_check(work, error));
    for (size_t i = 0; i < dim; i++)
        for (size_t j = 0; j < i; j++)
            matrix[i * dim + j] = matrix[j * dim + i];
    *value = (struct plg_matrix){dim, dim, matrix};
    return PLG_OK;
}

const struct plg_quantity plg_pg_quantities[] = {
    {"theta", "The current parameters θ.", get_theta},
    {"theta_out", "Algorithm 1's output: one of the iterates so far, drawn uniformly.",
     get_theta_out},
    {"u", "The last update's gradient estimate.", get_u},
    {"w", "The last update's direction, before the step rule.", get_w},
    {"fisher", "The Fisher matrix F at the current θ.", get_fisher},
    {"policy", "With a model: π(a|s), with a row for each state; on lqr, the gain K.",
     plg_get_policy},
    {"value", "With a model: V(s); on lqr, the P of V(x) = −xᵀPx − c.", plg_get_value},
    {"q", "On a finite task: Q(s,a), with a row for each state.", plg_get_action_values},
    {"occupancy", "With a model: d(s); on lqr, the second moment of x under d.", plg_get_occupancy},
    {0},
};
