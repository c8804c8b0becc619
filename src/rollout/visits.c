#include "rollout/visits.h"

#include "base/vector.h"
#include "rollout/baseline.h"

struct plg_visits plg_visits_alloc(const struct plg_env *env, size_t capacity,
                                   struct plg_arena *arena)
{
    const struct plg_samples samples = plg_samples_alloc(env, capacity, arena);
    return (struct plg_visits){.env = env,
                               .capacity = capacity,
                               .draw_bits = PLG_ISA_PICK(plg_stream_fill),
                               .samples = samples,
                               .weight = PLG_NEW(arena, float, samples.stride),
                               .time = PLG_NEW(arena, float, samples.stride),
                               .to_go = PLG_NEW(arena, float, samples.stride),
                               .target = PLG_NEW(arena, float, samples.stride),
                               .value = PLG_NEW(arena, float, samples.stride),
                               .advantage = PLG_NEW(arena, float, samples.stride),
                               .places = PLG_NEW(arena, uint32_t, capacity),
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

static size_t scatter(size_t to, size_t stride, size_t count)
{
    return to + stride < count ? to + stride : to + stride - count;
}

static double alive_at(const struct plg_block *block, size_t t)
{
    return (double)(uint32_t)(block->first[t + 1] - block->first[t]);
}

static void gather(size_t count, const uint32_t *places, const float *from, float *to)
{
#pragma GCC unroll 4
    for (size_t j = 0; j < count; j++)
        to[j] = from[places[j]];
}

void plg_visits_take_samples(struct plg_visits *visits, const struct plg_samples *from,
                             const uint32_t *places)
{
    const struct plg_samples *to = &visits->samples;
    for (size_t k = 0; k < visits->env->observation_size; k++)
        gather(to->count, places, from->observation + k * from->stride,
               to->observation + k * to->stride);
    for (size_t k = 0; k < visits->env->action_size; k++)
        gather(to->count, places, from->action + k * from->stride, to->action + k * to->stride);
}

/* Fills in all of the visits that follows from their places in the block. */
static void take_steps(struct plg_visits *visits, const uint32_t *places, bool by_gae,
                       const struct plg_block *block, const struct plg_weights *weights)
{
    const struct plg_samples *to = &visits->samples;
    plg_visits_take_samples(visits, &block->samples, places);
    for (size_t j = 0; j < to->count; j++) {
        const float to_go = weights->to_go[places[j]], value = weights->value[places[j]];
        const float advantage = weights->advantage[places[j]];
        visits->to_go[j] = to_go;
        visits->target[j] = by_gae ? value + advantage : to_go;
        visits->value[j] = value;
        visits->advantage[j] = advantage;
    }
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

    uint32_t *places = visits->places, *signs = visits->signs;
    const size_t stride = plg_scattering_stride(count);
    visits->draw_bits(stream, count, places);
    for (size_t j = 0, to = 0; j < count; j++, to = scatter(to, stride, count))
        signs[to] = places[j]; /* hashed, and their low bits play no part below */

    const double stratum = mass / (double)count;
    /* The mass of earlier times, γᵗ, and the episodes at time t. */
    double before = 0, discount = 1, alive = alive_at(block, 0);
    for (size_t j = 0, t = 0, to = 0; j < count; j++, to = scatter(to, stride, count)) {
        const double point = ((double)(uint32_t)j + (signs[to] + 0.5) * 0x1p-32) * stratum;
        while (t + 1 < block->times && before + discount * alive <= point) {
            before += discount * alive;
            discount *= decay;
            alive = alive_at(block, ++t);
        }
        const double lane = t == 0 ? point : (point - before) / discount;
        places[to] = (uint32_t)block->first[t] + (lane < alive ? (uint32_t)lane : 0);
        visits->weight[to] = (float)stratum;
        visits->time[to] = (float)(uint32_t)t;
    }
    take_steps(visits, places,
               estimator->credit == PLG_CREDIT_TO_GO &&
                   estimator->baseline->critic.target == PLG_TARGET_GAE,
               block, weights);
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
