/* The one subproblem of every natural-gradient method:
 *
 *     minimise  ½ Σ_i weight_i (w·x_i - y_i)²  +  ½ damping ‖w‖²  -  b·w
 *
 * whose solution has (F + damping·I) w = b + Σ weight_i y_i x_i, with F = Σ weight_i x_i x_iᵀ.
 * The rows x_i come from a callback. They are kept if they fit, and made again on each pass if not,
 * so F is never formed except by the direct solver. */
#ifndef PLG_LINALG_SUBPROBLEM_H
#define PLG_LINALG_SUBPROBLEM_H

#include <stdint.h>

#include "base/arena.h"
#include "base/isa.h"
#include "base/pool.h"
#include "base/random.h"

enum { PLG_DIRECT_MAX_DIM = 4096, PLG_MOST_KEPT_FLOATS = 16 << 20 };

/* Rows `first` onwards. Row i is 0 but for `width` entries from offsets[i], and padded to `stride`.
 */
struct plg_rows {
    size_t first, count, capacity;
    size_t width, stride;
    float *data;
    uint32_t *offsets;
};

struct plg_subproblem {
    size_t dim;

    /* Set these, and call plg_subproblem_pose(): */
    size_t count;
    const float *weight;
    const float *y;  /* NULL is 0 */
    const double *b; /* NULL is 0 */
    double damping;
    void (*fill)(void *context, const struct plg_rows *rows); /* `first` is a multiple of 16 */
    /* May be NULL. Does what the kernel `product` does for all the rows, without their being
     * written out. It serves unless they already are. */
    void (*product)(void *context, const float *y, const float *v, double *out);
    /* Where F has no rows, this gives F v instead. That is enough for conjugate gradients. */
    void (*times)(void *context, const double *v, double *out);
    void *context;
    const atomic_bool *cancel; /* once set, a pass over the rows may be left unfinished */

    struct plg_rows rows;
    double *right_side; /* set by plg_subproblem_pose() */
    double *vectors[3]; /* scratch for the solvers */
    float *floats[3];   /* padded, so that a row's window may overhang */
    double *dense;      /* for the direct solver */
    void *pivots;       /* likewise */
    const struct plg_row_kernels *kernels;
};

/* How a solver got on. */
struct plg_solution {
    size_t iterations;
    double alpha;    /* SGD's step size */
    double residual; /* what CG left of the right side, as a share of it */
};

/* Usable only if the arena has not failed. */
struct plg_subproblem plg_subproblem_alloc(size_t dim, size_t row_width, size_t most_rows,
                                           struct plg_arena *arena);
void plg_subproblem_allow_direct(struct plg_subproblem *problem, struct plg_arena *arena);

void plg_subproblem_pose(struct plg_subproblem *problem);

/* The stretch of rows that begins at `first`, a multiple of rows.capacity. */
const struct plg_rows *plg_subproblem_rows(struct plg_subproblem *problem, size_t first);

/* Whether a pass over the rows should take row i. */
static inline bool plg_subproblem_goes_on(const struct plg_subproblem *problem, size_t i)
{
    return i < problem->count && !plg_cancelled(problem->cancel);
}

/* out = F v, undamped. */
void plg_subproblem_apply(struct plg_subproblem *problem, const double *v, double *out);

/* The lower triangle of F, by columns. Uses the direct solver's memory as scratch. */
void plg_subproblem_matrix(struct plg_subproblem *problem, double *matrix);

/* Procedures 1 and 2: SGD from 0, one row an iteration, returning the mean of the iterates. Rows
 * are taken in order, and at random once each has had a turn. An alpha of 0 means 1/(4G²). */
enum plg_status plg_solve_sgd(struct plg_subproblem *problem, size_t iterations, double alpha,
                              struct plg_key key, const struct plg_work *work, double *w,
                              struct plg_solution *solution, struct plg_error *error);

/* Conjugate gradients from 0, until the residual is `tolerance` times the right side. */
enum plg_status plg_solve_cg(struct plg_subproblem *problem, size_t iterations, double tolerance,
                             const struct plg_work *work, double *w, struct plg_solution *solution,
                             struct plg_error *error);

/* By Cholesky; or the shortest solution, where F + damping·I is singular. */
enum plg_status plg_solve_direct(struct plg_subproblem *problem, double *w,
                                 struct plg_error *error);

/* Iterates are summed in float for at most this long, and then in double. */
enum { PLG_SGD_BURST = 256 };

struct plg_sgd_run {
    const uint32_t *order; /* which of the rows each iteration takes */
    size_t iterations;
    const float *weight, *y;
    float row_step;     /* α times the number of rows */
    float decay;        /* 1 - α·damping */
    const float *drift; /* α·b */
    float *w, *sum;
    size_t dim;
};

struct plg_row_kernels {
    /* out += Σ weight_i (x_i·v + y_i) x_i, where v or y may be NULL. */
    void (*product)(const struct plg_rows *rows, const float *weight, const float *y,
                    const float *v, float *out);
    float (*square)(const struct plg_rows *rows, size_t i);
    void (*sgd)(const struct plg_rows *rows, const struct plg_sgd_run *run);
};
PLG_ISA_DECLARE(const struct plg_row_kernels, plg_row_kernels);

#endif
