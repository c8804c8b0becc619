/* An environment of your own: bring a boat to rest at its mooring, in a gusty wind.
 *
 *     cc -O2 -shared -fPIC $(pkg-config --cflags polgrad) -o my_env.so my_env.c -lm
 *     polgrad -c 'env ./my_env.so; run; eval' */
#include <math.h>
#include <polgrad/plugin.h>

struct boat {
    double position, speed;
};

static void observe(struct plg_episode *episode)
{
    const struct boat *boat = episode->state;
    episode->observation[0] = boat->position;
    episode->observation[1] = boat->speed;
}

static void reset(struct plg_episode *episode)
{
    struct boat *boat = episode->state;
    boat->position = 4 * plg_uniform(episode) - 2;
    observe(episode);
}

static void step(struct plg_episode *episode)
{
    struct boat *boat = episode->state;
    const double thrust = episode->action[0], gust = 0.3 * plg_normal(episode);
    boat->speed += 0.1 * (thrust + gust);
    boat->position += 0.1 * boat->speed;
    observe(episode);
    episode->reward = fmax(0, 1 - fabs(boat->position));
    episode->terminated = fabs(boat->position) > 3; /* aground */
}

const struct plg_plugin plg_plugin = {
    .version = PLG_PLUGIN_VERSION,
    .state_size = sizeof(struct boat),
    .observation_size = 2,
    .action_size = 1,
    .reset = reset,
    .step = step,
    .observation_low = (const double[]){-3, -2},
    .observation_high = (const double[]){3, 2},
    .action_low = (const double[]){-1},
    .action_high = (const double[]){1},
    .horizon = 100,
    .target = 80,
};
