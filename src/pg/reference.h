/* The stand-in for the truth on a task without a model: a large independent sample at one θ. */
#ifndef PLG_PG_REFERENCE_H
#define PLG_PG_REFERENCE_H

#include "pg/pg.h"

struct plg_reference {
    struct plg_frozen policy;
    double *gradient; /* ∇J^H, unbiased whatever the run's own estimator is */
    double *w_star; /* (F + ref_damping · live share)⁻¹ ∇J^H; set by plg_reference_solve() */
    double gradient_floor, w_floor; /* estimates of their sampling errors */
    struct plg_visits visits;
    struct plg_fisher fisher;
    struct plg_subproblem subproblem; /* posed for w_star */

    struct plg_reference_part {
        double *gradient;
        struct plg_visits visits;
    } parts[2];
};

/* Draws ref_samples trajectories at θ, which is the run's iterate number `iterate`. Everything is
 * allocated from the arena. */
enum plg_status plg_reference_draw(const struct plg_pg *pg, const double *theta, uint32_t iterate,
                                   const struct plg_work *work, struct plg_arena *arena,
                                   struct plg_reference **out, struct plg_error *error);

/* Sets w_star and w_floor. */
enum plg_status plg_reference_solve(struct plg_reference *reference, const struct plg_pg *pg,
                                    const struct plg_work *work, struct plg_arena *arena,
                                    struct plg_error *error);

/* Solves a posed subproblem as closely as its float rows allow. Gives NaN if it has no solution, as
 * when F is singular and undamped, and the right side is not in its range. */
enum plg_status plg_solve_closely(struct plg_subproblem *problem, const struct plg_work *work,
                                  double *w, struct plg_error *error);

#endif
