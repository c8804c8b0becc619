#include "probe/noise.h"

#include "base/vector.h"

enum { PART_NORMALISE = 16, PART_SURVEY };

static double usual_length(const struct plg_solver *solver)
{
    const double length = plg_update_of(solver).mean_length;
    return length > 0 ? length : (double)plg_setup_of(solver)->params.H;
}

size_t plg_noise_samples(const struct plg_solver *solver, size_t measurements, size_t most)
{
    return plg_affordable_samples(&plg_setup_of(solver)->policy, usual_length(solver),
                                  4 * measurements, most);
}

double plg_batch_trajectories(const struct plg_solver *solver)
{
    const struct plg_amount *N = &plg_setup_of(solver)->params.N;
    return ceil(N->count / (N->unit[0] ? usual_length(solver) : 1));
}

static void read_weights(const struct plg_survey *survey, struct plg_noise_level *level)
{
    const struct plg_importance *weights = &survey->importance;
    const double n = (double)survey->drawn;
    level->importance = *weights;
    level->correction_variance = plg_series_variance(survey, &survey->series[1]);
    level->W = plg_survey_weight_variance(survey);
    level->ess = plg_effective_share(&(struct plg_tally){
        .trajectories = n, .importance = weights->sum, .squared_importance = weights->squares});
}

static enum plg_status sample(const struct plg_subject *subject,
                              const struct plg_noise_request *request, const struct plg_work *work,
                              struct plg_arena *arena, struct plg_noise_level *level,
                              struct plg_error *error)
{
    const struct plg_setup *setup = subject->setup;
    struct plg_scratch *scratch = subject->scratch;
    struct plg_key key = {setup->seed, PLG_FOR_VARIANCE, request->iterate, PART_NORMALISE};
    /* The exact baseline has learnt nothing, and works in its user's scratch. */
    const struct plg_mixed choice = setup->estimator.baseline_choice;
    const struct plg_baseline baseline = choice.word == PLG_BASELINE_EXACT
                                             ? plg_baseline_for(scratch, choice)
                                             : *subject->update.baseline;
    struct plg_series series[2] = {{.estimator = setup->estimator}};
    series->estimator.baseline = &baseline;
    PLG_TRY(plg_baseline_prepare(&baseline, request->theta, work, error));
    PLG_TRY(plg_series_normalise(series, scratch, request->theta, key, work, error));
    key.part = PART_SURVEY;
    const struct plg_frozen policy = plg_policy_at(scratch, request->theta, arena);
    struct plg_survey survey = {.policy = &policy,
                                .horizon = setup->params.H,
                                .key = key,
                                .series = series,
                                .series_count = 1};
    if (request->anchor) {
        plg_freeze(scratch, &scratch->other, request->anchor->theta, work);
        survey.old = &scratch->other;
        survey.keep = request->anchor->keep;
        series[survey.series_count++] = series[0];
    }
    PLG_TRY(plg_survey_start(&survey, work, arena, error));
    PLG_TRY(plg_survey_extend(&survey, request->samples, work, error));
    level->variance = plg_series_variance(&survey, series);
    level->floor = sqrt(level->variance / (double)survey.drawn);
    plg_series_mean(&survey, series, level->mean);
    plg_add_barrier(scratch, &policy, 1, level->mean);
    if (request->anchor)
        read_weights(&survey, level);
    return PLG_OK;
}

enum plg_status plg_measure_noise(const struct plg_subject *subject,
                                  const struct plg_noise_request *request,
                                  const struct plg_work *work, struct plg_noise_level *level,
                                  struct plg_error *error)
{
    const struct plg_setup *setup = subject->setup;
    *level = (struct plg_noise_level){.mean = PLG_NEW(subject->arena, double, setup->dim),
                                      .correction_variance = NAN,
                                      .W = NAN,
                                      .ess = NAN};
    PLG_TRY(plg_arena_check(subject->arena, "measuring the variance", error));
    struct plg_arena arena = {0};
    const enum plg_status status = sample(subject, request, work, &arena, level, error);
    plg_arena_free(&arena);
    if (status != PLG_OK || !setup->has_model || plg_estimator_may_be_biased(&setup->estimator))
        return status;
    double J;
    level->floor = 0;
    return plg_exact_truncated(subject->scratch->exact, request->theta, setup->params.H, &J,
                               level->mean, work, error);
}

enum { VARIANCE, BATCH_ERROR, NOISE_RATIO, CORRECTION, VARIANCE_RATIO, WEIGHT_VARIANCE, METRICS };

static const struct plg_metric metrics[METRICS + 1] = {
    [VARIANCE] = {.name = "variance",
                  .label = "Var g",
                  .flags = PLG_METRIC_LOG,
                  .help =
                      "σ², the total variance of one trajectory's estimate g at the current θ."},
    [BATCH_ERROR] = {.name = "batch_error",
                     .label = "σ/√N",
                     .flags = PLG_METRIC_LOG,
                     .help = "The root-mean-square noise in a plain batch of N at the current θ."},
    [NOISE_RATIO] =
        {.name = "noise_ratio",
         .label = "noise/signal",
         .flags = PLG_METRIC_LOG,
         .help = "batch_error divided by the length of the gradient. Above 1, u is mostly noise."},
    [CORRECTION] = {.name = "correction_variance",
                    .label = "Var(g−g_w)",
                    .flags = PLG_METRIC_LOG,
                    .companions = {"variance"},
                    .help = "The variance of one trajectory's g − g_w, between the current θ and "
                            "the last (for svrpg, the snapshot)."},
    [VARIANCE_RATIO] = {.name = "variance_ratio",
                        .label = "Var(g−g_w)/Var g",
                        .flags = PLG_METRIC_LOG,
                        .help = "correction_variance divided by the variance of g. Variance "
                                "reduction pays only when this is well below 1."},
    [WEIGHT_VARIANCE] = {.name = "weight_variance",
                         .label = "W",
                         .alias = "W",
                         .flags = PLG_METRIC_LOG,
                         .help = "The variance of a trajectory's importance weight, between the "
                                 "same two θ as correction_variance. Liu et al. call it W."},
};

static bool is_sampled(const struct plg_solver *solver)
{
    return plg_setup_of(solver) && plg_setup_of(solver)->sampled;
}

static enum plg_status measure(const struct plg_subject *subject, const struct plg_work *work,
                               double *values, struct plg_error *error)
{
    const struct plg_update *update = &subject->update;
    const struct plg_noise_request request = {
        update->theta, update->number, update->anchor.theta ? &update->anchor : NULL,
        plg_noise_samples(subject->solver, 2, subject->setup->params.ref_samples)};
    struct plg_noise_level level;
    PLG_TRY(plg_measure_noise(subject, &request, work, &level, error));
    const double square = plg_dot(subject->setup->dim, level.mean, level.mean);
    values[VARIANCE] = level.variance;
    values[BATCH_ERROR] = sqrt(level.variance / plg_batch_trajectories(subject->solver));
    values[NOISE_RATIO] = values[BATCH_ERROR] / sqrt(square - level.floor * level.floor);
    values[CORRECTION] = level.correction_variance;
    values[VARIANCE_RATIO] = level.correction_variance / level.variance;
    values[WEIGHT_VARIANCE] = level.W;
    return PLG_OK;
}

static bool source(const struct plg_solver *solver, struct plg_text *out)
{
    plg_text_add(out, "from up to %zu trajectories", plg_setup_of(solver)->params.ref_samples);
    return false;
}

const struct plg_probe plg_probe_noise = {
    .name = "noise",
    .metrics = metrics,
    .applies = is_sampled,
    .measure = measure,
    .source = source,
};
