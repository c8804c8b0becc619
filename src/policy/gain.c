#include "policy/gain.h"

#include "base/vector.h"

enum { TILE = 128, SIGN_BITS = 32 };
static const double LOG_SIGMA_RANGE = 13.815510557964274; /* log 1e6 */

/* A frozen policy is a copy of θ. The scratch is one tile's means or noises, [m][TILE], and
 * then as much again for their slopes. */

double plg_gain_sigma(const struct plg_gain *gain, const double *theta)
{
    return gain->learn_sigma ? exp(theta[gain->entries]) : gain->sigma;
}

double plg_gaussian_entropy(size_t m, double sigma)
{
    return (double)m * (log(sigma) + log(2 * M_PI * M_E) / 2);
}

static double sigma_of(const struct plg_frozen *frozen)
{
    return plg_gain_sigma(frozen->policy->data, frozen->data);
}

static void *alloc_frozen(const struct plg_policy *policy, struct plg_arena *arena)
{
    return PLG_NEW(arena, double, policy->dim);
}

static void *alloc_scratch(const struct plg_policy *policy, struct plg_arena *arena)
{
    return PLG_NEW(arena, float, 2 * policy->env->action_size * TILE);
}

static void initialise(const struct plg_policy *policy, struct plg_stream *stream, double *theta)
{
    const struct plg_gain *gain = policy->data;
    for (size_t i = 0; i < gain->entries; i++)
        theta[i] = stream ? 0.1 * plg_stream_normal(stream) / sqrt((double)gain->entries) : 0;
    if (gain->learn_sigma)
        theta[gain->entries] = log(gain->sigma);
}

static void project(const struct plg_policy *policy, double *theta, void *scratch)
{
    (void)scratch;
    const struct plg_gain *gain = policy->data;
    if (gain->learn_sigma && theta[gain->entries] < -LOG_SIGMA_RANGE)
        theta[gain->entries] = -LOG_SIGMA_RANGE;
}

static void freeze(struct plg_frozen *frozen, const double *theta, void *scratch)
{
    (void)scratch;
    plg_copy(frozen->policy->dim, theta, frozen->data);
}

static struct plg_samples tile_at(const struct plg_samples *samples, size_t first)
{
    return plg_samples_part(samples, first, plg_min(TILE, samples->count - first));
}

/* out += factor · Kx */
static void add_products(const struct plg_env *env, const double *K,
                         const struct plg_samples *samples, double factor, float *restrict out,
                         size_t stride)
{
    for (size_t j = 0; j < env->action_size; j++)
        for (size_t k = 0; k < env->observation_size; k++) {
            const float entry = (float)(factor * K[j * env->observation_size + k]);
            for (size_t i = 0; i < samples->count; i++)
                out[j * stride + i] += entry * samples->observation[k * samples->stride + i];
        }
}

static void add_means(const struct plg_frozen *frozen, const struct plg_samples *samples,
                      double factor, float *out, size_t stride)
{
    add_products(frozen->policy->env, frozen->data, samples, factor, out, stride);
}

/* ε = (u − Kx)/σ */
static void recover_noise(const struct plg_frozen *frozen, const struct plg_samples *tile,
                          float *epsilon)
{
    const double inverse = 1 / sigma_of(frozen);
    for (size_t j = 0; j < frozen->policy->env->action_size; j++)
        for (size_t i = 0; i < tile->count; i++)
            epsilon[j * TILE + i] = (float)inverse * tile->action[j * tile->stride + i];
    add_means(frozen, tile, -inverse, epsilon, TILE);
}

static float squared_length(const float *tile, size_t m, size_t i)
{
    float sum = 0;
    for (size_t j = 0; j < m; j++)
        sum += tile[j * TILE + i] * tile[j * TILE + i];
    return sum;
}

static void act(const struct plg_frozen *frozen, const struct plg_samples *samples,
                const union plg_noise *noise, void *scratch)
{
    (void)scratch;
    const float sigma = frozen->greedy ? 0 : (float)sigma_of(frozen);
    for (size_t j = 0; j < frozen->policy->env->action_size; j++)
        for (size_t i = j * samples->stride; i < j * samples->stride + samples->count; i++)
            samples->action[i] = sigma * noise[i].real;
    add_means(frozen, samples, 1, samples->action, samples->stride);
}

