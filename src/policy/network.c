#include "policy/network.h"

#include "base/vector.h"
#include "policy/head.h"

struct network {
    struct plg_net net;
    const struct plg_head *head;
    size_t outputs, learned_sigmas;
    double log_sigma, hidden_gain, output_gain;
};

struct weights {
    float *net;
    struct plg_spread *spread;
};

struct network_scratch {
    struct plg_net_scratch net;
    struct plg_net_memory memories[2]; /* the second is for the other policy of a KL */
    struct plg_net_memory *list;       /* that `act` adds to, if any */
    float *spare, *other_output;
    float per_sample[PLG_TILE];
};

static const struct network *network_of(const struct plg_frozen *frozen)
{
    return frozen->policy->data;
}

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

/* Runs the network on the tile of samples that begins at `first`, wherever the scratch points. */
static struct plg_tile run_network(const struct plg_frozen *frozen,
                                   const struct plg_samples *samples, size_t first,
                                   struct network_scratch *scratch)
{
    const struct network *network = network_of(frozen);
    const struct weights *weights = frozen->data;
    const size_t count = plg_min(PLG_TILE, samples->count - first);
    network->net.kernels->forward(&network->net, weights->net, samples->observation + first,
                                  samples->stride, count, &scratch->net);
    return (struct plg_tile){count,           network->outputs,        scratch->net.output,
                             weights->spread, samples->action + first, samples->stride,
                             scratch->spare};
}

/* Tiles are taken in order, so the memory knows every sample before this one that fits. */
static struct plg_tile evaluate(const struct plg_frozen *frozen, const struct plg_samples *samples,
                                size_t first, struct plg_net_memory *memory,
                                struct network_scratch *scratch)
{
    plg_net_seek(&network_of(frozen)->net, memory, first, &scratch->net);
    const struct plg_tile tile = run_network(frozen, samples, first, scratch);
    const size_t end = first + plg_round_up(tile.count, LANES);
    memory->known = plg_max(memory->known, plg_min(end, memory->capacity));
    return tile;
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
}

