/* What the theorems about policies assume of a run. Each function fails with PLG_DIVERGED and the
 * reason, as probe/theorem.h asks. */
#ifndef PLG_PROBE_ASSUMPTIONS_H
#define PLG_PROBE_ASSUMPTIONS_H

#include "pg/setup.h"

/* A finite task with a model, and a softmax of logits that are linear in θ. */
enum plg_status plg_assume_bounded_scores(const struct plg_setup *setup, struct plg_error *error);
/* That, with γ below 1 and rewards that have a bound. */
enum plg_status plg_assume_bounded_task(const struct plg_setup *setup, struct plg_error *error);

/* Whether it is a built-in algorithm with one of these names, which end with NULL. */
bool plg_algorithm_is_among(const struct plg_algorithm *algorithm, const char *const *names);

struct plg_assumed_method {
    const char *const *algorithms; /* ends with NULL; the first is the one to suggest */
    enum plg_schedule schedule;
    bool bare_estimate; /* u is GPOMDP with nothing added, from a fixed number of trajectories */
    bool or_reinforce;
    bool or_regularised;
};

/* One of those algorithms, taking plain steps. The reason lists every setting to change. */
enum plg_status plg_assume_method(const struct plg_solver *solver, struct plg_assumed_method method,
                                  struct plg_error *error);

/* Whether each step comes from a fresh batch at one θ, or from the model, as every theorem about a
 * method assumes. It is not so for a method that reuses old batches, or learns within an episode.
 */
bool plg_steps_from_batches(const struct plg_solver *solver);
/* Whether the run draws samples, so that a theorem about it bounds an expectation. */
bool plg_solver_samples(const struct plg_solver *solver);
/* N, or NaN if the run has no batch of a fixed number of trajectories. */
double plg_batch_in_use(const struct plg_setup *setup);

#endif
