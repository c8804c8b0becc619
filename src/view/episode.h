/* What the `episode` command and the `watch` pane know of the episode pane. */
#ifndef PLG_VIEW_EPISODE_H
#define PLG_VIEW_EPISODE_H

#include "run/episode.h"
#include "view/pane.h"

/* Has the panes show this episode of the run until it moves, and puts them up if asked to. */
void plg_view_keep_episode(struct plg_view *view, const struct plg_run *run,
                           const struct plg_episode_report *episode, bool feature);

/* Whether the episode pane is on the scene's page, and if so which trajectory it shows. */
bool plg_scene_shown_episode(const struct plg_scene *scene, uint32_t *update, size_t *number);
/* Tells that pane which step is being played. */
void plg_scene_mark_step(const struct plg_scene *scene, size_t t);

#endif
