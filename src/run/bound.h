/* Following a theorem along a run. For any thread. */
#ifndef PLG_RUN_BOUND_H
#define PLG_RUN_BOUND_H

#include "probe/theorem.h"
#include "run/run.h"

enum { PLG_BOUND_POINTS = 400, PLG_BOUND_SEEDS = 10 };

/* It points into no arena, so a pane can keep a copy. */
struct plg_bound_curve {
    const struct plg_theorem *theorem;
    size_t seeds;
    double ceiling;
    size_t count;
    struct plg_bound_point {
        uint32_t update;
        double left, latest, right;
    } points[PLG_BOUND_POINTS];
};

struct plg_bound_report {
    struct plg_bound_curve curve;
    double left, left_error; /* after the last update; the error is that of a mean over seeds */
    double terms[PLG_MAX_TERMS], right;
    bool crosses; /* the left side is above the right at some update */
    bool holds;   /* it never is by more than the noise of the seeds explains */
};

/* The subject is the run at its last update that counts, and memory comes from its arena. */
struct plg_finding plg_finding_open(const struct plg_theorem *theorem,
                                    const struct plg_subject *subject);

/* Both sides of the theorem at every update. If it bounds an expectation, the run is made again
 * from the same start, for `seeds` in all. Fails with PLG_DIVERGED where it does not apply. */
enum plg_status plg_run_bound(struct plg_run *run, struct plg_finding *finding, size_t seeds,
                              struct plg_bound_report *report, const struct plg_work *work,
                              struct plg_error *error);

/* The first update after which something was within `eps` of the floor. */
struct plg_arrival {
    bool reached;
    uint32_t update;
    double cost; /* in the unit of the solver's cost */
    double now;  /* its value after the last update */
};

struct plg_arrivals {
    struct plg_arrival left, latest;
};

/* What the theorem prescribes, and what the run itself needed. It fails in the same way. */
enum plg_status plg_run_prescribe(struct plg_run *run, struct plg_finding *finding, double eps,
                                  struct plg_arrivals *arrivals, const struct plg_work *work,
                                  struct plg_error *error);

#endif
