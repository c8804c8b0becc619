/* Gaussian elimination of I − γP_π inside the model's envelope, as Grassmann, Taksar and Heyman
 * (1985) do it: a pivot is the sum of what leaves its state. Nothing is ever subtracted, so an
 * occupancy of 1e-100 is as accurate as one of 0.1, and a pivot is 0 only if the system is
 * singular. Indices here are ranks, and the entries are minus those of L and U. */
#include "base/vector.h"
#include "exact/bellman.h"

/* Elimination may cost this many operations a state and a transition, or else GMRES is quicker. */
static const double COST_PER_STATE = 1e4, COST_PER_TRANSITION = 50;
static const double MAX_ENTRIES = 3e7;

struct plg_factors {
    const struct plg_mdp *mdp;
    /* Row i of L has the columns from envelope[i] up to i. Row k of U has the columns that
     * `column` lists, which are those whose envelope reaches k. */
    uint32_t *lower_first, *upper_first, *column;
    double *lower, *upper, *pivot, *leak;
    double *row; /* 0 between calls */
};

static bool is_cheap(const struct plg_mdp *mdp, const uint32_t *opening)
{
    double cost = 0, entries = 0, open = 0;
    for (size_t k = 0; k < mdp->states; k++) {
        open += (double)opening[k] - 1;
        entries += open;
        cost += open * open;
    }
    return entries <= MAX_ENTRIES && cost <= COST_PER_STATE * (double)mdp->states +
                                                 COST_PER_TRANSITION * (double)mdp->transitions;
}

struct plg_factors *plg_factors_alloc(const struct plg_mdp *mdp, struct plg_arena *arena)
{
    const size_t n = mdp->states;
    struct plg_factors *f = PLG_NEW(arena, struct plg_factors, 1);
    uint32_t *lower_first = PLG_NEW(arena, uint32_t, n + 1);
    uint32_t *upper_first = PLG_NEW(arena, uint32_t, n + 1);
    if (arena->failed)
        return NULL;
    for (size_t i = 0; i < n; i++)
        upper_first[mdp->envelope[i]]++;
    if (!is_cheap(mdp, upper_first))
        return NULL;
    /* upper_first[k] becomes the end of row k, and filling the row counts it down to the start. */
    for (uint32_t k = 0, open = 0, end = 0; k <= n; k++) {
        open += k < n ? upper_first[k] - 1 : 0;
        upper_first[k] = end += open;
    }
    const size_t entries = upper_first[n];
    *f = (struct plg_factors){mdp,
                              lower_first,
                              upper_first,
                              PLG_NEW(arena, uint32_t, entries),
                              PLG_NEW(arena, double, entries),
                              PLG_NEW(arena, double, entries),
                              PLG_NEW(arena, double, n),
                              PLG_NEW(arena, double, n),
                              PLG_NEW(arena, double, n)};
    for (uint32_t i = 0; !arena->failed && i < n; i++) {
        lower_first[i + 1] = lower_first[i] + i - mdp->envelope[i];
        for (size_t k = mdp->envelope[i]; k < i; k++)
            f->column[--upper_first[k]] = i;
    }
    return f;
}

/* x += factor · (row k of U) */
static void add_upper_row(const struct plg_factors *f, size_t k, double factor, double *x)
{
    for (size_t j = f->upper_first[k]; j < f->upper_first[k + 1]; j++)
        x[f->column[j]] += factor * f->upper[j];
}

bool plg_factors_set(struct plg_factors *f, const struct plg_chain *chain)
{
    const struct plg_mdp *mdp = f->mdp;
    for (size_t i = 0; i < mdp->states; i++) {
        const size_t s = mdp->order[i];
        for (size_t k = chain->first[s]; k < chain->first[s + 1]; k++)
            f->row[mdp->rank[chain->next[k]]] += chain->weight[k];
        double leak = chain->leak[s], *lower = f->lower + f->lower_first[i];
        for (size_t k = mdp->envelope[i]; k < i; k++, lower++) {
            *lower = f->row[k] / f->pivot[k];
            f->row[k] = 0;
            leak += *lower * f->leak[k];
            if (*lower != 0)
                add_upper_row(f, k, *lower, f->row);
        }
        f->row[i] = 0;
        f->pivot[i] = f->leak[i] = leak;
        for (size_t j = f->upper_first[i]; j < f->upper_first[i + 1]; j++) {
            f->pivot[i] += f->upper[j] = f->row[f->column[j]];
            f->row[f->column[j]] = 0;
        }
        if (!(f->pivot[i] > 0))
            return false;
    }
    return true;
}

static void solve_forwards(const struct plg_factors *f, double *y)
{
    const size_t n = f->mdp->states;
    for (size_t i = 0; i < n; i++) {
        const size_t from = f->mdp->envelope[i];
        y[i] += plg_dot(i - from, f->lower + f->lower_first[i], y + from);
    }
    for (size_t k = n; k-- > 0;) {
        double sum = y[k];
        for (size_t j = f->upper_first[k]; j < f->upper_first[k + 1]; j++)
            sum += f->upper[j] * y[f->column[j]];
        y[k] = sum / f->pivot[k];
    }
}

static void solve_transposed(const struct plg_factors *f, double *y)
{
    const size_t n = f->mdp->states;
    for (size_t k = 0; k < n; k++) {
        y[k] /= f->pivot[k];
        add_upper_row(f, k, y[k], y);
    }
    for (size_t i = n; i-- > 0;) {
        const size_t from = f->mdp->envelope[i];
        plg_axpy(i - from, y[i], f->lower + f->lower_first[i], y + from);
    }
}

void plg_factors_solve(const struct plg_factors *f, bool transposed, const double *b, double *x)
{
    const struct plg_mdp *mdp = f->mdp;
    for (size_t i = 0; i < mdp->states; i++)
        f->row[i] = b[mdp->order[i]];
    (transposed ? solve_transposed : solve_forwards)(f, f->row);
    for (size_t i = 0; i < mdp->states; i++)
        x[mdp->order[i]] = f->row[i];
    plg_zero(mdp->states, f->row);
}
