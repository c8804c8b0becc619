/* The generator behind a stream, for the two files that draw from it. */
#ifndef PLG_BASE_STREAM_GROUP_H
#define PLG_BASE_STREAM_GROUP_H

#include <Random123/threefry.h>

#include "base/random.h"

static inline threefry4x32_ctr_t plg_stream_group(const struct plg_stream *stream, uint64_t group)
{
    const struct plg_key *from = &stream->key;
    const threefry4x32_key_t key = {{from->seed, from->purpose, from->update, from->part}};
    /* Trajectories leave the last word of the counter at 0. */
    const threefry4x32_ctr_t counter = {
        {stream->index, (uint32_t)group, (uint32_t)(group >> 32), 1}};
    return threefry4x32_R(PLG_THREEFRY_ROUNDS, counter, key);
}

#endif
