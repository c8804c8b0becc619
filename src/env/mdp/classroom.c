/* Four tiny MDPs from the literature, each built to show one thing. */
#include "env/mdp/mdp.h"
#include "env/models.h"

struct classroom_options {
    const char *features;
    double p;
    size_t length;
    enum { START_FIRST, START_UNIFORM } start;
};

#define FIELD(name) offsetof(struct classroom_options, name)

static enum plg_status open_stay(struct plg_task *task, const void *chosen,
                                 const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    static const char *const names[] = {"stay", "stop"};
    const struct classroom_options *options = chosen;
    struct plg_mdp *mdp;
    PLG_TRY(plg_mdp_begin(task, 1, 2, 2, &mdp, error));
    plg_mdp_add(mdp, 0, 0, 1, 1);
    plg_mdp_add(mdp, 1, mdp->states, 1, 0);
    mdp->start[0] = 1;
    mdp->action_names = names;
    mdp->one_probability = true;
    plg_config_set(&task->defaults, "theta", plg_number_format(options->p).text);
    return plg_mdp_finish(task, mdp, options->features, error);
}

const struct plg_task_type plg_task_stay = {
    .name = "stay",
    .summary = "One state: earn 1 and stay, or stop",
    .help = "With probability θ, earn 1 and stay; otherwise stop. The one parameter is that "
            "probability, and there is no discount, so J = θ/(1−θ). At θ = 0.5 the gradient is 4, "
            "and REINFORCE and GPOMDP have variances of 192 and 88. From homework 2 of Berkeley's "
            "CS285.",
    .options = (const struct plg_setting[]){PLG_FEATURES_OPTION,
                                            {.name = "p",
                                             .type = PLG_REAL,
                                             .offset = FIELD(p),
                                             .min = 0.001,
                                             .max = 0.999,
                                             .initial = "0.5",
                                             .help = "The probability of staying, at the start."},
                                            {0}},
    .options_size = sizeof(struct classroom_options),
    .defaults = "policy=direct gamma=1 H=1000 budget=1000traj",
    .tuned = PLG_WORDS("pg:exact", "eta=0.001", "npg:exact", "eta=0.01", "reinforce", "eta=2e-5",
                       "actor-critic", "eta=5e-5"),
    .open = open_stay,
};

static enum plg_status open_corridor(struct plg_task *task, const void *options,
                                     const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    static const char *const names[] = {"right", "left"};
    static const size_t next[] = {1, 0, 0, 2, 3, 1};
    static const double features[] = {1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1};
    struct plg_mdp *mdp;
    PLG_TRY(plg_mdp_begin(task, 3, 2, 6, &mdp, error));
    for (size_t pair = 0; pair < mdp->pairs; pair++)
        plg_mdp_add(mdp, pair, next[pair], 1, -1);
    mdp->start[0] = 1;
    mdp->action_names = names;
    mdp->features = (struct plg_features){2, features};
    mdp->aliased = true;
    return plg_mdp_finish(task, mdp, *(const char *const *)options, error);
}

const struct plg_task_type plg_task_corridor = {
    .name = "corridor",
    .summary = "Sutton and Barto's short corridor, where the best policy is random",
    .help = "Three states that look alike, and a goal; each step pays -1, and in the second state "
            "the actions are swapped. The parameters are the logits of right and left. A run "
            "starts by going right with probability 0.05. The best probability is 2−√2, worth "
            "-11.66, and J* is that value unless the policy can tell the states apart. Example "
            "13.1 of Sutton and Barto (2018).",
    .options = plg_features_only,
    .options_size = sizeof(const char *),
    .defaults = "policy=log-linear theta=-1.4722194895832204,1.4722194895832204 gamma=1 H=1000 "
                "target=-13 budget=1000traj",
    .tuned = PLG_WORDS("pg:exact", "eta=0.003", "npg:exact", "eta=0.02", "npg", "max_scale=0.05",
                       "srvr-npg", "max_scale=0.05", "reinforce", "eta=0.0002", "actor-critic",
                       "eta=0.003 critic_alpha=0.1"),
    .open = open_corridor,
};

