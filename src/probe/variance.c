#include "probe/variance.h"

#include "base/vector.h"
#include "exact/moments.h"
#include "pg/pilot.h"
#include "pg/reference.h"
#include "pg/update.h"
#include "probe/bias.h"
#include "rollout/formula.h"

/* The parts of the key. A survey goes on to the next part when it is recentred. */
enum { PART_PILOT, PART_NORMALISE, PART_SURVEY = 3 };
enum { PILOT_TRAJECTORIES = 256, PILOT_VISITS = 8192 };
enum { CENTRING_SAMPLES = 64, FEWEST_DOTS = 32, LONGEST_NAME = 26 };

struct plg_variance {
    struct plg_subject subject;
    const struct plg_setup *setup;
    struct plg_frozen policy;
    struct plg_variance_request request;
    struct plg_variance_report report;
    struct plg_pilot pilot;
    double mean_length;
    struct plg_reference *reference; /* NULL with a model */
    struct plg_survey survey;
    /* The rows', then one for the bias of each formula, and if there are any, the controls.
     */
    struct plg_series series[2 * PLG_MAX_ESTIMATORS + PLG_BIAS_CONTROLS];
    size_t longest_round;
    double *gradient, *mean, *plane[2];
};

static struct plg_key key_of(const struct plg_variance *v, uint32_t part)
{
    return (struct plg_key){v->setup->seed, PLG_FOR_VARIANCE, v->subject.update.number, part};
}

static enum plg_status draw_pilot(struct plg_variance *v, const struct plg_work *work,
                                  struct plg_error *error)
{
    v->pilot = (struct plg_pilot){.scratch = v->subject.scratch,
                                  .key = key_of(v, PART_PILOT),
                                  .trajectories = PILOT_TRAJECTORIES,
                                  .kept_steps = PILOT_VISITS};
    PLG_TRY(plg_pilot_draw(&v->pilot, v->subject.update.theta, work, v->subject.arena, error));
    v->mean_length = v->pilot.tally.steps / v->pilot.tally.trajectories;
    if (isfinite(v->pilot.tally.returns))
        return PLG_OK;
    return PLG_FAIL(error, PLG_INVALID,
                    "the returns are not finite at this θ, so there is no variance to "
                    "measure; go back, or use at=UPDATE");
}

static enum plg_status start_series(struct plg_variance *v, const struct plg_estimator *estimator,
                                    struct plg_series *series, const struct plg_work *work,
                                    struct plg_error *error)
{
    const struct plg_subject *subject = &v->subject;
    if (estimator->baseline_choice.word == PLG_BASELINE_EXACT)
        PLG_TRY(plg_require_model(v->setup, "the exact baseline", error));
    series->estimator = *estimator;
    if (estimator->definition)
        PLG_TRY(plg_estimator_compile(&series->estimator, subject->arena, error));
    /* A pilot's baseline knows only the rewards up to the horizon, so it cannot bootstrap. */
    series->estimator.baseline =
        plg_is_own_critic(estimator->baseline_choice) || estimator->bootstrap
            ? subject->update.baseline
            : plg_pilot_baseline(&v->pilot, estimator->baseline_choice, subject->arena);
    PLG_TRY(plg_arena_check(subject->arena, "the baselines", error));
    PLG_TRY(plg_baseline_prepare(series->estimator.baseline, subject->update.theta, work, error));
    return plg_series_normalise(series, subject->scratch, subject->update.theta,
                                key_of(v, PART_NORMALISE), work, error);
}

/* The barrier's gradient is exact and the same for every estimator, so it is left out. Says
 * whether J is finite. */
static enum plg_status find_exact_gradient(struct plg_variance *v, bool *finite,
                                           const struct plg_work *work, struct plg_error *error)
{
    struct plg_exact *exact = v->subject.scratch->exact;
    const double *theta = v->subject.update.theta;
    double J;
    PLG_TRY(plg_exact_truncated(exact, theta, v->setup->params.H, &J, v->gradient, work, error));
    const enum plg_status status = plg_exact_gradient(exact, theta, work, error);
    *finite = status == PLG_OK;
    if (*finite)
        v->report.truncation_bias = plg_distance(v->setup->dim, v->gradient, exact->gradient);
    plg_add_barrier(v->subject.scratch, &v->policy, -1, v->gradient);
    return status == PLG_DIVERGED ? PLG_OK : status;
}

