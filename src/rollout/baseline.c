#include "rollout/baseline.h"

#include "base/vector.h"

double plg_baseline_retention(const struct plg_baseline *baseline, size_t trajectories)
{
    return baseline->memory > 0 ? exp(-(double)trajectories / baseline->memory) : 0;
}

static void predict_constant(const struct plg_baseline *baseline, const struct plg_block *block,
                             struct plg_weights *weights)
{
    for (size_t i = 0; i < block->samples.count; i++)
        weights->value[i] = (float)baseline->constant;
}

const struct plg_baseline_type plg_baseline_constant = {.predict = predict_constant};

/* Fading averages of the return to go, in cells of states or of times. */
struct averages {
    size_t cells;
    double *sum, *weight; /* the last cell takes every sample, and stands in for empty ones */
};

static void start_averages(struct plg_baseline *baseline, size_t cells, const char *name,
                           struct plg_state *state, struct plg_arena *arena)
{
    struct averages *averages = PLG_NEW(arena, struct averages, 1);
    double *both = plg_state_doubles(state, arena, name, 2 * (cells + 1));
    if (!arena->failed)
        *averages = (struct averages){cells, both, both + cells + 1};
    baseline->data = averages;
}

static float average_in(const struct averages *averages, size_t cell)
{
    /* Without a branch, since on a large table empty cells come at random. */
    cell += (size_t)(averages->weight[cell] < 1e-30) * (averages->cells - cell);
    return averages->weight[cell] > 0 ? (float)(averages->sum[cell] / averages->weight[cell]) : 0;
}

/* Sample i falls in cell where[i] * cells_per_unit. */
static void update_averages(struct plg_baseline *baseline, const struct plg_visits *visits,
                            size_t trajectories, const float *where, double cells_per_unit)
{
    const struct averages *averages = baseline->data;
    const double retention = plg_baseline_retention(baseline, trajectories);
    for (size_t cell = 0; cell <= averages->cells; cell++) {
        const double kept = averages->weight[cell] < 1e-100 ? 0 : retention;
        averages->sum[cell] *= kept;
        averages->weight[cell] *= kept;
    }
    double sum = 0, total = 0;
    for (size_t i = 0; i < visits->samples.count; i++) {
        const size_t cell = (size_t)(where[i] * cells_per_unit);
        const double weight = visits->weight[i] * (double)trajectories;
        averages->sum[cell] += weight * visits->to_go[i];
        averages->weight[cell] += weight;
        sum += weight * visits->to_go[i];
        total += weight;
    }
    averages->sum[averages->cells] += sum;
    averages->weight[averages->cells] += total;
}

enum { TIME_CELLS = 32 };

static void start_mean(struct plg_baseline *baseline, struct plg_state *state,
                       struct plg_arena *arena)
{
    start_averages(baseline, TIME_CELLS, "baseline_by_time", state, arena);
}

void plg_predict_from_peers(const struct plg_block *block, struct plg_weights *weights)
{
    if (block->times > 0)
        block->passes->mean_of_peers(block, weights->to_go, weights->value);
}

static void predict_mean(const struct plg_baseline *baseline, const struct plg_block *block,
                         struct plg_weights *weights)
{
    plg_predict_from_peers(block, weights);
    /* A lone survivor has no peers, so earlier batches stand in. */
    for (size_t t = block->times; t-- > 0 && block->first[t + 1] - block->first[t] == 1;)
        weights->value[block->first[t]] =
            average_in(baseline->data, t * TIME_CELLS / baseline->horizon);
}

static void learn_mean(struct plg_baseline *baseline, const struct plg_visits *visits,
                       size_t trajectories, struct plg_key key)
{
    (void)key;
    update_averages(baseline, visits, trajectories, visits->time,
                    TIME_CELLS / (double)baseline->horizon);
}

const struct plg_baseline_type plg_baseline_mean = {
    .start = start_mean, .predict = predict_mean, .learn = learn_mean};

static void start_table(struct plg_baseline *baseline, struct plg_state *state,
                        struct plg_arena *arena)
{
    start_averages(baseline, baseline->env->states, "baseline_by_state", state, arena);
}

static void predict_table(const struct plg_baseline *baseline, const struct plg_block *block,
                          struct plg_weights *weights)
{
    const struct averages *averages = baseline->data;
    if (averages->weight[averages->cells] == 0) {
        plg_predict_from_peers(block, weights);
        return;
    }
    for (size_t i = 0; i < block->samples.count; i++)
        weights->value[i] = average_in(baseline->data, (size_t)block->samples.observation[i]);
}

static void learn_table(struct plg_baseline *baseline, const struct plg_visits *visits,
                        size_t trajectories, struct plg_key key)
{
    (void)key;
    update_averages(baseline, visits, trajectories, visits->samples.observation, 1);
}

const struct plg_baseline_type *plg_baseline_linear(const struct plg_env *env)
{
    static const struct plg_baseline_type table = {
        .start = start_table, .predict = predict_table, .learn = learn_table};
    return env->states ? &table : PLG_ISA_PICK(plg_baseline_quadratic);
}
