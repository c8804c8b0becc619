#include "pg/online/td_critic.h"

#include "base/vector.h"

static bool is_table(const struct plg_td_critic *critic)
{
    return critic->basis.count == 0;
}

struct plg_td_critic plg_td_critic_start(size_t states, struct plg_basis basis,
                                         struct plg_state *state, struct plg_arena *arena)
{
    const size_t size = states ? states : basis.count;
    return (struct plg_td_critic){.basis = basis,
                                  .size = size,
                                  .v = plg_state_doubles(state, arena, "critic_td", size),
                                  .trace = plg_trace_alloc(size, states ? 1 : size, arena)};
}

struct plg_td_features plg_td_features_alloc(const struct plg_td_critic *critic,
                                             struct plg_arena *arena)
{
    return (struct plg_td_features){
        .row = is_table(critic) ? NULL : PLG_NEW(arena, float, critic->basis.stride)};
}

void plg_td_features_find(const struct plg_td_critic *critic, const struct plg_samples *samples,
                          size_t i, struct plg_td_features *features)
{
    if (is_table(critic))
        features->state = (size_t)samples->observation[i];
    else
        critic->basis.fill(&critic->basis, samples, i, 1, features->row);
}

double plg_td_value(const struct plg_td_critic *critic, const struct plg_td_features *features)
{
    if (is_table(critic))
        return critic->v[features->state];
    double value = 0;
    for (size_t k = 0; k < critic->size; k++)
        value += critic->v[k] * features->row[k];
    return value;
}

void plg_td_learn(struct plg_td_critic *critic, const struct plg_td_features *features,
                  double decay, double step)
{
    struct plg_trace *trace = &critic->trace;
    plg_trace_decay(trace, decay);
    plg_trace_open(trace, features->state);
    if (is_table(critic)) {
        trace->z[features->state] += 1;
    } else {
        const float *row = features->row;
        const double scale = 1 / cblas_dsdot((blasint)critic->size, row, 1, row, 1);
        for (size_t k = 0; k < critic->size; k++)
            trace->z[k] += scale * row[k];
    }
    plg_trace_add_to(trace, step, critic->v);
}

static void *alloc_scratch(const struct plg_baseline *baseline, struct plg_arena *arena)
{
    return plg_td_features_alloc(baseline->data, arena).row;
}

static void predict(const struct plg_baseline *baseline, const struct plg_block *block,
                    struct plg_weights *weights)
{
    struct plg_td_features features = {.row = weights->baseline_scratch};
    for (size_t i = 0; i < block->samples.count; i++) {
        plg_td_features_find(baseline->data, &block->samples, i, &features);
        weights->value[i] = (float)plg_td_value(baseline->data, &features);
    }
}

const struct plg_baseline_type plg_baseline_td = {.alloc_scratch = alloc_scratch,
                                                  .predict = predict};
