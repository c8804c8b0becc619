/* The kernels that every policy on a finite MDP shares. */
#include "policy/finite.h"

#include <sched.h>

#include "base/vector.h"

enum { SIGN_BITS = 32 };
/* A row is filled in two parts, since sampling and scores need no logarithms. A thread that is
 * adding to a row holds the mark just above the one that it found. */
enum row_mark { ROW_EMPTY = 0, ROW_WITH_PI = 2, ROW_WHOLE = 4 };
/* θ is compared with the last one in groups of so many states. A table of one group is filled at
 * once, since a batch needs most of it. */
enum { GROUP_STATES = 32 };
/* Below this a direct policy never takes the action, and its score would overflow a float. */
static const double NEGLIGIBLE = 1e-30;

static const struct plg_finite_map *map_of(const struct plg_table *table)
{
    return ((const struct plg_finite *)table->policy->data)->map;
}

/* Lowers the logits until the largest is 0, and writes π. Returns the sum of their exponentials. */
static inline double normalise(size_t count, double *logits, double largest, double *probability)
{
    double total = 0;
    for (size_t a = 0; a < count; a++)
        probability[a] = exp(logits[a] -= largest);
    /* Apart from the calls, so that the sum stays in a register. */
    for (size_t a = 0; a < count; a++)
        total += probability[a];
    plg_scale(count, 1 / total, probability);
    return total;
}

static inline double largest_of(size_t count, const double *x)
{
    double largest = x[0];
    for (size_t a = 1; a < count; a++)
        largest = x[a] > largest ? x[a] : largest;
    return largest;
}

/* Turns the logits that normalise() left into log π. Returns the log of their total. */
static double take_logs(size_t count, double *logits, double total)
{
    const double log_total = log(total);
    for (size_t a = 0; a < count; a++)
        logits[a] -= log_total;
    return log_total;
}

double plg_softmax(size_t count, double *logits, double *probability)
{
    const double largest = largest_of(count, logits);
    return largest + take_logs(count, logits, normalise(count, logits, largest, probability));
}

/* Leaves the gradient of Σ_a c[a] log π(a|s), with respect to the outputs, in scratch->outputs.
 * Returns Σ c. */
static inline double score_outputs(const struct plg_table *table, size_t s, const double *c,
                                   struct plg_table_scratch *scratch)
{
    const size_t actions = table->policy->env->actions;
    const double *pi = table->probability + s * actions;
    const struct plg_finite_map *map = map_of(table);
    double total = 0;
    for (size_t a = 0; a < actions; a++)
        total += c[a];
    for (size_t a = 0; a < actions; a++)
        scratch->outputs[a] = !map->gives_probabilities ? c[a] - total * pi[a]
                              : pi[a] > NEGLIGIBLE      ? c[a] / pi[a]
                                                        : 0;
    return total;
}

void plg_table_add_scores(const struct plg_table *table, size_t s, const double *c, double *window,
                          struct plg_table_scratch *scratch)
{
    score_outputs(table, s, c, scratch);
    map_of(table)->pull(table, s, scratch->outputs, window, scratch);
}

void plg_table_add_hessians(const struct plg_table *table, size_t s, const double *c,
                            const double *direction, double *window,
                            struct plg_table_scratch *scratch)
{
    const size_t actions = table->policy->env->actions;
    const double *pi = table->probability + s * actions;
    const struct plg_finite_map *map = map_of(table);
    double *slopes = scratch->slopes;
    map->push(table, s, direction, slopes, scratch);
    const double total = score_outputs(table, s, c, scratch);
    const double mean = plg_table_mean(table, s, slopes);
    for (size_t a = 0; a < actions; a++)
        slopes[a] = !map->gives_probabilities ? total * pi[a] * (mean - slopes[a])
                    : pi[a] > NEGLIGIBLE      ? -scratch->outputs[a] * slopes[a] / pi[a]
                                              : 0;
    if (map->pull_slope)
        map->pull_slope(table, s, direction, scratch->outputs, slopes, window, scratch);
    else
        map->pull(table, s, slopes, window, scratch);
}

