#include "rollout/least_squares.h"

#include <lapacke.h>

#include "base/vector.h"

enum { CHUNK = 1024 };
/* G is summed in floats, so its diagonal is raised by this share to keep it positive definite.
 * That shortens a correction a little, and leaves the v at which corrections end as it is. */
static const double ROUNDING = 1e-5;

struct plg_basis plg_basis_draw(const struct plg_env *env, struct plg_least_squares_spec spec,
                                struct plg_key key, struct plg_arena *arena)
{
    const size_t n = env->observation_size;
    const size_t count = spec.cosines + 1 + n + (n <= PLG_MOST_WITH_PRODUCTS ? n * (n + 1) / 2 : n);
    const size_t stride = plg_round_up(count, PLG_MAX_LANES);
    float *waves = PLG_NEW(arena, float, (n + 1) * stride);
    struct plg_stream stream = plg_stream_open(key, 0);
    for (size_t f = 0; waves && f < spec.cosines; f++) {
        waves[f] = (float)(2 * M_PI * plg_stream_uniform(&stream));
        for (size_t k = 1; k <= n; k++)
            waves[k * stride + f] =
                (float)(spec.frequency / sqrt((double)n) * plg_stream_normal(&stream));
    }
    return (struct plg_basis){.inputs = n,
                              .cosines = spec.cosines,
                              .count = count,
                              .stride = stride,
                              .centre = spec.centre,
                              .scale = spec.scale,
                              .waves = waves,
                              .fill = PLG_ISA_PICK(plg_basis_fill)};
}

static bool is_table(const struct plg_least_squares *critic)
{
    return critic->recent->env->states > 0;
}

struct plg_least_squares plg_least_squares_start(const struct plg_recent *recent,
                                                 struct plg_least_squares_spec spec,
                                                 struct plg_key key, struct plg_state *state,
                                                 struct plg_arena *arena)
{
    struct plg_least_squares critic = {
        .recent = recent, .ridge = spec.ridge, .size = recent->env->states};
    if (!is_table(&critic)) {
        critic.basis = plg_basis_draw(recent->env, spec, key, arena);
        critic.size = critic.basis.count;
        critic.rows = PLG_NEW(arena, float, recent->samples.stride *critic.basis.stride);
        critic.gram = PLG_NEW(arena, float, critic.size *critic.size);
        critic.sums = PLG_NEW(arena, float, critic.size);
    }
    critic.factor = PLG_NEW(arena, double, critic.size *(is_table(&critic) ? 1 : critic.size));
    critic.step = PLG_NEW(arena, double, critic.size);
    critic.v = PLG_NEW(arena, float, critic.size);
    plg_state_add(state, "critic_coefficients", critic.v, critic.size * sizeof *critic.v);
    return critic;
}

static void count_visits(struct plg_least_squares *critic)
{
    const struct plg_recent *recent = critic->recent;
    plg_zero(critic->size, critic->factor);
    for (size_t j = 0; j < recent->trajectories; j++)
        for (size_t i = recent->first[j]; i < plg_recent_end(recent, j); i++)
            critic->factor[(size_t)recent->samples.observation[i]]++;
}

/* κn, but the constant feature has no penalty. */
static double penalty(const struct plg_least_squares *critic, size_t f)
{
    return f == critic->basis.cosines ? 0 : critic->ridge * (double)critic->recent->steps;
}

static bool factorise(struct plg_least_squares *critic, double rounding)
{
    const size_t size = critic->size;
    for (size_t f = 0; f < size; f++) {
        double *column = critic->factor + f * size;
        for (size_t k = f; k < size; k++)
            column[k] = critic->gram[f * size + k];
        column[f] += rounding * column[f] + penalty(critic, f);
    }
    return LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'L', (lapack_int)size, critic->factor,
                               (lapack_int)size) == 0;
}

