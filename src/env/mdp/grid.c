/* Grid worlds: a user's map, and Gymnasium's FrozenLake and CliffWalking. */
#include "base/vector.h"
#include "env/mdp/mdp.h"
#include "env/models.h"

struct rules {
    const char *features;
    double slip, step_reward, goal_reward, hole_reward, cliff_reward;
    enum plg_reading reading;
};

static const enum plg_move lake_moves[] = {PLG_LEFT, PLG_DOWN, PLG_RIGHT, PLG_UP};
static const enum plg_move cliff_moves[] = {PLG_UP, PLG_RIGHT, PLG_DOWN, PLG_LEFT};
static const char *const move_names[] = {"left", "down", "right", "up"};
enum { MOVES = 4 };

static size_t neighbour(const struct plg_grid *grid, size_t s, enum plg_move move)
{
    const size_t row = s / grid->columns, column = s % grid->columns;
    const size_t targets[] = {[PLG_LEFT] = column > 0 ? s - 1 : s,
                              [PLG_DOWN] = row + 1 < grid->rows ? s + grid->columns : s,
                              [PLG_RIGHT] = column + 1 < grid->columns ? s + 1 : s,
                              [PLG_UP] = row > 0 ? s - grid->columns : s};
    return grid->cells[targets[move]] == '#' ? s : targets[move];
}

static void add_moves(struct plg_mdp *mdp, const struct rules *rules, size_t s, size_t first_start)
{
    const struct plg_grid *grid = &mdp->grid;
    for (size_t a = 0; a < MOVES; a++)
        for (size_t turn = MOVES - 1; turn <= MOVES + 1; turn++) {
            const size_t next = neighbour(grid, s, (grid->moves[a] + turn) % MOVES);
            const char cell = grid->cells[next];
            const double reward = cell == 'G'   ? rules->goal_reward
                                  : cell == 'H' ? rules->hole_reward
                                  : cell == 'C' ? rules->cliff_reward
                                                : rules->step_reward;
            plg_mdp_add(mdp, s * MOVES + a, cell == 'C' ? first_start : next,
                        turn == MOVES ? 1 - rules->slip : rules->slip / 2, reward);
        }
}

static enum plg_status build(struct plg_task *task, const char *map, const enum plg_move *moves,
                             const struct rules *rules, struct plg_error *error)
{
    struct plg_grid grid = {.moves = moves};
    PLG_TRY(plg_map_read(task, map, rules->reading, &grid, error));
    const size_t states = grid.rows * grid.columns;
    const char **names = PLG_NEW(&task->arena, const char *, MOVES);
    struct plg_mdp *mdp;
    PLG_TRY(plg_mdp_begin(task, states, MOVES, (double)states * MOVES * 3, &mdp, error));
    for (size_t a = 0; a < MOVES; a++)
        names[a] = move_names[moves[a]];
    mdp->action_names = names;
    mdp->grid = grid;
    const size_t first_start = strcspn(grid.cells, "S");
    for (size_t s = 0; s < states; s++) {
        mdp->start[s] = grid.cells[s] == 'S';
        if (grid.cells[s] == 'S' || grid.cells[s] == '.')
            add_moves(mdp, rules, s, first_start);
    }
    plg_scale(states, 1 / cblas_dasum((blasint)states, mdp->start, 1), mdp->start);
    return plg_mdp_finish(task, mdp, rules->features, error);
}

static enum plg_status open_grid(struct plg_task *task, const void *options,
                                 const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    const char *map = "S..#...\n...#.H.\n.......\n.#H#...\n...#..G\n";
    if (task->path) {
        const struct plg_file *file;
        PLG_TRY(plg_files_get(&task->files, task->path, &file, error));
        map = file->text;
    }
    return build(task, map, lake_moves, options, error);
}

#define REWARD_OPTION(field, value, text)                                                        \
    {                                                                                            \
        .name = #field, .type = PLG_REAL, .offset = offsetof(struct rules, field), .min = -1e15, \
        .max = 1e15, .initial = (value), .help = (text)                                          \
    }
#define SLIP_OPTION(value)                                                                   \
    {                                                                                        \
        .name = "slip", .type = PLG_REAL, .offset = offsetof(struct rules, slip), .max = 1,  \
        .initial = (value), .help = "The chance of moving to one side or the other instead." \
    }

static const struct plg_setting grid_options[] = {
    PLG_FEATURES_OPTION,
    SLIP_OPTION("0"),
    REWARD_OPTION(step_reward, "0", "The reward of an ordinary move."),
    REWARD_OPTION(goal_reward, "1", "The reward for entering G, which ends the episode."),
    REWARD_OPTION(hole_reward, "0", "The reward for entering H, which ends the episode."),
    REWARD_OPTION(cliff_reward, "-1", "The reward for entering C, which leads back to the start."),
    PLG_READING_OPTION(offsetof(struct rules, reading)),
    {0},
};