static enum plg_status start_reference(struct plg_variance *v, const struct plg_work *work,
                                       struct plg_error *error)
{
    const struct plg_subject *subject = &v->subject;
    PLG_TRY(plg_reference_start(subject->scratch, subject->update.theta, subject->update.number, 0,
                                work, subject->arena, &v->reference, error));
    v->gradient = v->reference->gradient;
    const size_t quick = plg_affordable_samples(&v->setup->policy, v->mean_length, 4, 1024);
    return plg_reference_extend(v->reference, plg_min(v->report.wanted, quick), work, error);
}

/* Under policy=direct, ∇J has a part for an action even if it is never taken. */
static bool is_blind(const struct plg_variance *v)
{
    const struct plg_mdp *mdp = v->setup->env->mdp;
    if (v->setup->params.policy != PLG_POLICY_DIRECT || !mdp)
        return false;
    const struct plg_table *table = v->policy.data;
    for (size_t pair = 0; pair < mdp->pairs; pair++) {
        const size_t s = pair / mdp->actions;
        if (mdp->reachable[s] && !mdp->terminal[s] && table->probability[pair] < 1e-12)
            return true;
    }
    return false;
}

static void choose_rows(struct plg_variance *v, bool J_is_finite)
{
    struct plg_variance_request *request = &v->request;
    struct plg_variance_report *report = &v->report;
    const bool usual = request->count == 0;
    if (usual)
        request->count = plg_usual_estimators(v->setup, request->estimators);
    report->blind = is_blind(v);
    const struct plg_estimator own = v->setup->estimator;
    for (size_t i = 0; i < request->count; i++) {
        struct plg_estimator *estimator = &request->estimators[i];
        estimator->gamma = own.gamma;
        estimator->entropy = own.entropy;
        if (!usual || J_is_finite || estimator->baseline_choice.word != PLG_BASELINE_EXACT)
            report->rows[report->count++] = (struct plg_variance_row){
                .estimator = *estimator,
                .biased = report->blind ||
                          (!estimator->definition && plg_estimator_may_be_biased(estimator)),
                .bias_bound = NAN,
                .own = plg_estimators_agree(estimator, &own) && v->setup->sampled,
                .variance_exact = NAN};
    }
}

static void choose_sizes(struct plg_variance *v)
{
    const struct plg_variance_request *request = &v->request;
    struct plg_variance_report *report = &v->report;
    const double length = v->mean_length;
    const size_t in_a_second =
        plg_affordable_samples(&v->setup->policy, length, report->count, SIZE_MAX);
    report->pilot = v->pilot.trajectories;
    const size_t usual = plg_min(in_a_second, request->usual_samples);
    report->wanted =
        request->samples ? request->samples : plg_max(usual, FEWEST_DOTS * request->batch);
    report->run_batch = ceil(v->setup->params.N.count / (v->setup->params.N.unit[0] ? length : 1));
    const size_t largest_dot = plg_max(1, report->wanted / (request->batch ? 4 : FEWEST_DOTS));
    report->dot_size =
        plg_min(request->batch ? request->batch : (size_t)report->run_batch, largest_dot);
    v->longest_round = in_a_second / 4;
}

/* The first axis runs along ∇J^H. The second is across it, along the first estimator's error on a
 * few trajectories, which leans towards the directions that have most noise. */
static void choose_plane(struct plg_variance *v)
{
    const size_t dim = v->setup->dim;
    double *along = v->plane[0], *across = v->plane[1];
    const double length = plg_norm(dim, v->gradient);
    along[0] = length == 0;
    if (length > 0)
        plg_axpy(dim, 1 / length, v->gradient, along);
    plg_copy(dim, v->series[0].centre, across);
    const double whole = plg_norm(dim, across);
    plg_axpy(dim, -plg_dot(dim, across, along), along, across);
    const double left = plg_norm(dim, across);
    v->report.flat = !(left > 1e-5 * whole);
    plg_scale(dim, v->report.flat ? 0 : 1 / left, across);
    v->survey.plane[0] = along;
    v->survey.plane[1] = across;
    v->survey.dot_size = v->report.dot_size;
}