static void log_probability(const struct plg_frozen *frozen, const struct plg_samples *samples,
                            float *out, void *scratch)
{
    const size_t m = frozen->policy->env->action_size;
    const float peak = (float)((double)m / 2 - plg_gaussian_entropy(m, sigma_of(frozen)));
    for (size_t first = 0; first < samples->count; first += TILE) {
        const struct plg_samples tile = tile_at(samples, first);
        recover_noise(frozen, &tile, scratch);
        for (size_t i = 0; i < tile.count; i++)
            out[first + i] = peak - squared_length(scratch, m, i) / 2;
    }
}

/* out += Σ c_i y_i x_iᵀ/σ, which overwrites y. */
static void add_outer_products(const struct plg_frozen *frozen, const struct plg_samples *tile,
                               const float *c, float *y, double *out)
{
    const struct plg_env *env = frozen->policy->env;
    const double sigma = sigma_of(frozen);
    for (size_t j = 0; j < env->action_size; j++) {
        float *row = y + j * TILE;
        for (size_t i = 0; i < tile->count; i++)
            row[i] *= c[i];
        for (size_t k = 0; k < env->observation_size; k++)
            *out++ +=
                cblas_dsdot((blasint)tile->count, row, 1, tile->observation + k * tile->stride, 1) /
                sigma;
    }
}

/* ψ is εxᵀ/σ for K, and |ε|² − m for log σ. */
static void score_sum(const struct plg_frozen *frozen, const struct plg_samples *samples,
                      const float *c, double *gradient, void *scratch)
{
    const struct plg_gain *gain = frozen->policy->data;
    const size_t m = frozen->policy->env->action_size;
    float *epsilon = scratch;
    for (size_t first = 0; first < samples->count; first += TILE) {
        const struct plg_samples tile = tile_at(samples, first);
        recover_noise(frozen, &tile, epsilon);
        for (size_t i = 0; gain->learn_sigma && i < tile.count; i++)
            gradient[gain->entries] += c[first + i] * (squared_length(epsilon, m, i) - (float)m);
        add_outer_products(frozen, &tile, c + first, epsilon, gradient);
    }
}

/* Gives ε and then its slope in the scratch, and returns the slope of log σ. */
static float noise_slopes(const struct plg_frozen *frozen, const struct plg_samples *tile,
                          const double *v, float *epsilon)
{
    const struct plg_gain *gain = frozen->policy->data;
    const size_t m = frozen->policy->env->action_size;
    const float widening = gain->learn_sigma ? (float)v[gain->entries] : 0;
    float *slope = epsilon + m * TILE;
    recover_noise(frozen, tile, epsilon);
    for (size_t j = 0; j < m; j++)
        for (size_t i = j * TILE; i < j * TILE + tile->count; i++)
            slope[i] = -widening * epsilon[i];
    add_products(frozen->policy->env, v, tile, -1 / sigma_of(frozen), slope, TILE);
    return widening;
}

static float noise_dot_slope(const float *epsilon, size_t m, size_t i)
{
    float sum = 0;
    for (size_t j = 0; j < m; j++)
        sum += epsilon[j * TILE + i] * epsilon[(m + j) * TILE + i];
    return sum;
}

static void score_dots(const struct plg_frozen *frozen, const struct plg_samples *samples,
                       const double *v, float *out, void *scratch)
{
    const size_t m = frozen->policy->env->action_size;
    for (size_t first = 0; first < samples->count; first += TILE) {
        const struct plg_samples tile = tile_at(samples, first);
        const float widening = noise_slopes(frozen, &tile, v, scratch);
        for (size_t i = 0; i < tile.count; i++)
            out[first + i] = -noise_dot_slope(scratch, m, i) - (float)m * widening;
    }
}

static void hessian_sum(const struct plg_frozen *frozen, const struct plg_samples *samples,
                        const float *c, const double *v, double *product, void *scratch)
{
    const struct plg_gain *gain = frozen->policy->data;
    const size_t m = frozen->policy->env->action_size;
    float *epsilon = scratch, *slope = epsilon + m * TILE;
    for (size_t first = 0; first < samples->count; first += TILE) {
        const struct plg_samples tile = tile_at(samples, first);
        const float widening = noise_slopes(frozen, &tile, v, epsilon);
        for (size_t i = 0; gain->learn_sigma && i < tile.count; i++)
            product[gain->entries] += c[first + i] * 2 * noise_dot_slope(epsilon, m, i);
        for (size_t j = 0; j < m; j++)
            for (size_t i = j * TILE; i < j * TILE + tile.count; i++)
                slope[i] -= widening * epsilon[i];
        add_outer_products(frozen, &tile, c + first, slope, product);
    }
}

