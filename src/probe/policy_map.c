#include "probe/policy_map.h"

#include <gsl/gsl_sort_float.h>
#include <string.h>

#include "base/vector.h"

enum { EPISODES = 16, SLOW_EPISODES = 3, LONGEST_EPISODE = 1000 };

struct surveyor {
    const struct plg_env *env;
    const struct plg_frozen *policy;
    void *scratch;
    struct plg_samples visits, trial; /* the latter is what the policy is asked about */
    union plg_noise *noise;
    float *spare[2];
    size_t axis_count;
    struct plg_map_axis *axes; /* every one that the observation offers */
};

static float *row_of(const struct plg_samples *samples, size_t k)
{
    return samples->observation + k * samples->stride;
}

static bool is_finite_sample(const struct plg_samples *samples, size_t size, size_t i)
{
    for (size_t k = 0; k < size; k++)
        if (!(fabsf(row_of(samples, k)[i]) < 1e18F))
            return false;
    return true;
}

/* Keeps steps that are spread evenly over the episodes. */
static enum plg_status visit(struct surveyor *s, const struct plg_subject *subject,
                             const struct plg_work *work, struct plg_error *error)
{
    const struct plg_setup *setup = subject->setup;
    const struct plg_env *env = s->env;
    const size_t horizon = plg_min(setup->params.H, LONGEST_EPISODE);
    struct plg_draw draw = {.policy = s->policy,
                            .key = plg_key_at(setup, PLG_FOR_WATCH, subject->solver->update),
                            .count = env->slow ? SLOW_EPISODES : EPISODES};
    draw.key.part = 1;
    struct plg_block *block = plg_block_alloc(&setup->policy, horizon, draw.count, subject->arena);
    PLG_TRY(plg_arena_check(subject->arena, "the policy's pane", error));
    PLG_TRY(plg_block_roll(block, &draw, work, error));
    const struct plg_samples *all = &block->samples;
    struct plg_stream stream = plg_stream_open(draw.key, 0);
    const size_t wanted = plg_min(all->count, PLG_MAP_VISITS);
    for (size_t n = 0; n < wanted; n++) {
        const size_t first = n * all->count / wanted, end = (n + 1) * all->count / wanted;
        const size_t i = first + plg_stream_below(&stream, end - first), to = s->visits.count;
        if (!is_finite_sample(all, env->observation_size, i))
            continue;
        for (size_t k = 0; k < env->observation_size; k++)
            row_of(&s->visits, k)[to] = row_of(all, k)[i];
        for (size_t k = 0; k < env->action_size; k++)
            s->visits.action[k * s->visits.stride + to] = all->action[k * all->stride + i];
        s->visits.count++;
    }
    return s->visits.count > 0 ? PLG_OK
                               : PLG_FAIL(error, PLG_INVALID, "the task's states are not finite");
}

/* Axes */

static double read_axis(const struct plg_map_axis *axis, const struct plg_samples *samples,
                        size_t i)
{
    if (!axis->is_angle)
        return row_of(samples, axis->index)[i];
    return atan2f(row_of(samples, axis->index + !axis->sine_first)[i],
                  row_of(samples, axis->index + axis->sine_first)[i]);
}

static void write_axis(const struct plg_map_axis *axis, const struct plg_samples *samples, size_t i,
                       double value)
{
    if (!axis->is_angle) {
        row_of(samples, axis->index)[i] = (float)value;
        return;
    }
    row_of(samples, axis->index + !axis->sine_first)[i] = (float)sin(value);
    row_of(samples, axis->index + axis->sine_first)[i] = (float)cos(value);
}

/* Two switches, of which one is always on, lie on the circle too, but only at its corners. */
static bool lie_on_circle(const struct plg_samples *visits, size_t k)
{
    bool between_corners = false;
    for (size_t i = 0; i < visits->count; i++) {
        const float x = row_of(visits, k)[i], y = row_of(visits, k + 1)[i];
        if (fabsf(x * x + y * y - 1) > 1e-4F)
            return false;
        between_corners |= x * y != 0;
    }
    return between_corners;
}

static void list_axes(struct surveyor *s)
{
    const char *const *names = s->env->legend.observations;
    for (size_t k = 0; k < s->env->observation_size; k++) {
        const bool is_angle = k + 1 < s->env->observation_size && lie_on_circle(&s->visits, k);
        s->axes[s->axis_count++] = (struct plg_map_axis){
            .index = k,
            .is_angle = is_angle,
            .sine_first = is_angle && names && plg_name_starts_with(names[k], "sin")};
        k += is_angle;
    }
}

