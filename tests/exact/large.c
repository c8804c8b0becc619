/* Models that are large enough to strain each solver, against closed forms and value iteration. */
#include "exact/fixture.h"
#include "support/quad.h"

/* From S in one corner to G in the other. A share of the cells between is drawn from `clutter`. */
static void open_map(struct fixture *f, size_t rows, size_t columns, const char *clutter,
                     double share, const char *options)
{
    const size_t length = rows * (columns + 1);
    char *map = calloc(length + 1, 1);
    cr_assert_not_null(map);
    struct plg_stream stream = case_stream(1);
    for (size_t i = 0; i < length; i++) {
        const size_t column = i % (columns + 1);
        const bool free =
            i < columns || column + 1 == columns || plg_stream_uniform(&stream) >= share;
        map[i] = (char)(column == columns ? '\n'
                        : free            ? '.'
                                          : clutter[plg_stream_below(&stream, strlen(clutter))]);
    }
    map[0] = 'S';
    map[length - 2] = 'G';
    MUST(try_task(&plg_task_grid, "f", map, options, f));
    free(map);
    cr_assert(plg_elimination_pays(f->mdp, &f->mdp->fronts, 0));
}

/* Between opposite corners of a square of unit resistors, from the Laplacian's eigenvectors. */
static double resistance(size_t side)
{
    const double n = (double)side, angle = acos(0) / n;
    double sum = 0;
    for (size_t i = 0; i < side; i++)
        for (size_t j = 1 - i % 2; j < side; j += 2) {
            const double x = pow(sin(angle * (double)i), 2), y = pow(sin(angle * (double)j), 2);
            sum += (i ? 2 : 1) * (j ? 2 : 1) * (1 - x) * (1 - y) / (x + y);
        }
    return sum / (n * n);
}

/* A walk there and back takes the sum of the degrees times the resistance. */
Test(large, a_random_walk_crosses_an_open_map_in_half_its_commute_time)
{
    enum { SIDE = 160 };
    struct fixture f;
    open_map(&f, SIDE, SIDE, "", 0, "step_reward=-1 goal_reward=-1");
    cr_expect_lt(f.mdp->fronts.entries, 80 * f.mdp->states);
    use_policy(&f, PLG_POLICY_TABULAR, (struct plg_objective){.gamma = 1}, 0);
    const double steps = 2 * SIDE * SIDE * resistance(SIDE);
    MUST(plg_exact_gradient(f.exact, f.theta, &alone, &fault));
    cr_expect_float_eq(f.exact->J / steps, -1, 1e-11);
    cr_expect_float_eq(f.exact->live / steps, 1, 1e-11);
    cr_expect_float_eq(optimum_of(&f, false), -2 * (SIDE - 1), 1e-9);
    close_fixture(&f);
}

Test(large, cliffs_all_over_a_map_add_little_fill)
{
    struct fixture f;
    open_map(&f, 150, 150, "C", 0.02, NULL);
    cr_expect_lt(f.mdp->fronts.entries, 80 * f.mdp->states);
    close_fixture(&f);
}

Test(large, values_that_underflow_along_a_corridor_are_left_alone)
{
    struct fixture f;
    open_map(&f, 1, 20000, "", 0, "slip=0.2");
    use_policy(&f, PLG_POLICY_TABULAR, (struct plg_objective){.gamma = 0.9}, 0);
    cr_expect_eq(optimum_of(&f, false), 0);
    const double gamma = 0.999, each = 0.8 * gamma / (1 - 0.2 * gamma);
    use_policy(&f, PLG_POLICY_TABULAR, (struct plg_objective){.gamma = gamma}, 0);
    cr_expect_float_eq(optimum_of(&f, false) * gamma / pow(each, 19999), 1, 1e-9);
    close_fixture(&f);
}

