/* How well the critic predicted an update's returns, and how random the policy was. Both come from
 * steps that the update has kept anyway, and training reads neither. */
#include <math.h>

#include "pg/stage.h"

/* The returns along one trajectory are nearly all the same luck, so they say little of a critic. A
 * batch with fewer trajectories than this is made up from earlier ones. */
static const double FEWEST_TRAJECTORIES = 8;

static struct plg_critic_sums sum_up(struct plg_predictions steps)
{
    struct plg_critic_sums sums = {0};
    for (size_t i = 0; i < steps.count; i++) {
        const double weight = steps.weight ? steps.weight[i] : 1;
        const double to_go = steps.to_go[i], error = to_go - steps.value[i];
        sums.weight += weight;
        sums.returns += weight * to_go;
        sums.squared_returns += weight * to_go * to_go;
        sums.errors += weight * error;
        sums.squared_errors += weight * error * error;
    }
    return sums;
}

void plg_pg_judge_critic(struct plg_pg *pg, struct plg_predictions steps)
{
    const double kept = 1 - (double)steps.trajectories / FEWEST_TRAJECTORIES;
    const struct plg_critic_sums past = pg->critic_sums;
    struct plg_critic_sums sums = sum_up(steps);
    if (kept > 0 && isfinite(past.squared_errors)) {
        sums.weight += kept * past.weight;
        sums.returns += kept * past.returns;
        sums.squared_returns += kept * past.squared_returns;
        sums.errors += kept * past.errors;
        sums.squared_errors += kept * past.squared_errors;
    }
    pg->critic_sums = sums;

    const double spread = sums.squared_returns - sums.returns * sums.returns / sums.weight;
    const double unexplained = sums.squared_errors - sums.errors * sums.errors / sums.weight;
    pg->solver.row[PLG_PG_CRITIC_ERROR] = sqrt(sums.squared_errors / sums.weight);
    /* Returns that differ only by their rounding have no variance to explain. */
    pg->solver.row[PLG_PG_EXPLAINED_VARIANCE] =
        spread > 1e-10 * sums.squared_returns ? 1 - fmax(unexplained, 0) / spread : NAN;
}

static double mean_entropy(struct plg_pg *pg)
{
    const struct plg_visits *visits = &pg->batch.visits;
    struct plg_samples samples = visits->samples;
    if (pg->setup.env->actions == 0) /* a Gaussian's σ is the same in every state */
        samples.count = 1;
    double total = 0;
    for (size_t i = 0; i < samples.count; i++)
        total += visits->weight[i];
    return pg->setup.policy.kernels->entropy(&pg->batch.policy, &samples, visits->weight,
                                             pg->scratch->policy) /
           total;
}

void plg_pg_diagnose(struct plg_pg *pg)
{
    const struct plg_visits *visits = &pg->batch.visits;
    double *row = pg->solver.row;
    if (pg->batch.tally.trajectories == 0 || visits->samples.count == 0)
        return;
    if (isnan(row[PLG_PG_ENTROPY]))
        row[PLG_PG_ENTROPY] = mean_entropy(pg);
    if (pg->setup.has_critic && isnan(row[PLG_PG_CRITIC_ERROR]))
        plg_pg_judge_critic(pg, (struct plg_predictions){
                                    visits->samples.count, (size_t)pg->batch.tally.trajectories,
                                    visits->weight, visits->value, visits->to_go});
}
