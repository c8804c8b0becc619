/* Training one seed of one row, an update at a time, with no history but its trial. An update
 * that goes past the budget counts for nothing. */
#ifndef PLG_GROUP_TRIAL_H
#define PLG_GROUP_TRIAL_H

#include "group/group.h"

/* Fill in the first six fields, and zero the rest. */
struct plg_active_trial {
    struct plg_group *group;
    const struct plg_row_spec *row_spec;
    const struct plg_group_row *row;
    struct plg_trial *trial;
    uint32_t seed;
    size_t workers; /* the most threads for one update */

    struct plg_probe_memory memory;
    struct plg_solver *solver;
    struct plg_judge judge;
    size_t segment; /* the next to begin */
    struct plg_column unit, metric, inner;
    size_t filled;
    double seconds;
    double x, longest_stride;   /* in the unit of the budget */
    double due;                 /* the x from which the next point is filled */
    double cost, cost_checked;  /* now, and when the target was last looked for */
    double score, metric_value; /* as last measured */
    double area, covered;       /* the integral of the score, over so much of the budget */
};

/* Makes one update; the first call only starts. The trial is over when it says so. After a failure
 * it can only be begun again. Divergence is not a failure. */
enum plg_status plg_active_trial_advance(struct plg_active_trial *active,
                                         const struct plg_work *work, struct plg_error *error);
void plg_active_trial_free(struct plg_active_trial *active); /* leaves it zeroed */

#endif
