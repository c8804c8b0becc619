/* The critic of actor-critic, V(s) = v·φ(s), which learns by TD(λ) at every step. Where states can
 * be counted, φ picks out one entry of a table. Otherwise it is the basis of rollout/basis.h. */
#ifndef PLG_PG_ONLINE_TD_CRITIC_H
#define PLG_PG_ONLINE_TD_CRITIC_H

#include "pg/online/trace.h"
#include "rollout/baseline.h"
#include "rollout/basis.h"

/* φ of one observation. */
struct plg_td_features {
    size_t state; /* in a table */
    float *row;   /* otherwise */
};

struct plg_td_critic {
    struct plg_basis basis; /* zeroed for a table */
    size_t size;
    double *v; /* lasting */
    struct plg_trace trace;
};

/* A table of `states`, or if that is 0, a critic on the basis. Usable only if the arena has not
 * failed; so are the features. */
struct plg_td_critic plg_td_critic_start(size_t states, struct plg_basis basis,
                                         struct plg_state *state, struct plg_arena *arena);
struct plg_td_features plg_td_features_alloc(const struct plg_td_critic *critic,
                                             struct plg_arena *arena);

void plg_td_features_find(const struct plg_td_critic *critic, const struct plg_samples *samples,
                          size_t i, struct plg_td_features *features);
double plg_td_value(const struct plg_td_critic *critic, const struct plg_td_features *features);

/* z ← decay · z + φ/‖φ‖², and then v ← v + step · z. Dividing by ‖φ‖² changes nothing in a table.
 * It makes the step the change in V(s), however many features there are and however large. */
void plg_td_learn(struct plg_td_critic *critic, const struct plg_td_features *features,
                  double decay, double step);

/* Predicts by the plg_td_critic that is the baseline's `data`, and learns nothing from a batch. */
extern const struct plg_baseline_type plg_baseline_td;

#endif
