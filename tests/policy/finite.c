/* The rows of a finite policy's table, against long doubles. */
#include "policy/finite.h"

#include <float.h>

#include "support/support.h"

static void expect_softmax(size_t count, const double *logits, const double *pi,
                           const double *log_pi)
{
    double largest = logits[0];
    long double total = 0;
    for (size_t a = 0; a < count; a++)
        largest = fmax(largest, logits[a]);
    for (size_t a = 0; a < count; a++)
        total += expl(logits[a] - largest);
    for (size_t a = 0; a < count; a++) {
        const long double expected = (long double)(logits[a] - largest) - logl(total);
        const long double p = expl(logits[a] - largest) / total;
        cr_assert(fabsl(pi[a] - p) <= 4 * DBL_EPSILON * p + DBL_TRUE_MIN, "%g, not %Lg", pi[a], p);
        cr_assert(fabsl(log_pi[a] - expected) <= 4 * DBL_EPSILON * (1 - expected));
    }
}

Test(finite, an_update_fills_only_the_rows_that_it_visits)
{
    struct plg_pg *pg = test_pg("garnet", "pg", "states=2000 actions=3 N=2 H=20");
    test_iterate(pg, 5);
    const struct plg_table *table = pg->batch.policy.data;
    size_t filled = 0;
    for (size_t s = 0; s < 2000; s++)
        filled += table->marks[s] != 0;
    cr_expect(filled > 0 && filled < 200, "%zu rows", filled);
    table = plg_table_of(&pg->batch.policy);
    for (size_t s = 0; s < 2000; s++)
        expect_softmax(3, pg->theta_before + 3 * s, table->probability + 3 * s,
                       table->log_probability + 3 * s);
    plg_solver_free(&pg->solver);
}
