/* Gymnasium's Taxi-v3, after Dietterich (2000). */
#include "env/mdp/mdp.h"
#include "env/models.h"

enum { SIDE = 5, STANDS = 4, ABOARD = STANDS, STATES = SIDE * SIDE * (STANDS + 1) * STANDS };
enum action { SOUTH, NORTH, EAST, WEST, PICK_UP, DROP_OFF, ACTIONS };

struct scene {
    size_t row, column, passenger, destination;
};

static size_t encode(struct scene at)
{
    return ((at.row * SIDE + at.column) * (STANDS + 1) + at.passenger) * STANDS + at.destination;
}

static struct scene decode(size_t s)
{
    const size_t cell = s / STANDS / (STANDS + 1);
    return (struct scene){cell / SIDE, cell % SIDE, s / STANDS % (STANDS + 1), s % STANDS};
}

static bool open_to_east(size_t row, size_t column)
{
    const bool wall = row < 2 ? column == 1 : row > 2 && (column == 0 || column == 2);
    return column + 1 < SIDE && !wall;
}

/* STANDS if the taxi is at none. */
static size_t stand_at(struct scene at)
{
    static const size_t cells[STANDS] = {0, 4, 20, 23};
    size_t stand = 0;
    while (stand < STANDS && cells[stand] != at.row * SIDE + at.column)
        stand++;
    return stand;
}

/* Returns the reward. */
static double act(struct scene *at, enum action action)
{
    const size_t stand = stand_at(*at);
    if (action == PICK_UP || action == DROP_OFF) {
        if (stand == STANDS || at->passenger != (action == PICK_UP ? stand : ABOARD))
            return -10;
        at->passenger = action == PICK_UP ? ABOARD : stand;
        return at->passenger == at->destination ? 20 : -1;
    }
    at->row += action == SOUTH && at->row + 1 < SIDE;
    at->row -= action == NORTH && at->row > 0;
    at->column += action == EAST && open_to_east(at->row, at->column);
    at->column -= action == WEST && at->column > 0 && open_to_east(at->row, at->column - 1);
    return -1;
}

/* The passenger is P, or rides in the taxi, and wants to go to D. */
static void draw(const struct plg_env *env, struct plg_drawing *drawing)
{
    (void)env;
    const struct scene at = decode((size_t)drawing->observation[0]);
    plg_drawing_frame(drawing, -0.5, SIDE - 0.5, 0.5 - SIDE, 0.5, 0.25);
    if (!drawing->fine)
        plg_drawing_text(drawing, PLG_ROLE_BODY, (double)at.column, -(double)at.row,
                         at.passenger == ABOARD ? "[P]" : "[ ]");
    for (size_t row = 0; row < SIDE; row++)
        for (size_t column = 0; column < SIDE; column++) {
            const size_t stand = stand_at((struct scene){.row = row, .column = column});
            const double x = (double)column, y = -(double)row;
            const bool waiting = stand < STANDS && stand == at.passenger;
            if (waiting || stand == at.destination)
                plg_drawing_square(drawing, waiting ? PLG_ROLE_LIMB : PLG_ROLE_GOAL, x, y);
            if (waiting)
                plg_drawing_text(drawing, PLG_ROLE_LIMB, x, y, "P");
            else if (stand == at.destination)
                plg_drawing_text(drawing, PLG_ROLE_GOAL, x, y, "D");
            else
                plg_drawing_text(drawing, PLG_ROLE_SCENERY, x, y, "·");
            if (column + 1 < SIDE && !open_to_east(row, column))
                PLG_DRAW(drawing, PLG_SHAPE_LINE, PLG_ROLE_SCENERY, x + 0.5, y - 0.5, x + 0.5,
                         y + 0.5);
        }
    if (!drawing->fine)
        return;
    const double edge = SIDE - 0.52;
    PLG_DRAW(drawing, PLG_SHAPE_LINE, PLG_ROLE_SCENERY, -0.48, 0.48, edge, 0.48, edge, -edge, -0.48,
             -edge, -0.48, 0.48);
    plg_drawing_disc(drawing, PLG_ROLE_BODY, (double)at.column, -(double)at.row, 0.34);
    if (at.passenger == ABOARD)
        plg_drawing_disc(drawing, PLG_ROLE_LIMB, (double)at.column, -(double)at.row, 0.16);
}

static enum plg_status open_taxi(struct plg_task *task, const void *options,
                                 const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    static const char *const names[] = {"south", "north", "east", "west", "pickup", "dropoff"};
    struct plg_mdp *mdp;
    PLG_TRY(plg_mdp_begin(task, STATES, ACTIONS, STATES * ACTIONS, &mdp, error));
    mdp->action_names = names;
    for (size_t s = 0; s < STATES; s++) {
        const struct scene from = decode(s);
        if (from.passenger == from.destination)
            continue;
        if (from.passenger != ABOARD)
            mdp->start[s] = 1.0 / (SIDE * SIDE * STANDS * (STANDS - 1));
        for (enum action action = 0; action < ACTIONS; action++) {
            struct scene to = from;
            const double reward = act(&to, action);
            plg_mdp_add(mdp, s * ACTIONS + action, encode(to), 1, reward);
        }
    }
    PLG_TRY(plg_mdp_finish(task, mdp, *(const char *const *)options, error));
    ((struct plg_env *)task->model)->draw = draw;
    return PLG_OK;
}

const struct plg_task_type plg_task_taxi = {
    .name = "Taxi-v3",
    .alias = "Taxi-v4",
    .summary = "Gymnasium's taxi: fetch a passenger and deliver them",
    .help = "A step pays -1, a wrong pick-up or drop-off -10, and the delivery 20. The best mean "
            "return is 7.93. H is Gymnasium's time limit. Gymnasium 1.3 calls it Taxi-v4, and so "
            "may you.",
    .options = plg_features_only,
    .options_size = sizeof(const char *),
    .defaults = "policy=tabular gamma=0.99 H=200 target=5 budget=50000traj",
    .tuned = PLG_WORDS("actor-critic", "eta=0.1 budget=5000traj", "pg", "eta=0.04", "srvr-pg",
                       "eta=0.05 N=48 B=48 m=2", "npg",
                       "eta=0.01 max_scale=0.01 N=64 kept_steps=1024", "srvr-npg",
                       "eta=0.01 max_scale=0.002 damping=0.001 N=128 B=128 m=2 kept_steps=1024",
                       "q-npg", "kept_steps=8192", "projected-pg", "N=64"),
    .open = open_taxi,
};
