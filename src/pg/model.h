/* What a known model adds to the policy-gradient family: exact updates, the log barrier, mirror
 * descent, and more to print. */
#ifndef PLG_PG_MODEL_H
#define PLG_PG_MODEL_H

#include "exact/finite.h"
#include "pg/pg.h"

/* NULL unless the solver has a policy whose J is known. It is scratch, which anyone who may use
 * the solver's scratch may evaluate at any θ. */
static inline struct plg_exact *plg_solver_exact(const struct plg_solver *solver)
{
    return plg_pg_const(solver) ? plg_pg_const(solver)->exact : NULL;
}

/* Fails, saying what `what` needs, if the solver has no model. */
enum plg_status plg_require_model(const struct plg_solver *solver, const char *what,
                                  struct plg_error *error);

extern const struct plg_algorithm plg_q_npg, plg_pmd, plg_projected_pg;
extern const struct plg_stage plg_stage_mirror;

/* After the policy is made: sets pg->exact, checks the settings that need a model, and under
 * estimator=exact replaces the stages. */
enum plg_status plg_pg_start_model(struct plg_pg *pg, struct plg_error *error);
/* The last layer of defaults before the rules about typed settings. */
void plg_model_defaults(const struct plg_task *task, const struct plg_algorithm *algorithm,
                        const struct plg_config *typed, struct plg_config *config);

/* Adds the barrier's gradient to g at pg->now, and to g_w, if there is one, at pg->other. */
void plg_pg_add_barrier(struct plg_pg *pg, double *g, double *g_w);

/* Under estimator=exact, at the θ that the update started from: */
double plg_pg_exact_kl(struct plg_pg *pg);        /* to the current θ */
double plg_pg_exact_curvature(struct plg_pg *pg); /* wᵀFw over the live share */

/* The getters of struct plg_quantity. */
typedef enum plg_status plg_getter(struct plg_solver *solver, const struct plg_work *work,
                                   struct plg_arena *arena, struct plg_matrix *value,
                                   struct plg_error *error);
plg_getter plg_get_policy, plg_get_value, plg_get_action_values, plg_get_occupancy,
    plg_get_exact_fisher;

#endif
