/* The one way to look at an update of a run: a private solver that is put there, and handed over as
 * a constant. It loads the update where the run has kept it. Otherwise it starts from the nearest
 * that is kept, follows the log, and checks each update against the history. For any thread. */
#ifndef PLG_RUN_REPLAY_H
#define PLG_RUN_REPLAY_H

#include "run/run.h"

enum plg_replay_state {
    PLG_REPLAY_EMPTY,   /* it has no solver, or one that left an update half made */
    PLG_REPLAY_ON_LOG,  /* the state and the settings are those of the solver's last update */
    PLG_REPLAY_NEAR,    /* so they are, but for rounding; it is never kept, or trained from */
    PLG_REPLAY_CARRIED, /* that state has been carried over to other settings */
    PLG_REPLAY_LOST     /* it made an update that was not kept, and θ was not the history's */
};

/* Start it as {.run = run}, and keep the run alive until plg_replay_free(). */
struct plg_replay {
    struct plg_run *run;
    const struct plg_solver *solver; /* what plg_replay_seek() hands over, until the next */
    struct plg_probe_memory memory;  /* for whatever measures that solver */
    bool rounded; /* plg_replay_approach() has handed over a state with other last bits */
    /* Private to src/run: */
    struct plg_solver *own; /* the same solver */
    struct plg_plan *plan;
    unsigned view;
    enum plg_replay_state state;
};

enum plg_stance {
    PLG_AFTER_UPDATE, /* its state then, under the settings that made the update */
    /* And its batches, drawn again, unless that is update 0. Where they give other bits than they
     * did, the state is still the one that was kept, and solver->batches says so. */
    PLG_JUST_MADE,
    PLG_BEFORE_NEXT /* its state then, under the settings for the next update */
};

enum plg_status plg_replay_seek(struct plg_replay *replay, uint32_t update, enum plg_stance stance,
                                const struct plg_work *work, struct plg_error *error);
/* As a seek, for a caller that marks its answer as approximate where replay->rounded is set. It
 * also takes an update that was not kept and replays to other bits, if the whole stretch between
 * two kept updates follows the history and ends at the kept θ, to five digits. */
enum plg_status plg_replay_approach(struct plg_replay *replay, uint32_t update,
                                    enum plg_stance stance, const struct plg_work *work,
                                    struct plg_error *error);
/* As a seek to PLG_JUST_MADE, but it always makes the update again, and shows its trajectories to
 * the witness. The run must have a policy, and `update` is from 1. */
enum plg_status plg_replay_witness(struct plg_replay *replay, uint32_t update,
                                   struct plg_witness *witness, const struct plg_work *work,
                                   struct plg_error *error);
/* Leaves it empty and usable. */
void plg_replay_free(struct plg_replay *replay);

/* Finds the latest update, up to *update, whose state can be had. That is *update itself, unless
 * it was not kept and the run was made by a processor or a release that rounds differently. */
enum plg_status plg_run_reach(struct plg_run *run, uint32_t *update, const struct plg_work *work,
                              struct plg_error *error);

#endif