static float sign_of(uint32_t signs, size_t bit)
{
    return 1 - 2 * (float)(signs >> bit & 1);
}

/* A Fisher row has random signs in place of ε, which keeps it bounded. */
static void rows(const struct plg_frozen *frozen, const struct plg_samples *samples,
                 const struct plg_row_request *request, void *scratch)
{
    const struct plg_gain *gain = frozen->policy->data;
    const size_t m = frozen->policy->env->action_size, n = gain->entries / m;
    const bool signed_rows = request->kind == PLG_ROW_FISHER && m < SIGN_BITS;
    const float inverse = (float)(1 / sigma_of(frozen)), *epsilon = scratch;
    for (size_t first = 0; first < samples->count; first += TILE) {
        const struct plg_samples tile = tile_at(samples, first);
        recover_noise(frozen, &tile, scratch);
        for (size_t i = 0; i < tile.count; i++) {
            float *row = request->rows + (first + i) * request->stride;
            const uint32_t signs = signed_rows ? request->signs[first + i] : 0;
            for (size_t j = 0; j < m; j++)
                for (size_t k = 0; k < n; k++)
                    row[j * n + k] = (signed_rows ? sign_of(signs, j) : epsilon[j * TILE + i]) *
                                     inverse * tile.observation[k * tile.stride + i];
            if (gain->learn_sigma)
                row[gain->entries] = signed_rows ? sign_of(signs, m) * sqrtf(2 * (float)m)
                                                 : squared_length(epsilon, m, i) - (float)m;
        }
    }
}

static double kl(const struct plg_frozen *from, const struct plg_frozen *to,
                 const struct plg_samples *samples, const float *weights, void *scratch)
{
    const size_t m = from->policy->env->action_size;
    const double sigma = sigma_of(to), ratio = sigma_of(from) / sigma;
    const double of_spread = (double)m * ((ratio * ratio - 1) / 2 - log(ratio));
    double sum = 0;
    for (size_t first = 0; first < samples->count; first += TILE) {
        const struct plg_samples tile = tile_at(samples, first);
        memset(scratch, 0, m * TILE * sizeof(float));
        add_means(from, &tile, 1 / sigma, scratch, TILE);
        add_means(to, &tile, -1 / sigma, scratch, TILE);
        for (size_t i = 0; i < tile.count; i++)
            sum += weights[first + i] * (of_spread + squared_length(scratch, m, i) / 2);
    }
    return sum;
}

static double entropy(const struct plg_frozen *frozen, const struct plg_samples *samples,
                      const float *weights, void *scratch)
{
    (void)scratch;
    double total = 0;
    for (size_t i = 0; i < samples->count; i++)
        total += weights[i];
    return total * plg_gaussian_entropy(frozen->policy->env->action_size, sigma_of(frozen));
}

static const struct plg_policy_kernels kernels = {
    .alloc_frozen = alloc_frozen,
    .alloc_scratch = alloc_scratch,
    .initialise = initialise,
    .project = project,
    .freeze = freeze,
    .act = act,
    .log_probability = log_probability,
    .score_sum = score_sum,
    .rows = rows,
    .kl = kl,
    .entropy = entropy,
    .sigma = sigma_of,
    .alloc_slope_scratch = alloc_scratch,
    .score_dots = score_dots,
    .hessian_sum = hessian_sum,
};

const struct plg_gain *plg_gain_of(const struct plg_policy *policy)
{
    return policy->kernels == &kernels ? policy->data : NULL;
}

enum plg_status plg_gain_policy(const struct plg_env *env, const struct plg_policy_spec *spec,
                                struct plg_arena *arena, struct plg_policy *policy,
                                struct plg_error *error)
{
    struct plg_gain *gain = PLG_NEW(arena, struct plg_gain, 1);
    PLG_TRY(plg_arena_check(arena, "the policy", error));
    *gain =
        (struct plg_gain){env->action_size * env->observation_size, spec->sigma, spec->learn_sigma};
    const size_t dim = gain->entries + gain->learn_sigma;
    *policy = (struct plg_policy){.kernels = &kernels,
                                  .env = env,
                                  .dim = dim,
                                  .row_width = dim,
                                  .noise_kind = PLG_NOISE_NORMAL,
                                  .noise_size = env->action_size,
                                  .data = gain};
    return PLG_OK;
}