static enum plg_status add_bias_series(struct plg_variance *v, const struct plg_work *work,
                                       struct plg_error *error)
{
    size_t *count = &v->survey.series_count;
    struct plg_estimator estimator;
    for (size_t k = 0; k < v->report.count; k++) {
        if (!v->report.rows[k].estimator.definition)
            continue;
        estimator = plg_bias_estimator(&v->report.rows[k].estimator, v->subject.arena);
        PLG_TRY(plg_arena_check(v->subject.arena, "the formulas", error));
        PLG_TRY(start_series(v, &estimator, &v->series[(*count)++], work, error));
    }
    for (size_t k = 0; *count > v->report.count && k < PLG_BIAS_CONTROLS; k++) {
        estimator = plg_bias_control(k, &v->report.rows->estimator);
        PLG_TRY(start_series(v, &estimator, &v->series[(*count)++], work, error));
    }
    return PLG_OK;
}

static enum plg_status start_survey(struct plg_variance *v, const struct plg_work *work,
                                    struct plg_arena *arena, struct plg_error *error)
{
    for (size_t k = 0; k < v->report.count; k++)
        PLG_TRY(start_series(v, &v->report.rows[k].estimator, &v->series[k], work, error));
    v->survey = (struct plg_survey){.policy = &v->policy,
                                    .horizon = v->setup->params.H,
                                    .key = key_of(v, PART_SURVEY),
                                    .series = v->series,
                                    .series_count = v->report.count};
    PLG_TRY(add_bias_series(v, work, error));
    PLG_TRY(plg_survey_start(&v->survey, work, arena, error));
    PLG_TRY(
        plg_survey_extend(&v->survey, plg_min(CENTRING_SAMPLES, v->longest_round), work, error));
    plg_survey_recentre(&v->survey);
    return PLG_OK;
}

enum plg_status plg_variance_start(const struct plg_solver *solver,
                                   const struct plg_variance_request *request,
                                   const struct plg_work *work, struct plg_arena *arena,
                                   struct plg_variance **variance, struct plg_error *error)
{
    const size_t dim = solver->dim;
    struct plg_variance *v = PLG_NEW(arena, struct plg_variance, 1);
    double *vectors = PLG_NEW(arena, double, 4 * dim);
    struct plg_subject subject;
    PLG_TRY(plg_arena_check(arena, "measuring the variance", error));
    PLG_TRY(plg_subject_open(solver, NULL, arena, &subject, error));
    *v = (struct plg_variance){.subject = subject,
                               .setup = subject.setup,
                               .policy = plg_policy_at(subject.scratch, solver->theta, arena),
                               .request = *request,
                               .report = {.update = solver->update, .truncation_bias = NAN},
                               .gradient = vectors,
                               .mean = vectors + dim,
                               .plane = {vectors + 2 * dim, vectors + 3 * dim}};
    PLG_TRY(draw_pilot(v, work, error));
    bool J_is_finite = false;
    if (v->setup->has_model)
        PLG_TRY(find_exact_gradient(v, &J_is_finite, work, error));
    choose_rows(v, J_is_finite);
    choose_sizes(v);
    PLG_TRY(start_survey(v, work, arena, error));
    if (!v->setup->has_model)
        PLG_TRY(start_reference(v, work, error));
    choose_plane(v);
    *variance = v;
    return PLG_OK;
}

static void summarise_row(struct plg_variance *v, size_t k)
{
    const struct plg_series *series = &v->series[k];
    const struct plg_variance_report *report = &v->report;
    struct plg_variance_row *row = &v->report.rows[k];
    const size_t dim = v->setup->dim;
    const double n = (double)report->samples;
    plg_series_mean(&v->survey, series, v->mean);
    row->variance = plg_series_variance(&v->survey, series);
    row->variance_se = plg_series_variance_error(&v->survey, series, report->samples);
    row->bias = plg_distance(dim, v->mean, v->gradient);
    row->bias_se = hypot(sqrt(row->variance / n), report->gradient_floor);
    row->cloud = series->sums.cloud;

    /* Noise across the mean turns it by about `angle`, which moves the cosine to second order. */
    const double along = plg_dot(dim, v->mean, v->plane[0]);
    const double across = row->variance - (series->sums.along_square - n * along * along) / (n - 1);
    const double angle = hypot(sqrt(fmax(across, 0) / n) / plg_norm(dim, v->mean),
                               report->gradient_floor / report->gradient_norm);
    row->cos = plg_cosine(dim, v->mean, v->gradient);
    const double sine = sqrt(fmax(1 - row->cos * row->cos, 0));
    row->cos_se = isnan(row->cos) ? NAN : fmin(angle * hypot(sine, angle / 2), 1);
}

