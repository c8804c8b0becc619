/* What the iterates of a run show of the constants in the global theorems. The theorems assume
 * constants that hold at every θ, but their proofs use them only at the iterates. */
#ifndef PLG_PROBE_PATH_H
#define PLG_PROBE_PATH_H

#include "exact/comparator.h"
#include "pg/setup.h"

struct plg_path {
    struct plg_comparator comparator;
    double first_gap, first_kl;
    double largest_bias; /* ε_bias */
    double mu_F;         /* the least eigenvalue of F; NaN unless it was asked for */

    /* At the latest iterate: */
    double gap;
    double *w_star;
    double *eigenvalues, *eigenvectors; /* of F; NULL unless μ_F was asked for */
};

/* The task must pass plg_assume_bounded_task(). */
enum plg_status plg_path_start(struct plg_path *path, const struct plg_setup *setup,
                               const struct plg_work *work, struct plg_arena *arena,
                               struct plg_error *error);
enum plg_status plg_path_add(struct plg_path *path, const struct plg_solver *solver,
                             const struct plg_work *work, struct plg_error *error);

/* For μ_F, call these after those. They fail with PLG_DIVERGED if F is singular or too large. */
enum plg_status plg_path_start_fisher(struct plg_path *path, const struct plg_setup *setup,
                                      struct plg_arena *arena, struct plg_error *error);
enum plg_status plg_path_add_fisher(struct plg_path *path, uint32_t iterate,
                                    struct plg_error *error);

/* √ε_bias/(1−γ) */
double plg_path_floor(const struct plg_path *path);
/* ‖w − F⁻¹u‖², with F at the latest iterate. */
double plg_path_solver_error(const struct plg_path *path, const double *w, const double *u);

/* Whether the policy has more parameters than freedoms, so that F is singular at every θ. */
bool plg_fisher_is_always_singular(const struct plg_setup *setup);

#define PLG_WHERE_FISHER_SPEAKS "μ_F starts above 0 on `env twostate` and `env garnet features=8`"

#endif
