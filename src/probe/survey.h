/* Several estimators on the same trajectories at a frozen θ, one estimate for each trajectory.
 * Only running sums are kept, and they merge in order: neither memory nor results depend on how
 * many trajectories or threads there are. */
#ifndef PLG_PROBE_SURVEY_H
#define PLG_PROBE_SURVEY_H

#include "pg/operations.h"

enum { PLG_MAX_DOTS = 200, PLG_MAX_WEIGHTS = 1024 };

/* Means of batches of estimates, in the survey's plane. */
struct plg_cloud {
    size_t count;
    double dots[PLG_MAX_DOTS][2];
};

/* One estimator's estimates x. */
struct plg_series {
    /* Set these before plg_survey_start(): */
    struct plg_estimator estimator;
    double shift, scale; /* the advantages become (Â - shift)/scale, unless scale is 0 */

    double *sum;
    double *centre, centre_square;
    struct plg_series_sums {
        double distance[3];  /* Σ d, Σ d² and Σ d³, with d = ‖x - centre‖² */
        double along_square; /* Σ (x·plane[0])² */
        struct plg_cloud cloud;
    } sums;
};

/* Of the whole-trajectory importance weights w. */
struct plg_importance {
    double sum, squares, largest;
    size_t kept;
    float first[PLG_MAX_WEIGHTS];
};

struct plg_survey {
    /* Set these before plg_survey_start(): */
    const struct plg_frozen *policy;
    const struct plg_frozen *old; /* if not NULL, the last series is of g - keep · g_w(old) */
    double keep;
    size_t horizon;
    struct plg_key key;
    struct plg_series *series;
    size_t series_count;

    /* These may be set while `drawn` is 0: */
    const double *plane[2]; /* unit vectors; NULL for no cloud */
    size_t dot_size;        /* the trajectories in one dot */

    size_t drawn;
    double largest_reward; /* in size */
    struct plg_importance importance;

    size_t block_size;
    struct plg_ordered_loop loop;
    struct plg_survey_worker *workers;
    struct plg_survey_slot *slots;
};

enum plg_status plg_survey_start(struct plg_survey *survey, const struct plg_work *work,
                                 struct plg_arena *arena, struct plg_error *error);

/* Draws on until there are `total`. If it fails, the sums hold the blocks before the failure. */
enum plg_status plg_survey_extend(struct plg_survey *survey, size_t total,
                                  const struct plg_work *work, struct plg_error *error);

/* Makes each series' mean its centre, and starts again on other trajectories. The standard error
 * of a variance needs a centre near the mean. */
void plg_survey_recentre(struct plg_survey *survey);

void plg_series_mean(const struct plg_survey *survey, const struct plg_series *series,
                     double *mean);
/* E‖x - E x‖², without bias. */
double plg_series_variance(const struct plg_survey *survey, const struct plg_series *series);
/* The standard error that it has when it comes from so many samples. */
double plg_series_variance_error(const struct plg_survey *survey, const struct plg_series *series,
                                 size_t samples);
/* W, the variance of the importance weights. */
double plg_survey_weight_variance(const struct plg_survey *survey);

/* Sets the shift and scale that normalize=on or reuse-npg would give on a large batch, from a small
 * one. It leaves the series of any other estimator alone. */
enum plg_status plg_series_normalise(struct plg_series *series, struct plg_scratch *scratch,
                                     const double *theta, struct plg_key key,
                                     const struct plg_work *work, struct plg_error *error);

/* As many trajectories of that length, up to `most`, as so many estimators get through in about a
 * second. It depends on the sizes alone, never on a clock. */
size_t plg_affordable_samples(const struct plg_policy *policy, double length, size_t estimators,
                              size_t most);

#endif
