#include "base/random.h"

#include <math.h>
#include <string.h>

#include "base/stream_group.h"

void plg_stream_refill(struct plg_stream *stream)
{
    memcpy(stream->words, plg_stream_group(stream, stream->drawn / 4).v, sizeof stream->words);
}

double plg_stream_normal(struct plg_stream *stream)
{
    const double radius = sqrt(-2 * log(plg_stream_uniform(stream)));
    return radius * cos(2 * M_PI * plg_stream_uniform(stream));
}
