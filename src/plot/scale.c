#include "plot/scale.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Within these, differences and ratios of values stay finite and exact enough to tick. */
static const double LARGEST = 1e300, SMALLEST = 1e-290, NARROWEST = 1e-9, SLACK = 1e-6;

static struct plg_digits scientific(double number, int digits)
{
    struct plg_digits out;
    snprintf(out.text, sizeof out.text, "%.*e", digits - 1, number);
    char *end = strchr(out.text, 'e');
    const long exponent = strtol(end + 1, NULL, 10);
    while (digits > 1 && end[-1] == '0')
        end--;
    end -= end[-1] == '.';
    snprintf(end, sizeof out.text - (size_t)(end - out.text), "e%ld", exponent);
    return out;
}

struct plg_digits plg_number_brief(double number, int digits)
{
    struct plg_digits out = {"0"};
    const double size = fabs(number);
    if (!isfinite(number))
        snprintf(out.text, sizeof out.text, "%s",
                 isnan(number) ? "-"
                 : number > 0  ? "inf"
                               : "-inf");
    else if (size >= 999e6 || (size > 0 && size < 0.9999e-3))
        out = scientific(number, digits);
    else if (size >= 1e4) {
        const bool mega = size >= 999.5e3;
        snprintf(out.text, sizeof out.text, "%.*g%c", digits < 3 ? 3 : digits,
                 number / (mega ? 1e6 : 1e3), mega ? 'M' : 'k');
    } else if (size >= pow(10, digits) - 0.5)
        snprintf(out.text, sizeof out.text, "%.0f", number);
    else if (size > 0)
        snprintf(out.text, sizeof out.text, "%.*g", digits, number);
    return out;
}

double plg_next_round_number(double size)
{
    const double power = pow(10, floor(log10(size))), lead = size / power * (1 - SLACK);
    return power * (lead <= 1 ? 1 : lead <= 2 ? 2 : lead <= 5 ? 5 : 10);
}

static bool showable(bool log, double value)
{
    return isfinite(value) && (!log || value > 0);
}

void plg_range_hold(struct plg_range *range, const struct plg_axis *axis, double value)
{
    if (!showable(axis->log, value))
        return;
    range->low = value < range->low ? value : range->low;
    range->high = value > range->high ? value : range->high;
}

static double position(bool log, double value)
{
    return log ? fmin(fmax(log10(value), -300), 300) : fmin(fmax(value, -LARGEST), LARGEST);
}

static void spread(struct plg_scale *scale)
{
    const double size = fmax(fabs(scale->low), fabs(scale->high));
    if (scale->high - scale->low > fmax(NARROWEST * size, scale->log ? NARROWEST : SMALLEST))
        return;
    const double margin = scale->log ? 0.5 : size > SMALLEST ? size / 10 : 1;
    scale->low -= margin;
    scale->high += margin;
}

struct plg_scale plg_scale_fit(const struct plg_axis *axis, struct plg_range data)
{
    struct plg_range asked = {INFINITY, -INFINITY};
    if (axis->min < axis->max) {
        plg_range_hold(&asked, axis, axis->min);
        plg_range_hold(&asked, axis, axis->max);
    }
    if (axis->fixed && asked.low < asked.high)
        data = asked;
    data = (struct plg_range){fmin(data.low, asked.low), fmax(data.high, asked.high)};
    struct plg_scale scale = {.log = axis->log, .whole = axis->whole, .low = 0, .high = 1};
    if (!(data.low <= data.high))
        return scale;
    scale.low = position(axis->log, data.low);
    scale.high = position(axis->log, data.high);
    spread(&scale);
    /* Round ends keep the axis still while data arrives. */
    double grain = plg_next_round_number((scale.high - scale.low) / 10);
    if (axis->log && grain > 0.1)
        grain = fmax(grain, 1);
    if (data.low != asked.low)
        scale.low = floor(scale.low / grain + SLACK) * grain;
    if (data.high != asked.high)
        scale.high = ceil(scale.high / grain - SLACK) * grain;
    return scale;
}

double plg_scale_share(const struct plg_scale *scale, double value)
{
    if (!showable(scale->log, value))
        return NAN;
    return (position(scale->log, value) - scale->low) / (scale->high - scale->low);
}

static void add_tick(struct plg_scale *scale, double value, struct plg_digits label)
{
    if (scale->count < PLG_MAX_TICKS)
        scale->ticks[scale->count++] = (struct plg_tick){value, label};
}

static double multiples(double low, double high, double step)
{
    return floor(high / step + SLACK) - ceil(low / step - SLACK) + 1;
}

/* The least round step that has at most `most` multiples from low to high. */
static double choose_step(double low, double high, size_t most, double least)
{
    double step = plg_next_round_number(fmax((high - low) / (double)(most + 1), least));
    while (multiples(low, high, step) > (double)most)
        step = plg_next_round_number(1.5 * step);
    return step;
}

static void tick_evenly(struct plg_scale *scale, double low, double high, size_t most)
{
    const double step = choose_step(low, high, most, scale->whole ? 1 : 0);
    const double first = ceil(low / step - SLACK);
    for (size_t i = 0; i < most && first + (double)i <= high / step + SLACK; i++) {
        const double value = (first + (double)i) * step;
        const int digits = (int)log10(fmax(fabs(low), fabs(high)) / step + 1) + 2;
        struct plg_digits label = plg_number_brief(value, digits);
        /* Beside 10k, 5000 reads better as 5k. */
        if (high >= 1e4 && step >= 1e3 && value != 0 && fabs(value) < 1e4)
            snprintf(label.text, sizeof label.text, "%gk", value / 1e3);
        add_tick(scale, value, label);
    }
}

static void tick_decades(struct plg_scale *scale, size_t most)
{
    int step = 1;
    while (multiples(scale->low, scale->high, step) > (double)most)
        step = step < 6 ? step + 1 : (int)plg_next_round_number(step + 1);
    const bool plain = scale->low > -3.5 && scale->high < 4.5;
    for (int k = (int)ceil(scale->low / step - SLACK) * step; k <= scale->high + SLACK; k += step) {
        const double value = pow(10, k);
        add_tick(scale, value, plain || k == 0 ? plg_number_brief(value, 1) : scientific(value, 1));
    }
}

static void tick_one_two_five(struct plg_scale *scale)
{
    double value = plg_next_round_number(pow(10, scale->low));
    while (log10(value) <= scale->high + SLACK) {
        add_tick(scale, value, plg_number_brief(value, 1));
        value = plg_next_round_number(1.5 * value);
    }
}

void plg_scale_tick(struct plg_scale *scale, size_t most)
{
    most = most < 2 ? 2 : most > PLG_MAX_TICKS ? PLG_MAX_TICKS : most;
    scale->count = 0;
    const double span = scale->high - scale->low;
    const bool two_decades = floor(scale->high + SLACK) > ceil(scale->low - SLACK);
    if (!scale->log)
        tick_evenly(scale, scale->low, scale->high, most);
    else if (span >= 0.9 && span <= 2 && 3 * span + 1 <= (double)most)
        tick_one_two_five(scale);
    else if (two_decades)
        tick_decades(scale, most);
    else
        tick_evenly(scale, pow(10, scale->low), pow(10, scale->high), most);
}
