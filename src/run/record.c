#include "run/record.h"

#include <stdlib.h>

#include "base/array.h"
#include "base/vector.h"

const struct plg_segment *plg_record_segment(const struct plg_record *record, uint32_t update)
{
    size_t low = 0, high = record->segment_count;
    while (high - low > 1) {
        const size_t middle = (low + high) / 2;
        *(record->segments[middle].mark.update < update ? &low : &high) = middle;
    }
    return &record->segments[low];
}

struct plg_plan *plg_record_plan_of(const struct plg_record *record, uint32_t update)
{
    return record->segment_count ? plg_record_segment(record, update)->plan : record->wanted;
}

struct plg_plan *plg_record_plan_after(const struct plg_record *record, uint32_t update)
{
    if (update == record->standing.update && record->state == PLG_RECORD_CHANGED)
        return record->wanted;
    return plg_record_plan_of(record, update + (update < UINT32_MAX));
}

static void write_mark(struct plg_mark *mark, const char *text)
{
    size_t length = strnlen(text, sizeof mark->text - 1);
    while (length > 0 && (text[length] & 0xC0) == 0x80) /* not inside a character */
        length--;
    memcpy(mark->text, text, length);
    mark->text[length] = '\0';
}

static size_t first_own_column(const struct plg_record *record)
{
    return record->history.width - record->own_count;
}

static size_t own_column(const struct plg_record *record, const char *name)
{
    for (size_t i = 0; i < record->own_count; i++)
        if (strcmp(record->own[i].name, name) == 0)
            return first_own_column(record) + i;
    return SIZE_MAX;
}

size_t plg_record_column(const struct plg_record *record, struct plg_column column)
{
    return column.index < first_own_column(record) ? column.index
                                                   : own_column(record, column.metric->name);
}

static bool add_own_column(struct plg_record *record, const char *name)
{
    if (own_column(record, name) != SIZE_MAX)
        return true;
    if (!PLG_RESERVE(record->own, record->own_count) || !plg_history_widen(&record->history))
        return false;
    memcpy(record->own[record->own_count++].name, name, strlen(name) + 1);
    return true;
}

bool plg_record_add_segment(struct plg_record *record, uint32_t after, struct plg_plan *plan)
{
    for (const struct plg_metric *own = plan->algorithm->metrics; own && own->name; own++)
        if (!add_own_column(record, own->name))
            return false;
    if (!PLG_RESERVE(record->segments, record->segment_count))
        return false;
    struct plg_segment *segment = &record->segments[record->segment_count];
    *segment = (struct plg_segment){{.update = after, .is_setting = true}, plg_plan_retain(plan)};
    if (record->segment_count++ > 0) {
        struct plg_text change = {0};
        plg_plans_describe_change(segment[-1].plan, plan, &change);
        write_mark(&segment->mark, plg_text_string(&change));
        plg_text_free(&change);
    }
    return true;
}

bool plg_record_add_event(struct plg_record *record, uint32_t update, const char *text)
{
    if (!PLG_RESERVE(record->events, record->event_count))
        return false;
    struct plg_mark *mark = &record->events[record->event_count++];
    *mark = (struct plg_mark){.update = update};
    write_mark(mark, text);
    return true;
}

double plg_theta_hash(const struct plg_solver *solver)
{
    return (double)(solver->sweeps->hash(solver->theta, solver->dim * sizeof *solver->theta) >> 40);
}

const char *plg_history_column_name(const struct plg_run *run, size_t column)
{
    static const char *const own[] = {"update", "seconds", "theta_hash", "score_pending"};
    if (column >= first_own_column(run->record))
        return run->record->own[column - first_own_column(run->record)].name;
    return column < PLG_COLUMN_ROW
               ? own[column]
               : run->plan->algorithm->family->metrics[column - PLG_COLUMN_ROW].name;
}

const char *plg_sample_column_name(const struct plg_probe *probe, size_t column)
{
    static const char *const own[] = {"update", "approximate"};
    return column < PLG_SAMPLE_VALUES ? own[column]
                                      : probe->metrics[column - PLG_SAMPLE_VALUES].name;
}