/* Sets the range to hold all but the most outlying visits, with a margin, and gives the median. */
static double fit_axis(struct surveyor *s, struct plg_map_axis *axis)
{
    const size_t count = s->visits.count;
    float *values = s->spare[0];
    for (size_t i = 0; i < count; i++)
        values[i] = (float)read_axis(axis, &s->visits, i);
    gsl_sort_float(values, 1, count);
    const double low = values[count / 200], high = values[count - 1 - count / 200];
    const double margin = high > low ? 0.15 * (high - low) : 1;
    axis->low = axis->is_angle ? fmax(low - margin, -M_PI) : low - margin;
    axis->high = axis->is_angle ? fmin(high + margin, M_PI) : high + margin;
    if (s->env->states) {
        axis->low = low - 0.5;
        axis->high = high + 0.5;
    }
    return values[count / 2];
}

/* How much the visits' actions change in likelihood when this axis is taken from other visits. */
static double influence_of(struct surveyor *s, const struct plg_map_axis *axis)
{
    const size_t count = s->trial.count, all = s->visits.count;
    const size_t bytes = (axis->is_angle ? 2 : 1) * s->visits.stride * sizeof(float);
    for (size_t i = 0; i < count; i++)
        write_axis(axis, &s->trial, i, read_axis(axis, &s->visits, (i * 7 + all / 2) % all));
    s->policy->policy->kernels->log_probability(s->policy, &s->trial, s->spare[1], s->scratch);
    memcpy(row_of(&s->trial, axis->index), row_of(&s->visits, axis->index), bytes);
    double influence = 0;
    for (size_t i = 0; i < count; i++)
        influence += fminf(fabsf(s->spare[1][i] - s->spare[0][i]), 5);
    return influence;
}

static enum plg_status find_telling_axes(struct surveyor *s, size_t best[2],
                                         const struct plg_work *work, struct plg_error *error)
{
    /* A wide observation is judged on fewer visits, to bound the work. */
    static const double MOST_WORK = 2e8;
    const struct plg_policy *policy = s->policy->policy;
    const double affordable = MOST_WORK / (double)s->axis_count / (double)policy->dim;
    const size_t row_bytes = s->visits.stride * sizeof(float);
    memcpy(s->trial.observation, s->visits.observation, s->env->observation_size * row_bytes);
    memcpy(s->trial.action, s->visits.action, s->env->action_size * row_bytes);
    s->trial.count = plg_min(s->visits.count, (size_t)fmax(affordable, PLG_MAX_LANES));
    policy->kernels->log_probability(s->policy, &s->trial, s->spare[0], s->scratch);
    double most[2] = {-1, -1};
    for (size_t k = 0; k < s->axis_count; k++) {
        PLG_TRY(plg_work_check(work, error));
        const double influence = influence_of(s, &s->axes[k]);
        const size_t weaker = most[1] <= most[0] && k > 0;
        if (influence > most[weaker]) {
            most[weaker] = influence;
            best[weaker] = k;
        }
    }
    const size_t first = plg_min(best[0], best[1]);
    best[1] = plg_max(best[0], best[1]);
    best[0] = first;
    return PLG_OK;
}

static size_t axis_holding(const struct surveyor *s, size_t component)
{
    size_t k = 0;
    while (k + 1 < s->axis_count && s->axes[k + 1].index <= component)
        k++;
    return k;
}

/* Cells */

static float in_own_units(const struct plg_env *env, size_t k, float drawn)
{
    const float limit = env->legend.action_limit;
    if (env->action_ranges)
        return (float)plg_action_in_range(&env->action_ranges[k], drawn);
    return limit > 0 ? fmaxf(-limit, fminf(drawn, limit)) : drawn;
}

/* A Gaussian policy acts at its mean plus its noise, in standard deviations. */
static void ask_continuous(struct surveyor *s, size_t action, struct plg_map_cell *cells)
{
    const struct plg_policy *policy = s->policy->policy;
    for (int deviations = -1; deviations <= 1; deviations++) {
        for (size_t i = 0; i < policy->noise_size * s->trial.stride; i++)
            s->noise[i].real = (float)deviations;
        policy->kernels->act(s->policy, &s->trial, s->noise, s->scratch);
        for (size_t i = 0; i < PLG_MAP_COLUMNS; i++)
            *(deviations < 0   ? &cells[i].low
              : deviations > 0 ? &cells[i].high
                               : &cells[i].action) =
                in_own_units(s->env, action, s->trial.action[action * s->trial.stride + i]);
    }
}

