/* Counter-based random numbers: every draw is a pure function of where it is used. */
#ifndef PLG_BASE_RANDOM_H
#define PLG_BASE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Threefry-4x32 passes BigCrush from 12 rounds. */
enum { PLG_THREEFRY_ROUNDS = 13 };

/* The values are part of every saved run: add at the end. */
enum plg_purpose {
    PLG_FOR_TASK,
    PLG_FOR_START,
    PLG_FOR_BATCH,
    PLG_FOR_VISITS,
    PLG_FOR_SOLVER,
    PLG_FOR_OUTPUT,
    PLG_FOR_COIN,
    PLG_FOR_CRITIC,
    PLG_FOR_REFERENCE,
    PLG_FOR_EVAL,
    PLG_FOR_VARIANCE,
    PLG_FOR_WATCH,
    PLG_FOR_FORMULA
};

struct plg_key {
    uint32_t seed;
    enum plg_purpose purpose;
    uint32_t update;
    uint32_t part; /* tells apart several uses of one purpose in one update */
};

/* Draws in sequence. Streams with different keys or indices are independent of each other, and of
 * the trajectories that are drawn with the same key. */
struct plg_stream {
    struct plg_key key;
    uint32_t index;
    uint64_t drawn;
    uint32_t words[4];
};

static inline struct plg_stream plg_stream_open(struct plg_key key, uint32_t index)
{
    return (struct plg_stream){.key = key, .index = index};
}

void plg_stream_refill(struct plg_stream *stream);

static inline uint32_t plg_stream_bits(struct plg_stream *stream)
{
    if (stream->drawn % 4 == 0)
        plg_stream_refill(stream);
    return stream->words[stream->drawn++ % 4];
}

/* In (0, 1). */
static inline double plg_stream_uniform(struct plg_stream *stream)
{
    return (plg_stream_bits(stream) + 0.5) * 0x1p-32;
}

/* In [0, count), for count below 2^32; uneven by at most count/2^32. */
static inline size_t plg_bits_below(uint32_t bits, size_t count)
{
    return (size_t)(((uint64_t)bits * count) >> 32);
}

static inline size_t plg_stream_below(struct plg_stream *stream, size_t count)
{
    return plg_bits_below(plg_stream_bits(stream), count);
}

double plg_stream_normal(struct plg_stream *stream);

#endif