void plg_table_add_slopes(const struct plg_table *table, size_t s, const double *g, double *window,
                          struct plg_table_scratch *scratch)
{
    const size_t actions = table->policy->env->actions;
    const double *pi = table->probability + s * actions;
    const struct plg_finite_map *map = map_of(table);
    const double mean = plg_table_mean(table, s, g);
    for (size_t a = 0; a < actions; a++)
        scratch->outputs[a] = map->gives_probabilities ? g[a] : pi[a] * (g[a] - mean);
    map->pull(table, s, scratch->outputs, window, scratch);
}

void plg_table_dot_scores(const struct plg_table *table, size_t s, const double *window,
                          double *out, struct plg_table_scratch *scratch)
{
    const size_t actions = table->policy->env->actions;
    const double *pi = table->probability + s * actions;
    const struct plg_finite_map *map = map_of(table);
    map->push(table, s, window, out, scratch);
    const double mean = plg_table_mean(table, s, out);
    for (size_t a = 0; a < actions; a++)
        out[a] = !map->gives_probabilities ? out[a] - mean
                 : pi[a] > NEGLIGIBLE      ? out[a] / pi[a]
                                           : 0;
}

void plg_table_row(const struct plg_table *table, enum plg_row_kind kind, size_t s, size_t a,
                   double *window, struct plg_table_scratch *scratch)
{
    plg_zero(table->policy->row_width, window);
    plg_zero(table->policy->env->actions, scratch->weights);
    scratch->weights[a] = 1;
    if (kind == PLG_ROW_FEATURE && !map_of(table)->gives_probabilities)
        map_of(table)->pull(table, s, scratch->weights, window, scratch);
    else
        plg_table_add_scores(table, s, scratch->weights, window, scratch);
}

static void *alloc_frozen(const struct plg_policy *policy, struct plg_arena *arena)
{
    const struct plg_finite *finite = policy->data;
    const size_t pairs = finite->mdp->pairs;
    const struct plg_table made = {
        .policy = policy,
        .theta = PLG_NEW(arena, double, policy->dim),
        .mixed = true,
        .marks = PLG_NEW(arena, atomic_uchar, finite->mdp->states),
        .probability = PLG_NEW(arena, double, pairs),
        .log_probability = PLG_NEW(arena, double, pairs),
        .totals = PLG_NEW(arena, double, finite->mdp->states),
        .thresholds = PLG_NEW(arena, uint32_t, pairs),
        .activations = PLG_NEW(arena, double, finite->mdp->states * finite->hidden_units)};
    struct plg_table *table = PLG_NEW(arena, struct plg_table, 1);
    if (table)
        *table = made;
    return table;
}

static void *alloc_scratch(const struct plg_policy *policy, struct plg_arena *arena)
{
    const struct plg_finite *finite = policy->data;
    const struct plg_mdp *mdp = finite->mdp;
    struct plg_table_scratch made = {.outputs = PLG_NEW(arena, double, mdp->actions),
                                     .weights = PLG_NEW(arena, double, mdp->actions),
                                     .slopes = PLG_NEW(arena, double, mdp->actions),
                                     .row = PLG_NEW(arena, double, policy->row_width),
                                     .counts = PLG_NEW(arena, double, mdp->pairs),
                                     .visited = PLG_NEW(arena, uint32_t, mdp->states + 1),
                                     .seen = PLG_NEW(arena, bool, mdp->states)};
    if (finite->hidden_units > 0) {
        made.sum_slopes = PLG_NEW(arena, double, finite->hidden_units);
        for (size_t k = 0; k < PLG_COUNT_OF(made.layers); k++)
            made.layers[k] = PLG_NEW(arena, double, finite->hidden_units);
    }
    struct plg_table_scratch *scratch = PLG_NEW(arena, struct plg_table_scratch, 1);
    if (scratch)
        *scratch = made;
    return scratch;
}

static void initialise(const struct plg_policy *policy, struct plg_stream *stream, double *theta)
{
    const struct plg_finite *finite = policy->data;
    const size_t actions = finite->mdp->actions;
    plg_zero(policy->dim, theta);
    if (stream && finite->map == &plg_one_hot_network_map) {
        plg_net_initialise(&finite->net, finite->hidden_gain, finite->output_gain, stream, theta);
        return;
    }
    for (size_t i = 0; stream && i < policy->dim; i++)
        theta[i] = plg_stream_normal(stream);
    for (size_t s = 0; finite->map->gives_probabilities && s < finite->mdp->states; s++) {
        double logits[PLG_MDP_MAX_ACTIONS], pi[PLG_MDP_MAX_ACTIONS];
        double *window = theta + plg_window_of(policy, s);
        for (size_t a = 0; a < actions; a++)
            logits[a] = a < policy->row_width ? window[a] : 0;
        plg_softmax(actions, logits, pi);
        plg_copy(policy->row_width, pi, window);
    }
}

