#include "pg/scaling.h"

#include "base/vector.h"

/* Nothing that has been seen is scaled to more than this, so a rare event needs no clipping. */
static const double FARTHEST = 10;
/* Carrying a policy through a larger move would leave its units saturated, or deaf to that input.
 */
static const double LARGEST_CARRY = 2;
/* Before so many steps, a rare value may be the first sign of a range that will soon be common. */
static const double SETTLED_STEPS = 20000;

static float fixed_scale(const struct plg_env *env, size_t k)
{
    return env->observation_scale ? env->observation_scale[k] : 1;
}

static double reach_of(const struct plg_seen *seen)
{
    return fmax(seen->highest - seen->mean, seen->mean - seen->lowest);
}

struct plg_learned_scaling *plg_learned_scaling_alloc(const struct plg_env *env,
                                                      struct plg_arena *arena)
{
    const size_t size = env->observation_size;
    struct plg_learned_scaling *scaling = PLG_NEW(arena, struct plg_learned_scaling, 1);
    const struct plg_learned_scaling made = {.size = size,
                                             .centre = PLG_NEW(arena, float, size),
                                             .scale = PLG_NEW(arena, float, size),
                                             .next_centre = PLG_NEW(arena, float, size),
                                             .next_scale = PLG_NEW(arena, float, size),
                                             .seen = PLG_NEW(arena, struct plg_seen, size)};
    if (arena->failed)
        return NULL;
    for (size_t k = 0; k < size; k++) {
        made.next_centre[k] = env->observation_centre ? env->observation_centre[k] : 0;
        made.next_scale[k] = fixed_scale(env, k);
        made.seen[k] = (struct plg_seen){.lowest = INFINITY, .highest = -INFINITY};
    }
    *scaling = made;
    plg_scaling_advance(scaling);
    return scaling;
}

void plg_scaling_register(struct plg_learned_scaling *scaling, struct plg_state *state)
{
    const size_t bytes = scaling->size * sizeof(float);
    plg_state_add(state, "obs_centre", scaling->centre, bytes);
    plg_state_add(state, "obs_scale", scaling->scale, bytes);
    plg_state_add(state, "obs_next_centre", scaling->next_centre, bytes);
    plg_state_add(state, "obs_next_scale", scaling->next_scale, bytes);
    plg_state_add(state, "obs_seen", scaling->seen, scaling->size * sizeof *scaling->seen);
    PLG_STATE_ADD(state, "obs_seen_steps", scaling->steps);
}

/* Mixes in `count` values, which are to have this share of the whole. */
static void take_in(struct plg_seen *seen, const float *values, size_t count, double share)
{
    double sum = 0, squares = 0;
    for (size_t i = 0; i < count; i++) {
        sum += values[i];
        seen->lowest = values[i] < seen->lowest ? values[i] : seen->lowest;
        seen->highest = values[i] > seen->highest ? values[i] : seen->highest;
    }
    const double mean = sum / (double)count, shift = mean - seen->mean;
    for (size_t i = 0; i < count; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    seen->mean += share * shift;
    seen->variance =
        (1 - share) * (seen->variance + share * shift * shift) + share * squares / (double)count;
}

void plg_scaling_learn(struct plg_learned_scaling *scaling, const struct plg_visits *visits,
                       double steps)
{
    const struct plg_samples *samples = &visits->samples;
    if (samples->count == 0)
        return;
    scaling->steps.all += steps;
    for (size_t k = 0; k < scaling->size; k++) {
        struct plg_seen *seen = &scaling->seen[k];
        take_in(seen, samples->observation + k * samples->stride, samples->count,
                steps / scaling->steps.all);
        const double spread = fmax(sqrt(seen->variance), reach_of(seen) / FARTHEST);
        scaling->next_centre[k] = (float)seen->mean;
        /* An observation that has never varied, but for its rounding, keeps the task's scale. */
        if (spread > 1e-6 * fabs(seen->mean) + 1e-30)
            scaling->next_scale[k] = (float)(1 / spread);
    }
}

/* Whether a few rare values have widened a scale that was measured, and that suits all the rest. */
static bool widened_by_outliers(const struct plg_learned_scaling *scaling,
                                const struct plg_env *env, size_t k)
{
    const struct plg_seen *seen = &scaling->seen[k];
    return scaling->steps.in_force >= SETTLED_STEPS && scaling->scale[k] != fixed_scale(env, k) &&
           scaling->next_scale[k] < scaling->scale[k] &&
           reach_of(seen) > FARTHEST * sqrt(seen->variance);
}

void plg_scaling_carry(const struct plg_learned_scaling *scaling, const struct plg_policy *policy,
                       double *theta)
{
    for (size_t k = 0; k < scaling->size; k++) {
        const double scale = scaling->scale[k], factor = scale / scaling->next_scale[k];
        const double offset = ((double)scaling->next_centre[k] - scaling->centre[k]) * scale;
        const bool small =
            factor > 1 / LARGEST_CARRY && factor < LARGEST_CARRY && fabs(offset) < LARGEST_CARRY;
        if (small || widened_by_outliers(scaling, policy->env, k))
            policy->kernels->change_input(policy, k, factor, offset, theta);
    }
}

void plg_scaling_advance(struct plg_learned_scaling *scaling)
{
    memcpy(scaling->centre, scaling->next_centre, scaling->size * sizeof(float));
    memcpy(scaling->scale, scaling->next_scale, scaling->size * sizeof(float));
    scaling->steps.in_force = scaling->steps.all;
}

void plg_scaling_copy(const struct plg_learned_scaling *from, struct plg_learned_scaling *to)
{
    memcpy(to->centre, from->centre, to->size * sizeof(float));
    memcpy(to->scale, from->scale, to->size * sizeof(float));
}

double plg_scaling_packed_at(const struct plg_learned_scaling *scaling, size_t index)
{
    const size_t size = scaling->size;
    return index < size       ? scaling->centre[index]
           : index < 2 * size ? scaling->scale[index - size]
                              : scaling->steps.in_force;
}

bool plg_scaling_unpack(struct plg_learned_scaling *scaling, const double *packed)
{
    const size_t size = scaling->size;
    for (size_t k = size; k <= 2 * size; k++)
        if (!((float)packed[k] > 0))
            return false;
    for (size_t k = 0; k < size; k++) {
        const double centre = packed[k], scale = packed[size + k];
        scaling->next_centre[k] = (float)centre;
        scaling->next_scale[k] = (float)scale;
        scaling->seen[k] = (struct plg_seen){centre, 1 / (scale * scale), centre, centre};
    }
    scaling->steps.all = packed[2 * size];
    plg_scaling_advance(scaling);
    return true;
}