enum plg_status plg_least_squares_pose(struct plg_least_squares *critic,
                                       const struct plg_work *work, struct plg_error *error)
{
    const struct plg_recent *recent = critic->recent;
    const struct plg_basis *basis = &critic->basis;
    if (is_table(critic)) {
        count_visits(critic);
        return PLG_OK;
    }
    const blasint size = (blasint)critic->size;
    memset(critic->gram, 0, critic->size * critic->size * sizeof *critic->gram);
    for (size_t j = 0; j < recent->trajectories; j++) {
        const size_t end = plg_recent_end(recent, j);
        for (size_t i = recent->first[j]; i < end; i += CHUNK) {
            PLG_TRY(plg_work_check(work, error));
            const size_t count = plg_min(CHUNK, end - i);
            float *rows = critic->rows + i * basis->stride;
            basis->fill(basis, &recent->samples, i, count, rows);
            cblas_ssyrk(CblasColMajor, CblasLower, CblasNoTrans, size, (blasint)count, 1, rows,
                        (blasint)basis->stride, 1, critic->gram, size);
        }
        basis->fill(basis, &recent->samples, end, 1, critic->rows + end * basis->stride);
    }
    if (factorise(critic, ROUNDING) || factorise(critic, 100 * ROUNDING))
        return PLG_OK;
    return PLG_FAIL(error, PLG_DIVERGED,
                    "the critic's regression cannot be solved, as some observation is not finite");
}

static void look_up(const struct plg_least_squares *critic, const struct plg_samples *samples,
                    float *value)
{
    for (size_t i = 0; i < samples->count; i++)
        value[i] = critic->v[(size_t)samples->observation[i]];
}

void plg_least_squares_values(const struct plg_least_squares *critic, float *value)
{
    const struct plg_samples *samples = &critic->recent->samples;
    if (is_table(critic))
        look_up(critic, samples, value);
    else
        cblas_sgemv(CblasRowMajor, CblasNoTrans, (blasint)samples->count, (blasint)critic->size, 1,
                    critic->rows, (blasint)critic->basis.stride, critic->v, 1, 0, value, 1);
}

/* A state that the window lacks keeps its value. */
static void correct_table(struct plg_least_squares *critic, const float *y)
{
    const struct plg_samples *samples = &critic->recent->samples;
    plg_zero(critic->size, critic->step);
    for (size_t i = 0; i < samples->count; i++)
        critic->step[(size_t)samples->observation[i]] += y[i];
    for (size_t s = 0; s < critic->size; s++)
        if (critic->factor[s] > 0)
            critic->v[s] += (float)(critic->step[s] / critic->factor[s]);
}

void plg_least_squares_correct(struct plg_least_squares *critic, const float *y)
{
    if (is_table(critic)) {
        correct_table(critic, y);
        return;
    }
    const blasint size = (blasint)critic->size;
    cblas_sgemv(CblasRowMajor, CblasTrans, (blasint)critic->recent->samples.count, size, 1,
                critic->rows, (blasint)critic->basis.stride, y, 1, 0, critic->sums, 1);
    for (size_t f = 0; f < critic->size; f++)
        critic->step[f] = critic->sums[f] - penalty(critic, f) * critic->v[f];
    cblas_dtrsv(CblasColMajor, CblasLower, CblasNoTrans, CblasNonUnit, size, critic->factor, size,
                critic->step, 1);
    cblas_dtrsv(CblasColMajor, CblasLower, CblasTrans, CblasNonUnit, size, critic->factor, size,
                critic->step, 1);
    for (size_t f = 0; f < critic->size; f++)
        critic->v[f] += (float)critic->step[f];
}

static void *alloc_row(const struct plg_baseline *baseline, struct plg_arena *arena)
{
    const struct plg_least_squares *critic = baseline->data;
    return PLG_NEW(arena, float, critic->basis.stride);
}

static void predict(const struct plg_baseline *baseline, const struct plg_block *block,
                    struct plg_weights *weights)
{
    const struct plg_least_squares *critic = baseline->data;
    float *row = weights->baseline_scratch;
    if (is_table(critic)) {
        look_up(critic, &block->samples, weights->value);
        return;
    }
    for (size_t i = 0; i < block->samples.count; i++) {
        critic->basis.fill(&critic->basis, &block->samples, i, 1, row);
        weights->value[i] = cblas_sdot((blasint)critic->size, row, 1, critic->v, 1);
    }
}

const struct plg_baseline_type plg_baseline_least_squares = {.alloc_scratch = alloc_row,
                                                             .predict = predict};
