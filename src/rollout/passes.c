#include "base/lanes.h"
#include "rollout/weights.h"

static void sum_ahead(const struct plg_block *block, const float *x, double factor, float *out)
{
    const uint32_t *next = block->next;
    const float by = (float)factor;
    for (size_t t = block->times; t-- > 0;) {
        const size_t end = block->first[t + 1], alive = end - block->first[t];
        size_t i = block->first[t];
        /* Where no episode ended, no lane moved. */
        if (t + 1 < block->times && block->first[t + 2] - end == alive)
            for (; i + LANES <= end; i += LANES)
                vf_store(out + i, vf_load(x + i) + by * vf_load(out + i + alive));
        for (; i < end; i++)
            out[i] = x[i] + by * out[next[i]];
    }
}

/* What a vector writes past the end of one time, the next time writes again. */
static void mean_of_peers(const struct plg_block *block, const float *x, float *out)
{
    for (size_t t = 0; t < block->times; t++) {
        const size_t first = block->first[t], end = block->first[t + 1], peers = end - first - 1;
        /* In double, so that a large part which they share costs no precision. */
        vd parts = {0};
        for (size_t i = first; i < end; i += LANES)
            parts += __builtin_convertvector(vf_first(vf_load(x + i), end - i), vd);
        double sums[LANES];
        memcpy(sums, &parts, sizeof sums);
#pragma GCC unroll 4
        for (size_t half = LANES / 2; half > 0; half /= 2)
            for (size_t k = 0; k < half; k++)
                sums[k] += sums[k + half];
        const double share = peers ? 1 / (double)peers : 0;
        for (size_t i = first; i < end; i += LANES) {
            const vd others = sums[0] - __builtin_convertvector(vf_load(x + i), vd);
            vf_store(out + i, __builtin_convertvector(others * share, vf));
        }
    }
}

static void discount(const struct plg_block *block, const float *x, double decay, float *out)
{
    double power = 1;
    for (size_t t = 0; t < block->times; t++) {
        const size_t end = block->first[t + 1];
        for (size_t i = block->first[t]; i < end; i += LANES)
            vf_store(out + i, (float)power * (x ? vf_load(x + i) : vf_all(1)));
        power = plg_next_discount(power, decay);
    }
}

const struct plg_block_passes PLG_ISA_NAME(plg_block_passes) = {sum_ahead, mean_of_peers, discount};
