#include "run/episode.h"

enum plg_status plg_replay_episode(struct plg_replay *replay, uint32_t update, unsigned parts,
                                   struct plg_arena *arena, struct plg_episode_report *episode,
                                   const struct plg_work *work, struct plg_error *error)
{
    /* Each trajectory is measured against u, so that is read before the update is made again. */
    struct plg_episode_witness witness;
    PLG_TRY(plg_replay_seek(replay, update, PLG_AFTER_UPDATE, work, error));
    PLG_TRY(plg_episode_witness_start(&witness, replay->solver, parts, arena, episode, error));
    const enum plg_status status =
        plg_replay_witness(replay, update, &witness.witness, work, error);
    struct plg_error ignored;
    const enum plg_status found =
        plg_episode_witness_end(&witness, status == PLG_OK ? error : &ignored);
    PLG_TRY(status);
    episode->approximate = replay->solver->batches == PLG_BATCHES_APPROXIMATE;
    return found;
}