static void judge_formulas(struct plg_variance *v)
{
    struct plg_variance_report *report = &v->report;
    const struct plg_series *difference = &v->series[report->count];
    const struct plg_bias_test test = {&v->survey,
                                       &v->series[v->survey.series_count - PLG_BIAS_CONTROLS],
                                       v->gradient, report->gradient_floor, v->mean};
    for (size_t k = 0; k < report->count; k++) {
        struct plg_variance_row *row = &report->rows[k];
        if (!row->estimator.definition)
            continue;
        const struct plg_measured_bias bias = plg_bias_measure(&test, &v->series[k], difference++);
        row->bias = bias.length;
        row->bias_se = bias.error;
        row->bias_bound = bias.bound;
        row->biased = report->blind || bias.shown;
    }
}

static void summarise(struct plg_variance *v)
{
    struct plg_variance_report *report = &v->report;
    const size_t dim = v->setup->dim;
    report->samples = v->survey.drawn;
    report->gradient_norm = plg_norm(dim, v->gradient);
    if (v->reference) {
        report->reference = v->reference->trajectories;
        report->gradient_floor = v->reference->gradient_floor;
    }
    for (size_t axis = 0; axis < 2; axis++)
        report->truth[axis] = plg_dot(dim, v->gradient, v->plane[axis]);
    for (size_t k = 0; k < report->count; k++)
        summarise_row(v, k);
    if (v->survey.series_count > report->count)
        judge_formulas(v);
}

/* The recursion knows REINFORCE, and GPOMDP with a baseline that depends on the state alone. */
static bool has_exact_variance(const struct plg_variance *v, const struct plg_variance_row *row)
{
    const struct plg_estimator *estimator = &row->estimator;
    if (!v->setup->env->mdp || v->setup->params.entropy != 0 ||
        plg_estimator_may_be_biased(estimator))
        return false;
    return v->setup->params.H == 1 || estimator->baseline_choice.word == PLG_BASELINE_NONE ||
           (estimator->credit == PLG_CREDIT_TO_GO &&
            estimator->baseline_choice.word != PLG_BASELINE_MEAN);
}

/* The baseline in each state, at time 0. */
static double *tabulate(const struct plg_baseline *baseline, struct plg_arena *arena)
{
    const size_t states = baseline->env->states;
    const struct plg_block block = {
        .samples = {.count = states, .observation = PLG_NEW(arena, float, states)},
        .time = PLG_NEW(arena, float, states)};
    struct plg_weights weights = {.value = PLG_NEW(arena, float, states)};
    double *table = PLG_NEW(arena, double, states);
    if (arena->failed)
        return NULL;
    for (size_t s = 0; s < states; s++)
        block.samples.observation[s] = (float)s;
    baseline->type->predict(baseline, &block, &weights);
    for (size_t s = 0; s < states; s++)
        table[s] = weights.value[s];
    return table;
}

static enum plg_status find_exact_variance(struct plg_variance *v, size_t k,
                                           const struct plg_work *work, struct plg_error *error)
{
    const struct plg_mdp *mdp = v->setup->env->mdp;
    const size_t horizon = v->setup->params.H;
    const double cost = (double)horizon * (double)mdp->transitions * (double)v->setup->dim;
    if (v->request.exact == PLG_EXACT_IF_QUICK && cost > 1e8) {
        v->report.exact_skipped = true;
        return PLG_OK;
    }
    struct plg_arena arena = {0};
    struct plg_variance_row *row = &v->report.rows[k];
    const struct plg_moment_request request = {
        .reinforce = row->estimator.credit == PLG_CREDIT_WHOLE_RETURN && horizon > 1,
        .gamma = v->setup->params.gamma,
        .horizon = horizon,
        .baseline = tabulate(v->series[k].estimator.baseline, &arena)};
    struct plg_moments moments;
    enum plg_status status = plg_arena_check(&arena, "the exact variance", error);
    if (status == PLG_OK)
        status = plg_exact_moments(v->policy.data, &request, &moments, work, error);
    plg_arena_free(&arena);
    if (status == PLG_OK)
        row->variance_exact = moments.variance;
    v->report.exact_skipped |= status == PLG_TOO_LARGE;
    return status == PLG_TOO_LARGE ? PLG_OK : status;
}

