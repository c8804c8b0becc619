/* What a survey's sums say, and how to set a series up. */
#include "base/vector.h"
#include "probe/survey.h"

void plg_series_mean(const struct plg_survey *survey, const struct plg_series *series, double *mean)
{
    for (size_t j = 0; j < survey->policy->policy->dim; j++)
        mean[j] = series->sum[j] / (double)survey->drawn;
}

void plg_survey_recentre(struct plg_survey *survey)
{
    const size_t dim = survey->policy->policy->dim;
    for (size_t k = 0; k < survey->series_count; k++) {
        struct plg_series *series = &survey->series[k];
        plg_series_mean(survey, series, series->centre);
        series->centre_square = plg_dot(dim, series->centre, series->centre);
        plg_zero(dim, series->sum);
        series->sums = (struct plg_series_sums){0};
    }
    survey->key.part++;
    survey->drawn = 0;
    survey->importance = (struct plg_importance){0};
}

double plg_series_variance(const struct plg_survey *survey, const struct plg_series *series)
{
    const double n = (double)survey->drawn;
    double offset = 0;
    for (size_t j = 0; j < survey->policy->policy->dim; j++) {
        const double difference = series->sum[j] / n - series->centre[j];
        offset += difference * difference;
    }
    const double variance = (series->sums.distance[0] - n * offset) / (n - 1);
    return variance < 0 ? 0 : variance;
}

/* The variance is nearly the mean of d, and d has a long right tail: a sample that misses the tail
 * has both a low mean and a low spread. So the error is widened by the first Edgeworth term of the
 * studentised mean (Hall, 1992), until ±1.96 errors reach as far up as a 95% interval should. */
double plg_series_variance_error(const struct plg_survey *survey, const struct plg_series *series,
                                 size_t samples)
{
    const double n = (double)survey->drawn, *sums = series->sums.distance, z = 1.96;
    const double mean = sums[0] / n, second = fmax(sums[1] / n - mean * mean, 0);
    const double third = sums[2] / n - 3 * mean * second - mean * mean * mean;
    const double skewness = second > 0 ? fmin(fabs(third) / pow(second, 1.5), sqrt(n)) : 0;
    const double widening = 1 + skewness * (2 * z * z + 1) / (6 * z * sqrt(n));
    /* The last term is all that is left when d hardly varies, as for a fair coin. */
    return sqrt((second * widening * widening + 2 * mean * mean / (double)samples) /
                (double)(samples - 1));
}

/* A weight's mean is 1, even in a sample that misses the rare large ones. */
double plg_survey_weight_variance(const struct plg_survey *survey)
{
    const struct plg_importance *weights = &survey->importance;
    return fmax((weights->squares - 2 * weights->sum) / (double)survey->drawn + 1, 0);
}

enum { NORMALISING_TRAJECTORIES = 128 };

/* reuse-npg centres its advantages, and without γᵗ it scales their sum to the size of ∇J. */
static enum plg_status scale_as_window(struct plg_series *series, struct plg_scratch *scratch,
                                       const struct plg_sampling *sampling,
                                       const struct plg_work *work, struct plg_error *error)
{
    struct plg_estimator discounted = series->estimator;
    discounted.gamma_t = discounted.normalize = true; /* so that both means are tallied */
    struct plg_arena arena = {0};
    struct plg_visits visits = plg_visits_alloc(scratch->setup->env, 1, &arena);
    struct plg_tally tally;
    enum plg_status status = plg_arena_check(&arena, "this sample", error);
    if (status == PLG_OK)
        status = plg_sample_once(scratch, &discounted, sampling, &visits, work, &tally, error);
    plg_arena_free(&arena);
    PLG_TRY(status);
    const double length = visits.live_share / plg_fisher_scale(discounted.gamma);
    series->shift = tally.advantages / tally.steps;
    series->scale = series->estimator.gamma_t ? 1 : tally.steps / tally.trajectories / length;
    return PLG_OK;
}

enum plg_status plg_series_normalise(struct plg_series *series, struct plg_scratch *scratch,
                                     const double *theta, struct plg_key key,
                                     const struct plg_work *work, struct plg_error *error)
{
    const struct plg_sampling sampling = {
        .theta = theta, .key = key, .trajectories = NORMALISING_TRAJECTORIES};
    if (series->estimator.baseline_choice.word == PLG_BASELINE_WINDOW)
        return scale_as_window(series, scratch, &sampling, work, error);
    if (!series->estimator.normalize)
        return PLG_OK;
    struct plg_tally tally;
    PLG_TRY(plg_sample_once(scratch, &series->estimator, &sampling, NULL, work, &tally, error));
    series->shift = tally.advantages / tally.steps;
    const double deviation =
        sqrt(tally.squared_advantages / tally.steps - series->shift * series->shift);
    series->scale = deviation > 1e-6 * fabs(series->shift) ? deviation : 0;
    return PLG_OK;
}

size_t plg_affordable_samples(const struct plg_policy *policy, double length, size_t estimators,
                              size_t most)
{
    /* In multiply-adds. A rollout and a reference cost about as much as three estimators. */
    const double budget = 5e9, step = (double)policy->row_width + 100, fewest = 128;
    const double each = (length + PLG_MAX_LANES) * step * (double)(estimators + 3);
    return plg_min(most, plg_round_up((size_t)fmax(budget / each, fewest), 32));
}
