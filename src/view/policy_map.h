/* The policy pane on a task without a finite model: the action over a plane of states. */
#ifndef PLG_VIEW_POLICY_MAP_H
#define PLG_VIEW_POLICY_MAP_H

#include "probe/policy_map.h"
#include "view/pane.h"

/* Reads the value of `axes=`: one or two components of the observation, and perhaps one of the
 * action, with commas between. */
enum plg_status plg_map_choice_parse(const struct plg_solver *solver, const char *text,
                                     struct plg_map_choice *choice, struct plg_error *error);

/* The `compute` and `draw` of the policy pane on such a task. */
enum plg_status plg_policy_map_compute(const struct plg_solver *solver, const struct plg_work *work,
                                       struct plg_arena *arena, void **result,
                                       struct plg_error *error);
void plg_policy_map_draw(const struct plg_scene *scene, struct plg_figure *figure);

#endif
