#include "problem/data.h"

#include <stdlib.h>

#include "base/pages.h"
#include "base/random.h"
#include "base/vector.h"

enum plg_status plg_data_reserve(struct plg_data *data, struct plg_arena *arena, size_t rows,
                                 size_t entries, struct plg_error *error)
{
    enum { PREFETCHED = 17 };
    data->starts = PLG_NEW(arena, size_t, rows + 1);
    data->labels = PLG_NEW(arena, double, rows);
    data->columns = PLG_NEW_FILLED(arena, uint32_t, entries + rows + PREFETCHED);
    data->values = PLG_NEW_FILLED(arena, double, entries + rows + PREFETCHED);
    return plg_arena_check(arena, "the data", error);
}

static double chosen(struct plg_mixed option, double otherwise)
{
    return option.word == PLG_NO_WORD ? option.number : otherwise;
}

struct feature {
    double size, weight;
};

/* Variances fall geometrically by `condition`, and are sized so that E‖a‖² = 1. The planted
 * weights give margins with a standard deviation near 3. */
static void plant(struct feature *features, size_t d, size_t nonzeros, double condition,
                  struct plg_stream *stream)
{
    double total = 0;
    for (size_t k = 0; k < d; k++) {
        features[k].size = pow(condition, -(double)k / (double)plg_max(d - 1, 1));
        features[k].weight = 3 * plg_stream_normal(stream);
        total += features[k].size * (double)nonzeros / (double)d;
    }
    for (size_t k = 0; k < d; k++)
        features[k].size = sqrt(3 * features[k].size / total);
}

/* One entry falls in each of `nonzeros` bands of columns, so the row comes out sorted. */
static void draw_sample(struct plg_data *data, const struct feature *features, size_t nonzeros,
                        bool two_classes, struct plg_stream *stream)
{
    const size_t i = data->n++, start = data->starts[i];
    const size_t narrow = data->d / nonzeros, wide_bands = data->d % nonzeros;
    double margin = 0;
    for (size_t band = 0, first = 0; band < nonzeros; band++) {
        const size_t width = narrow + (band < wide_bands);
        const size_t k = first + plg_stream_below(stream, width);
        const double evened = sqrt((double)(width * nonzeros) / (double)data->d);
        const double value = evened * features[k].size * (2 * plg_stream_uniform(stream) - 1);
        data->columns[start + band] = (uint32_t)k;
        data->values[start + band] = value;
        margin += value * features[k].weight;
        first += width;
    }
    data->starts[i + 1] = start + nonzeros;
    const double chance = plg_stream_uniform(stream);
    if (two_classes)
        data->labels[i] = chance * (1 + exp(-margin)) < 1 ? 1 : -1;
    else /* one in twenty is an outlier */
        data->labels[i] = margin + (chance < 0.05 ? 5 : 0.5) * plg_stream_normal(stream);
}

enum plg_status plg_data_generate(const struct plg_data_source *source, struct plg_error *error)
{
    const struct plg_data_options *options = source->options;
    struct plg_data *data = source->data;
    const size_t n = (size_t)chosen(options->n, 1000), d = (size_t)chosen(options->d, 20);
    const size_t nonzeros = plg_min(d, (size_t)chosen(options->nonzeros, 80));
    const double condition = chosen(options->condition, 100);
    struct feature *features = PLG_NEW(source->arena, struct feature, d);
    PLG_TRY(plg_data_reserve(data, source->arena, n, n * nonzeros, error));
    const struct plg_key key = {(uint32_t)options->data_seed, PLG_FOR_TASK, 0, 0};
    struct plg_stream stream = plg_stream_open(key, 0);
    plant(features, d, nonzeros, condition, &stream);
    for (data->d = d; data->n < n;) {
        PLG_TRY(plg_work_check(source->work, error));
        draw_sample(data, features, nonzeros, options->two_classes, &stream);
    }
    plg_text_add(source->note, " Generated, with condition number %g.", condition);
    return PLG_OK;
}

static enum plg_status scale_columns(struct plg_data *data, enum plg_data_scale scale,
                                     struct plg_arena *arena, struct plg_error *error)
{
    double *sizes = data->scales = PLG_NEW(arena, double, data->d + 1); /* with the intercept's */
    PLG_TRY(plg_arena_check(arena, "the data", error));
    const size_t entries = data->starts[data->n];
    for (size_t k = 0; k < entries; k++) {
        double *size = &sizes[data->columns[k]];
        const double value = data->values[k];
        *size = scale == PLG_SCALE_MAX ? fmax(*size, fabs(value))
                                       : hypot(*size, value / sqrt((double)data->n));
    }
    for (size_t k = 0; k < entries; k++)
        if (sizes[data->columns[k]] > 0)
            data->values[k] /= sizes[data->columns[k]];
    return PLG_OK;
}

static void append_ones(struct plg_data *data)
{
    for (size_t i = data->n; i-- > 0;) {
        const struct plg_row row = plg_data_row(data, i);
        const size_t start = data->starts[i] + i;
        memmove(data->columns + start, row.columns, row.count * sizeof *row.columns);
        memmove(data->values + start, row.values, row.count * sizeof *row.values);
        data->columns[start + row.count] = (uint32_t)data->d;
        data->values[start + row.count] = 1;
        data->starts[i + 1] += i + 1;
    }
    data->d++;
}

static void compact_and_measure(struct plg_data *data)
{
    size_t kept = 0;
    double max_square = 0, total = 0;
    for (size_t i = 0, k = 0; i < data->n; i++) {
        double square = 0;
        for (const size_t end = data->starts[i + 1]; k < end; k++) {
            const double value = data->values[k];
            if (value == 0)
                continue;
            data->columns[kept] = data->columns[k];
            data->values[kept++] = value;
            square += value * value;
        }
        data->starts[i + 1] = kept;
        max_square = square > max_square ? square : max_square;
        total += square;
    }

    data->max_square = max_square;
    data->mean_square = total / (double)data->n;
}

enum plg_status plg_data_finish(const struct plg_data_source *source, struct plg_error *error)
{
    if (source->options->scale != PLG_SCALE_NONE)
        PLG_TRY(scale_columns(source->data, source->options->scale, source->arena, error));
    if (source->options->intercept)
        append_ones(source->data);
    compact_and_measure(source->data);
    return PLG_OK;
}
