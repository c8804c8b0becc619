/* Looks at one trajectory of an update of a run. For any thread. */
#ifndef PLG_RUN_EPISODE_H
#define PLG_RUN_EPISODE_H

#include "probe/episode.h"
#include "run/replay.h"

/* Fills in the episode whose `number` has been set, with those plg_episode_parts, in memory from
 * the arena. It leaves the replay as a seek to PLG_JUST_MADE does. */
enum plg_status plg_replay_episode(struct plg_replay *replay, uint32_t update, unsigned parts,
                                   struct plg_arena *arena, struct plg_episode_report *episode,
                                   const struct plg_work *work, struct plg_error *error);

#endif
