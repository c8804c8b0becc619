/* Every kernel of the network policies, on every instruction set, against plain doubles. */
#include "rollout/block.h"
#include "support/support.h"

enum { SAMPLES = 150, ROOM = SAMPLES + 2 * PLG_MAX_LANES, WIDEST = 96 };

struct shape {
    size_t inputs, actions, action_size, depth;
    double hidden[3];
    bool learn_sigma;
    enum plg_activation activation;
};

static const struct shape shapes[] = {
    {4, 0, 1, 1, {32}, true, PLG_TANH},         {3, 0, 2, 3, {7, 19, 5}, true, PLG_TANH},
    {2, 0, 3, 0, {0}, false, PLG_TANH},         {4, 2, 1, 1, {9}, true, PLG_TANH},
    {6, 11, 1, 2, {17, 16}, true, PLG_TANH},    {1, 3, 1, 0, {0}, true, PLG_TANH},
    {3, 0, 2, 3, {7, 11, 5}, true, PLG_RELU},   {4, 3, 1, 2, {9, 8}, true, PLG_RELU},
    {2, 0, 1, 3, {16, 33, 32}, true, PLG_TANH}, {3, 2, 1, 2, {17, 90}, true, PLG_TANH},
    {2, 0, 1, 1, {96}, true, PLG_RELU},
};

static const float centre[] = {0.5F, 0, -1, 0, 0, 2}, scale[] = {2, 1, 0.5F, 1, 0.3F, 1};
static const double SIGMA = 0.7;

struct bench {
    const struct shape *shape;
    struct plg_env env;
    struct plg_arena arena;
    struct plg_policy policy;
    struct plg_frozen frozen;
    struct plg_samples samples;
    struct plg_stream stream;
    void *scratch;
    double *theta;
    float c[ROOM];
};

struct distribution {
    size_t outputs;
    double z[WIDEST]; /* means, or log-probabilities */
    double log_sigma[WIDEST];
};

static struct distribution plain_policy(const struct bench *b, const double *theta, size_t i)
{
    const struct shape *shape = b->shape;
    struct distribution d = {.outputs = shape->actions ? shape->actions : shape->action_size};
    size_t width = shape->inputs;
    for (size_t k = 0; k < width; k++)
        d.z[k] = (b->samples.observation[k * b->samples.stride + i] - centre[k]) * scale[k];
    for (size_t l = 0; l <= shape->depth; l++) {
        const size_t outputs = l < shape->depth ? (size_t)shape->hidden[l] : d.outputs;
        double next[WIDEST] = {0};
        for (size_t k = 0; k <= width; k++)
            for (size_t j = 0; j < outputs; j++)
                next[j] += *theta++ * (k < width ? d.z[k] : 1);
        for (size_t j = 0; j < outputs; j++)
            d.z[j] = l == shape->depth               ? next[j]
                     : shape->activation == PLG_RELU ? fmax(next[j], 0)
                                                     : tanh(next[j]);
        width = outputs;
    }
    double total = 0;
    for (size_t k = 0; k < d.outputs; k++) {
        total += exp(d.z[k]);
        d.log_sigma[k] = shape->learn_sigma && !shape->actions ? theta[k] : log(SIGMA);
    }
    for (size_t k = 0; shape->actions && k < d.outputs; k++)
        d.z[k] -= log(total);
    return d;
}

static double plain_log_probability(const struct bench *b, size_t i)
{
    const struct distribution d = plain_policy(b, b->theta, i);
    if (b->shape->actions)
        return d.z[(size_t)b->samples.action[i]];
    double sum = 0;
    for (size_t k = 0; k < d.outputs; k++) {
        const double z =
            (b->samples.action[k * b->samples.stride + i] - d.z[k]) / exp(d.log_sigma[k]);
        sum += log(exp(-z * z / 2) / (exp(d.log_sigma[k]) * sqrt(2 * M_PI)));
    }
    return sum;
}

static double plain_kl(const struct bench *b, const double *other, size_t i)
{
    const struct distribution p = plain_policy(b, b->theta, i), q = plain_policy(b, other, i);
    double sum = 0;
    for (size_t k = 0; k < p.outputs; k++)
        sum += b->shape->actions ? exp(p.z[k]) * (p.z[k] - q.z[k])
                                 : q.log_sigma[k] - p.log_sigma[k] - 0.5 +
                                       (exp(2 * p.log_sigma[k]) + pow(p.z[k] - q.z[k], 2)) /
                                           (2 * exp(2 * q.log_sigma[k]));
    return sum;
}