static enum plg_status open_twostate(struct plg_task *task, const void *options,
                                     const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    static const char *const states[] = {"i", "j"}, *const actions[] = {"stay", "move"};
    static const double features[] = {1, 0, 0, 0, 0, 1, 0, 0};
    struct plg_mdp *mdp;
    PLG_TRY(plg_mdp_begin(task, 2, 2, 4, &mdp, error));
    for (size_t s = 0; s < 2; s++) {
        plg_mdp_add(mdp, 2 * s, s, 1, (double)s + 1);
        plg_mdp_add(mdp, 2 * s + 1, 1 - s, 1, 0);
    }
    mdp->start[0] = 0.8;
    mdp->start[1] = 0.2;
    mdp->state_names = states;
    mdp->action_names = actions;
    mdp->features = (struct plg_features){2, features};
    return plg_mdp_finish(task, mdp, *(const char *const *)options, error);
}

const struct plg_task_type plg_task_twostate = {
    .name = "twostate",
    .summary = "Kakade's two states, where the plain gradient stalls on a plateau",
    .help = "Staying pays 1 in state i and 2 in state j; moving pays nothing. Each state has one "
            "parameter, the logit of staying, and a run starts at probabilities 0.8 and 0.1. The "
            "plain gradient learns to stay in i, and then hardly sees j; the natural gradient "
            "does not. From Kakade (2001), with a discount in place of the average reward.",
    .options = plg_features_only,
    .options_size = sizeof(const char *),
    .defaults = "policy=log-linear theta=1.3862943611198906,-2.1972245773362196 gamma=0.95 H=100 "
                "budget=5000traj",
    .tuned = PLG_WORDS("pg", "eta=0.15", "srvr-pg", "eta=0.15", "npg", "eta=0.001 max_scale=none",
                       "srvr-npg", "eta=0.001 max_scale=none N=32 B=16", "reinforce", "eta=0.005",
                       "actor-critic", "eta=0.3"),
    .open = open_twostate,
};

static enum plg_status open_chain(struct plg_task *task, const void *chosen,
                                  const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    static const char *const names[] = {"on", "back1", "back2", "back3"};
    const struct classroom_options *options = chosen;
    const size_t last = options->length + 1, actions = PLG_COUNT_OF(names);
    struct plg_mdp *mdp;
    PLG_TRY(plg_mdp_begin(task, last + 1, actions, (double)((last + 1) * actions), &mdp, error));
    for (size_t s = 0; s <= last; s++) {
        plg_mdp_add(mdp, s * actions, s + (s < last), 1, s == last);
        for (size_t a = 1; a < actions; a++)
            plg_mdp_add(mdp, s * actions + a, s - (s > 0), 1, 0);
        mdp->start[s] = options->start == START_UNIFORM ? 1 / (double)mdp->states : s == 0;
    }
    mdp->action_names = names;
    plg_task_set_discount(task, (double)options->length / (double)last);
    return plg_mdp_finish(task, mdp, options->features, error);
}

const struct plg_task_type plg_task_chain = {
    .name = "chain",
    .summary = "Agarwal's chain, where the gradient vanishes far from the optimum",
    .help = "A row of length+2 states. One action moves on and three move back; the only reward "
            "is 1, for moving on in the last state. γ is length/(length+1). At a uniform policy "
            "the gradient shrinks exponentially with the length while the gap grows, so long "
            "chains defeat every sampled method. After proposition 4.1 of Agarwal, Kakade, Lee "
            "and Mahajan (2021).",
    .options = (const struct plg_setting[]){PLG_FEATURES_OPTION,
                                            {.name = "length",
                                             .type = PLG_COUNT,
                                             .offset = FIELD(length),
                                             .min = 1,
                                             .max = 10000,
                                             .initial = "5",
                                             .help = "How many states lie between the two ends."},
                                            {.name = "start",
                                             .type = PLG_CHOICE,
                                             .offset = FIELD(start),
                                             .words = PLG_WORDS("first", "uniform"),
                                             .initial = "first",
                                             .help = "Where episodes start."},
                                            {0}},
    .options_size = sizeof(struct classroom_options),
    .defaults = "policy=tabular budget=20000traj",
    .tuned = PLG_WORDS("pg:exact", "eta=10", "srvr-pg", "eta=0.02", "npg",
                       "damping=0.1 max_scale=10", "srvr-npg", "damping=0.1 max_scale=10",
                       "reinforce", "eta=0.3", "actor-critic", "eta=1 budget=5000traj"),
    .open = open_chain,
};