static void fill_pi(const struct plg_table *table, size_t s)
{
    const size_t actions = table->policy->env->actions;
    const struct plg_finite_map *map = map_of(table);
    double *pi = table->probability + s * actions, *logits = table->log_probability + s * actions;
    map->forward(table, s, map->gives_probabilities ? pi : logits);
    if (!map->gives_probabilities)
        table->totals[s] = normalise(actions, logits, largest_of(actions, logits), pi);
    plg_thresholds_fill(actions, pi, table->thresholds + s * actions);
}

static void fill_logs(const struct plg_table *table, size_t s)
{
    const size_t actions = table->policy->env->actions;
    double *log_pi = table->log_probability + s * actions;
    if (map_of(table)->gives_probabilities)
        for (size_t a = 0; a < actions; a++)
            log_pi[a] = log(fmax(table->probability[s * actions + a], NEGLIGIBLE));
    else
        take_logs(actions, log_pi, table->totals[s]);
}

static inline void fill_row(const struct plg_table *table, size_t s, unsigned char from,
                            enum row_mark to)
{
    if (from == ROW_EMPTY)
        fill_pi(table, s);
    if (to == ROW_WHOLE)
        fill_logs(table, s);
    atomic_store_explicit(&table->marks[s], (unsigned char)to, memory_order_release);
}

static unsigned char mark_of(const struct plg_table *table, size_t s)
{
    return atomic_load_explicit(&table->marks[s], memory_order_acquire);
}

/* Returns the mark from which the caller is to fill the row, or `to` if there is nothing for it to
 * do yet. A row depends on θ alone, so it does not matter which thread fills it. */
static unsigned char claim_row(const struct plg_table *table, size_t s, enum row_mark to)
{
    unsigned char mark = mark_of(table, s);
    const bool own =
        mark < to && mark % 2 == 0 &&
        atomic_compare_exchange_strong(&table->marks[s], &mark, (unsigned char)(mark + 1));
    return own ? mark : (unsigned char)to;
}

static void prefetch_row(const struct plg_table *table, size_t s)
{
    const size_t actions = table->policy->env->actions;
    for (size_t end = 0; end < 2; end++) {
        const size_t pair = s * actions + end * (actions - 1);
        __builtin_prefetch(table->theta + plg_window_of(table->policy, s) +
                           end * (table->policy->row_width - 1));
        __builtin_prefetch(table->probability + pair);
        __builtin_prefetch(table->log_probability + pair);
        __builtin_prefetch(table->thresholds + pair);
    }
}

/* All are claimed before any is filled, so that their waits for memory overlap. Returns whether
 * they are done, and not in another thread's hands. */
static bool fill_rows(const struct plg_table *table, size_t count, const uint32_t *states,
                      enum row_mark to)
{
    unsigned char from[GROUP_STATES];
    for (size_t i = 0; i < count; i++) {
        prefetch_row(table, states[i]);
        from[i] = claim_row(table, states[i], to);
    }
    bool done = true;
    for (size_t i = 0; i < count; i++) {
        if (from[i] < to)
            fill_row(table, states[i], from[i], to);
        done &= mark_of(table, states[i]) >= to;
    }
    return done;
}

/* `states` is NULL for the first `count` of them. */
static void fill_missing(const struct plg_table *table, size_t count, const float *states,
                         enum row_mark to)
{
    uint32_t missing[GROUP_STATES] = {0};
    for (size_t i = 0; i < count;) {
        size_t found = 0;
        for (; i < count && found < GROUP_STATES; i++) {
            missing[found] = states ? (uint32_t)states[i] : (uint32_t)i;
            found += mark_of(table, missing[found]) < to;
        }
        while (!fill_rows(table, found, missing, to))
            sched_yield();
    }
}

const struct plg_table *plg_table_of(const struct plg_frozen *frozen)
{
    fill_missing(frozen->data, frozen->policy->env->states, NULL, ROW_WHOLE);
    return frozen->data;
}

