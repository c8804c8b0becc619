#include "policy/network.h"

#include "policy/network_tiles.h"

static void *alloc_frozen(const struct plg_policy *policy, struct plg_arena *arena)
{
    const struct network *network = policy->data;
    struct weights *weights = PLG_NEW(arena, struct weights, 1);
    if (weights)
        *weights = (struct weights){PLG_NEW(arena, float, network->net.parameters),
                                    PLG_NEW(arena, struct plg_spread, network->outputs)};
    return weights;
}

static void add_memory(const struct plg_policy *policy, size_t samples, void *own,
                       struct plg_arena *arena)
{
    const struct network *network = policy->data;
    struct network_scratch *scratch = own;
    for (size_t k = 0; k < PLG_COUNT_OF(scratch->memories); k++)
        scratch->memories[k] = plg_net_memory(&network->net, samples, arena);
}

static void *alloc_scratch(const struct plg_policy *policy, struct plg_arena *arena)
{
    const struct network *network = policy->data;
    const size_t size = network->outputs * PLG_TILE;
    struct network_scratch *scratch = PLG_NEW(arena, struct network_scratch, 1);
    if (!scratch)
        return NULL;
    *scratch = (struct network_scratch){.net = plg_net_scratch(&network->net, arena),
                                        .spare = PLG_NEW(arena, float, size),
                                        .other_output = PLG_NEW(arena, float, size)};
    for (size_t k = 0; k < PLG_COUNT_OF(scratch->memories); k++)
        scratch->memories[k].activations = scratch->net.activations;
    return scratch;
}

static void initialise(const struct plg_policy *policy, struct plg_stream *stream, double *theta)
{
    const struct network *network = policy->data;
    plg_zero(policy->dim, theta);
    if (stream)
        plg_net_initialise(&network->net, network->hidden_gain, network->output_gain, stream,
                           theta);
    for (size_t i = network->net.parameters; i < policy->dim; i++)
        theta[i] = network->log_sigma;
}

static void project(const struct plg_policy *policy, double *theta, void *scratch)
{
    (void)scratch;
    const struct network *network = policy->data;
    for (size_t i = network->net.parameters; i < policy->dim; i++)
        if (theta[i] < log(PLG_SIGMA_FLOOR))
            theta[i] = log(PLG_SIGMA_FLOOR);
}

static void change_input(const struct plg_policy *policy, size_t k, double factor, double offset,
                         double *theta)
{
    const struct plg_net *net = &((const struct network *)policy->data)->net;
    const size_t width = net->width[1];
    plg_axpy(width, offset, theta + k * width, theta + net->width[0] * width);
    plg_scale(width, factor, theta + k * width);
}

static void freeze(struct plg_frozen *frozen, const double *theta, void *scratch)
{
    (void)scratch;
    const struct network *network = network_of(frozen);
    const struct weights *weights = frozen->data;
    plg_net_load(&network->net, theta, weights->net);
    for (size_t k = 0; k < network->outputs; k++) {
        const float log_sigma = (float)(network->learned_sigmas ? theta[network->net.parameters + k]
                                                                : network->log_sigma);
        weights->spread[k] = (struct plg_spread){expf(log_sigma), expf(-log_sigma), log_sigma};
    }
}

/* The memory that has the policy's weights. If neither does, one that is not `busy` takes them. */
static struct plg_net_memory *recall(const struct plg_frozen *frozen,
                                     struct network_scratch *scratch,
                                     const struct plg_net_memory *busy)
{
    const struct plg_net *net = &network_of(frozen)->net;
    const struct weights *weights = frozen->data;
    struct plg_net_memory *memories = scratch->memories;
    for (size_t k = 0; k < PLG_COUNT_OF(scratch->memories); k++)
        if (plg_net_remembers(net, &memories[k], weights->net))
            return &memories[k];
    struct plg_net_memory *memory = &memories[busy == memories];
    if (memory->capacity > 0)
        plg_net_forget(net, memory, weights->net);
    return memory;
}

