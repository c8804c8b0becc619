/* A policy offers a few kernels, and every estimator is a choice of weights for them. */
#ifndef PLG_POLICY_POLICY_H
#define PLG_POLICY_POLICY_H

#include "env/env.h"
#include "net/net.h"

/* State-action pairs, with a row for each component: observation[k * stride + i]. Rows are padded
 * to whole vectors with finite values; so is every per-sample array that a kernel takes. */
struct plg_samples {
    size_t count, stride;
    float *observation, *action;
};

/* What a sample's row x is. */
enum plg_row_kind {
    PLG_ROW_SCORE,  /* ψ = ∇ log π(a|s) */
    PLG_ROW_FISHER, /* any x with E[xxᵀ | s] = E[ψψᵀ | s], drawn with `signs`; ψ will do */
    PLG_ROW_FEATURE /* φ(s,a), the gradient of the action's logit */
};

struct plg_row_request {
    enum plg_row_kind kind;
    const uint32_t *signs; /* random bits for each sample */
    float *rows;           /* [count][stride]; the kernel writes the first row_width of each */
    size_t stride;
    uint32_t *offsets; /* where in θ each row begins; written only if row_width < dim */
};

/* sum += Σ weight_i (x_i·v + y_i) x_i, where v or y may be NULL. */
struct plg_row_product {
    enum plg_row_kind kind;
    const uint32_t *signs;
    const float *weight, *y, *v;
    double *sum;
    bool again; /* the rows are those of the last product with this scratch */
};

/* The settings that shape a policy. */
struct plg_policy_spec {
    const double *hidden;
    size_t hidden_count;
    double sigma;
    bool learn_sigma;
    enum plg_activation activation;
    /* A network reads (observation - centre) * scale from these whenever it runs. Either may be
     * NULL, for 0 and 1. */
    const float *observation_centre, *observation_scale;
    double hidden_gain, output_gain;
};

struct plg_policy;

/* The policy at one θ. Threads share it, each with a scratch of its own. */
struct plg_frozen {
    const struct plg_policy *policy;
    void *data;
    const atomic_bool *cancel; /* once set, a kernel may leave its result unfinished; may be NULL */
    bool greedy;               /* `act` takes the likeliest action, or the first of several */
};

struct plg_policy_kernels {
    /* Both return NULL only if the arena has failed. */
    void *(*alloc_frozen)(const struct plg_policy *policy, struct plg_arena *arena);
    void *(*alloc_scratch)(const struct plg_policy *policy, struct plg_arena *arena);
    /* Lets a scratch keep its work on a list of so many samples, so that a later kernel on the same
     * samples at the same θ need not repeat it. That changes no result. May be NULL. */
    void (*add_memory)(const struct plg_policy *policy, size_t samples, void *scratch,
                       struct plg_arena *arena);
    /* The samples of the calls to `act` that follow are one such list, at this policy, until it is
     * called again with NULL. May be NULL. */
    void (*list_acts)(const struct plg_frozen *frozen, void *scratch);

    /* The start that theta=random means, or with a NULL stream, theta=zero. */
    void (*initialise)(const struct plg_policy *policy, struct plg_stream *stream, double *theta);
    /* Moves θ into the set of valid parameters; may be NULL. */
    void (*project)(const struct plg_policy *policy, double *theta, void *scratch);
    /* Changes θ so that the policy stays as it was when its input k, once x, becomes
     * (x - offset)/factor. NULL unless the policy reads a scaling. */
    void (*change_input)(const struct plg_policy *policy, size_t k, double factor, double offset,
                         double *theta);
    void (*freeze)(struct plg_frozen *frozen, const double *theta, void *scratch);