/* With π in the rows of these samples. */
static const struct plg_table *table_for(const struct plg_frozen *frozen,
                                         const struct plg_samples *samples)
{
    if (frozen->policy->env->states > GROUP_STATES)
        fill_missing(frozen->data, samples->count, samples->observation, ROW_WITH_PI);
    return frozen->data;
}

/* With log π too. */
static const struct plg_table *logs_for(const struct plg_frozen *frozen,
                                        const struct plg_samples *samples)
{
    if (frozen->policy->env->states <= GROUP_STATES)
        return plg_table_of(frozen);
    fill_missing(frozen->data, samples->count, samples->observation, ROW_WHOLE);
    return frozen->data;
}

static bool shares_parameters(const struct plg_policy *policy)
{
    return policy->row_width == policy->dim;
}

/* Takes θ's windows for these states, and returns whether their rows are out of date. */
static bool take_windows(struct plg_table *table, const double *theta, size_t first, size_t count)
{
    const struct plg_policy *policy = table->policy;
    const size_t at = plg_window_of(policy, first);
    const size_t bytes =
        (shares_parameters(policy) ? 1 : count) * policy->row_width * sizeof *theta;
    /* The first number nearly always tells, and sooner than a call does. */
    if (!table->mixed && theta[at] == table->theta[at] &&
        memcmp(theta + at, table->theta + at, bytes) == 0)
        return false;
    memcpy(table->theta + at, theta + at, bytes);
    return true;
}

void plg_table_refresh(struct plg_table *table, const double *theta, size_t s)
{
    if (!take_windows(table, theta, s, 1))
        return;
    table->mixed = shares_parameters(table->policy);
    fill_row(table, s, ROW_EMPTY, ROW_WHOLE);
}

static void freeze(struct plg_frozen *frozen, const double *theta, void *scratch)
{
    (void)scratch;
    struct plg_table *table = frozen->data;
    const size_t states = frozen->policy->env->states;
    const size_t group = shares_parameters(frozen->policy) ? states : GROUP_STATES;
    for (size_t first = 0; first < states; first += group) {
        const size_t count = plg_min(group, states - first);
        if (!take_windows(table, theta, first, count))
            continue;
        for (size_t s = first; s < first + count; s++)
            if (states > GROUP_STATES)
                atomic_store_explicit(&table->marks[s], ROW_EMPTY, memory_order_relaxed);
            else
                fill_row(table, s, ROW_EMPTY, ROW_WITH_PI);
    }
    table->mixed = false;
}

const struct plg_table *plg_table_at(struct plg_frozen *frozen, const double *theta)
{
    freeze(frozen, theta, NULL);
    struct plg_table *table = frozen->data;
    for (size_t s = 0; s < frozen->policy->env->states; s++)
        if (mark_of(table, s) < ROW_WHOLE)
            fill_row(table, s, mark_of(table, s), ROW_WHOLE);
    return table;
}

static size_t state_at(const struct plg_samples *samples, size_t i)
{
    return (uint32_t)samples->observation[i];
}

static size_t pair_at(const struct plg_samples *samples, size_t i, size_t actions)
{
    return state_at(samples, i) * actions + (uint32_t)samples->action[i];
}

static size_t likeliest(size_t actions, const double *probability)
{
    size_t best = 0;
    for (size_t a = 1; a < actions; a++)
        best = probability[a] > probability[best] ? a : best;
    return best;
}

static void act(const struct plg_frozen *frozen, const struct plg_samples *samples,
                const union plg_noise *noise, void *scratch)
{
    (void)scratch;
    const struct plg_table *table = table_for(frozen, samples);
    const size_t actions = frozen->policy->env->actions;
    if (frozen->greedy) {
        for (size_t i = 0; i < samples->count; i++)
            samples->action[i] =
                (float)likeliest(actions, table->probability + state_at(samples, i) * actions);
        return;
    }
    for (size_t i = 0; i < samples->count; i++) {
        const uint32_t *thresholds = table->thresholds + state_at(samples, i) * actions;
        samples->action[i] = (float)(int)plg_thresholds_draw(actions, thresholds, noise[i].bits);
    }
}

static void log_probability(const struct plg_frozen *frozen, const struct plg_samples *samples,
                            float *out, void *scratch)
{
    (void)scratch;
    const struct plg_table *table = logs_for(frozen, samples);
    for (size_t i = 0; i < samples->count; i++)
        out[i] = (float)table->log_probability[pair_at(samples, i, frozen->policy->env->actions)];
}