static void list_acts(const struct plg_frozen *frozen, void *own)
{
    struct network_scratch *scratch = own;
    scratch->list = frozen ? recall(frozen, scratch, NULL) : NULL;
    if (scratch->list)
        scratch->list->known = 0;
}

static void act(const struct plg_frozen *frozen, const struct plg_samples *samples,
                const union plg_noise *noise, void *own)
{
    const struct network *network = network_of(frozen);
    struct network_scratch *scratch = own;
    struct plg_net_memory *list = scratch->list;
    /* A few samples are found again in full vectors faster than they are copied. */
    if (list && (list->known + samples->count > list->capacity || 3 * samples->count < LANES))
        list = scratch->list = NULL;
    scratch->net.acts = true;
    for (size_t first = 0; first < samples->count; first += PLG_TILE) {
        const bool in_place = list && list->known % LANES == 0;
        plg_net_seek(&network->net, in_place ? list : scratch->memories,
                     in_place ? list->known : SIZE_MAX, &scratch->net);
        const struct plg_tile tile = run_network(frozen, samples, first, scratch);
        if (frozen->greedy)
            network->head->act_greedily(&tile);
        else
            network->head->act(&tile, noise + first);
        if (in_place)
            list->known += tile.count;
        else if (list)
            network->net.kernels->append(&network->net, &scratch->net, list);
    }
    scratch->net.acts = false;
}

static void log_probability(const struct plg_frozen *frozen, const struct plg_samples *samples,
                            float *out, void *scratch)
{
    struct plg_net_memory *memory = recall(frozen, scratch, NULL);
    for (size_t first = 0; goes_on(frozen, samples, first); first += PLG_TILE) {
        const struct plg_tile tile = evaluate(frozen, samples, first, memory, scratch);
        network_of(frozen)->head->log_probability(&tile, out + first);
    }
}

static void score_sum(const struct plg_frozen *frozen, const struct plg_samples *samples,
                      const float *c, double *gradient, void *own)
{
    const struct network *network = network_of(frozen);
    const struct plg_net *net = &network->net;
    const struct weights *weights = frozen->data;
    const struct plg_row_request scores = {.kind = PLG_ROW_SCORE};
    struct network_scratch *scratch = own;
    struct plg_net_memory *memory = recall(frozen, scratch, NULL);
    for (size_t first = 0; goes_on(frozen, samples, first); first += PLG_TILE) {
        const struct plg_tile tile = evaluate(frozen, samples, first, memory, scratch);
        put_cotangent(frozen, &tile, &scores, c + first, scratch);
        net->kernels->add_gradient(net, weights->net, &scratch->net);
        for (size_t k = 0; k < network->learned_sigmas; k++)
            gradient[net->parameters + k] += tile_sum(tile.spare + k * PLG_TILE, NULL, tile.count);
    }
    net->kernels->drain(net, &scratch->net, gradient);
}

static void rows(const struct plg_frozen *frozen, const struct plg_samples *samples,
                 const struct plg_row_request *request, void *own)
{
    const struct network *network = network_of(frozen);
    const struct plg_net *net = &network->net;
    struct network_scratch *scratch = own;
    struct plg_net_memory *memory = recall(frozen, scratch, NULL);
    for (size_t first = 0; first < samples->count; first += PLG_TILE) {
        const struct plg_tile tile = evaluate(frozen, samples, first, memory, scratch);
        const struct plg_row_request part = {
            .kind = request->kind, .signs = request->signs ? request->signs + first : NULL};
        float *out = request->rows + first * request->stride;
        pull_back(frozen, &tile, &part, NULL, scratch);
        net->kernels->rows(net, &scratch->net, out, request->stride);
        for (size_t k = 0; k < network->learned_sigmas; k++)
            for (size_t i = 0; i < tile.count; i++)
                out[i * request->stride + net->parameters + k] = tile.spare[k * PLG_TILE + i];
    }
}

