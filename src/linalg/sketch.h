/* Sketch-and-project (Gower and Richtárik, arXiv:1506.03296) for J x = b.
 *
 * A random S with τ columns shrinks the system to SᵀJ x = Sᵀb, and x makes the smallest move, in
 * the norm of W, that solves it. With r = Sᵀ(J x − b) and M = SᵀJ, the move is −Δ, where
 *
 *     Δ = W⁻¹ Mᵀ (M W⁻¹ Mᵀ)† r,   which for W = J is   Δ = S (SᵀJ S)† r. */
#ifndef PLG_LINALG_SKETCH_H
#define PLG_LINALG_SKETCH_H

#include "base/random.h"
#include "linalg/semidefinite.h"

enum plg_sketch_kind {
    PLG_SKETCH_SAMPLE,  /* one equation */
    PLG_SKETCH_AVERAGE, /* the mean of `size` equations */
    PLG_SKETCH_BATCH,   /* `size` equations */
    PLG_SKETCH_GAUSSIAN /* `size` mixtures of them all */
};
#define PLG_SKETCH_WORDS "sample", "average", "batch", "gaussian"

enum plg_sketch_metric { PLG_SKETCH_EUCLIDEAN /* W = I */, PLG_SKETCH_ENERGY /* W = J */ };

/* J is square, and symmetric positive semidefinite if W = J. */
struct plg_projector {
    enum plg_sketch_kind kind;
    enum plg_sketch_metric metric;
    size_t dim, tau;

    /* S, as drawn. Its only nonzero rows are `picks`; column c is weights[c][·] on those. For a
     * sample or a batch there are no weights: column c is 1 at picks[c]. */
    size_t picked;
    uint32_t *picks;
    double *weights;
    uint32_t *places; /* for each equation, 1 + its place in `picks`, or 0 */

    /* The caller fills in r, and M (τ × width) if W = I, or else the lower triangle of SᵀJ S. */
    double *residual, *rows;
    size_t width; /* dim, unless the caller leaves columns of zeros out of M, and so out of Δ */
    struct plg_semidefinite gram;
    double *multipliers; /* (·)† r, after a projection */
};

/* The caller checks the arena. */
void plg_projector_init(struct plg_projector *sketch, enum plg_sketch_kind kind, size_t size,
                        enum plg_sketch_metric metric, size_t dim, struct plg_arena *arena);
void plg_projector_draw(struct plg_projector *sketch, struct plg_stream *stream);

/* Sᵀv, reading only the picked entries of v. */
void plg_projector_apply(const struct plg_projector *sketch, const double *v, double *sketched);
/* x += factor × column c of S */
void plg_projector_add_column(const struct plg_projector *sketch, size_t c, double factor,
                              double *x);

/* x += factor × Δ */
void plg_projector_step(struct plg_projector *sketch, double factor, double *x);

#endif