static double plain_entropy(const struct bench *b, size_t i)
{
    const struct distribution p = plain_policy(b, b->theta, i);
    double sum = 0;
    for (size_t k = 0; k < p.outputs; k++)
        sum += b->shape->actions ? -exp(p.z[k]) * p.z[k] : p.log_sigma[k] + log(2 * M_PI * M_E) / 2;
    return sum;
}

static double *doubles(struct bench *b, size_t count)
{
    return PLG_NEW(&b->arena, double, count);
}

static void draw_actions(struct bench *b, union plg_noise *noise)
{
    for (size_t i = 0; i < b->policy.noise_size * b->samples.stride; i++)
        noise[i].real = (float)(b->shape->actions ? plg_stream_uniform(&b->stream)
                                                  : plg_stream_normal(&b->stream));
    b->policy.kernels->act(&b->frozen, &b->samples, noise, b->scratch);
}

static void for_each_policy(void (*check)(struct bench *b))
{
    for (int isa = 0; test_next_isa(&isa);)
        for (const struct shape *shape = shapes; shape < shapes + PLG_COUNT_OF(shapes); shape++) {
            struct bench b = {.shape = shape,
                              .env = {.observation_size = shape->inputs,
                                      .actions = shape->actions,
                                      .action_size = shape->action_size},
                              .stream = plg_stream_open((struct plg_key){.seed = 3}, 0)};
            const struct plg_policy_spec spec = {.hidden = shape->hidden,
                                                 .hidden_count = shape->depth,
                                                 .sigma = SIGMA,
                                                 .learn_sigma = shape->learn_sigma,
                                                 .activation = shape->activation,
                                                 .observation_centre = centre,
                                                 .observation_scale = scale};
            SUCCEED(
                plg_policy_make(PLG_POLICY_MLP, &b.env, &spec, &b.arena, &b.policy, &test_error));
            b.frozen = plg_frozen_alloc(&b.policy, &b.arena);
            b.scratch = b.policy.kernels->alloc_scratch(&b.policy, &b.arena);
            b.samples = plg_samples_alloc(&b.env, SAMPLES, &b.arena);
            b.samples.count = SAMPLES;
            b.theta = doubles(&b, b.policy.dim);
            for (size_t j = 0; j < b.policy.dim; j++)
                b.theta[j] = 0.4 * plg_stream_normal(&b.stream);
            for (size_t i = 0; i < shape->inputs * b.samples.stride; i++)
                b.samples.observation[i] = (float)plg_stream_normal(&b.stream);
            for (size_t i = 0; i < ROOM; i++) /* the padding must not count */
                b.c[i] = i < SAMPLES ? (float)plg_stream_uniform(&b.stream) : 1e6F;
            b.policy.kernels->freeze(&b.frozen, b.theta, b.scratch);
            draw_actions(&b, PLG_NEW(&b.arena, union plg_noise, 3 * b.samples.stride));
            check(&b);
            plg_arena_free(&b.arena);
        }
}

static void check_values(struct bench *b)
{
    double *other = doubles(b, b->policy.dim), actual[SAMPLES], expected[SAMPLES], kl = 0,
           entropy = 0;
    for (size_t j = 0; j < b->policy.dim; j++)
        other[j] = b->theta[j] + 0.1 * plg_stream_normal(&b->stream);
    struct plg_frozen moved = plg_frozen_alloc(&b->policy, &b->arena);
    const struct plg_policy_kernels *kernels = b->policy.kernels;
    kernels->freeze(&moved, other, b->scratch);
    float log_probability[ROOM];
    kernels->log_probability(&b->frozen, &b->samples, log_probability, b->scratch);
    for (size_t i = 0; i < SAMPLES; i++) {
        actual[i] = log_probability[i];
        expected[i] = plain_log_probability(b, i);
        kl += b->c[i] * plain_kl(b, other, i);
        entropy += b->c[i] * plain_entropy(b, i);
    }
    test_expect_close(SAMPLES, actual, expected, 1e-5, "log π");
    cr_expect_float_eq(kernels->kl(&b->frozen, &moved, &b->samples, b->c, b->scratch), kl,
                       2e-5 * kl);
    cr_expect_float_eq(kernels->entropy(&b->frozen, &b->samples, b->c, b->scratch), entropy,
                       1e-5 * entropy);
}

