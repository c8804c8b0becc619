/* Gaussian elimination of I − γP_π, one dense front at a time (Duff and Reid, 1983). A pivot is the
 * sum of what leaves its state, as Grassmann, Taksar and Heyman (1985) have it. Every entry off the
 * diagonal is negative, so nothing ever cancels: an occupancy of 1e-100 is as accurate as one of
 * 0.1, and a pivot is 0 only if the system is singular. Indices here are ranks. */
#include "base/pages.h"
#include "base/vector.h"
#include "exact/bellman.h"

/* Pivots are taken so many at a time. Below the other two sizes, a call to BLAS does not pay. */
enum { PANEL = 16, SHORT_ROW = 16, SMALL_PRODUCT = 512 };

struct plg_factors {
    const struct plg_mdp *mdp;
    double *entries;
    double *spares; /* 0 between calls */
    double *y;      /* [rank]: the leaks while it eliminates, and the solution while it solves */
    double *local;  /* y on one front */
};

/* A front's share of the factors. `top` is pivots × width, and `side` is borders × pivots. */
struct front_block {
    size_t pivots, borders, width;
    const struct plg_mdp_border *border;
    double *top, *side, *corner, *y;
};

static struct front_block block_of(const struct plg_factors *f, size_t index)
{
    const struct plg_mdp_front *front = &f->mdp->fronts.fronts[index];
    const size_t width = front->pivots + front->borders;
    double *top = f->entries + front->first_entry;
    return (struct front_block){front->pivots,
                                front->borders,
                                width,
                                f->mdp->fronts.borders + front->first_border,
                                top,
                                top + front->pivots * width,
                                f->spares + front->first_spare,
                                f->y + front->first};
}

struct plg_factors *plg_factors_alloc(const struct plg_mdp *mdp, struct plg_arena *arena)
{
    struct plg_factors *f = PLG_NEW(arena, struct plg_factors, 1);
    if (f)
        *f = (struct plg_factors){mdp, PLG_NEW_FILLED(arena, double, mdp->fronts.entries),
                                  PLG_NEW(arena, double, mdp->fronts.spares),
                                  PLG_NEW(arena, double, mdp->states),
                                  PLG_NEW(arena, double, mdp->fronts.widest)};
    return f;
}

static inline double dot(size_t n, const double *x, const double *y)
{
    if (n > SHORT_ROW)
        return plg_dot(n, x, y);
    double sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += x[i] * y[i];
    return sum;
}

/* y −= a x */
static inline void take(size_t n, double a, const double *restrict x, double *restrict y)
{
    if (a == 0)
        return;
    if (n > SHORT_ROW)
        plg_axpy(n, -a, x, y);
    else
        for (size_t i = 0; i < n; i++)
            y[i] -= a * x[i];
}

/* A matrix by rows, with `step` from one to the next. */
struct rows {
    double *at;
    size_t step;
};

/* c −= a b, where c is m × n and b is k × n. */
static void take_product(size_t m, size_t n, size_t k, struct rows a, struct rows b, struct rows c)
{
    if (m * n * k > SMALL_PRODUCT) {
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, (blasint)m, (blasint)n, (blasint)k,
                    -1, a.at, (blasint)a.step, b.at, (blasint)b.step, 1, c.at, (blasint)c.step);
        return;
    }
    for (size_t i = 0; n > 0 && i < m; i++)
        for (size_t j = 0; j < k; j++)
            take(n, a.at[i * a.step + j], b.at + j * b.step, c.at + i * c.step);
}

/* Turns a row's entries in the columns `from` up to `to` into multipliers, and takes those
 * multiples of the pivots' rows from it, as far as the column `end`. */
static inline void reduce(const struct front_block *b, size_t from, size_t to, size_t end,
                          double *row)
{
    for (size_t k = from; k < to; k++) {
        const double *above = b->top + k * b->width;
        if (row[k] != 0)
            take(end - k - 1, row[k] /= above[k], above + k + 1, row + k + 1);
    }
}

/* The same for `count` rows below a panel, as far as the column `end`. */
static void reduce_rows(const struct front_block *b, size_t from, size_t to, size_t end,
                        size_t count, struct rows rows)
{
    for (size_t i = 0; i < count; i++)
        reduce(b, from, to, to, rows.at + i * rows.step);
    take_product(count, end - to, to - from, (struct rows){rows.at + from, rows.step},
                 (struct rows){b->top + from * b->width + to, b->width},
                 (struct rows){rows.at + to, rows.step});
}

static bool eliminate(const struct front_block *b, double *leaks)
{
    const size_t pivots = b->pivots, width = b->width;
    const struct rows side = {b->side, pivots};
    for (size_t from = 0; from < pivots; from += PANEL) {
        const size_t to = plg_min(from + PANEL, pivots);
        for (size_t i = from; i < to; i++) {
            double *row = b->top + i * width;
            reduce(b, from, i, width, row);
            double pivot = b->y[i] -= dot(i, row, b->y);
            for (size_t j = i + 1; j < width; j++)
                pivot -= row[j];
            if (!((row[i] = pivot) > 0))
                return false;
        }
        reduce_rows(b, from, to, width, pivots - to, (struct rows){b->top + to * width, width});
        reduce_rows(b, from, to, pivots, b->borders, side);
    }
    for (size_t i = 0; i < b->borders; i++)
        leaks[b->border[i].rank] -= dot(pivots, b->side + i * pivots, b->y);
    take_product(b->borders, b->borders, pivots, side, (struct rows){b->top + pivots, width},
                 (struct rows){b->corner, b->borders});
    return true;
}

