#include "probe/probe.h"

#include <math.h>

#include "probe/accuracy.h"
#include "probe/critic.h"
#include "probe/eval.h"
#include "probe/inside.h"
#include "probe/noise.h"
#include "probe/optimum.h"
#include "probe/truth.h"

bool plg_solver_has_policy(const struct plg_solver *solver)
{
    return plg_setup_of(solver);
}

bool plg_solver_has_model(const struct plg_solver *solver)
{
    return plg_setup_of(solver) && plg_setup_of(solver)->has_model;
}

bool plg_truth_source(const struct plg_solver *solver, struct plg_text *out)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    if (setup->has_model)
        plg_text_add(out, "exact");
    else
        plg_text_add(out, "from %zu trajectories", setup->params.ref_samples);
    return setup->has_model;
}

const struct plg_probe *const plg_probes[] = {
    &plg_probe_sampled_accuracy,
    &plg_probe_exact_accuracy,
    &plg_probe_value,
    &plg_probe_domination,
    &plg_probe_stationarity,
    &plg_probe_optimum,
    &plg_probe_noise,
    &plg_probe_sources,
    &plg_probe_spectrum,
    &plg_probe_return,
    &plg_probe_critic,
    NULL,
};

void plg_probe_memory_free(struct plg_probe_memory *memory)
{
    plg_arena_free(&memory->arena);
    memory->scratch = NULL;
}

enum plg_status plg_probe_measure(const struct plg_probe *probe, const struct plg_solver *solver,
                                  struct plg_probe_memory *memory, const struct plg_work *work,
                                  double *values, struct plg_error *error)
{
    for (size_t i = 0; i < PLG_PROBE_MAX_METRICS; i++)
        values[i] = NAN;
    if (!probe->applies(solver) || (probe->of_update && solver->update == 0))
        return PLG_OK;
    if (!memory->scratch && plg_setup_of(solver)) {
        plg_probe_memory_free(memory); /* an earlier try may have run out */
        memory->scratch = plg_scratch_alloc(plg_setup_of(solver), &memory->arena);
        PLG_TRY(plg_arena_check(&memory->arena, "the probe", error));
    }
    struct plg_arena arena = {0};
    struct plg_subject subject;
    enum plg_status status = plg_subject_open(solver, memory->scratch, &arena, &subject, error);
    if (status == PLG_OK)
        status = probe->measure(&subject, work, values, error);
    plg_arena_free(&arena);
    PLG_TRY(plg_work_check(work, error));
    /* Where J or F is not finite there is nothing more to measure, but nothing has failed. */
    return status == PLG_DIVERGED ? PLG_OK : status;
}