Test(network, log_probability_kl_and_entropy_match_plain_doubles)
{
    for_each_policy(check_values);
}

static float *rows_of(struct bench *b, enum plg_row_kind kind, float *rows)
{
    uint32_t signs[ROOM];
    for (size_t i = 0; i < ROOM; i++)
        signs[i] = plg_stream_bits(&b->stream);
    const struct plg_row_request request = {kind, signs, rows, b->policy.dim, NULL};
    b->policy.kernels->rows(&b->frozen, &b->samples, &request, b->scratch);
    return rows;
}

static void check_scores(struct bench *b)
{
    const size_t dim = b->policy.dim;
    const float *rows = rows_of(b, PLG_ROW_SCORE, PLG_NEW(&b->arena, float, SAMPLES *dim));
    double *row = doubles(b, dim), *slope = doubles(b, dim), *sum = doubles(b, dim),
           *expected = doubles(b, dim);
    for (size_t i = 0; i < SAMPLES; i++) {
        for (size_t j = 0; j < dim; j++) {
            row[j] = rows[i * dim + j];
            expected[j] += b->c[i] * row[j];
        }
        if (i % 13 != 6)
            continue;
        for (size_t j = 0; j < dim; j++) {
            b->theta[j] += 1e-6;
            const double above = plain_log_probability(b, i);
            b->theta[j] -= 2e-6;
            slope[j] = (above - plain_log_probability(b, i)) / 2e-6;
            b->theta[j] += 1e-6;
        }
        test_expect_close(dim, row, slope, 1e-4, "score");
    }
    for (int twice = 0; twice < 2; twice++) { /* the running sums must be left clear */
        plg_zero(dim, sum);
        b->policy.kernels->score_sum(&b->frozen, &b->samples, b->c, sum, b->scratch);
        test_expect_close(dim, sum, expected, 1e-5, "Σ c·score");
    }
}

Test(network, scores_match_finite_differences)
{
    for_each_policy(check_scores);
}

/* vᵀFv is the curvature of the KL along v. With the score's mean of 0, this also tests `act`. */
static void check_fisher(struct bench *b)
{
    const size_t dim = b->policy.dim;
    double *v = doubles(b, dim), *nearby = doubles(b, dim), curvature = 0;
    for (size_t j = 0; j < dim; j++) {
        v[j] = plg_stream_normal(&b->stream);
        nearby[j] = b->theta[j] + 1e-5 * v[j];
    }
    for (size_t i = 0; i < SAMPLES; i++)
        curvature += 2 * plain_kl(b, nearby, i) / 1e-10 / SAMPLES;
    float *rows = PLG_NEW(&b->arena, float, SAMPLES *dim);
    union plg_noise *noise = PLG_NEW(&b->arena, union plg_noise, 3 * b->samples.stride);
    struct test_mean mean_score = {0}, squares[2] = {0};
    for (size_t round = 0; round < 120; round++) {
        draw_actions(b, noise);
        rows_of(b, round % 2 ? PLG_ROW_FISHER : PLG_ROW_SCORE, rows);
        double square = 0;
        for (size_t i = 0; i < SAMPLES; i++) {
            double along = 0;
            for (size_t j = 0; j < dim; j++)
                along += v[j] * rows[i * dim + j];
            square += along * along / SAMPLES;
            if (round % 2 == 0)
                test_mean_add(&mean_score, along);
        }
        test_mean_add(&squares[round % 2], square);
    }
    test_expect_mean(&mean_score, 0, 0, "mean score");
    test_expect_mean(&squares[0], curvature, 1e-3 * curvature, "E(v·ψ)²");
    test_expect_mean(&squares[1], curvature, 1e-3 * curvature, "E(v·x)²");
}

Test(network, both_kinds_of_row_have_the_fisher_matrix_as_second_moment)
{
    for_each_policy(check_fisher);
}