static void ask_discrete(struct surveyor *s, struct plg_map_cell *cells, float *probabilities)
{
    for (size_t a = 0; a < s->env->actions; a++) {
        for (size_t i = 0; i < PLG_MAP_COLUMNS; i++)
            s->trial.action[i] = (float)a;
        s->policy->policy->kernels->log_probability(s->policy, &s->trial, s->spare[0], s->scratch);
        for (size_t i = 0; i < PLG_MAP_COLUMNS; i++) {
            const float probability = probabilities[a * PLG_MAP_COLUMNS + i] = expf(s->spare[0][i]);
            if (probability > cells[i].probability)
                cells[i] = (struct plg_map_cell){.action = (float)a, .probability = probability};
        }
    }
}

static enum plg_status fill_cells(struct surveyor *s, struct plg_policy_map *map,
                                  const struct plg_work *work, struct plg_error *error)
{
    s->trial.count = PLG_MAP_COLUMNS;
    for (size_t row = 0; row < (map->axis_count > 1 ? PLG_MAP_ROWS : 1); row++) {
        PLG_TRY(plg_work_check(work, error));
        for (size_t i = 0; i < PLG_MAP_COLUMNS; i++) {
            const double across = plg_map_middle(&map->axes[0], i, PLG_MAP_COLUMNS);
            write_axis(&map->axes[0], &s->trial, i, s->env->states ? round(across) : across);
            if (map->axis_count > 1)
                write_axis(&map->axes[1], &s->trial, i,
                           plg_map_middle(&map->axes[1], row, PLG_MAP_ROWS));
        }
        if (s->env->actions)
            ask_discrete(s, map->cells[row], map->probabilities);
        else
            ask_continuous(s, map->action, map->cells[row]);
    }
    return PLG_OK;
}

static enum plg_status choose_axes(struct surveyor *s, struct plg_map_choice choice,
                                   struct plg_policy_map *map, const struct plg_work *work,
                                   struct plg_error *error)
{
    size_t best[2] = {axis_holding(s, choice.across), axis_holding(s, choice.up)};
    if (!choice.chosen && s->axis_count > 1)
        PLG_TRY(find_telling_axes(s, best, work, error));
    for (size_t k = 0; k < s->axis_count; k++) {
        const double median = fit_axis(s, &s->axes[k]);
        for (size_t i = 0; i < PLG_MAP_COLUMNS; i++)
            write_axis(&s->axes[k], &s->trial, i, median);
    }
    map->axis_count = best[0] == best[1] ? 1 : 2;
    map->is_slice = s->axis_count > map->axis_count;
    map->visit_count = s->visits.count;
    for (size_t k = 0; k < map->axis_count; k++) {
        map->axes[k] = s->axes[best[k]];
        for (size_t i = 0; i < s->visits.count; i++)
            map->visits[i][k] = (float)read_axis(&map->axes[k], &s->visits, i);
    }
    return PLG_OK;
}

enum plg_status plg_policy_map_make(const struct plg_subject *subject, struct plg_map_choice choice,
                                    const struct plg_work *work, struct plg_arena *arena,
                                    struct plg_policy_map *map, struct plg_error *error)
{
    const struct plg_env *env = subject->setup->env;
    struct plg_arena *own = subject->arena;
    struct surveyor s = {.env = env,
                         .policy = &subject->scratch->other,
                         .scratch = subject->scratch->policy,
                         .visits = plg_samples_alloc(env, PLG_MAP_VISITS, own),
                         .trial = plg_samples_alloc(env, PLG_MAP_VISITS, own),
                         .axes = PLG_NEW(own, struct plg_map_axis, env->observation_size)};
    s.noise = PLG_NEW(own, union plg_noise, subject->setup->policy.noise_size * s.trial.stride);
    for (size_t k = 0; k < PLG_COUNT_OF(s.spare); k++)
        s.spare[k] = PLG_NEW(own, float, s.trial.stride);
    map->action = choice.action;
    map->probabilities = PLG_NEW(arena, float, env->actions *PLG_MAP_COLUMNS);
    PLG_TRY(plg_arena_check(own, "the policy's pane", error));
    PLG_TRY(plg_arena_check(arena, "the policy's pane", error));
    plg_freeze(subject->scratch, &subject->scratch->other, subject->solver->theta, work);
    PLG_TRY(visit(&s, subject, work, error));
    list_axes(&s);
    PLG_TRY(choose_axes(&s, choice, map, work, error));
    PLG_TRY(fill_cells(&s, map, work, error));
    return plg_work_check(work, error);
}
