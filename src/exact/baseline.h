#ifndef PLG_EXACT_BASELINE_H
#define PLG_EXACT_BASELINE_H

#include "rollout/baseline.h"

/* The true V. Its `data` is a struct plg_exact, on which plg_exact_value() must have succeeded at
 * the θ that is being sampled. */
extern const struct plg_baseline_type plg_baseline_exact;

#endif