/* A sample says little about its own tail. A model needs no reference sample, so where trajectories
 * cost next to nothing, that effort goes into a larger sample that only sizes the errors. */
static enum plg_status size_errors(struct plg_variance *v, const struct plg_work *work,
                                   struct plg_error *error)
{
    struct plg_variance_report *report = &v->report;
    const size_t larger = plg_min(16 * report->samples, v->longest_round / 4);
    if (!v->setup->has_model || larger < 2 * report->samples)
        return PLG_OK;
    plg_survey_recentre(&v->survey);
    PLG_TRY(plg_survey_extend(&v->survey, larger, work, error));
    /* An outlier among the samples themselves still shows. */
    for (size_t k = 0; k < report->count; k++)
        report->rows[k].variance_se =
            fmax(plg_series_variance_error(&v->survey, &v->series[k], report->samples),
                 report->rows[k].variance_se / 4);
    return PLG_OK;
}

enum plg_status plg_variance_refine(struct plg_variance *v, const struct plg_work *work,
                                    struct plg_error *error)
{
    struct plg_variance_report *report = &v->report;
    if (report->samples < report->wanted) {
        const size_t more = plg_min(plg_max(report->samples, 128), v->longest_round);
        const size_t total =
            plg_min(plg_round_up(report->samples + more, v->survey.block_size), report->wanted);
        PLG_TRY(plg_survey_extend(&v->survey, total, work, error));
        if (v->reference)
            PLG_TRY(plg_reference_extend(v->reference, total, work, error));
        summarise(v);
        return PLG_OK;
    }
    PLG_TRY(size_errors(v, work, error));
    for (size_t k = 0; v->request.exact != PLG_EXACT_NEVER && k < report->count; k++)
        if (has_exact_variance(v, &report->rows[k]))
            PLG_TRY(find_exact_variance(v, k, work, error));
    report->done = true;
    return PLG_OK;
}

const struct plg_variance_report *plg_variance_report(const struct plg_variance *variance)
{
    return &variance->report;
}

enum plg_status plg_variance_measure(const struct plg_solver *solver,
                                     const struct plg_variance_request *request,
                                     const struct plg_work *work, struct plg_arena *arena,
                                     const struct plg_variance_report **report,
                                     struct plg_error *error)
{
    struct plg_variance *variance;
    PLG_TRY(plg_variance_start(solver, request, work, arena, &variance, error));
    while (!variance->report.done)
        PLG_TRY(plg_variance_refine(variance, work, error));
    *report = &variance->report;
    return PLG_OK;
}

const char *plg_variance_short_name(const struct plg_variance_report *report, size_t row)
{
    static const char *const numbers[PLG_MAX_ESTIMATORS] = {"#1", "#2", "#3", "#4",  "#5",  "#6",
                                                            "#7", "#8", "#9", "#10", "#11", "#12"};
    const char *name = report->rows[row].estimator.name;
    return strlen(name) <= LONGEST_NAME ? name
           : report->rows[row].own      ? "the run's own"
                                        : numbers[row];
}

static double less_noise(double length, double noise)
{
    return length > noise ? sqrt(length * length - noise * noise) : 0;
}

double plg_variance_bias(const struct plg_variance_row *row)
{
    return row->biased ? less_noise(row->bias, row->bias_se) : 0;
}

/* The mean of n estimates has a squared error of bias² + variance/n. */
double plg_variance_needed(const struct plg_variance_report *report,
                           const struct plg_variance_row *row, double share)
{
    const double signal = less_noise(report->gradient_norm, report->gradient_floor);
    const double room = less_noise(share * signal, plg_variance_bias(row));
    const double variance = isnan(row->variance_exact) ? row->variance : row->variance_exact;
    return room > 0 ? fmax(ceil(variance / (room * room)), 1) : INFINITY;
}