static bool goes_on(const struct plg_frozen *frozen, const struct plg_samples *samples,
                    size_t first)
{
    return first < samples->count && !plg_cancelled(frozen->cancel);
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

/* Gives the network the cotangent of c (1 if NULL) times the tile's rows. */
static void put_cotangent(const struct plg_frozen *frozen, const struct plg_tile *tile,
                          const struct plg_row_request *request, const float *c,
                          struct network_scratch *scratch)
{
    for (size_t i = 0; i < tile->count; i += LANES)
        vf_store(scratch->per_sample + i,
                 vf_first(c ? vf_load(c + i) : vf_all(1), tile->count - i));
    network_of(frozen)->head->cotangent(tile, request, scratch->per_sample, scratch->net.cotangent);
}

/* Does that, and takes it back through the network. */
static void pull_back(const struct plg_frozen *frozen, const struct plg_tile *tile,
                      const struct plg_row_request *request, const float *c,
                      struct network_scratch *scratch)
{
    const struct plg_net *net = &network_of(frozen)->net;
    const struct weights *weights = frozen->data;
    put_cotangent(frozen, tile, request, c, scratch);
    net->kernels->backward(net, weights->net, &scratch->net);
}

static double tile_sum(const float *values, const float *weights, size_t count)
{
    vf sum = {0};
    for (size_t i = 0; i < count; i += LANES)
        sum +=
            vf_first(vf_load(values + i) * (weights ? vf_load(weights + i) : vf_all(1)), count - i);
    return vf_sum(sum);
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

/* A sample's row is an outer product of activations and deltas in each layer, so those are kept. */
struct row_scratch {
    struct network_scratch *values;
    struct plg_net_memory memory;
    float *deltas, *for_log_sigma; /* laid out as the memory is */
    float *scaled_deltas;          /* of one tile */
};

static void *alloc_row_scratch(const struct plg_policy *policy, size_t samples,
                               struct plg_arena *arena)
{
    const struct network *network = policy->data;
    struct network_scratch *values = alloc_scratch(policy, arena);
    struct row_scratch *scratch = PLG_NEW(arena, struct row_scratch, 1);
    const struct plg_net_memory memory = plg_net_memory(&network->net, samples, arena);
    const size_t room = memory.capacity + PLG_TILE;
    if (!arena->failed)
        *scratch = (struct row_scratch){
            values, memory, PLG_NEW(arena, float, room * network->net.units),
            PLG_NEW(arena, float, room * network->outputs), values->net.deltas};
    return scratch;
}

/* Points the scratch at the rows of the tile that begins at `first`. */
static void factor_rows(const struct plg_frozen *frozen, const struct plg_samples *samples,
                        size_t first, const struct plg_row_product *product,
                        struct row_scratch *rows)
{
    const struct network *network = network_of(frozen);
    struct network_scratch *scratch = rows->values;
    const size_t place = plg_min(first, rows->memory.capacity);
    scratch->net.deltas = rows->deltas + place * network->net.units;
    scratch->spare = rows->for_log_sigma + place * network->outputs;
    if (first < rows->memory.known) {
        plg_net_seek(&network->net, &rows->memory, first, &scratch->net);
        scratch->net.count = plg_min(PLG_TILE, samples->count - first);
        return;
    }
    const struct plg_tile tile = evaluate(frozen, samples, first, &rows->memory, scratch);
    const struct plg_row_request request = {.kind = product->kind, .signs = product->signs + first};
    pull_back(frozen, &tile, &request, NULL, scratch);
}

static void row_product(const struct plg_frozen *frozen, const struct plg_samples *samples,
                        const struct plg_row_product *product, void *own)
{
    const struct network *network = network_of(frozen);
    const struct plg_net *net = &network->net;
    struct row_scratch *rows = own;
    struct network_scratch *scratch = rows->values;
    float *along = scratch->per_sample;
    if (!product->again)
        rows->memory.known = 0;
    for (size_t first = 0; goes_on(frozen, samples, first); first += PLG_TILE) {
        factor_rows(frozen, samples, first, product, rows);
        const size_t count = scratch->net.count;
        if (product->v)
            net->kernels->dots(net, product->v, &scratch->net, along);
        for (size_t i = 0; i < count; i += LANES) {
            vf sum = product->v ? vf_load(along + i) : vf_all(0);
            for (size_t k = 0; product->v && k < network->learned_sigmas; k++)
                sum += product->v[net->parameters + k] * vf_load(scratch->spare + k * PLG_TILE + i);
            if (product->y)
                sum += vf_load(product->y + first + i);
            vf_store(along + i, vf_first(sum * vf_load(product->weight + first + i), count - i));
        }
        net->kernels->scale_deltas(net, &scratch->net, along, rows->scaled_deltas);
        scratch->net.deltas = rows->scaled_deltas;
        net->kernels->accumulate(net, &scratch->net);
        for (size_t k = 0; k < network->learned_sigmas; k++)
            product->sum[net->parameters + k] +=
                tile_sum(scratch->spare + k * PLG_TILE, along, count);
    }
    net->kernels->drain(net, &scratch->net, product->sum);
}

struct slope_scratch {
    struct network_scratch *values;
    struct plg_net_slopes net;
    float *log_sigma; /* [outputs]; 0 unless σ is learned */
};

static void *alloc_slope_scratch(const struct plg_policy *policy, struct plg_arena *arena)
{
    const struct network *network = policy->data;
    struct slope_scratch *scratch = PLG_NEW(arena, struct slope_scratch, 1);
    if (scratch)
        *scratch = (struct slope_scratch){
            alloc_scratch(policy, arena),
            {PLG_NEW(arena, float, network->net.parameters), plg_net_scratch(&network->net, arena)},
            PLG_NEW(arena, float, network->outputs)};
    return scratch;
}

static void load_direction(const struct network *network, const double *v,
                           struct slope_scratch *slopes)
{
    plg_net_load(&network->net, v, slopes->net.direction);
    for (size_t k = 0; k < network->learned_sigmas; k++)
        slopes->log_sigma[k] = (float)v[network->net.parameters + k];
}

static struct plg_tile evaluate_slopes(const struct plg_frozen *frozen,
                                       const struct plg_samples *samples, size_t first,
                                       struct slope_scratch *slopes)
{
    const struct plg_net *net = &network_of(frozen)->net;
    const struct weights *weights = frozen->data;
    const struct plg_tile tile = run_network(frozen, samples, first, slopes->values);
    net->kernels->forward_slopes(net, weights->net, &slopes->values->net, &slopes->net);
    return tile;
}

static void score_dots(const struct plg_frozen *frozen, const struct plg_samples *samples,
                       const double *v, float *out, void *own)
{
    const struct network *network = network_of(frozen);
    const struct plg_row_request scores = {.kind = PLG_ROW_SCORE};
    struct slope_scratch *slopes = own;
    float *ones = slopes->values->per_sample, *cotangent = slopes->values->net.cotangent;
    load_direction(network, v, slopes);
    for (size_t i = 0; i < PLG_TILE; i++)
        ones[i] = 1;
    for (size_t first = 0; goes_on(frozen, samples, first); first += PLG_TILE) {
        const struct plg_tile tile = evaluate_slopes(frozen, samples, first, slopes);
        network->head->cotangent(&tile, &scores, ones, cotangent);
        for (size_t i = 0; i < tile.count; i += LANES) {
            vf sum = {0};
            for (size_t k = 0, at = i; k < tile.outputs; k++, at += PLG_TILE)
                sum += vf_load(cotangent + at) * vf_load(slopes->net.net.output + at) +
                       vf_load(tile.spare + at) * slopes->log_sigma[k];
            vf_store(out + first + i, sum);
        }
    }
}

static void hessian_sum(const struct plg_frozen *frozen, const struct plg_samples *samples,
                        const float *c, const double *v, double *product, void *own)
{
    const struct network *network = network_of(frozen);
    const struct plg_net *net = &network->net;
    const struct weights *weights = frozen->data;
    const struct plg_row_request scores = {.kind = PLG_ROW_SCORE};
    struct slope_scratch *slopes = own;
    struct network_scratch *scratch = slopes->values;
    load_direction(network, v, slopes);
    for (size_t first = 0; goes_on(frozen, samples, first); first += PLG_TILE) {
        const struct plg_tile tile = evaluate_slopes(frozen, samples, first, slopes);
        pull_back(frozen, &tile, &scores, c + first, scratch);
        network->head->cotangent_slope(&tile, slopes->net.net.output, slopes->log_sigma,
                                       scratch->per_sample, slopes->net.net.cotangent);
        net->kernels->accumulate_slopes(net, weights->net, &scratch->net, &slopes->net);
        for (size_t k = 0; k < network->learned_sigmas; k++)
            product[net->parameters + k] += tile_sum(tile.spare + k * PLG_TILE, NULL, tile.count);
    }
    net->kernels->drain(net, &scratch->net, product);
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
    .alloc_row_scratch = alloc_row_scratch,
    .row_product = row_product,
    .alloc_slope_scratch = alloc_slope_scratch,
    .score_dots = score_dots,
    .hessian_sum = hessian_sum,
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
