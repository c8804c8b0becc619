/* An update as a value: what the solver wrote once, and what every probe and pane looks at. */
#ifndef PLG_PG_UPDATE_H
#define PLG_PG_UPDATE_H

#include "pg/operations.h"

/* The earlier estimate that a small batch corrects: u = g + keep · (its u - g_w(its θ)). */
struct plg_anchor {
    const double *theta, *u;
    double keep;
    uint32_t iterate; /* the updates that led to its θ */
};

/* It points into its solver, and holds until that moves. */
struct plg_update {
    uint32_t number;            /* from 1; at 0 there is only the start */
    const double *theta_before; /* where it began, and where u and w were taken */
    const double *u, *w;
    double eta;

    /* What it left for the next: */
    const double *theta, *theta_out;
    const struct plg_baseline *baseline;
    double mean_length;       /* of its batch's trajectories; 0 before the first */
    struct plg_anchor anchor; /* its θ is NULL if there is none */
    bool epoch_goes_on;

    /* These are NULL if it had none, or if the solver's batches are gone: */
    const struct plg_batch *batch;
    const struct plg_regression *regression; /* that w answers */
    const double *w_start;                   /* where the regression's solver began */
};

/* Of a solver that has a set-up. */
struct plg_update plg_update_of(const struct plg_solver *solver);

/* Shows the trajectories of that solver's next updates to a witness, or with NULL to nobody. */
void plg_set_witness(struct plg_solver *solver, struct plg_witness *witness);

/* All that a probe works with: constants, and memory of its own. */
struct plg_subject {
    const struct plg_solver *solver;
    struct plg_arena *arena;
    /* Where the solver has a set-up; otherwise zeroed: */
    const struct plg_setup *setup;
    struct plg_update update;
    struct plg_scratch *scratch;
};

/* `scratch` is one that was made for this solver, or NULL to take one from the arena. */
enum plg_status plg_subject_open(const struct plg_solver *solver, struct plg_scratch *scratch,
                                 struct plg_arena *arena, struct plg_subject *subject,
                                 struct plg_error *error);

#endif