bool plg_record_add_row(struct plg_record *record, const struct plg_solver *solver, double seconds)
{
    double *row = plg_history_append(&record->history);
    if (!row)
        return false;
    row[PLG_COLUMN_UPDATE] = solver->update;
    row[PLG_COLUMN_SECONDS] = seconds;
    row[PLG_COLUMN_HASH] = plg_theta_hash(solver);
    row[PLG_COLUMN_PENDING] = solver->score_pending;
    plg_copy(solver->family_row_size, solver->row, row + PLG_COLUMN_ROW);
    for (size_t column = first_own_column(record); column < record->history.width; column++)
        row[column] = NAN;
    for (size_t i = solver->family_row_size; i < solver->row_size; i++) {
        const size_t column = own_column(record, plg_metric_of_row(solver, i)->name);
        if (column != SIZE_MAX)
            row[column] = solver->row[i];
    }
    return true;
}

enum plg_status plg_run_require_task(const struct plg_run *run, struct plg_error *error)
{
    if (run->history_only)
        return PLG_FAIL(error, PLG_INVALID, "run %u is only history: %s", run->id,
                        run->history_only);
    return PLG_OK;
}

struct plg_measurements *plg_record_samples(struct plg_record *record,
                                            const struct plg_probe *probe)
{
    struct plg_measurements *samples = record->samples;
    while (samples->probe != probe)
        samples++;
    return samples;
}

size_t plg_measurements_before(const struct plg_measurements *samples, size_t update)
{
    size_t low = 0, high = samples->count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (samples->rows[middle * samples->width] < (double)update)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

const double *plg_measurements_get(const struct plg_measurements *samples, uint32_t update)
{
    const size_t i = plg_measurements_before(samples, update);
    if (i == samples->count || samples->rows[i * samples->width] != update)
        return NULL;
    return &samples->rows[i * samples->width];
}

bool plg_measurements_put(struct plg_measurements *samples, const double *row)
{
    const uint32_t update = (uint32_t)row[PLG_SAMPLE_UPDATE];
    const size_t place = plg_measurements_before(samples, update), width = samples->width;
    if (!plg_measurements_get(samples, update)) {
        if (!plg_reserve(&samples->rows, samples->count, width * sizeof(double)))
            return false;
        memmove(&samples->rows[(place + 1) * width], &samples->rows[place * width],
                (samples->count++ - place) * width * sizeof(double));
    }
    plg_copy(width, row, &samples->rows[place * width]);
    return true;
}

struct plg_summary plg_measurements_summarise(const struct plg_measurements *samples, size_t column,
                                              size_t first, size_t limit)
{
    struct plg_summary summary = {0};
    const size_t stop = plg_measurements_before(samples, limit);
    for (size_t i = plg_measurements_before(samples, first); i < stop; i++) {
        const double *row = &samples->rows[i * samples->width];
        plg_summary_add(&summary, (size_t)row[PLG_SAMPLE_UPDATE], row[column]);
    }
    return summary;
}

bool plg_record_copy_past(const struct plg_record *from, uint32_t end, struct plg_record *to)
{
    for (size_t i = 0; i < from->own_count; i++)
        if (!add_own_column(to, from->own[i].name))
            return false;
    bool copied = plg_history_copy(&from->history, (size_t)end + 1, &to->history);
    for (size_t i = 0; i < from->segment_count && from->segments[i].mark.update < end; i++) {
        if (!PLG_RESERVE(to->segments, to->segment_count))
            return false;
        to->segments[to->segment_count++] = from->segments[i];
        plg_plan_retain(from->segments[i].plan);
    }
    for (size_t i = 0; i < from->event_count && from->events[i].update <= end; i++)
        copied &= plg_record_add_event(to, from->events[i].update, from->events[i].text);
    return copied;
}

bool plg_record_copy_samples(const struct plg_record *from, uint32_t end, struct plg_record *to)
{
    bool copied = true;
    for (size_t i = 0; i < from->probe_count; i++) {
        const struct plg_measurements *samples = &from->samples[i];
        const size_t count = plg_measurements_before(samples, (size_t)end + 1);
        for (size_t j = 0; j < count; j++) {
            const double *row = &samples->rows[j * samples->width];
            copied &= !plg_measurement_holds(row) || plg_measurements_put(&to->samples[i], row);
        }
    }
    return copied;
}
