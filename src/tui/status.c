#include "tui/status.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "formula/formula.h"
#include "plot/glyph.h"
#include "view/seeds.h"

enum { BAR_WIDTH = 10, WIDE = 110, GAP = 2 };
/* The task, the algorithm and the definitions may each have params. */
enum { MOST_ENTRIES = 3 * PLG_FORMULA_MAX_PARAMS + 16 };

/* Seconds between readings of the speed, and before a command is worth a mention. */
static const double READING_TIME = 0.5, BLINK = 0.15;

static const struct plg_pen plain = {0}, bold = {.bold = true}, faint = {.colour = PLG_GREY},
                            marked = {.colour = PLG_ORANGE, .bold = true};

static int width_of(const struct plg_cells *sheet, const struct plg_text *text)
{
    return plg_text_width(plg_text_string(text), sheet->display.ascii);
}

static void describe_state(const struct plg_shell *shell, struct plg_text *out)
{
    const struct plg_activity activity = plg_shell_activity(shell);
    const struct plg_standing standing = plg_run_standing(plg_shell_lab(shell)->current);
    if (standing.training)
        plg_text_add(out, "▶ running");
    else if (activity.command)
        plg_text_add(out, "▶ %s", activity.command);
    else if (activity.waiting)
        plg_text_add(out, "waiting");
    else if (plg_shell_lab(shell)->current->history_only)
        plg_text_add(out, "only history");
    else if (standing.diverged)
        plg_text_add(out, "diverged");
    else
        plg_text_add(out, standing.update < standing.end ? "rewound"
                          : standing.update              ? "paused"
                                                         : "ready");
}

/* Where the header is too narrow for everything, these get their room in this order. */
enum urgency { STEP_SIZE, TURNED, OF_METHOD, ADDITIONS, OF_TASK, SEED, URGENCIES };

struct header_entry {
    const struct plg_setting *setting; /* NULL for the additions */
    struct plg_text text;
    enum urgency urgency;
    bool turned, shown;
};

/* The setting that `tune` turns has the knob's value. */
static struct header_entry entry_for(const struct plg_shell *shell,
                                     const struct plg_setting *setting)
{
    const struct plg_run *run = plg_shell_lab(shell)->current;
    const struct plg_knob *knob = plg_view_knob(plg_shell_view(shell));
    const bool turned = knob && strcmp(knob->setting->name, setting->name) == 0;
    const struct plg_digits tried = plg_number_format(turned ? knob->positions[knob->at].value : 0);
    struct header_entry entry = {.setting = setting, .urgency = OF_METHOD, .turned = turned};
    plg_headline_add(setting, turned ? tried.text : plg_plan_value(run->plan, setting),
                     &entry.text);
    if (setting->flags & PLG_SETTING_STEP_SIZE)
        entry.urgency = STEP_SIZE;
    else if (turned)
        entry.urgency = TURNED;
    else if (plg_setting_is_option(run->plan->scope.type, setting))
        entry.urgency = OF_TASK;
    else if (strcmp(setting->name, "seed") == 0)
        entry.urgency = SEED;
    return entry;
}

/* Entries that do not fit are left out whole. */
static void choose_entries(struct header_entry *entries, size_t count, size_t most,
                           const struct plg_cells *sheet, int room)
{
    for (enum urgency urgency = 0; urgency < URGENCIES; urgency++)
        for (struct header_entry *entry = entries; entry < entries + count; entry++) {
            const int width = width_of(sheet, &entry->text);
            if (entry->urgency == urgency && width > 0 && width <= room && most > 0) {
                entry->shown = true;
                room -= width + GAP;
                most--;
            }
        }
}

static void write_settings(const struct plg_shell *shell, struct plg_header *header,
                           struct plg_cells *sheet, int column, int right)
{
    const struct plg_run *run = plg_shell_lab(shell)->current;
    struct header_entry entries[MOST_ENTRIES + 1];
    size_t count = 0;
    const struct plg_setting *setting;
    for (size_t i = 0; count < MOST_ENTRIES && (setting = plg_headline_next(run, &i));)
        entries[count++] = entry_for(shell, setting);
    entries[count] = (struct header_entry){.urgency = ADDITIONS};
    plg_run_additions(run, true, &entries[count++].text);
    choose_entries(entries, count, PLG_COUNT_OF(header->items), sheet, right - column);

    header->count = 0;
    for (struct header_entry *entry = entries; entry < entries + count; entry++) {
        struct plg_header_item item = {.left = column,
                                       .right = column + width_of(sheet, &entry->text)};
        if (entry->shown) {
            plg_cells_write(sheet, column, 0, right, plg_text_string(&entry->text),
                            entry->turned ? marked : plain);
            column = item.right + GAP;
        }
        if (entry->shown && entry->setting) {
            snprintf(item.name, sizeof item.name, "%s", entry->setting->name);
            header->items[header->count++] = item;
        }
        plg_text_free(&entry->text);
    }
}

