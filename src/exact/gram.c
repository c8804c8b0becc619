#include "exact/gram.h"

#include "base/vector.h"
#include "exact/design.h"

enum { MAX_DIM = 2048, BATCH = 128 };

struct plg_gram {
    size_t dim;
    double *matrix, *update; /* their lower triangles */
    double *rows;            /* [BATCH][dim] */
    size_t *columns;
};

struct plg_gram *plg_gram_alloc(const struct plg_policy *policy, struct plg_arena *arena)
{
    const size_t dim = policy->dim;
    const bool pays = dim <= plg_min(MAX_DIM, policy->env->mdp->pairs) &&
                      plg_finite_of(policy)->kind == PLG_POLICY_LOG_LINEAR;
    struct plg_gram *gram = pays ? PLG_NEW(arena, struct plg_gram, 1) : NULL;
    if (gram)
        *gram = (struct plg_gram){dim, PLG_NEW(arena, double, dim *dim),
                                  PLG_NEW(arena, double, dim *dim),
                                  PLG_NEW(arena, double, BATCH *dim), PLG_NEW(arena, size_t, dim)};
    return gram;
}

/* Indicators, such as a grid's features, leave most columns of a batch 0, and those are left out.
 */
static void add_rows(const struct plg_gram *gram, size_t count)
{
    const size_t dim = gram->dim;
    size_t used = 0;
    for (size_t j = 0; j < dim; j++) {
        size_t i = 0;
        while (i < count && gram->rows[i * dim + j] == 0)
            i++;
        if (i < count)
            gram->columns[used++] = j;
    }
    for (double *row = gram->rows; row < gram->rows + count * dim; row += dim)
        for (size_t j = 0; j < used; j++)
            row[j] = row[gram->columns[j]];
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasTrans, (blasint)used, (blasint)count, 1, gram->rows,
                (blasint)dim, 0, gram->update, (blasint)dim);
    for (size_t i = 0; i < used; i++)
        for (size_t j = 0; j <= i; j++)
            gram->matrix[gram->columns[i] * dim + gram->columns[j]] += gram->update[i * dim + j];
}

void plg_gram_form(struct plg_gram *gram, const struct plg_finite_exact *f, enum plg_row_kind kind,
                   const struct plg_work *work)
{
    const size_t dim = gram->dim, actions = f->mdp->actions;
    size_t count = 0;
    plg_zero(dim * dim, gram->matrix);
    for (size_t s = 0; s < f->mdp->states && !plg_cancelled(work->cancel); s++)
        for (size_t a = 0; f->visits[s] > 0 && a < actions; a++) {
            double *row = gram->rows + count * dim;
            plg_table_row(f->table, kind, s, a, row, f->scratch);
            plg_scale(dim, sqrt(plg_occupancy(f, s) * f->table->probability[s * actions + a]), row);
            if (++count == BATCH) {
                add_rows(gram, count);
                count = 0;
            }
        }
    add_rows(gram, count);
}

void plg_gram_times(const struct plg_gram *gram, const double *v, double *out)
{
    const blasint dim = (blasint)gram->dim;
    cblas_dsymv(CblasRowMajor, CblasLower, dim, 1, gram->matrix, dim, v, 1, 0, out, 1);
}
