#include "probe/path.h"

#include <lapacke.h>

#include "base/vector.h"

enum { MOST_PARAMETERS = 800 };

/* A misfit below this share of the values' size is rounding, and so is such an eigenvalue. */
static const double MISFIT_ROUNDING = 1e-11, EIGENVALUE_ROUNDING = 1e-13;

bool plg_fisher_is_always_singular(const struct plg_setup *setup)
{
    const struct plg_mdp *mdp = setup->env->mdp;
    return mdp && setup->dim > mdp->pairs - mdp->states;
}

enum plg_status plg_path_start(struct plg_path *path, const struct plg_setup *setup,
                               const struct plg_work *work, struct plg_arena *arena,
                               struct plg_error *error)
{
    *path = (struct plg_path){.mu_F = NAN, .w_star = PLG_NEW(arena, double, setup->dim)};
    return plg_comparator_start(&path->comparator, &setup->policy, setup->params.gamma, work, arena,
                                error);
}

enum plg_status plg_path_start_fisher(struct plg_path *path, const struct plg_setup *setup,
                                      struct plg_arena *arena, struct plg_error *error)
{
    const size_t dim = setup->dim;
    if (plg_fisher_is_always_singular(setup))
        return PLG_FAIL(
            error, PLG_DIVERGED,
            "this policy's F is singular at every θ, so μ_F is 0. " PLG_WHERE_FISHER_SPEAKS);
    if (dim > MOST_PARAMETERS)
        return PLG_FAIL(error, PLG_DIVERGED, "μ_F is found for up to %d parameters, not %zu",
                        MOST_PARAMETERS, dim);
    path->eigenvalues = PLG_NEW(arena, double, dim);
    path->eigenvectors = PLG_NEW(arena, double, (dim * dim));
    return plg_arena_check(arena, "the Fisher matrix", error);
}

enum plg_status plg_path_add_fisher(struct plg_path *path, uint32_t iterate,
                                    struct plg_error *error)
{
    struct plg_exact *exact = &path->comparator.truth->exact;
    const lapack_int dim = (lapack_int)exact->policy->dim;
    double *values = path->eigenvalues;
    plg_zero(exact->policy->dim, values);
    plg_exact_fisher(exact, values, path->eigenvectors);
    if (LAPACKE_dsyev(LAPACK_COL_MAJOR, 'V', 'L', dim, path->eigenvectors, dim, values) != 0 ||
        !(values[0] > EIGENVALUE_ROUNDING * values[dim - 1]))
        return PLG_FAIL(error, PLG_DIVERGED, "F is singular at iterate %u, so μ_F is 0%s", iterate,
                        iterate ? "; `at=` can stop before that" : ". " PLG_WHERE_FISHER_SPEAKS);
    path->mu_F = fmin(path->mu_F, values[0]);
    return PLG_OK;
}

enum plg_status plg_path_add(struct plg_path *path, const struct plg_solver *solver,
                             const struct plg_work *work, struct plg_error *error)
{
    const struct plg_comparator *comparator = &path->comparator;
    struct plg_finite_exact *f = comparator->truth;
    PLG_TRY(plg_exact_direction(&f->exact, solver->theta, 0, path->w_star, work, error));
    path->gap = plg_comparator_gap(comparator);
    if (solver->update == 0) {
        path->first_gap = path->gap;
        path->first_kl = plg_comparator_kl(comparator);
    }
    const double bias = plg_comparator_bias(comparator, path->w_star);
    if (sqrt(bias) > MISFIT_ROUNDING * f->mdp->reward_bound / (1 - f->exact.objective.gamma))
        path->largest_bias = fmax(path->largest_bias, bias);
    return PLG_OK;
}

double plg_path_floor(const struct plg_path *path)
{
    return sqrt(path->largest_bias) / (1 - path->comparator.truth->exact.objective.gamma);
}

double plg_path_solver_error(const struct plg_path *path, const double *w, const double *u)
{
    const size_t dim = path->comparator.truth->exact.policy->dim;
    double sum = 0;
    for (size_t i = 0; i < dim; i++) {
        const double *axis = path->eigenvectors + i * dim;
        const double miss = plg_dot(dim, axis, w) - plg_dot(dim, axis, u) / path->eigenvalues[i];
        sum += miss * miss;
    }
    return sum;
}
