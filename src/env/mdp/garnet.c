/* Garnets: random MDPs in which each state and action leads to a few random states. */
#include "base/vector.h"
#include "env/mdp/mdp.h"
#include "env/models.h"

struct garnet_options {
    const char *features;
    size_t states, actions, branching, instance;
};

#define COUNT_OPTION(field, least, most, value, text)                                        \
    {                                                                                        \
        .name = #field, .type = PLG_COUNT, .offset = offsetof(struct garnet_options, field), \
        .min = (least), .max = (most), .initial = (value), .help = (text)                    \
    }

static const struct plg_setting options_table[] = {
    PLG_FEATURES_OPTION,
    COUNT_OPTION(states, 1, PLG_MDP_MAX_STATES, "20", "How many states."),
    COUNT_OPTION(actions, 1, PLG_MDP_MAX_ACTIONS, "4", "How many actions."),
    COUNT_OPTION(branching, 1, PLG_MDP_MAX_STATES, "3", "How many states an action can lead to."),
    COUNT_OPTION(instance, 0, UINT32_MAX, "1", "Which Garnet: the seed of the model itself."),
    {0},
};

static enum plg_status open_garnet(struct plg_task *task, const void *chosen,
                                   const struct plg_work *work, struct plg_error *error)
{
    const struct garnet_options *options = chosen;
    const size_t states = options->states, branching = plg_min(options->branching, states);
    uint32_t *deck = PLG_NEW(&task->arena, uint32_t, states);
    double *shares = PLG_NEW(&task->arena, double, branching);
    struct plg_mdp *mdp;
    PLG_TRY(plg_mdp_begin(task, states, options->actions,
                          (double)(states * options->actions * branching), &mdp, error));
    for (uint32_t s = 0; s < states; s++) {
        deck[s] = s;
        mdp->start[s] = 1 / (double)states;
    }
    struct plg_stream stream = plg_stream_open(
        (struct plg_key){.seed = (uint32_t)options->instance, .purpose = PLG_FOR_TASK}, 0);
    for (size_t pair = 0; pair < mdp->pairs; pair++) {
        PLG_TRY(plg_work_check(work, error));
        /* Normalised exponentials are uniform on the simplex. */
        double sum = 0;
        for (size_t i = 0; i < branching; i++)
            sum += shares[i] = -log(plg_stream_uniform(&stream));
        for (size_t i = 0; i < branching; i++) {
            const size_t drawn = i + plg_stream_below(&stream, states - i);
            const uint32_t next = deck[drawn];
            deck[drawn] = deck[i];
            deck[i] = next;
            plg_mdp_add(mdp, pair, next, shares[i] / sum, plg_stream_uniform(&stream));
        }
    }
    return plg_mdp_finish(task, mdp, options->features, error);
}

const struct plg_task_type plg_task_garnet = {
    .name = "garnet",
    .summary = "A random MDP of any size",
    .help = "Each state and action leads to a few random states, with random probabilities and a "
            "reward in (0, 1) for each transition. The start is uniform, and episodes never end. "
            "The option instance picks the model, so that every seed trains on the same one.",
    .options = options_table,
    .options_size = sizeof(struct garnet_options),
    .defaults = "policy=tabular gamma=0.9 H=50 budget=50000traj pace=120",
    /* Noisier steps soon make some wrong action all but certain, and the gap then stalls for good.
     * Adam's do not shrink with the gradient, so they need a schedule. */
    .tuned = PLG_WORDS("reinforce", "eta=0.002", "actor-critic", "eta=0.1 budget=5000traj", "pg",
                       "N=64 schedule=inverse schedule_scale=1000", "srvr-pg",
                       "N=128 B=32 schedule=inverse schedule_scale=1000", "npg",
                       "N=64 max_scale=0.1", "srvr-npg", "N=128 B=32 max_scale=0.05"),
    .open = open_garnet,
};