/* Moves what the elimination has left among the border's states into the parent's front. */
static void pass_on(const struct front_block *b, const struct front_block *parent)
{
    const struct plg_mdp_border *border = b->border;
    const size_t count = b->borders, pivots = parent->pivots;
    size_t split = 0;
    while (split < count && border[split].in_parent < pivots)
        split++;
    for (size_t i = 0; i < count; i++) {
        const size_t row = border[i].in_parent;
        const double *from = b->corner + i * count;
        double *left =
            i < split ? parent->top + row * parent->width : parent->side + (row - pivots) * pivots;
        double *right =
            i < split ? left + pivots : parent->corner + (row - pivots) * parent->borders;
        for (size_t j = 0; j < split; j++)
            left[border[j].in_parent] += from[j];
        for (size_t j = split; j < count; j++)
            right[border[j].in_parent - pivots] += from[j];
    }
    plg_zero(count * count, b->corner);
}

bool plg_factors_set(struct plg_factors *f, const struct plg_chain *chain,
                     const struct plg_work *work)
{
    const struct plg_mdp *mdp = f->mdp;
    const struct plg_mdp_fronts *fronts = &mdp->fronts;
    plg_zero(fronts->entries, f->entries);
    for (size_t k = 0; k < chain->first[mdp->states]; k++)
        f->entries[chain->entry[k]] -= chain->weight[k];
    for (size_t i = 0; i < mdp->states; i++)
        f->y[i] = chain->leak[mdp->order[i]];
    for (size_t index = fronts->count; index-- > 0;) {
        const struct front_block b = block_of(f, index);
        if (plg_cancelled(work->cancel) || !eliminate(&b, f->y)) {
            plg_zero(fronts->spares, f->spares);
            return false;
        }
        if (b.borders > 0) {
            const struct front_block parent = block_of(f, fronts->fronts[index].parent);
            pass_on(&b, &parent);
        }
    }
    return true;
}

static void gather(const struct plg_factors *f, const struct front_block *b)
{
    for (size_t i = 0; i < b->pivots; i++)
        f->local[i] = b->y[i];
    for (size_t i = 0; i < b->borders; i++)
        f->local[b->pivots + i] = f->y[b->border[i].rank];
}

static void solve_forwards(const struct plg_factors *f)
{
    const size_t count = f->mdp->fronts.count;
    for (size_t index = count; index-- > 0;) {
        const struct front_block b = block_of(f, index);
        for (size_t i = 1; i < b.pivots; i++)
            b.y[i] -= dot(i, b.top + i * b.width, b.y);
        for (size_t i = 0; i < b.borders; i++)
            f->y[b.border[i].rank] -= dot(b.pivots, b.side + i * b.pivots, b.y);
    }
    for (size_t index = 0; index < count; index++) {
        const struct front_block b = block_of(f, index);
        gather(f, &b);
        for (size_t i = b.pivots; i-- > 0;) {
            const double *row = b.top + i * b.width;
            b.y[i] = f->local[i] =
                (b.y[i] - dot(b.width - i - 1, row + i + 1, f->local + i + 1)) / row[i];
        }
    }
}

static void solve_transposed(const struct plg_factors *f)
{
    const size_t count = f->mdp->fronts.count;
    for (size_t index = count; index-- > 0;) {
        const struct front_block b = block_of(f, index);
        gather(f, &b);
        for (size_t i = 0; i < b.pivots; i++) {
            const double *row = b.top + i * b.width;
            b.y[i] = f->local[i] / row[i];
            take(b.width - i - 1, b.y[i], row + i + 1, f->local + i + 1);
        }
        for (size_t i = 0; i < b.borders; i++)
            f->y[b.border[i].rank] = f->local[b.pivots + i];
    }
    for (size_t index = 0; index < count; index++) {
        const struct front_block b = block_of(f, index);
        for (size_t i = 0; i < b.borders; i++)
            take(b.pivots, f->y[b.border[i].rank], b.side + i * b.pivots, b.y);
        for (size_t i = b.pivots; i-- > 1;)
            take(i, b.y[i], b.top + i * b.width, b.y);
    }
}

void plg_factors_solve(const struct plg_factors *f, bool transposed, const double *b, double *x)
{
    const struct plg_mdp *mdp = f->mdp;
    for (size_t i = 0; i < mdp->states; i++)
        f->y[i] = b[mdp->order[i]];
    (transposed ? solve_transposed : solve_forwards)(f);
    for (size_t i = 0; i < mdp->states; i++)
        x[mdp->order[i]] = f->y[i];
}
