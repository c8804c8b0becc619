#include "run/measure.h"

#include "base/vector.h"
#include "run/record.h"

/* How many updates a mean square takes each time that the run doubles in length. */
enum { IF_EXACT = 256, IF_SAMPLED = 8 };

/* The mean square of a metric over the updates from 1 to the one that the replay stands at. Late in
 * a long run, each measured update stands for those around it. The metric is no mean square itself,
 * so this recurs once. */
/* NOLINTBEGIN(misc-no-recursion) */
static enum plg_status mean_square(const struct plg_replay *replay, const char *metric,
                                   const struct plg_work *work, double *mean,
                                   struct plg_error *error)
{
    struct plg_column column;
    PLG_TRY(plg_column_find(replay->solver, metric, &column, error));
    struct plg_text source = {0};
    const size_t resolution = column.probe->source(replay->solver, &source) ? IF_EXACT : IF_SAMPLED;
    plg_text_free(&source);
    const size_t last = replay->solver->update;
    struct plg_replay own = {.run = replay->run};
    enum plg_status status = PLG_OK;
    double sum = 0;
    for (size_t first = 1, stride = 1; status == PLG_OK && first <= last; first += stride) {
        stride *= first >= 2 * resolution * stride ? 2 : 1;
        const size_t count = plg_min(stride, last + 1 - first);
        const uint32_t middle = (uint32_t)(first + count / 2);
        status = plg_replay_measure(&own, column.probe, middle, work, error);
        sum += (double)count * pow(plg_run_value(replay->run, column, middle), 2);
    }
    plg_replay_free(&own);
    *mean = sum / (double)last;
    return status;
}

static void clear(double *values)
{
    for (size_t i = 0; i < PLG_PROBE_MAX_METRICS; i++)
        values[i] = NAN;
}

enum plg_status plg_replay_probe(struct plg_replay *replay, const struct plg_probe *probe,
                                 uint32_t update, const struct plg_work *work, double *values,
                                 struct plg_error *error)
{
    clear(values);
    PLG_TRY(plg_replay_approach(replay, update, probe->of_update ? PLG_JUST_MADE : PLG_AFTER_UPDATE,
                                work, error));
    if (probe->mean_square_of && probe->applies(replay->solver))
        return probe->of_update && update == 0
                   ? PLG_OK
                   : mean_square(replay, probe->mean_square_of, work, values, error);
    return plg_probe_measure(probe, replay->solver, &replay->memory, work, values, error);
}

static enum plg_quality quality_of(const struct plg_replay *replay, const struct plg_probe *probe,
                                   enum plg_status status)
{
    if (status != PLG_OK)
        return replay->state == PLG_REPLAY_LOST || replay->run->history_only ? PLG_QUALITY_LOST
                                                                             : PLG_QUALITY_FAILED;
    const bool redrawn = probe->of_update && probe->applies(replay->solver) &&
                         replay->solver->batches == PLG_BATCHES_APPROXIMATE;
    struct plg_column source;
    const bool inherits = probe->mean_square_of &&
                          plg_column_named(replay->solver, probe->mean_square_of, &source) &&
                          plg_run_has_quality(replay->run, source.probe, 1, replay->solver->update,
                                              PLG_QUALITY_APPROXIMATE);
    return redrawn || replay->rounded || inherits ? PLG_QUALITY_APPROXIMATE : PLG_QUALITY_EXACT;
}

enum plg_status plg_replay_measure(struct plg_replay *replay, const struct plg_probe *probe,
                                   uint32_t update, const struct plg_work *work,
                                   struct plg_error *error)
{
    struct plg_record *record = plg_record_lock(replay->run);
    struct plg_measurements *samples = plg_record_samples(record, probe);
    const double *row = plg_measurements_get(samples, update);
    const bool known = !plg_measurement_is_due(replay->run, row) && plg_measurement_holds(row);
    const unsigned view = record->view;
    plg_record_unlock(record);
    if (known)
        return PLG_OK;

    double made[PLG_SAMPLE_VALUES + PLG_PROBE_MAX_METRICS] = {[PLG_SAMPLE_UPDATE] = update};
    enum plg_status status =
        plg_replay_probe(replay, probe, update, work, made + PLG_SAMPLE_VALUES, error);
    if (status == PLG_CANCELLED)
        return status;
    if (status != PLG_OK)
        clear(made + PLG_SAMPLE_VALUES);
    made[PLG_SAMPLE_QUALITY] = quality_of(replay, probe, status);

    plg_record_lock(replay->run);
    if (view == record->view) {
        /* What an earlier release measured stays, if it cannot be measured again. */
        row = plg_measurements_get(samples, update);
        if (status != PLG_OK && row && plg_measurement_holds(row)) {
            plg_copy(samples->width, row, made);
            made[PLG_SAMPLE_QUALITY] = PLG_QUALITY_EXACT;
            status = PLG_OK;
        }
        if (!plg_measurements_put(samples, made))
            status = PLG_NO_MEMORY(error);
        /* A run that is only history shows what it has. */
        if (status != PLG_OK && !replay->run->history_only)
            samples->failure = *error;
        record->standing.revision++;
    }
    plg_record_unlock(record);
    return status;
}
/* NOLINTEND(misc-no-recursion) */

enum plg_status plg_replay_measure_point(struct plg_replay *replay, const struct plg_probe *probe,
                                         uint32_t update, const struct plg_work *work,
                                         struct plg_error *error)
{
    const enum plg_status status = plg_replay_measure(replay, probe, update, work, error);
    const bool lost = status == PLG_INVALID &&
                      plg_run_has_quality(replay->run, probe, update, update, PLG_QUALITY_LOST);
    return lost ? PLG_OK : status;
}

enum plg_status plg_run_measure(struct plg_run *run, struct plg_column column, uint32_t update,
                                const struct plg_work *work, double *value, struct plg_error *error)
{
    struct plg_replay replay = {.run = run};
    const enum plg_status status =
        column.probe ? plg_replay_measure(&replay, column.probe, update, work, error) : PLG_OK;
    plg_replay_free(&replay);
    *value = plg_run_value(run, column, update);
    return status;
}
