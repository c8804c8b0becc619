/* A policy for policy iteration to start from. */
#ifndef PLG_EXACT_GUESS_H
#define PLG_EXACT_GUESS_H

#include "env/mdp/mdp.h"

/* Makes `pi` deterministic, and lists every state in `order`, mostly after those that `pi` leads it
 * to. At γ = 1 episodes end under it, except from states where they never can, which it leaves as
 * they are. */
enum plg_status plg_guess_best(const struct plg_mdp *mdp, double gamma, double *pi, uint32_t *order,
                               const struct plg_work *work, struct plg_error *error);

#endif