const struct plg_task_type plg_task_grid = {
    .name = "grid",
    .summary = "A grid world from an ASCII map",
    .help = "A map has a character for each cell: S start, . or F floor, # or X wall, G goal, H "
            "hole, C "
            "cliff. In a map without . or F, spaces are floor. The actions are left, down, right "
            "and up. Without a file it is a small maze "
            "of two rooms.",
    .file = PLG_FILE_OPTIONAL,
    .extensions = PLG_WORDS(".grid", ".map"),
    .options = grid_options,
    .options_size = sizeof(struct rules),
    .defaults = "policy=tabular gamma=0.95 H=100 budget=5000traj",
    .open = open_grid,
};

static enum plg_status open_lake(struct plg_task *task, const void *options,
                                 const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    struct rules rules = *(const struct rules *)options;
    rules.goal_reward = 1;
    const char *map = task->type == &plg_task_frozen_lake
                          ? "SFFF\nFHFH\nFFFH\nHFFG"
                          : "SFFFFFFF\nFFFFFFFF\nFFFHFFFF\nFFFFFHFF\n"
                            "FFFHFFFF\nFHHFFFHF\nFHFFHFHF\nFFFHFFFG";
    return build(task, map, lake_moves, &rules, error);
}

static const struct plg_setting lake_options[] = {
    PLG_FEATURES_OPTION, SLIP_OPTION("0.6666666666666666"), {0}};

#define LAKE_HELP                                                                                \
    "Cross the ice to the goal, which pays 1. A hole ends the episode. Two moves in three slip " \
    "to one side. The actions are left, down, right and up; H is Gymnasium's time limit."

const struct plg_task_type plg_task_frozen_lake = {
    .name = "FrozenLake-v1",
    .summary = "Gymnasium's slippery 4×4 lake",
    .help = LAKE_HELP,
    .options = lake_options,
    .options_size = sizeof(struct rules),
    .defaults = "policy=tabular gamma=0.99 H=100 target=0.7 budget=20000traj",
    .tuned = PLG_WORDS(
        "reinforce", "eta=0.2", "actor-critic", "critic_alpha=0.1", "pg", "eta=0.04", "srvr-pg",
        "eta=0.03 N=32 B=4 m=2", "storm-pg", "eta=0.05 N=64 B=32", "npg",
        "eta=0.0005 max_scale=0.015", "srvr-npg", "eta=0.001 max_scale=0.03 N=128 B=64", "q-npg",
        "max_scale=0.005 damping=0.0003", "pmd", "eta=0.001", "projected-pg", "eta=0.04 N=128"),
    .open = open_lake,
};

const struct plg_task_type plg_task_frozen_lake_8x8 = {
    .name = "FrozenLake8x8-v1",
    .summary = "Gymnasium's slippery 8×8 lake",
    .help = LAKE_HELP,
    .options = lake_options,
    .options_size = sizeof(struct rules),
    .defaults = "policy=tabular gamma=0.99 H=200 target=0.85 budget=50000traj",
    .tuned = PLG_WORDS("reinforce", "eta=0.2", "actor-critic", "critic_alpha=0.1", "pg", "eta=0.03",
                       "srvr-pg", "eta=0.03 N=64 B=8 m=2", "storm-pg", "eta=0.04 N=96 B=64", "npg",
                       "max_scale=0.03", "srvr-npg", "eta=0.0004 max_scale=0.02 N=32 B=32 m=2",
                       "q-npg", "N=64", "pmd", "N=64", "projected-pg", "eta=0.04 N=128"),
    .open = open_lake,
};

static enum plg_status open_cliff(struct plg_task *task, const void *options,
                                  const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    struct rules rules = *(const struct rules *)options;
    rules.step_reward = rules.goal_reward = -1;
    rules.cliff_reward = -100;
    return build(task, "............\n............\n............\nSCCCCCCCCCCG", cliff_moves,
                 &rules, error);
}

/* Only a well-solved subproblem sees the rare states near the goal before the policy gives up. */
#define CLIFF_NATURAL "eta=0.006 damping=0.0001 max_scale=0.03 N=128 kept_steps=1024 sgd_iters=4000"

const struct plg_task_type plg_task_cliff_walking = {
    .name = "CliffWalking-v1",
    .summary = "Gymnasium's walk along a cliff",
    .help = "Each step pays -1. A step off the cliff pays -100 and leads back to the start. The "
            "actions are up, right, down and left. Gymnasium sets no time limit; here H does.",
    .options = (const struct plg_setting[]){PLG_FEATURES_OPTION, SLIP_OPTION("0"), {0}},
    .options_size = sizeof(struct rules),
    .defaults = "policy=tabular gamma=0.99 H=200 target=-20 budget=10000traj",
    .tuned =
        PLG_WORDS("reinforce", "eta=0.0001", "actor-critic", "eta=0.1 budget=1000traj", "pg:exact",
                  "eta=0.1", "pg", "eta=0.05 beta2=0.9", "srvr-pg",
                  "eta=0.03 beta2=0.9 N=64 B=8 m=2", "storm-pg", "N=32 B=16", "npg", CLIFF_NATURAL,
                  "srvr-npg", (CLIFF_NATURAL " B=128 m=2"), "q-npg", "kept_steps=4096", "reuse-npg",
                  "gae_lambda=0 critic_lambda=0 critic_passes=1 max_scale=0.0001"),
    .open = open_cliff,
};