static double kl(const struct plg_frozen *from, const struct plg_frozen *to,
                 const struct plg_samples *samples, const float *weights, void *own)
{
    struct network_scratch *scratch = own;
    struct plg_net_memory *of_from = recall(from, scratch, NULL);
    struct plg_net_memory *of_to = recall(to, scratch, of_from);
    double sum = 0;
    for (size_t first = 0; goes_on(from, samples, first); first += PLG_TILE) {
        struct plg_tile before = evaluate(from, samples, first, of_from, scratch);
        before.output =
            memcpy(scratch->other_output, before.output, before.outputs * PLG_TILE * sizeof(float));
        const struct plg_tile after = evaluate(to, samples, first, of_to, scratch);
        network_of(from)->head->kl(&before, &after, scratch->per_sample);
        sum += tile_sum(scratch->per_sample, weights + first, after.count);
    }
    return sum;
}

static double entropy(const struct plg_frozen *frozen, const struct plg_samples *samples,
                      const float *weights, void *own)
{
    struct network_scratch *scratch = own;
    struct plg_net_memory *memory = recall(frozen, scratch, NULL);
    double sum = 0;
    for (size_t first = 0; first < samples->count; first += PLG_TILE) {
        const struct plg_tile tile = evaluate(frozen, samples, first, memory, scratch);
        network_of(frozen)->head->entropy(&tile, scratch->per_sample);
        sum += tile_sum(scratch->per_sample, weights + first, tile.count);
    }
    return sum;
}

static double sigma(const struct plg_frozen *frozen)
{
    const struct weights *weights = frozen->data;
    return frozen->policy->env->actions ? NAN : weights->spread[0].sigma;
}

static const struct plg_policy_kernels kernels = {
    .alloc_frozen = alloc_frozen,
    .alloc_scratch = alloc_scratch,
    .add_memory = add_memory,
    .list_acts = list_acts,
    .initialise = initialise,
    .project = project,
    .change_input = change_input,
    .freeze = freeze,
    .act = act,
    .log_probability = log_probability,
    .score_sum = score_sum,
    .rows = rows,
    .kl = kl,
    .entropy = entropy,
    .sigma = sigma,
    .alloc_row_scratch = PLG_ISA_NAME(plg_network_alloc_row_scratch),
    .row_product = PLG_ISA_NAME(plg_network_row_product),
    .alloc_slope_scratch = PLG_ISA_NAME(plg_network_alloc_slope_scratch),
    .score_dots = PLG_ISA_NAME(plg_network_score_dots),
    .hessian_sum = PLG_ISA_NAME(plg_network_hessian_sum),
};

enum plg_status PLG_ISA_NAME(plg_network_policy)(const struct plg_env *env,
                                                 const struct plg_policy_spec *spec,
                                                 struct plg_arena *arena, struct plg_policy *policy,
                                                 struct plg_error *error)
{
    struct network *network = PLG_NEW(arena, struct network, 1);
    PLG_TRY(plg_arena_check(arena, "the policy", error));
    const bool gaussian = env->actions == 0;
    const size_t outputs = gaussian ? env->action_size : env->actions;
    *network = (struct network){
        .net = plg_net_shape(env->observation_size, spec->hidden, spec->hidden_count, outputs),
        .head = gaussian ? &PLG_ISA_NAME(plg_gaussian_head) : &PLG_ISA_NAME(plg_softmax_head),
        .outputs = outputs,
        .learned_sigmas = gaussian && spec->learn_sigma ? outputs : 0,
        .log_sigma = log(spec->sigma),
        .hidden_gain = spec->hidden_gain,
        .output_gain = spec->output_gain,
    };
    network->net.activation = spec->activation;
    network->net.centre = spec->observation_centre;
    network->net.scale = spec->observation_scale;
    const size_t dim = network->net.parameters + network->learned_sigmas;
    *policy = (struct plg_policy){.kernels = &kernels,
                                  .env = env,
                                  .dim = dim,
                                  .row_width = dim,
                                  .noise_kind = gaussian ? PLG_NOISE_NORMAL : PLG_NOISE_UNIFORM,
                                  .noise_size = env->action_size,
                                  .data = network};
    return PLG_OK;
}