    /* Writes samples->action, from noise_size rows of noise that are samples->stride apart. */
    void (*act)(const struct plg_frozen *frozen, const struct plg_samples *samples,
                const union plg_noise *noise, void *scratch);
    void (*log_probability)(const struct plg_frozen *frozen, const struct plg_samples *samples,
                            float *out, void *scratch);
    /* gradient += Σ c_i ψ_i */
    void (*score_sum)(const struct plg_frozen *frozen, const struct plg_samples *samples,
                      const float *c, double *gradient, void *scratch);
    void (*rows)(const struct plg_frozen *frozen, const struct plg_samples *samples,
                 const struct plg_row_request *request, void *scratch);
    /* Σ weight_i KL(from(·|s_i) ‖ to(·|s_i)) */
    double (*kl)(const struct plg_frozen *from, const struct plg_frozen *to,
                 const struct plg_samples *samples, const float *weights, void *scratch);
    /* Σ weight_i H(π(·|s_i)) */
    double (*entropy)(const struct plg_frozen *frozen, const struct plg_samples *samples,
                      const float *weights, void *scratch);
    /* The standard deviation of a Gaussian's first action; otherwise NaN, or may be NULL. */
    double (*sigma)(const struct plg_frozen *frozen);

    /* Multiplies by rows without writing them out, which saves a pass over memory. Both may be
     * NULL.
     */
    void *(*alloc_row_scratch)(const struct plg_policy *policy, size_t samples,
                               struct plg_arena *arena);
    void (*row_product)(const struct plg_frozen *frozen, const struct plg_samples *samples,
                        const struct plg_row_product *product, void *scratch);

    /* Exact derivatives as θ moves along v. They take a scratch of their own. */
    void *(*alloc_slope_scratch)(const struct plg_policy *policy, struct plg_arena *arena);
    /* out_i = ψ_i·v */
    void (*score_dots)(const struct plg_frozen *frozen, const struct plg_samples *samples,
                       const double *v, float *out, void *scratch);
    /* product += Σ c_i ∇²log π(a_i|s_i) v */
    void (*hessian_sum)(const struct plg_frozen *frozen, const struct plg_samples *samples,
                        const float *c, const double *v, double *product, void *scratch);
};

struct plg_policy {
    const struct plg_policy_kernels *kernels;
    const struct plg_env *env;
    size_t dim;
    size_t row_width; /* a row is 0 outside a window this wide; `dim` if it is dense */
    enum plg_noise_kind noise_kind;
    size_t noise_size;
    const void *data; /* the policy's own */
};

/* The values of the `policy` setting, in order. */
enum plg_policy_kind {
    PLG_POLICY_MLP,
    PLG_POLICY_LINEAR,
    PLG_POLICY_TABULAR,
    PLG_POLICY_LOG_LINEAR,
    PLG_POLICY_DIRECT
};
#define PLG_POLICY_NAMES "mlp", "linear", "tabular", "log-linear", "direct"

/* Fails, with the reason, if this kind does not suit the environment. */
enum plg_status plg_policy_make(enum plg_policy_kind kind, const struct plg_env *env,
                                const struct plg_policy_spec *spec, struct plg_arena *arena,
                                struct plg_policy *policy, struct plg_error *error);

/* The factor before Σ γᵗ in ν and in F. */
static inline double plg_fisher_scale(double gamma)
{
    return gamma < 1 ? 1 - gamma : 1;
}

static inline struct plg_frozen plg_frozen_alloc(const struct plg_policy *policy,
                                                 struct plg_arena *arena)
{
    return (struct plg_frozen){.policy = policy,
                               .data = policy->kernels->alloc_frozen(policy, arena)};
}

static inline void plg_add_memory(const struct plg_policy *policy, size_t samples, void *scratch,
                                  struct plg_arena *arena)
{
    if (policy->kernels->add_memory && !arena->failed)
        policy->kernels->add_memory(policy, samples, scratch, arena);
}

/* Samples `first` onwards, `count` of them. `first` is a multiple of PLG_MAX_LANES. */
static inline struct plg_samples plg_samples_part(const struct plg_samples *samples, size_t first,
                                                  size_t count)
{
    return (struct plg_samples){count, samples->stride, samples->observation + first,
                                samples->action + first};
}

#endif