/* Under `pi`, or the best policy if that is NULL, until no value moves. */
static double iterate_values(struct fixture *f, double gamma, const double *pi)
{
    const struct plg_mdp *mdp = f->mdp;
    double *V = doubles(f, mdp->states + 1);
    for (bool moved = true; moved;) {
        moved = false;
        for (size_t s = mdp->states; s-- > 0;) {
            double value = pi ? 0 : -INFINITY;
            for (size_t pair = s * mdp->actions; pair < (s + 1) * mdp->actions; pair++) {
                double Q = 0;
                for (size_t k = mdp->first[pair]; k < mdp->first[pair + 1]; k++)
                    Q += mdp->probability[k] * (mdp->reward[k] + gamma * V[mdp->next[k]]);
                value = pi ? value + pi[pair] * Q : Q > value ? Q : value;
            }
            moved |= mdp->reachable[s] && fabs(value - V[s]) > 1e-14 * fabs(value);
            V[s] = value;
        }
    }
    return V[0];
}

Test(large, cluttered_slippery_maps_have_the_values_of_value_iteration)
{
    const struct {
        const char *clutter, *options;
        double gamma;
    } cases[] = {{"#H", "slip=0.3", 0.9},
                 {"#HC", "slip=0.2 step_reward=-0.01 hole_reward=-1", 0.98},
                 {"#H", "slip=0.5 step_reward=-1 hole_reward=-500", 1}};
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++) {
        struct fixture f;
        const double gamma = cases[i].gamma;
        open_map(&f, 30, 45, cases[i].clutter, 0.15, cases[i].options);
        use_policy(&f, PLG_POLICY_TABULAR, (struct plg_objective){.gamma = gamma}, 1);
        MUST(plg_exact_gradient(f.exact, f.theta, &alone, &fault));
        const struct plg_finite_exact *finite = plg_finite_exact_of(f.exact);
        const double *pi = finite->table->probability, J = iterate_values(&f, gamma, pi);
        double by_visits = 0;
        for (size_t pair = 0; pair < f.mdp->pairs; pair++)
            by_visits +=
                finite->visits[pair / f.mdp->actions] * pi[pair] * f.mdp->mean_reward[pair];
        cr_expect_float_eq(f.exact->J / J, 1, 1e-10, "case %zu", i);
        cr_expect_float_eq(by_visits / J, 1, 1e-10, "case %zu", i);
        cr_expect_float_eq(optimum_of(&f, false) / iterate_values(&f, gamma, NULL), 1, 1e-10,
                           "case %zu", i);
        close_fixture(&f);
    }
}

/* Each state has one successor, so the values lie on long paths that end in cycles. */
Test(large, the_best_policy_of_a_deterministic_garnet_earns_its_value)
{
    const double gamma = 0.9999;
    struct fixture f;
    open_task(&f, &plg_task_garnet, "states=4000 actions=2 branching=1");
    struct plg_best best;
    MUST(plg_best_find(f.mdp, (struct plg_objective){.gamma = gamma}, false, &f.arena, &best,
                       &alone, &fault));
    cr_assert_null(best.values.bellman.factors);
    double *visits = doubles(&f, f.mdp->states), by_visits = 0;
    MUST(plg_values_visits(&best.values, visits, &alone, &fault));
    const double *V = best.values.V, *reward = f.mdp->reward;
    for (size_t s = 0, pair = 0; s < f.mdp->states; s++, pair += 2) {
        const double top = fmax(reward[pair] + gamma * V[f.mdp->next[pair]],
                                reward[pair + 1] + gamma * V[f.mdp->next[pair + 1]]);
        cr_assert_float_eq(top / V[s], 1, 1e-11);
        by_visits += visits[s] * plg_dot(2, best.pi + pair, reward + pair);
    }
    cr_expect_float_eq(by_visits / best.J, 1, 1e-9);
    close_fixture(&f);
}

/* The weights span many orders, so conjugate gradients go on past the forming of F. */
Test(large, a_log_linear_direction_on_a_map_solves_its_equations)
{
    struct fixture f;
    open_map(&f, 55, 55, "#", 0.1, "step_reward=-1");
    use_policy(&f, PLG_POLICY_LOG_LINEAR, (struct plg_objective){.gamma = 0.999}, 0);
    double *w = doubles(&f, f.dim), *product = doubles(&f, f.dim);
    MUST(plg_exact_natural(f.exact, f.theta, 0, w, &alone, &fault));
    f.exact->model->fisher_times(f.exact, w, product);
    cr_expect_lt(plg_distance(f.dim, product, f.exact->gradient),
                 1e-9 * plg_norm(f.dim, f.exact->gradient));
    close_fixture(&f);
}
