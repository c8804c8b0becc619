#include "shell/repeats.h"

#include <math.h>

static bool configs_equal(const struct plg_config *a, const struct plg_config *b)
{
    for (size_t i = 0; i < a->count; i++)
        if (!plg_config_is(b, a->entries[i].key, a->entries[i].value))
            return false;
    return a->count == b->count;
}

static bool tasks_equal(const struct plg_task *a, const struct plg_task *b)
{
    struct plg_config name_a = {0}, name_b = {0};
    plg_name_task(a, &name_a);
    plg_name_task(b, &name_b);
    const bool equal = a->type == b->type && configs_equal(&name_a, &name_b) &&
                       configs_equal(&a->options, &b->options);
    plg_config_free(&name_a);
    plg_config_free(&name_b);
    return equal;
}

bool plg_plans_repeat(const struct plg_plan *a, const struct plg_plan *b)
{
    return plg_algorithms_equal(a->algorithm, b->algorithm) &&
           configs_equal(&a->config, &b->config) && tasks_equal(a->task, b->task);
}

static bool plans_of_past_repeat(const struct plg_run *a, const struct plg_run *b, uint32_t end)
{
    bool same = true;
    for (uint32_t last = 0, last_b = 0; same && last < end;) {
        const uint32_t first = last + 1;
        struct plg_plan *plan_a = plg_run_plan_at(a, first, &last);
        struct plg_plan *plan_b = plg_run_plan_at(b, first, &last_b);
        same = last == last_b && plg_plans_repeat(plan_a, plan_b);
        plg_plan_release(plan_a);
        plg_plan_release(plan_b);
    }
    return same;
}

/* Equal plans may give other curves, on another processor or on a task that does not replay. */
static bool scores_repeat(const struct plg_run *a, const struct plg_run *b, uint32_t end)
{
    const struct plg_column column_a = plg_column_of_row(a->solver, a->solver->score);
    const struct plg_column column_b = plg_column_of_row(b->solver, b->solver->score);
    for (uint32_t update = 1; update <= end; update++) {
        const double x = plg_run_value(a, column_a, update), y = plg_run_value(b, column_b, update);
        if (x != y && !(isnan(x) && isnan(y)))
            return false;
    }
    return true;
}

bool plg_runs_repeat(const struct plg_run *a, const struct plg_run *b)
{
    const struct plg_standing at_a = plg_run_standing(a), at_b = plg_run_standing(b);
    return at_a.update == at_b.update && at_a.end == at_b.end && !at_a.training && !at_b.training &&
           !a->history_only && !b->history_only && plg_plans_repeat(a->plan, b->plan) &&
           plans_of_past_repeat(a, b, at_a.end) && scores_repeat(a, b, at_a.end);
}

static bool is_needless(const struct plg_lab *lab, const struct plg_run *run, unsigned first_new)
{
    bool repeated = false;
    for (size_t i = 0; i < lab->run_count; i++) {
        const struct plg_run *other = lab->runs[i];
        if (other->parent == run->id)
            return false;
        repeated = repeated || (other->id >= first_new && plg_runs_repeat(run, other));
    }
    return repeated && run != lab->current;
}

void plg_drop_repeated_runs(struct plg_lab *lab, unsigned first_old, unsigned first_new)
{
    /* The newest come first, so that a fork has gone before its parent is looked at. */
    for (size_t i = lab->run_count; i-- > 0;) {
        struct plg_run *run = lab->runs[i];
        if (run->id >= first_old && run->id < first_new && is_needless(lab, run, first_new))
            plg_lab_drop(lab, run);
    }
}
