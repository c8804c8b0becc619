/* What a policy does over a plane of states, on a task whose states cannot be listed. */
#ifndef PLG_PROBE_POLICY_MAP_H
#define PLG_PROBE_POLICY_MAP_H

#include "pg/update.h"

enum { PLG_MAP_COLUMNS = 64, PLG_MAP_ROWS = 48, PLG_MAP_VISITS = 600 };

/* Components of the observation, and of a continuous action. */
struct plg_map_choice {
    bool chosen; /* if not, the two that the action depends on most are taken */
    size_t across, up, action;
};

/* An axis is a component of the observation, or the angle whose cosine and sine are two of them. */
struct plg_map_axis {
    size_t index; /* of the component, or of the first of the two */
    bool is_angle, sine_first;
    double low, high;
};

/* Actions are in the task's own units, and clipped as the task clips them. */
struct plg_map_cell {
    float action;      /* the mean of a continuous one, or else the likeliest */
    float low, high;   /* a standard deviation to either side of that mean */
    float probability; /* of the likeliest */
};

struct plg_policy_map {
    size_t axis_count; /* 1 if the task has no more, and the map is then its first row */
    struct plg_map_axis axes[2];
    bool is_slice; /* other components are held at their medians over the visits */
    size_t action;
    struct plg_map_cell cells[PLG_MAP_ROWS][PLG_MAP_COLUMNS];
    float *probabilities; /* [action][column] of discrete actions along the first row */
    size_t visit_count;
    float visits[PLG_MAP_VISITS][2];
};

/* The visits come from a few episodes on random numbers of their own. */
enum plg_status plg_policy_map_make(const struct plg_subject *subject, struct plg_map_choice choice,
                                    const struct plg_work *work, struct plg_arena *arena,
                                    struct plg_policy_map *map, struct plg_error *error);

/* The middle of a cell, along an axis that has `count` of them. */
static inline double plg_map_middle(const struct plg_map_axis *axis, size_t cell, size_t count)
{
    return axis->low + (axis->high - axis->low) * ((double)cell + 0.5) / (double)count;
}

#endif
