/* Policies on a finite MDP. Each is a map from θ to A outputs in every state: logits, or the
 * probabilities themselves. Sampling, scores and the exact quantities are written once, on that.
 *
 * A state's outputs depend only on its window of θ, which is policy->row_width wide. */
#ifndef PLG_POLICY_FINITE_H
#define PLG_POLICY_FINITE_H

#include "env/mdp/mdp.h"
#include "net/net.h"
#include "policy/policy.h"

/* The policy at one θ: the data of a struct plg_frozen. A batch visits few of a large task's
 * states, so the kernels fill a state's row when they first need it. Others use plg_table_of(). */
struct plg_table {
    const struct plg_policy *policy;
    double *theta;
    bool mixed;          /* some rows are not of `theta`, whatever their marks say */
    atomic_uchar *marks; /* [state]: how far its row is filled */
    double *probability, *log_probability; /* [pair] */
    double *totals;       /* [state]: the softmax's denominator, until its log is taken */
    uint32_t *thresholds; /* [pair] */
    double *activations;  /* [state][hidden unit] */
};

/* One thread's scratch. */
struct plg_table_scratch {
    double *outputs, *weights, *slopes; /* A each */
    double *layers[5];                  /* each has room for any hidden layer */
    double *sum_slopes;                 /* what `push` found before each tanh */
    double *row;                        /* one window */
    double *counts;                     /* [pair]; 0 between calls */
    uint32_t *visited;
    bool *seen; /* [state]; false between calls */
};

struct plg_finite_map {
    bool gives_probabilities;
    void (*forward)(const struct plg_table *table, size_t s, double *outputs);
    /* With Z the Jacobian of the outputs: outputs = Z window, and window += Zᵀ outputs. */
    void (*push)(const struct plg_table *table, size_t s, const double *window, double *outputs,
                 struct plg_table_scratch *scratch);
    void (*pull)(const struct plg_table *table, size_t s, const double *outputs, double *window,
                 struct plg_table_scratch *scratch);
    /* The shortest window with window·ψ(s,a) = target[a], for a target whose mean under π is 0.
     * NULL if states share parameters. */
    void (*fit)(const struct plg_table *table, size_t s, const double *target, double *window);
    /* Just after a `push` of `direction`: window += the slope along it of Zᵀ outputs, given the
     * slopes of those outputs. NULL if Z is constant. */
    void (*pull_slope)(const struct plg_table *table, size_t s, const double *direction,
                       const double *outputs, const double *slopes, double *window,
                       struct plg_table_scratch *scratch);
};
extern const struct plg_finite_map plg_tabular_map, plg_log_linear_map, plg_direct_map,
    plg_coin_map, plg_one_hot_network_map;

/* The data of a struct plg_policy. */
struct plg_finite {
    const struct plg_finite_map *map;
    const struct plg_mdp *mdp;
    enum plg_policy_kind kind;
    struct plg_features features;
    struct plg_net net;
    size_t hidden_units;
    double hidden_gain, output_gain;
};

extern const struct plg_policy_kernels plg_finite_kernels;

enum plg_status plg_finite_policy(enum plg_policy_kind kind, const struct plg_env *env,
                                  const struct plg_policy_spec *spec, struct plg_arena *arena,
                                  struct plg_policy *policy, struct plg_error *error);
void plg_finite_project(const struct plg_policy *policy, double *theta, void *scratch);

/* NULL if the policy is of another sort. */
static inline const struct plg_finite *plg_finite_of(const struct plg_policy *policy)
{
    return policy->kernels == &plg_finite_kernels ? policy->data : NULL;
}

static inline size_t plg_window_of(const struct plg_policy *policy, size_t s)
{
    return policy->row_width < policy->dim ? s * policy->row_width : 0;
}

/* With every row filled. Several threads may call it at once. */
const struct plg_table *plg_table_of(const struct plg_frozen *frozen);
/* The same for its owner, after freezing it at θ. */
const struct plg_table *plg_table_at(struct plg_frozen *frozen, const double *theta);

/* Brings the row of one state up to date with θ. Until the next freeze, others may be stale. */
void plg_table_refresh(struct plg_table *table, const double *theta, size_t s);

/* window += Σ_a c[a] ψ(s,a) */
void plg_table_add_scores(const struct plg_table *table, size_t s, const double *c, double *window,
                          struct plg_table_scratch *scratch);
/* window += Σ_a g[a] ∇π(a|s), which is defined where π is 0, too. */
void plg_table_add_slopes(const struct plg_table *table, size_t s, const double *g, double *window,
                          struct plg_table_scratch *scratch);
/* out[a] = window·ψ(s,a) */
void plg_table_dot_scores(const struct plg_table *table, size_t s, const double *window,
                          double *out, struct plg_table_scratch *scratch);
/* window += Σ_a c[a] ∇²log π(a|s) direction */
void plg_table_add_hessians(const struct plg_table *table, size_t s, const double *c,
                            const double *direction, double *window,
                            struct plg_table_scratch *scratch);
/* Writes the window of ψ(s,a), or with PLG_ROW_FEATURE, of φ(s,a). */
void plg_table_row(const struct plg_table *table, enum plg_row_kind kind, size_t s, size_t a,
                   double *window, struct plg_table_scratch *scratch);

/* Σ_a π(a|s) x[a] */
static inline double plg_table_mean(const struct plg_table *table, size_t s, const double *x)
{
    const size_t actions = table->policy->env->actions;
    double mean = 0;
    for (size_t a = 0; a < actions; a++)
        mean += table->probability[s * actions + a] * x[a];
    return mean;
}

/* Turns logits into log π in place, and writes π. Returns the log of their normaliser. */
double plg_softmax(size_t count, double *logits, double *probability);

#endif
