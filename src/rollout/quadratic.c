/* The linear baseline for vector observations: a ridge regression, on earlier batches, of the
 * return to go on 1, τ, τ², the observation and its products, where τ = t/H. The objective ends at
 * H, so every feature is multiplied by the share of the discounted horizon that is left. Under
 * `bootstrap` there is no end: that share is 1, and τ is 0. */
#include <lapacke.h>

#include "base/lanes.h"
#include "base/vector.h"
#include "rollout/baseline.h"

enum { MOST_WITH_CROSS_TERMS = 8, CHUNK = 64 };
static const double RIDGE = 1e-5;

struct fit {
    size_t size;
    double *moments;     /* of (features, target), (size + 1)², lower triangle */
    float *coefficients; /* lasting, like the moments */
    double *chunk, *factor;
    vf *features;
};

static size_t feature_count(const struct plg_env *env)
{
    const size_t n = env->observation_size;
    return 3 + n + (n <= MOST_WITH_CROSS_TERMS ? n * (n + 1) / 2 : n);
}

static void *alloc_features(const struct plg_baseline *baseline, struct plg_arena *arena)
{
    return PLG_NEW(arena, vf, feature_count(baseline->env) + 1);
}

static void start(struct plg_baseline *baseline, struct plg_state *state, struct plg_arena *arena)
{
    const size_t size = feature_count(baseline->env), side = size + 1;
    struct fit *fit = baseline->data = PLG_NEW(arena, struct fit, 1);
    if (!fit)
        return;
    *fit = (struct fit){.size = size,
                        .moments = plg_state_doubles(state, arena, "baseline_moments", side * side),
                        .coefficients = PLG_NEW(arena, float, size),
                        .chunk = PLG_NEW(arena, double, side *CHUNK),
                        .factor = PLG_NEW(arena, double, side *side),
                        .features = alloc_features(baseline, arena)};
    plg_state_add(state, "baseline_coefficients", fit->coefficients, size * sizeof(float));
}

struct horizon {
    float length, log_gamma, scale; /* log_gamma is 0 where the discount makes no difference */
};

static struct horizon horizon_of(const struct plg_baseline *baseline)
{
    const double length = (double)baseline->horizon, log_gamma = log(fmax(baseline->gamma, 1e-9));
    if (-log_gamma * length < 1e-2)
        return (struct horizon){(float)length, 0, (float)(1 / length)};
    return (struct horizon){(float)length, (float)log_gamma,
                            (float)(-1 / expm1(log_gamma * length))};
}

/* Returns the share of the horizon that is left; the features are not yet multiplied by it. */
LANES_INLINE vf compute_features(const struct plg_baseline *baseline, struct horizon horizon,
                                 const struct plg_samples *samples, const float *times, size_t i,
                                 vf *features)
{
    const size_t n = baseline->env->observation_size;
    const vf time = baseline->endless ? vf_all(0) : vf_load(times + i),
             left = horizon.length - time;
    features[0] = vf_all(1);
    features[1] = time / horizon.length;
    features[2] = features[1] * features[1];
    vf *z = features + 3, *product = z + n;
    for (size_t k = 0; k < n; k++) {
        const vf centred = vf_load(samples->observation + k * samples->stride + i) -
                           (baseline->centre ? baseline->centre[k] : 0);
        z[k] = vf_clamp(centred * (baseline->scale ? baseline->scale[k] : 1), -30, 30);
        for (size_t j = n <= MOST_WITH_CROSS_TERMS ? 0 : k; j <= k; j++)
            *product++ = z[k] * z[j];
    }
    if (baseline->endless)
        return vf_all(1);
    return horizon.scale * (horizon.log_gamma == 0 ? left : 1 - vf_exp(horizon.log_gamma * left));
}

static void predict(const struct plg_baseline *baseline, const struct plg_block *block,
                    struct plg_weights *weights)
{
    const struct fit *fit = baseline->data;
    if (fit->moments[0] == 0) {
        plg_predict_from_peers(block, weights);
        return;
    }
    const struct horizon horizon = horizon_of(baseline);
    vf *features = weights->baseline_scratch;
    for (size_t i = 0; i < block->samples.count; i += LANES) {
        const vf left =
            compute_features(baseline, horizon, &block->samples, block->time, i, features);
        vf sum = {0};
        for (size_t f = 0; f < fit->size; f++)
            sum += fit->coefficients[f] * features[f];
        vf_store(weights->value + i, left * sum);
    }
}

static void add_chunk(const struct plg_baseline *baseline, const struct plg_visits *visits,
                      size_t first, double weight)
{
    const struct fit *fit = baseline->data;
    const struct horizon horizon = horizon_of(baseline);
    const size_t count = plg_min(CHUNK, visits->samples.count - first), side = fit->size + 1;
    for (size_t i = first; i < first + count; i += LANES) {
        const vf left =
            compute_features(baseline, horizon, &visits->samples, visits->time, i, fit->features);
        const vf root = vf_sqrt(vf_load(visits->weight + i));
        const vf target = vf_load(visits->to_go + i);
        for (size_t f = 0; f < side; f++) {
            const vf column = root * (f < fit->size ? left * fit->features[f] : target);
            for (size_t lane = 0; lane < LANES; lane++)
                fit->chunk[f * CHUNK + i - first + lane] = column[lane];
        }
    }
    cblas_dsyrk(CblasColMajor, CblasLower, CblasTrans, (blasint)side, (blasint)count, weight,
                fit->chunk, CHUNK, 1, fit->moments, (blasint)side);
}

static void learn(struct plg_baseline *baseline, const struct plg_visits *visits,
                  size_t trajectories, struct plg_key key)
{
    (void)key;
    const struct fit *fit = baseline->data;
    const size_t side = fit->size + 1;
    plg_scale(side * side, plg_baseline_retention(baseline, trajectories), fit->moments);
    for (size_t first = 0; first < visits->samples.count; first += CHUNK)
        add_chunk(baseline, visits, first, (double)trajectories);

    /* The last row of the moments is the right-hand side, and the first entry the total weight. */
    double *solution = fit->chunk;
    plg_copy(side * side, fit->moments, fit->factor);
    for (size_t f = 0; f < fit->size; f++) {
        solution[f] = fit->moments[f * side + fit->size];
        fit->factor[f * side + f] += RIDGE * (f ? fit->moments[0] : 0);
    }
    const lapack_int size = (lapack_int)fit->size;
    const bool solved = LAPACKE_dposv_work(LAPACK_COL_MAJOR, 'L', size, 1, fit->factor, size + 1,
                                           solution, size) == 0;
    for (size_t f = 0; solved && f < fit->size; f++)
        fit->coefficients[f] = (float)solution[f];
}

const struct plg_baseline_type PLG_ISA_NAME(plg_baseline_quadratic) = {
    .start = start, .alloc_scratch = alloc_features, .predict = predict, .learn = learn};