/* Σ c log π at θ + a·u + b·v. */
static double plain_sum(struct bench *b, double along_u, const double *u, double along_v,
                        const double *v)
{
    double *theta = b->theta, sum = 0;
    b->theta = doubles(b, b->policy.dim);
    for (size_t j = 0; j < b->policy.dim; j++)
        b->theta[j] = theta[j] + along_u * u[j] + along_v * v[j];
    for (size_t i = 0; i < SAMPLES; i++)
        sum += b->c[i] * plain_log_probability(b, i);
    b->theta = theta;
    return sum;
}

/* The differences are short, so that no ReLU changes sides. */
static void check_slopes(struct bench *b)
{
    enum { DIRECTIONS = 4 };
    const size_t dim = b->policy.dim;
    const double h = 1e-5 / sqrt((double)dim);
    double *u = doubles(b, dim), *v = doubles(b, dim), *product = doubles(b, dim);
    double actual[DIRECTIONS], expected[DIRECTIONS], slope = 0;
    float dots[ROOM];
    for (size_t j = 0; j < dim; j++)
        v[j] = plg_stream_normal(&b->stream);
    void *scratch = b->policy.kernels->alloc_slope_scratch(&b->policy, &b->arena);
    b->policy.kernels->score_dots(&b->frozen, &b->samples, v, dots, scratch);
    for (size_t i = 0; i < SAMPLES; i++)
        slope += b->c[i] * dots[i];
    const double difference = (plain_sum(b, 0, u, h, v) - plain_sum(b, 0, u, -h, v)) / (2 * h);
    test_expect_close(1, &slope, &difference, 1e-3, "Σ c ψ·v");
    b->policy.kernels->hessian_sum(&b->frozen, &b->samples, b->c, v, product, scratch);
    for (size_t k = 0; k < DIRECTIONS; k++) {
        for (size_t j = 0; j < dim; j++)
            u[j] = plg_stream_normal(&b->stream);
        actual[k] = plg_dot(dim, u, product);
        expected[k] = (plain_sum(b, h, u, h, v) - plain_sum(b, h, u, -h, v) -
                       plain_sum(b, -h, u, h, v) + plain_sum(b, -h, u, -h, v)) /
                      (4 * h * h);
    }
    test_expect_close(DIRECTIONS, actual, expected, 2e-3, "uᵀ∇²(Σ c log π)v");
}

Test(network, slopes_and_hessian_products_match_finite_differences)
{
    for_each_policy(check_slopes);
}

static void check_greedy(struct bench *b)
{
    b->frozen.greedy = true;
    draw_actions(b, PLG_NEW(&b->arena, union plg_noise, 3 * b->samples.stride));
    for (size_t i = 0; i < SAMPLES; i++) {
        const struct distribution d = plain_policy(b, b->theta, i);
        for (size_t k = 0; k < d.outputs; k++)
            if (b->shape->actions)
                cr_assert_geq(plain_log_probability(b, i), d.z[k] - 1e-5);
            else
                cr_assert_float_eq(b->samples.action[k * b->samples.stride + i], d.z[k], 1e-4);
    }
}

Test(network, a_greedy_policy_takes_the_likeliest_action)
{
    for_each_policy(check_greedy);
}

/* The memory has room for one tile, so the second is worked out on each pass. */
static void check_row_products(struct bench *b)
{
    const size_t dim = b->policy.dim;
    const struct plg_policy_kernels *kernels = b->policy.kernels;
    void *scratch = kernels->alloc_row_scratch(&b->policy, 1, &b->arena);
    float *rows = PLG_NEW(&b->arena, float, SAMPLES *dim), *v = PLG_NEW(&b->arena, float, dim);
    double *sum = doubles(b, dim), *expected = doubles(b, dim);
    uint32_t signs[ROOM];
    float y[ROOM];
    for (size_t i = 0; i < ROOM; i++) {
        signs[i] = plg_stream_bits(&b->stream);
        y[i] = (float)plg_stream_normal(&b->stream);
    }
    for (size_t round = 0; round < 4; round++) {
        const struct plg_row_product product = {round < 2 ? PLG_ROW_FISHER : PLG_ROW_SCORE,
                                                signs,
                                                b->c,
                                                round == 1 ? NULL : y,
                                                round == 2 ? NULL : v,
                                                sum,
                                                round % 2};
        kernels->rows(&b->frozen, &b->samples,
                      &(struct plg_row_request){product.kind, signs, rows, dim, NULL}, b->scratch);
        for (size_t j = 0; j < dim; j++) {
            v[j] = (float)plg_stream_normal(&b->stream);
            sum[j] = expected[j] = 0;
        }
        for (size_t i = 0; i < SAMPLES; i++) {
            double along = product.y ? y[i] : 0;
            for (size_t j = 0; product.v && j < dim; j++)
                along += (double)rows[i * dim + j] * v[j];
            for (size_t j = 0; j < dim; j++)
                expected[j] += b->c[i] * along * rows[i * dim + j];
        }
        kernels->row_product(&b->frozen, &b->samples, &product, scratch);
        test_expect_close(dim, sum, expected, 2e-5, "Σ c (x·v + y) x");
    }
}

