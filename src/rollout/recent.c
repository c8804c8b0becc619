#include "rollout/recent.h"

#include "base/vector.h"

/* The rows of the one array are the observation, the action, the reward and log μ. */
static size_t row_count(const struct plg_env *env)
{
    return env->observation_size + env->action_size + 2;
}

struct plg_recent plg_recent_start(const struct plg_env *env, size_t most_trajectories,
                                   size_t most_steps, struct plg_state *state,
                                   struct plg_arena *arena)
{
    const size_t places = most_steps + most_trajectories;
    const size_t stride = plg_round_up(places, PLG_MAX_LANES) + PLG_MAX_LANES;
    const size_t floats = row_count(env) * stride;
    struct plg_recent recent = {.env = env,
                                .most_trajectories = most_trajectories,
                                .most_steps = most_steps,
                                .first = PLG_NEW(arena, size_t, stride + 1)};
    union plg_noise *words = PLG_NEW(arena, union plg_noise, floats + 1);
    if (!words)
        return recent;
    plg_state_add(state, "window_of_trajectories", words, (floats + 1) * sizeof *words);
    float *action = &words->real + env->observation_size * stride;
    recent.samples = (struct plg_samples){0, stride, &words->real, action};
    recent.reward = action + env->action_size * stride;
    recent.log_mu = recent.reward + stride;
    recent.places = &words[floats].bits;
    return recent;
}

/* Works out the rest from the lasting state, which may just have been loaded. */
static void find_trajectories(struct plg_recent *recent)
{
    const size_t places = plg_min(*recent->places, recent->samples.stride - PLG_MAX_LANES);
    recent->trajectories = 0;
    for (size_t i = 0; i < places; i++)
        if (recent->log_mu[i] == INFINITY)
            recent->first[++recent->trajectories] = i + 1;
    recent->samples.count = recent->first[recent->trajectories];
    recent->steps = recent->samples.count - recent->trajectories;
}

/* Drops the oldest until one more of this length fits. Free places hold zeros. */
static void make_room(struct plg_recent *recent, size_t length)
{
    size_t dropped = 0;
    while (recent->trajectories - dropped >= recent->most_trajectories ||
           recent->steps + dropped - recent->first[dropped] + length > recent->most_steps)
        dropped++;
    const size_t freed = recent->first[dropped], left = recent->samples.count - freed;
    for (size_t k = 0; freed > 0 && k < row_count(recent->env); k++) {
        float *row = recent->samples.observation + k * recent->samples.stride;
        memmove(row, row + freed, left * sizeof *row);
        memset(row + left, 0, freed * sizeof *row);
    }
    recent->trajectories -= dropped;
    for (size_t j = 0; j <= recent->trajectories; j++)
        recent->first[j] = recent->first[j + dropped] - freed;
    recent->samples.count = left;
}

static void copy_column(size_t rows, const float *from, size_t from_stride, float *to,
                        size_t to_stride)
{
    for (size_t k = 0; k < rows; k++)
        to[k * to_stride] = from[k * from_stride];
}

static void append(struct plg_recent *recent, const struct plg_block *block, size_t trajectory,
                   const float *log_probability)
{
    const struct plg_env *env = recent->env;
    const struct plg_samples *from = &block->samples, *to = &recent->samples;
    size_t at = to->count;
    for (size_t i = trajectory; i != block->nowhere; i = block->next[i], at++) {
        copy_column(env->observation_size, from->observation + i, from->stride,
                    to->observation + at, to->stride);
        copy_column(env->action_size, from->action + i, from->stride, to->action + at, to->stride);
        recent->reward[at] = block->reward[i];
        recent->log_mu[at] = log_probability[i];
    }
    const bool cut_off = block->cut_off[trajectory];
    if (cut_off)
        copy_column(env->observation_size, block->ends.observation + trajectory, block->ends.stride,
                    to->observation + at, to->stride);
    recent->reward[at] = cut_off;
    recent->log_mu[at] = INFINITY;
    recent->samples.count = recent->first[++recent->trajectories] = at + 1;
    recent->steps = recent->samples.count - recent->trajectories;
}

void plg_recent_add(struct plg_recent *recent, const struct plg_block *block,
                    const float *log_probability)
{
    find_trajectories(recent);
    for (size_t j = 0; j < block->trajectories; j++) {
        make_room(recent, (size_t)block->time[block->last[j]] + 1);
        append(recent, block, j, log_probability);
    }
    *recent->places = (uint32_t)recent->samples.count;
}

void plg_recent_advantages(const struct plg_recent *recent, const struct plg_recent_terms *terms,
                           double lambda, float *advantage)
{
    const float gamma = (float)terms->gamma, decay = (float)(terms->gamma * lambda);
    const float *reward = terms->reward, *trace = terms->trace, *value = terms->value;
    for (size_t j = 0; j < recent->trajectories; j++) {
        const size_t end = plg_recent_end(recent, j);
        float next_value = terms->bootstrap && recent->reward[end] != 0 ? value[end] : 0;
        float ahead = advantage[end] = 0;
        for (size_t i = end; i-- > recent->first[j]; next_value = value[i])
            advantage[i] = ahead =
                (reward[i] + gamma * next_value - value[i]) + (decay * trace[i + 1]) * ahead;
    }
}

void plg_recent_visits(const struct plg_recent *recent, const float *mass,
                       struct plg_stream *stream, struct plg_visits *visits)
{
    const size_t count = visits->samples.count = plg_min(visits->capacity, recent->steps);
    const size_t last = recent->samples.count - 2, stride = plg_scattering_stride(count);
    visits->live_share = 0;
    for (size_t i = 0; i <= last; i++)
        visits->live_share += mass[i];
    const double stratum = visits->live_share / (double)count;
    double before = 0;
    for (size_t j = 0, i = 0, to = 0; j < count; j++, to = (to + stride) % count) {
        const uint32_t bits = plg_stream_bits(stream);
        const double point = ((double)j + (bits + 0.5) * 0x1p-32) * stratum;
        for (; i < last && before + mass[i] <= point; i++)
            before += mass[i];
        plg_visits_put_sample(visits, to, &recent->samples, i);
        visits->weight[to] = (float)stratum;
        visits->signs[to] = bits;
    }
}
