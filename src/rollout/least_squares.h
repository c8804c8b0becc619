/* The critic of reuse-npg, V = v·φ(o), which is fitted to a window by ridge regression. Where
 * states can be counted it is a table, with no ridge. */
#ifndef PLG_ROLLOUT_LEAST_SQUARES_H
#define PLG_ROLLOUT_LEAST_SQUARES_H

#include "rollout/baseline.h"
#include "rollout/basis.h"
#include "rollout/recent.h"

struct plg_least_squares_spec {
    size_t cosines;              /* M */
    double frequency;            /* each ω is normal, with a mean square length of frequency² */
    double ridge;                /* κ */
    const float *centre, *scale; /* as in struct plg_basis; they may move between fits */
};

struct plg_least_squares {
    const struct plg_recent *recent;
    struct plg_basis basis; /* zeroed for a table */
    double ridge;
    size_t size;
    float *v; /* lasting */

    /* After plg_least_squares_pose(): */
    float *rows;    /* φ of each place */
    double *factor; /* Cholesky's, of G + κnI; for a table, the diagonal of G */
    /* Scratch: */
    float *gram, *sums;
    double *step;
};

/* The features alone, for a critic that learns in another way. */
struct plg_basis plg_basis_draw(const struct plg_env *env, struct plg_least_squares_spec spec,
                                struct plg_key key, struct plg_arena *arena);

/* The key fixes the random features. Usable only if the arena has not failed. */
struct plg_least_squares plg_least_squares_start(const struct plg_recent *recent,
                                                 struct plg_least_squares_spec spec,
                                                 struct plg_key key, struct plg_state *state,
                                                 struct plg_arena *arena);

/* Finds φ and G = Σ φφᵀ for the window as it now is. */
enum plg_status plg_least_squares_pose(struct plg_least_squares *critic,
                                       const struct plg_work *work, struct plg_error *error);

/* V at each place of the window. */
void plg_least_squares_values(const struct plg_least_squares *critic, float *value);

/* v += (G + κnI)⁻¹ (Σ φ_i y_i - κn v), where y is 0 at the closing places. */
void plg_least_squares_correct(struct plg_least_squares *critic, const float *y);

/* Predicts by the plg_least_squares that is the baseline's `data`, and learns nothing itself. */
extern const struct plg_baseline_type plg_baseline_least_squares;

#endif
