/* How good a seed is at the update where it stands, by its group's `judge`. */
#ifndef PLG_GROUP_JUDGE_H
#define PLG_GROUP_JUDGE_H

#include "probe/eval.h"

enum plg_judge_kind {
    PLG_JUDGE_AUTO,
    PLG_JUDGE_EVAL_RETURN,
    PLG_JUDGE_RETURN, /* of the latest batches */
    PLG_JUDGE_SCORE   /* the solver's own */
};

enum { PLG_RECENT_TRAJECTORIES = 20 };

/* Starts zeroed, but for its first two fields. */
struct plg_judge {
    enum plg_judge_kind kind; /* not auto */
    double target;            /* NaN for none */

    /* What it has noted of the update, which outlasts the solver's next one: */
    uint32_t update;
    double *theta;
    double recorded; /* for the kinds that read the solver's row */
    bool pending;    /* too few samples lie behind that for it to reach a target */

    bool lower_is_better;
    struct plg_arena arena;
    struct plg_setup *setup; /* a copy, with the scaling that goes with that θ */
    struct plg_evaluator evaluator;
    struct plg_evaluation found; /* the fullest so far of this update */
    size_t episodes;             /* behind that */
    struct plg_recent_batch {
        double mean, count;
    } recent[PLG_RECENT_TRAJECTORIES]; /* by update, in a ring */
    double drawn;
};

/* What PLG_JUDGE_AUTO comes to for this solver. */
enum plg_judge_kind plg_judge_for(const struct plg_solver *solver);
/* Fails, with the reason, if the solver cannot be judged so. */
enum plg_status plg_judge_metric(enum plg_judge_kind kind, const struct plg_solver *solver,
                                 const struct plg_metric **metric, struct plg_error *error);

/* For each solver in turn, which must last until the next one or the end. */
enum plg_status plg_judge_attach(struct plg_judge *judge, const struct plg_solver *solver,
                                 struct plg_error *error);
/* At update 0, and after each update that counts. */
void plg_judge_note(struct plg_judge *judge, const struct plg_solver *solver);

/* These are of the update last noted. A `rough` value is as good on average, and much cheaper. */
enum plg_status plg_judge_value(struct plg_judge *judge, bool rough, double *value,
                                const struct plg_work *work, struct plg_error *error);
bool plg_judge_accepts(const struct plg_judge *judge, double value);
/* Whether it accepts the full value, which it works out only if a rough one leaves doubt. */
enum plg_status plg_judge_at_target(struct plg_judge *judge, bool *reached,
                                    const struct plg_work *work, struct plg_error *error);

void plg_judge_free(struct plg_judge *judge);

#endif