Test(network, a_product_of_rows_needs_none_written_out)
{
    for_each_policy(check_row_products);
}

/* Acts on the samples in pieces of random sizes, as a rollout whose episodes end would. */
static void act_in_pieces(struct bench *b, const struct plg_frozen *policy, void *scratch)
{
    const union plg_noise *noise = PLG_NEW(&b->arena, union plg_noise, 3 * b->samples.stride);
    b->policy.kernels->list_acts(policy, scratch);
    for (size_t first = 0; first < SAMPLES;) {
        const size_t count = plg_min(3 + plg_stream_below(&b->stream, 40), SAMPLES - first);
        const struct plg_samples piece = plg_samples_part(&b->samples, first, count);
        b->policy.kernels->act(policy, &piece, noise, scratch);
        first += count;
    }
    b->policy.kernels->list_acts(NULL, scratch);
}

static void check_memory(struct bench *b)
{
    const size_t dim = b->policy.dim;
    const struct plg_policy_kernels *kernels = b->policy.kernels;
    void *scratches[] = {b->scratch, kernels->alloc_scratch(&b->policy, &b->arena)};
    plg_add_memory(&b->policy, b->shape->inputs % 2 ? SAMPLES : 1, scratches[1], &b->arena);
    struct plg_frozen policies[] = {b->frozen, plg_frozen_alloc(&b->policy, &b->arena)};
    kernels->freeze(&policies[1], b->theta, b->scratch);
    double *results[] = {doubles(b, dim + 1), doubles(b, dim + 1)};
    for (size_t round = 0; round < 40; round++) {
        const size_t k = plg_stream_below(&b->stream, 2), change = plg_stream_below(&b->stream, 4);
        if (change == 0)
            act_in_pieces(b, &policies[k], scratches[1]);
        if (change == 1)
            b->samples.observation[plg_stream_below(&b->stream, SAMPLES)] += 1;
        if (change == 2) {
            b->theta[plg_stream_below(&b->stream, dim)] += 0.1;
            kernels->freeze(&policies[k], b->theta, b->scratch);
        }
        for (size_t s = 0; s < 2; s++) {
            plg_zero(dim + 1, results[s]);
            kernels->score_sum(&policies[k], &b->samples, b->c, results[s], scratches[s]);
            if (round % 3 == 0)
                results[s][dim] =
                    kernels->kl(&policies[k], &policies[1 - k], &b->samples, b->c, scratches[s]);
        }
        cr_assert_arr_eq(results[0], results[1], (dim + 1) * sizeof(double));
    }
}

Test(network, a_memory_changes_no_bit_whatever_else_changes)
{
    for_each_policy(check_memory);
}

static void check_few(struct bench *b)
{
    const size_t stride = b->samples.stride;
    union plg_noise *noise = PLG_NEW(&b->arena, union plg_noise, 3 * stride);
    draw_actions(b, noise);
    for (size_t count = 1; count <= 5; count++) {
        const struct plg_samples few = {count, stride, b->samples.observation + count,
                                        PLG_NEW(&b->arena, float, 3 * stride)};
        b->policy.kernels->act(&b->frozen, &few, noise + count, b->scratch);
        for (size_t k = 0; k < b->shape->action_size; k++)
            cr_assert_arr_eq(few.action + k * stride, b->samples.action + k * stride + count,
                             count * sizeof(float));
    }
}

Test(network, a_few_samples_get_the_actions_that_they_would_among_many)
{
    for_each_policy(check_few);
}
