/* natural: the regression that gives w ≈ F⁻¹v, and the run's solver for it. */
#include "base/vector.h"
#include "pg/operations.h"

static void fill_rows(void *context, const struct plg_rows *rows)
{
    const struct plg_fisher *fisher = context;
    const struct plg_visits *visits = fisher->regression.visits;
    const struct plg_samples part = plg_samples_part(&visits->samples, rows->first, rows->count);
    const struct plg_row_request request = {fisher->regression.kind, visits->signs + rows->first,
                                            rows->data, rows->stride, rows->offsets};
    fisher->policy->policy->kernels->rows(fisher->policy, &part, &request, fisher->scratch);
}

static void multiply_rows(void *context, const float *y, const float *v, double *out)
{
    struct plg_fisher *fisher = context;
    const struct plg_visits *visits = fisher->regression.visits;
    struct plg_row_product product = {
        fisher->regression.kind, visits->signs, visits->weight, y, v, .again = fisher->multiplied};
    product.sum = out;
    struct plg_frozen policy = *fisher->policy;
    policy.cancel = fisher->subproblem.cancel;
    policy.policy->kernels->row_product(&policy, &visits->samples, &product, fisher->row_scratch);
    fisher->multiplied = true;
}

struct plg_fisher plg_fisher_alloc(struct plg_scratch *scratch, size_t most_visits,
                                   struct plg_arena *arena)
{
    const struct plg_policy *policy = &scratch->setup->policy;
    return (struct plg_fisher){
        .subproblem = plg_subproblem_alloc(policy->dim, policy->row_width, most_visits, arena),
        .scratch = scratch->policy,
        .row_scratch = policy->kernels->row_product
                           ? policy->kernels->alloc_row_scratch(policy, most_visits, arena)
                           : NULL};
}

void plg_fisher_pose(struct plg_fisher *fisher, const struct plg_frozen *policy,
                     struct plg_regression regression)
{
    struct plg_subproblem *problem = &fisher->subproblem;
    fisher->policy = policy;
    fisher->regression = regression;
    fisher->multiplied = false;
    problem->count = regression.visits->samples.count;
    problem->weight = regression.visits->weight;
    problem->y = regression.y;
    problem->b = regression.b;
    problem->damping = regression.damping * regression.visits->live_share;
    problem->fill = fill_rows;
    problem->product = fisher->row_scratch ? multiply_rows : NULL;
    problem->context = fisher;
    problem->cancel = policy->cancel;
    plg_subproblem_pose(problem);
}

enum plg_status plg_solve_closely(struct plg_subproblem *problem, const struct plg_work *work,
                                  double *w, struct plg_error *error)
{
    struct plg_solution solution;
    PLG_TRY(plg_solve_cg(problem, 500, 1e-5, work, w, &solution, error));
    if (solution.residual > 0.01)
        plg_scale(problem->dim, NAN, w);
    return PLG_OK;
}

enum plg_status plg_natural_start(struct plg_natural *natural, struct plg_scratch *scratch,
                                  size_t most_visits, struct plg_arena *arena,
                                  struct plg_error *error)
{
    const struct plg_pg_params *params = &scratch->setup->params;
    const size_t dim = scratch->setup->dim;
    const size_t iterations[PLG_SOLVER_NONE + 1] = {[PLG_SOLVER_SGD] = params->sgd_iters,
                                                    [PLG_SOLVER_CG] = params->cg_iters,
                                                    [PLG_SOLVER_SKETCH] = params->sketch_iters};
    *natural = (struct plg_natural){.setup = scratch->setup,
                                    .fisher = plg_fisher_alloc(scratch, most_visits, arena),
                                    .iterations = iterations[params->solver],
                                    .product = PLG_NEW(arena, double, dim)};
    if (params->solver == PLG_SOLVER_SKETCH)
        plg_sketched_init(&natural->sketched, params->sketch, params->sketch_size, dim, most_visits,
                          arena);
    if (params->solver == PLG_SOLVER_DIRECT) {
        if (dim > PLG_DIRECT_MAX_DIM)
            return PLG_FAIL(
                error, PLG_TOO_LARGE,
                "solver=direct takes at most %d parameters, and this policy has %zu; use solver=cg",
                PLG_DIRECT_MAX_DIM, dim);
        plg_subproblem_allow_direct(&natural->fisher.subproblem, arena);
    }
    return plg_arena_check(arena, "these settings", error);
}

static enum plg_status run_solver(struct plg_natural *natural, struct plg_key key, double *w,
                                  const struct plg_work *work, struct plg_error *error)
{
    const struct plg_pg_params *params = &natural->setup->params;
    struct plg_subproblem *problem = &natural->fisher.subproblem;
    const size_t iterations = natural->iterations;
    switch (params->solver) {
    case PLG_SOLVER_SGD:
        return plg_solve_sgd(problem, iterations, params->sgd_alpha.number, key, work, w,
                             &natural->solution, error);
    case PLG_SOLVER_CG:
        return plg_solve_cg(problem, iterations, 1e-6, work, w, &natural->solution, error);
    case PLG_SOLVER_SKETCH:
        return plg_solve_sketched(problem, &natural->sketched, iterations, key, work, w,
                                  &natural->solution, error);
    case PLG_SOLVER_DIRECT:
    case PLG_SOLVER_NONE:
        break;
    }
    return plg_solve_direct(problem, w, error);
}

enum plg_status plg_natural(struct plg_natural *natural, struct plg_key key, double *w,
                            const struct plg_work *work, struct plg_error *error)
{
    const struct plg_pg_params *params = &natural->setup->params;
    struct plg_subproblem *problem = &natural->fisher.subproblem;
    const size_t dim = problem->dim;
    double *product = natural->product;
    PLG_TRY(run_solver(natural, key, w, work, error));
    if (!plg_all_finite(dim, w))
        return PLG_FAIL(error, PLG_DIVERGED, "the subproblem's solution is not finite; try %s",
                        params->solver == PLG_SOLVER_SGD ? "a smaller sgd_alpha" : "more damping");
    plg_subproblem_apply(problem, w, product);
    /* TRPO's first try is sized by the damped matrix, as in rllab. */
    const double damping = params->line_search ? problem->damping : 0;
    natural->curvature = (plg_dot(dim, w, product) + damping * plg_dot(dim, w, w)) /
                         natural->fisher.regression.visits->live_share;
    plg_axpy(dim, problem->damping, w, product);
    const double left = plg_distance(dim, product, problem->right_side);
    natural->residual = left == 0 ? 0 : left / plg_norm(dim, problem->right_side);
    return PLG_OK;
}
