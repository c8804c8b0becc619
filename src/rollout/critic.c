/* The learned baseline: a tanh network that Adam fits to the returns, or the λ-returns, of batches
 * already used.
 *
 *     b(s, t) = left_t · (mean + spread · net(s, left_t))
 *
 * The objective ends at H, and left_t is the share of the discounted horizon that remains at t;
 * under `bootstrap` there is no end, and it is 1. The mean and spread follow the returns, so that
 * one step size suits rewards of any size. */
#include "base/vector.h"
#include "net/net.h"
#include "rollout/baseline.h"
#include "solve/stepper.h"

enum { MINIBATCH = 64 };
_Static_assert((int)MINIBATCH <= (int)PLG_TILE, "a minibatch is one tile");

/* These follow θ in its array, so that a critic of another shape starts afresh with them. */
enum { MEAN, SPREAD, SEEN, STATISTICS };

struct scratch {
    struct plg_net_scratch net;
    float *input; /* [observation_size + 1][PLG_TILE] */
};

struct critic {
    struct plg_net net;
    struct plg_stepper adam;
    double *theta, *statistics;
    float *weights; /* θ as the kernels read it */
    float *left;
    double *gradient;
    struct scratch *scratch;
};

static void *alloc_scratch(const struct plg_baseline *baseline, struct plg_arena *arena)
{
    const struct critic *critic = baseline->data;
    struct scratch *scratch = PLG_NEW(arena, struct scratch, 1);
    if (critic && scratch)
        *scratch = (struct scratch){plg_net_scratch(&critic->net, arena),
                                    PLG_NEW(arena, float, critic->net.width[0] * PLG_TILE)};
    return scratch;
}

static void start(struct plg_baseline *baseline, struct plg_state *state, struct plg_arena *arena)
{
    struct critic *critic = baseline->data = PLG_NEW(arena, struct critic, 1);
    if (!critic)
        return;
    double widths[PLG_NET_MAX_LAYERS];
    for (size_t l = 0; l < baseline->critic.layers; l++)
        widths[l] = (double)baseline->critic.width;
    critic->net =
        plg_net_shape(baseline->env->observation_size + 1, widths, baseline->critic.layers, 1);
    const size_t dim = critic->net.parameters, horizon = baseline->horizon;
    critic->adam = (struct plg_stepper){PLG_OPTIMIZER_ADAM, dim, 0.9, 0.99, NULL, NULL};
    plg_stepper_start(&critic->adam, "critic", state, arena);
    critic->theta = plg_state_doubles(state, arena, "critic", dim + STATISTICS);
    critic->weights = PLG_NEW(arena, float, dim);
    plg_state_add(state, "critic_weights", critic->weights, dim * sizeof(float));
    critic->left = PLG_NEW(arena, float, horizon);
    critic->gradient = PLG_NEW(arena, double, dim);
    critic->scratch = alloc_scratch(baseline, arena);
    if (arena->failed)
        return;
    critic->statistics = critic->theta + dim;
    double remaining = 0;
    for (size_t t = horizon; t-- > 0;)
        critic->left[t] = (float)(remaining = 1 + baseline->gamma * remaining);
    for (size_t t = 0; t < horizon; t++)
        critic->left[t] = baseline->endless ? 1 : critic->left[t] / (float)remaining;
}

/* Runs the network on a tile of samples, and gives each one's left_t. */
static const float *evaluate(const struct plg_baseline *baseline, const struct plg_samples *tile,
                             const float *time, struct scratch *scratch)
{
    const struct critic *critic = baseline->data;
    const struct plg_env *env = baseline->env;
    float *input = scratch->input;
    for (size_t k = 0; k < env->observation_size; k++, input += PLG_TILE) {
        const float centre = baseline->centre ? baseline->centre[k] : 0;
        const float scale = baseline->scale ? baseline->scale[k] : 1;
        for (size_t i = 0; i < plg_round_up(tile->count, PLG_MAX_LANES); i++)
            input[i] = (tile->observation[k * tile->stride + i] - centre) * scale;
    }
    for (size_t i = 0; i < tile->count; i++)
        input[i] = critic->left[(uint32_t)time[i]];
    critic->net.kernels->forward(&critic->net, critic->weights, scratch->input, PLG_TILE,
                                 tile->count, &scratch->net);
    return input;
}

