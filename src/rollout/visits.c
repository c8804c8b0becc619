#include "rollout/visits.h"

#include "base/vector.h"
#include "rollout/baseline.h"

struct plg_visits plg_visits_alloc(const struct plg_env *env, size_t capacity,
                                   struct plg_arena *arena)
{
    const struct plg_samples samples = plg_samples_alloc(env, capacity, arena);
    return (struct plg_visits){.env = env,
                               .capacity = capacity,
                               .samples = samples,
                               .weight = PLG_NEW(arena, float, samples.stride),
                               .time = PLG_NEW(arena, float, samples.stride),
                               .to_go = PLG_NEW(arena, float, samples.stride),
                               .target = PLG_NEW(arena, float, samples.stride),
                               .value = PLG_NEW(arena, float, samples.stride),
                               .advantage = PLG_NEW(arena, float, samples.stride),
                               .signs = PLG_NEW(arena, uint32_t, samples.stride)};
}

void plg_visits_put_sample(struct plg_visits *visits, size_t to, const struct plg_samples *from,
                           size_t i)
{
    const struct plg_samples *samples = &visits->samples;
    for (size_t k = 0; k < visits->env->observation_size; k++)
        samples->observation[k * samples->stride + to] = from->observation[k * from->stride + i];
    for (size_t k = 0; k < visits->env->action_size; k++)
        samples->action[k * samples->stride + to] = from->action[k * from->stride + i];
}

void plg_visits_put(struct plg_visits *visits, size_t to, const struct plg_visits *from, size_t i)
{
    plg_visits_put_sample(visits, to, &from->samples, i);
    visits->weight[to] = from->weight[i];
    visits->time[to] = from->time[i];
    visits->to_go[to] = from->to_go[i];
    visits->target[to] = from->target[i];
    visits->value[to] = from->value[i];
    visits->advantage[to] = from->advantage[i];
    visits->signs[to] = from->signs[i];
}

size_t plg_scattering_stride(size_t count)
{
    if (count == 1)
        return 0;
    for (size_t stride = (size_t)(0.618 * (double)count) + 1;; stride++) {
        size_t a = stride, b = count;
        while (b > 0) {
            const size_t remainder = a % b;
            a = b;
            b = remainder;
        }
        if (a == 1)
            return stride % count;
    }
}

static double alive_at(const struct plg_block *block, size_t t)
{
    return (double)(block->first[t + 1] - block->first[t]);
}

void plg_visits_draw(struct plg_visits *visits, size_t count, const struct plg_estimator *estimator,
                     const struct plg_block *block, const struct plg_weights *weights,
                     struct plg_stream *stream)
{
    const double decay = plg_time_decay(estimator);
    double mass = 0;
    for (size_t t = block->times; t-- > 0;)
        mass = alive_at(block, t) + decay * mass;
    count = plg_min(plg_min(count, visits->capacity), block->samples.count);
    visits->samples.count = count;
    visits->live_share = mass;
    if (count == 0)
        return;

    const bool by_gae = estimator->credit == PLG_CREDIT_TO_GO &&
                        estimator->baseline->critic.target == PLG_TARGET_GAE;
    const double stratum = mass / (double)count;
    const size_t stride = plg_scattering_stride(count);
    double before = 0, discount = 1; /* the mass of earlier times, and γᵗ */
    for (size_t j = 0, t = 0, to = 0; j < count; j++) {
        const uint32_t bits = plg_stream_bits(stream);
        const double point = ((double)j + (bits + 0.5) * 0x1p-32) * stratum;
        for (; t + 1 < block->times && before + discount * alive_at(block, t) <= point; t++) {
            before += discount * alive_at(block, t);
            discount *= decay;
        }
        const double lane = t == 0 ? point : (point - before) / discount;
        const size_t i =
            lane < alive_at(block, t) ? block->first[t] + (size_t)lane : block->first[t];
        plg_visits_put_sample(visits, to, &block->samples, i);
        visits->weight[to] = (float)stratum;
        visits->time[to] = (float)t;
        visits->to_go[to] = weights->to_go[i];
        visits->target[to] = by_gae ? weights->value[i] + weights->advantage[i] : weights->to_go[i];
        visits->value[to] = weights->value[i];
        visits->advantage[to] = weights->advantage[i];
        visits->signs[to] = bits; /* they are hashed, and their low bits played no part above */
        to = to + stride < count ? to + stride : to + stride - count;
    }
}

void plg_visits_append(struct plg_visits *visits, const struct plg_visits *more)
{
    const struct plg_samples *from = &more->samples;
    struct plg_samples *to = &visits->samples;
    const size_t at = to->count, count = plg_min(from->count, visits->capacity - at);
    const size_t bytes = count * sizeof(float);
    for (size_t k = 0; k < visits->env->observation_size; k++)
        memcpy(to->observation + k * to->stride + at, from->observation + k * from->stride, bytes);
    for (size_t k = 0; k < visits->env->action_size; k++)
        memcpy(to->action + k * to->stride + at, from->action + k * from->stride, bytes);
    memcpy(visits->weight + at, more->weight, bytes);
    memcpy(visits->time + at, more->time, bytes);
    memcpy(visits->to_go + at, more->to_go, bytes);
    memcpy(visits->target + at, more->target, bytes);
    memcpy(visits->value + at, more->value, bytes);
    memcpy(visits->advantage + at, more->advantage, bytes);
    memcpy(visits->signs + at, more->signs, count * sizeof *more->signs);
    to->count += count;
    visits->live_share += more->live_share;
}

void plg_visits_close(struct plg_visits *visits, double factor)
{
    const struct plg_samples *samples = &visits->samples;
    double total = 0;
    for (size_t i = 0; i < samples->count; i++)
        total += visits->weight[i];
    visits->live_share *= factor;
    const float scale = total > 0 ? (float)(visits->live_share / total) : 0;
    for (size_t i = 0; i < samples->count; i++)
        visits->weight[i] *= scale;

    /* A refused update may have left values here that are not finite. */
    const size_t padding = PLG_MAX_LANES * sizeof(float);
    for (size_t k = 0; k < visits->env->observation_size; k++)
        memset(samples->observation + k * samples->stride + samples->count, 0, padding);
    for (size_t k = 0; k < visits->env->action_size; k++)
        memset(samples->action + k * samples->stride + samples->count, 0, padding);
}
