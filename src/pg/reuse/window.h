/* What the two stages of reuse-npg share: the first keeps the window, and the second steps. */
#ifndef PLG_PG_REUSE_WINDOW_H
#define PLG_PG_REUSE_WINDOW_H

#include "pg/stage.h"
#include "rollout/least_squares.h"

/* The `own` of plg_stage_window. */
struct plg_reuse_window {
    struct plg_recent recent;
    struct plg_least_squares critic;
    float *mass;   /* for each place: 1 or γᵗ, as gamma_t says; 0 at a closing place */
    double length; /* the mean of Σ γᵗ over the window's trajectories */
};

extern const struct plg_stage plg_stage_window, plg_stage_rounds;

/* The arrays are by place, and u = scale · Σ share (advantage - mean) ψ. */
struct plg_window_weights {
    const float *value, *advantage, *share;
    float mean;
    double scale;
};

/* Shows the update's new trajectories to the solver's witness, which must exist. */
enum plg_status plg_window_show(struct plg_pg *pg, const struct plg_reuse_window *window,
                                const struct plg_window_weights *weights,
                                const struct plg_work *work, struct plg_error *error);

/* An array with a float for each place. */
static inline float *plg_window_array(const struct plg_reuse_window *window,
                                      struct plg_arena *arena)
{
    return PLG_NEW(arena, float, window->recent.samples.stride);
}

#endif