static void predict(const struct plg_baseline *baseline, const struct plg_block *block,
                    struct plg_weights *weights)
{
    const struct critic *critic = baseline->data;
    const float mean = (float)critic->statistics[MEAN], spread = (float)critic->statistics[SPREAD];
    struct scratch *scratch = weights->baseline_scratch;
    for (size_t first = 0; first < block->samples.count; first += PLG_TILE) {
        const struct plg_samples tile = plg_samples_part(
            &block->samples, first, plg_min(PLG_TILE, block->samples.count - first));
        const float *left = evaluate(baseline, &tile, block->time + first, scratch);
        for (size_t i = 0; i < tile.count; i++)
            weights->value[first + i] = left[i] * (mean + spread * scratch->net.output[i]);
    }
}

/* Moves the mean and spread towards this batch's, and the last layer so that b stays as it was:
 * Pop-Art, by van Hasselt, Guez, Hessel, Mnih and Silver (2016). */
static void follow_returns(const struct plg_baseline *baseline, const struct plg_visits *visits,
                           size_t trajectories)
{
    const struct critic *critic = baseline->data;
    double mass = 0, first = 0, second = 0;
    for (size_t i = 0; i < visits->samples.count; i++) {
        const double left = critic->left[(uint32_t)visits->time[i]], to_go = visits->target[i];
        mass += left * left;
        first += left * to_go;
        second += to_go * to_go;
    }
    double *old = critic->statistics;
    const double kept = old[SEEN] * plg_baseline_retention(baseline, trajectories);
    const double past = kept / (kept + (double)trajectories);
    const double mean = past * old[MEAN] + (1 - past) * first / mass;
    const double square =
        past * (old[SPREAD] * old[SPREAD] + old[MEAN] * old[MEAN]) + (1 - past) * second / mass;
    const double spread = sqrt(fmax(square - mean * mean, 1e-4 * square + 1e-30));

    if (old[SEEN] > 0) {
        const size_t width = baseline->critic.width;
        double *last_layer = critic->theta + critic->net.first_parameter[baseline->critic.layers];
        plg_scale(width + 1, old[SPREAD] / spread, last_layer);
        last_layer[width] += (old[MEAN] - mean) / spread;
    }
    old[MEAN] = mean;
    old[SPREAD] = spread;
    old[SEEN] = kept + (double)trajectories;
}

/* One step down the squared error of the visits from `first` on, which are in scattered order. */
static void fit_minibatch(const struct plg_baseline *baseline, const struct plg_visits *visits,
                          size_t first)
{
    const struct critic *critic = baseline->data;
    const struct plg_net *net = &critic->net;
    struct plg_net_scratch *scratch = &critic->scratch->net;
    const struct plg_samples tile = plg_samples_part(
        &visits->samples, first, plg_min(MINIBATCH, visits->samples.count - first));
    const float *left = evaluate(baseline, &tile, visits->time + first, critic->scratch);
    memset(scratch->cotangent, 0, MINIBATCH * sizeof(float));
    const double mean = critic->statistics[MEAN], spread = critic->statistics[SPREAD];
    for (size_t i = 0; i < tile.count; i++) {
        const double target = (visits->target[first + i] - left[i] * mean) / spread;
        scratch->cotangent[i] = left[i] * ((float)target - left[i] * scratch->output[i]);
    }
    net->kernels->add_gradient(net, critic->weights, scratch);
    plg_zero(net->parameters, critic->gradient);
    net->kernels->drain(net, scratch, critic->gradient);
    plg_stepper_step(&critic->adam, baseline->critic.eta, critic->gradient, critic->theta);
    plg_net_load(net, critic->theta, critic->weights);
}

static void learn(struct plg_baseline *baseline, const struct plg_visits *visits,
                  size_t trajectories, struct plg_key key)
{
    const struct critic *critic = baseline->data;
    struct plg_stream stream = plg_stream_open(key, 0);
    if (critic->statistics[SEEN] == 0)
        plg_net_initialise(&critic->net, 2, 0, &stream, critic->theta);
    follow_returns(baseline, visits, trajectories);
    plg_net_load(&critic->net, critic->theta, critic->weights);
    const size_t minibatches = (visits->samples.count + MINIBATCH - 1) / MINIBATCH;
    for (size_t step = 0; step < baseline->critic.steps; step++)
        fit_minibatch(baseline, visits, MINIBATCH * plg_stream_below(&stream, minibatches));
}

const struct plg_baseline_type *plg_baseline_value(const struct plg_env *env)
{
    static const struct plg_baseline_type network = {
        .start = start, .alloc_scratch = alloc_scratch, .predict = predict, .learn = learn};
    return env->states ? plg_baseline_linear(env) : &network;
}
