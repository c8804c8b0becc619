/* A bounded sample of (s, a) from the visitation measure ν. It is all that outlives a batch's
 * blocks: the Fisher matrix, the KL of a step and the baseline's fit are all taken from it. */
#ifndef PLG_ROLLOUT_VISITS_H
#define PLG_ROLLOUT_VISITS_H

#include "rollout/weights.h"

struct plg_visits {
    const struct plg_env *env;
    size_t capacity;
    struct plg_samples samples;
    /* E_ν[f] ≈ Σ weight_i f_i, with f = 0 once an episode has ended. */
    float *weight;
    float *time, *to_go, *value, *advantage; /* as in struct plg_weights */
    float *target;                           /* what a network critic is fitted to */
    uint32_t *signs;                         /* random bits, for PLG_ROW_FISHER */
    uint32_t *places;                        /* scratch for plg_visits_draw() */
    plg_stream_kernel *draw_bits;
    double live_share; /* Σ weight_i, which is (1-γ)·E Σ γᵗ */
};

struct plg_visits plg_visits_alloc(const struct plg_env *env, size_t capacity,
                                   struct plg_arena *arena);

/* Replaces the visits by `count` stratified draws from the block, each step as likely as its γᵗ.
 * With no γᵗ and a count that allows it, that is every step once. live_share becomes the block's
 * Σ γᵗ, not yet scaled. */
void plg_visits_draw(struct plg_visits *visits, size_t count, const struct plg_estimator *estimator,
                     const struct plg_block *block, const struct plg_weights *weights,
                     struct plg_stream *stream);

/* A stride that visits every place once and scatters neighbours, so that a solver that reads the
 * visits in order does not meet them in order of time. */
size_t plg_scattering_stride(size_t count);

/* Copies sample i of `from` to place `to`. */
void plg_visits_put_sample(struct plg_visits *visits, size_t to, const struct plg_samples *from,
                           size_t i);

/* Does that for each of the visits' samples, from sample places[to]. */
void plg_visits_take_samples(struct plg_visits *visits, const struct plg_samples *from,
                             const uint32_t *places);

/* Copies the whole of a visit. */
void plg_visits_put(struct plg_visits *visits, size_t to, const struct plg_visits *from, size_t i);

/* Adds as many as fit, and the whole of their live share. */
void plg_visits_append(struct plg_visits *visits, const struct plg_visits *more);

/* Ends the drawing: scales live_share by `factor`, and the weights so that they sum to it. */
void plg_visits_close(struct plg_visits *visits, double factor);

static inline void plg_visits_clear(struct plg_visits *visits)
{
    visits->samples.count = 0;
    visits->live_share = 0;
}

#endif
