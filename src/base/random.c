#include "base/random.h"

#include <Random123/threefry.h>
#include <math.h>
#include <string.h>

void plg_stream_refill(struct plg_stream *stream)
{
    const struct plg_key *from = &stream->key;
    const uint64_t group = stream->drawn / 4;
    const threefry4x32_key_t key = {{from->seed, from->purpose, from->update, from->part}};
    /* Trajectories leave the last word of the counter at 0. */
    const threefry4x32_ctr_t counter = {
        {stream->index, (uint32_t)group, (uint32_t)(group >> 32), 1}};
    memcpy(stream->words, threefry4x32_R(PLG_THREEFRY_ROUNDS, counter, key).v,
           sizeof stream->words);
}

double plg_stream_normal(struct plg_stream *stream)
{
    const double radius = sqrt(-2 * log(plg_stream_uniform(stream)));
    return radius * cos(2 * M_PI * plg_stream_uniform(stream));
}