/* A long name of a file is cut short, to leave room for the step size and the state. */
static void name_run(const struct plg_run *run, const struct plg_cells *sheet, struct plg_text *out)
{
    const char *const names[] = {plg_run_task_name(run), run->plan->algorithm->name};
    const int most = sheet->columns > 80 ? (sheet->columns - 40) / 2 : 20;
    for (size_t i = 0; i < PLG_COUNT_OF(names); i++) {
        const int room = i ? most : 2 * most - (int)fmin(plg_text_width(names[1], false), most);
        const bool whole = plg_text_width(names[i], false) <= room;
        const size_t kept = whole ? strlen(names[i]) : plg_text_fit(names[i], room - 1, false);
        plg_text_add(out, "%.*s%s · ", (int)kept, names[i], whole ? "" : "…");
    }
    plg_text_add(out, "run %u", run->id);
}

const struct plg_setting *plg_header_setting(const struct plg_header *header,
                                             const struct plg_run *run, int column)
{
    const struct plg_setting *setting;
    for (size_t i = 0; (setting = plg_headline_next(run, &i));)
        for (const struct plg_header_item *item = header->items;
             item < header->items + header->count; item++)
            if (column >= item->left - 1 && column <= item->right &&
                strcmp(item->name, setting->name) == 0)
                return setting;
    return NULL;
}

void plg_header_draw(const struct plg_shell *shell, struct plg_header *header,
                     struct plg_cells *sheet)
{
    const struct plg_run *run = plg_shell_lab(shell)->current;
    struct plg_text name = {0}, state = {0};
    name_run(run, sheet, &name);
    describe_state(shell, &state);
    const int column = plg_cells_write(sheet, 1, 0, sheet->columns, plg_text_string(&name), bold);
    const int state_column = sheet->columns - 1 - width_of(sheet, &state);
    if (state_column > column)
        plg_cells_write(sheet, state_column, 0, sheet->columns, plg_text_string(&state), bold);
    write_settings(shell, header, sheet, column + 2, state_column - 1);
    for (int i = 0; i < sheet->columns; i++)
        plg_cells_at(sheet, i, 0)->reverse = true;
    plg_text_free(&name);
    plg_text_free(&state);
}

static bool rate_column(const struct plg_solver *solver, struct plg_column *column)
{
    for (size_t i = 0; plg_column_from(solver, &i, column); i++)
        if (column->metric->flags & PLG_METRIC_RATE)
            return true;
    return plg_column_from(solver, &(size_t){0}, column);
}

static void measure(struct plg_speed *meter, double started, double count, double progress)
{
    const double now = plg_clock(), elapsed = now - meter->time;
    if (meter->started != started)
        *meter = (struct plg_speed){started, now, count, NAN, NAN};
    else if (elapsed >= READING_TIME)
        *meter = (struct plg_speed){started, now, count,
                                    count > meter->count ? (count - meter->count) / elapsed
                                                         : meter->rate,
                                    (1 - progress) / progress * (now - started)};
}

static void add_duration(struct plg_text *out, double seconds)
{
    if (seconds < 100)
        plg_text_add(out, "%.0f s", ceil(seconds));
    else if (seconds < 6000)
        plg_text_add(out, "%.0f min", seconds / 60);
    else
        plg_text_add(out, "%s h", plg_number_brief(seconds / 3600, 2).text);
}

/* The share that is done, or NaN. */
static double progress_of(const struct plg_shell *shell)
{
    const struct plg_run *run = plg_shell_lab(shell)->current;
    const struct plg_standing standing = plg_run_standing(run);
    if (!standing.training)
        return plg_shell_activity(shell).progress;
    const double done = plg_run_value(run, standing.unit, standing.update) - standing.from;
    return done / (standing.limit - standing.from);
}

static bool is_worth_a_mention(struct plg_activity activity)
{
    return activity.command && plg_clock() > activity.started + BLINK;
}

static double per_cent(double progress)
{
    return floor(100 * fmin(fmax(progress, 0), 1));
}

void plg_status_brief(const struct plg_shell *shell, struct plg_text *out)
{
    const struct plg_activity activity = plg_shell_activity(shell);
    const double progress = progress_of(shell);
    if (is_worth_a_mention(activity))
        plg_text_add(out, isfinite(progress) ? "[%s %.0f%%] " : "[%s] ", activity.command,
                     per_cent(progress));
}