/* Adds up the weights of each pair, so that the map is applied once for each state visited.
 * Returns how many those are. */
static size_t count_pairs(const struct plg_samples *samples, size_t actions, const float *c,
                          struct plg_table_scratch *scratch)
{
    size_t visited = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const size_t s = state_at(samples, i);
        scratch->counts[pair_at(samples, i, actions)] += c[i];
        scratch->visited[visited] = (uint32_t)s;
        visited += !scratch->seen[s];
        scratch->seen[s] = true;
    }
    return visited;
}

static void forget_state(size_t s, size_t actions, struct plg_table_scratch *scratch)
{
    plg_zero(actions, scratch->counts + s * actions);
    scratch->seen[s] = false;
}

static void score_sum(const struct plg_frozen *frozen, const struct plg_samples *samples,
                      const float *c, double *gradient, void *memory)
{
    struct plg_table_scratch *scratch = memory;
    const struct plg_table *table = table_for(frozen, samples);
    const size_t actions = frozen->policy->env->actions;
    for (size_t i = 0, visited = count_pairs(samples, actions, c, scratch); i < visited; i++) {
        const size_t s = scratch->visited[i];
        plg_table_add_scores(table, s, scratch->counts + s * actions,
                             gradient + plg_window_of(frozen->policy, s), scratch);
        forget_state(s, actions, scratch);
    }
}

static void hessian_sum(const struct plg_frozen *frozen, const struct plg_samples *samples,
                        const float *c, const double *v, double *product, void *memory)
{
    struct plg_table_scratch *scratch = memory;
    const struct plg_table *table = table_for(frozen, samples);
    const size_t actions = frozen->policy->env->actions;
    for (size_t i = 0, visited = count_pairs(samples, actions, c, scratch); i < visited; i++) {
        const size_t s = scratch->visited[i], window = plg_window_of(frozen->policy, s);
        plg_table_add_hessians(table, s, scratch->counts + s * actions, v + window,
                               product + window, scratch);
        forget_state(s, actions, scratch);
    }
}

/* scratch->counts holds the dots of each state that has been seen. */
static void score_dots(const struct plg_frozen *frozen, const struct plg_samples *samples,
                       const double *v, float *out, void *memory)
{
    struct plg_table_scratch *scratch = memory;
    const struct plg_table *table = table_for(frozen, samples);
    const size_t actions = frozen->policy->env->actions;
    size_t visited = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const size_t s = state_at(samples, i);
        if (!scratch->seen[s]) {
            plg_table_dot_scores(table, s, v + plg_window_of(frozen->policy, s),
                                 scratch->counts + s * actions, scratch);
            scratch->visited[visited++] = (uint32_t)s;
            scratch->seen[s] = true;
        }
        out[i] = (float)scratch->counts[pair_at(samples, i, actions)];
    }
    while (visited > 0)
        forget_state(scratch->visited[--visited], actions, scratch);
}

/* Σ_a ±√π ψ has the Fisher matrix as its second moment, and never misses a rare action. */
static void fisher_row(const struct plg_table *table, size_t s, uint32_t signs,
                       struct plg_table_scratch *scratch)
{
    const size_t actions = table->policy->env->actions;
    for (size_t a = 0; a < actions; a++)
        scratch->weights[a] =
            (1 - 2 * (double)(signs >> a & 1)) * sqrt(table->probability[s * actions + a]);
    plg_zero(table->policy->row_width, scratch->row);
    plg_table_add_scores(table, s, scratch->weights, scratch->row, scratch);
}

static void rows(const struct plg_frozen *frozen, const struct plg_samples *samples,
                 const struct plg_row_request *request, void *memory)
{
    struct plg_table_scratch *scratch = memory;
    const struct plg_table *table = table_for(frozen, samples);
    const struct plg_policy *policy = frozen->policy;
    for (size_t i = 0; i < samples->count; i++) {
        const size_t s = state_at(samples, i);
        if (request->kind == PLG_ROW_FISHER && policy->env->actions <= SIGN_BITS)
            fisher_row(table, s, request->signs[i], scratch);
        else
            plg_table_row(table, request->kind, s, (uint32_t)samples->action[i], scratch->row,
                          scratch);
        for (size_t k = 0; k < policy->row_width; k++)
            request->rows[i * request->stride + k] = (float)scratch->row[k];
        if (policy->row_width < policy->dim)
            request->offsets[i] = (uint32_t)plg_window_of(policy, s);
    }
}