/* Gives the share that is done, or NaN. */
static double describe_progress(const struct plg_shell *shell, struct plg_speed *meter, bool wide,
                                struct plg_text *out)
{
    const struct plg_run *run = plg_shell_lab(shell)->current;
    const struct plg_standing standing = plg_run_standing(run);
    const struct plg_activity activity = plg_shell_activity(shell);
    struct plg_column unit;
    const double progress = progress_of(shell);
    if (standing.training && rate_column(run->solver, &unit)) {
        measure(meter, standing.started, plg_run_value(run, unit, standing.update), progress);
        if (isfinite(meter->rate))
            plg_text_add(out, "%s %s/s ", plg_number_brief(meter->rate, 2).text,
                         unit.metric->alias ? unit.metric->alias : unit.metric->name);
    } else if (is_worth_a_mention(activity)) {
        measure(meter, activity.started, 0, progress);
        /* Work whose end is unknown shows that it is alive. One that has the keys only waits for
         * them. */
        if (!isfinite(progress) && !plg_shell_view(shell)->keys)
            plg_text_add(out, "%.1f s · Ctrl-C stops ", plg_clock() - activity.started);
    } else {
        return NAN;
    }
    if (isfinite(meter->seconds_left) && (wide || !standing.training || meter->seconds_left > 20)) {
        plg_text_add(out, "%s", out->length ? "· " : "");
        add_duration(out, meter->seconds_left);
        plg_text_add(out, " left ");
    }
    return progress;
}

/* Draws leftwards from `right`, and returns where it begins. */
static int draw_progress(const struct plg_shell *shell, struct plg_speed *meter,
                         struct plg_cells *sheet, int line, int right)
{
    struct plg_text text = {0};
    const double progress = describe_progress(shell, meter, sheet->columns >= WIDE, &text);
    const int width = sheet->columns >= WIDE ? 2 * BAR_WIDTH : BAR_WIDTH / 2;
    if (isfinite(progress)) {
        plg_text_add(&text, "%2.0f%% ", per_cent(progress));
        right -= width + 1;
        for (int i = 0; i < width; i++) {
            const bool done = i + 0.5 < progress * width;
            plg_cells_write(sheet, right + i, line, sheet->columns, done ? "■" : "·",
                            done ? (struct plg_pen){.colour = PLG_BLUE} : faint);
        }
        plg_cells_write(sheet, right + width, line, sheet->columns, " ", plain);
    }
    if (text.length) {
        right -= width_of(sheet, &text) + 1;
        plg_cells_write(sheet, right, line, sheet->columns, " ", plain);
        plg_cells_write(sheet, right + 1, line, sheet->columns, text.data, plain);
    }
    plg_text_free(&text);
    return right;
}

static void draw_readings(const struct plg_shell *shell, struct plg_cells *sheet, int line,
                          int right)
{
    const struct plg_run *run = plg_shell_lab(shell)->current;
    const struct plg_mixed cursor = plg_shell_view(shell)->params.cursor;
    const struct plg_standing standing = plg_run_standing(run);
    const bool at_cursor = cursor.word == PLG_NO_WORD;
    const uint32_t update =
        at_cursor ? (uint32_t)fmin(cursor.number, standing.end) : standing.update;
    struct plg_column column;
    for (size_t i = 0, at = 1; plg_column_from(run->solver, &i, &column); i++) {
        const double value = plg_run_value(run, column, update);
        if (i > 0 && (!(column.metric->flags & PLG_METRIC_TICKER) || isnan(value) || !update))
            continue;
        struct plg_text name = {0}, number = {0};
        plg_text_add(&name, "%s%s ",
                     i           ? " "
                     : at_cursor ? " cursor at "
                                 : " ",
                     i ? plg_metric_label(column.metric) : column.metric->name);
        if (column.metric->flags & PLG_METRIC_WHOLE)
            plg_text_add(&number, "%.0f ", value);
        else
            plg_text_add(&number, "%s ", plg_number_brief(value, 3).text);
        const int middle = (int)at + width_of(sheet, &name),
                  end = middle + width_of(sheet, &number);
        if (end <= right) {
            plg_cells_write(sheet, (int)at, line, right, plg_text_string(&name), faint);
            plg_cells_write(sheet, middle, line, right, plg_text_string(&number), bold);
        }
        at = (size_t)end;
        plg_text_free(&name);
        plg_text_free(&number);
    }
}

void plg_status_draw(const struct plg_shell *shell, struct plg_speed *speed, const char *hint,
                     struct plg_cells *sheet, int line)
{
    int right = sheet->columns - 1;
    for (int i = 0; i < sheet->columns; i++)
        plg_cells_write(sheet, i, line, sheet->columns, "━", faint);
    right = draw_progress(shell, speed, sheet, line, right);
    if (hint && plg_text_width(hint, sheet->display.ascii) <= right) {
        right -= plg_text_width(hint, sheet->display.ascii);
        plg_cells_write(sheet, right, line, sheet->columns, hint, marked);
    }
    draw_readings(shell, sheet, line, right);
}