/* Σ weight_i Σ_a π(a|s_i) (log π − other)(a|s_i), where `other` may be NULL for 0. */
static double mean_log_ratio(const struct plg_table *table, const double *other,
                             const struct plg_samples *samples, const float *weights)
{
    const size_t actions = table->policy->env->actions;
    double sum = 0;
    for (size_t i = 0; i < samples->count; i++) {
        const size_t first = state_at(samples, i) * actions;
        double mean = 0;
        for (size_t k = first; k < first + actions; k++)
            mean += table->probability[k] * (table->log_probability[k] - (other ? other[k] : 0));
        sum += weights[i] * mean;
    }
    return sum;
}

static double kl(const struct plg_frozen *from, const struct plg_frozen *to,
                 const struct plg_samples *samples, const float *weights, void *scratch)
{
    (void)scratch;
    const struct plg_table *other = logs_for(to, samples);
    return mean_log_ratio(logs_for(from, samples), other->log_probability, samples, weights);
}

static double entropy(const struct plg_frozen *frozen, const struct plg_samples *samples,
                      const float *weights, void *scratch)
{
    (void)scratch;
    return -mean_log_ratio(logs_for(frozen, samples), NULL, samples, weights);
}

const struct plg_policy_kernels plg_finite_kernels = {
    .alloc_frozen = alloc_frozen,
    .alloc_scratch = alloc_scratch,
    .initialise = initialise,
    .project = plg_finite_project,
    .freeze = freeze,
    .act = act,
    .log_probability = log_probability,
    .score_sum = score_sum,
    .rows = rows,
    .kl = kl,
    .entropy = entropy,
    .alloc_slope_scratch = alloc_scratch,
    .score_dots = score_dots,
    .hessian_sum = hessian_sum,
};

enum plg_status plg_finite_policy(enum plg_policy_kind kind, const struct plg_env *env,
                                  const struct plg_policy_spec *spec, struct plg_arena *arena,
                                  struct plg_policy *policy, struct plg_error *error)
{
    struct plg_finite *finite = PLG_NEW(arena, struct plg_finite, 1);
    struct plg_mdp *sizes = PLG_NEW(arena, struct plg_mdp, 1);
    PLG_TRY(plg_arena_check(arena, "the policy", error));
    /* A policy needs no transitions, so it also suits a finite task whose model is unknown. */
    *sizes = (struct plg_mdp){
        .states = env->states, .actions = env->actions, .pairs = env->states * env->actions};
    const struct plg_mdp *mdp = env->mdp ? env->mdp : sizes;
    *finite = (struct plg_finite){.mdp = mdp,
                                  .kind = kind,
                                  .hidden_gain = spec->hidden_gain,
                                  .output_gain = spec->output_gain};
    size_t width = mdp->actions, windows = mdp->states;
    if (kind == PLG_POLICY_TABULAR) {
        finite->map = &plg_tabular_map;
    } else if (kind == PLG_POLICY_DIRECT) {
        finite->map = mdp->one_probability ? &plg_coin_map : &plg_direct_map;
        width -= mdp->one_probability;
    } else if (kind == PLG_POLICY_LOG_LINEAR) {
        finite->map = &plg_log_linear_map;
        finite->features = plg_mdp_features(mdp, arena);
        width = finite->features.count;
        windows = 1;
    } else {
        finite->map = &plg_one_hot_network_map;
        finite->net = plg_net_shape(mdp->states, spec->hidden, spec->hidden_count, mdp->actions);
        finite->net.activation = spec->activation;
        for (size_t l = 1; l < finite->net.layers; l++)
            finite->hidden_units += finite->net.width[l];
        width = finite->net.parameters;
        windows = 1;
    }
    *policy = (struct plg_policy){.kernels = &plg_finite_kernels,
                                  .env = env,
                                  .dim = width * windows,
                                  .row_width = width,
                                  .noise_kind = PLG_NOISE_BITS,
                                  .noise_size = 1,
                                  .data = finite};
    return plg_arena_check(arena, "the policy", error);
}
