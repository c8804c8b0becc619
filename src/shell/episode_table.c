/* The table of `episode`, fitted to the screen. */
#include "shell/episode_text.h"

#include <stdio.h>
#include <string.h>

#include "base/vector.h"
#include "env/mdp/mdp.h"
#include "plot/figure.h"
#include "plot/glyph.h"
#include "shell/render.h"
#include "shell/session.h"

enum { GAP = 2, NARROWEST_NUMBER = 5, WIDEST_NUMBER = 7, LONGEST_NAME = 16, MOST_ACTIONS = 2 };

static size_t width_of(const struct plg_text *text)
{
    return plg_text_columns(plg_text_string(text), text->length);
}

/* A handout does not depend on the height of the screen. */
static size_t gap_time(const struct plg_call *call)
{
    const struct plg_episode_call *look = call->data;
    const bool usual = call->shell->html && look->rows.word == PLG_ROWS_AUTO;
    return look->from + (usual ? PLG_USUAL_ROWS : look->shown);
}

/* One row stands for all those that are left out before the last. */
static bool is_gap(const struct plg_call *call, size_t t)
{
    const struct plg_episode_call *look = call->data;
    return !look->whole && t == gap_time(call) && t + 2 < look->episode.pull.steps;
}

static bool is_shown(const struct plg_call *call, size_t t)
{
    const struct plg_episode_call *look = call->data;
    return t >= look->from && (t <= gap_time(call) || t + 1 == look->episode.pull.steps);
}

static void spell_time(const struct plg_text_cell *cell, struct plg_text *out)
{
    if (is_gap(cell->call, cell->index))
        plg_text_add(out, "…");
    else
        plg_text_add(out, "%zu", cell->index);
}

/* Three digits, but only two below 0.1, to spare the width. */
static void add_number(double number, struct plg_text *out)
{
    if (isfinite(number))
        plg_text_add(out, "%s", plg_number_brief(number, fabs(number) < 0.1 ? 2 : 3).text);
    else
        plg_text_add(out, "-");
}

static void spell_number(const struct plg_text_cell *cell, struct plg_text *out)
{
    if (!is_gap(cell->call, cell->index))
        add_number(plg_get_number(cell->row, cell->key), out);
}

/* With as many decimals as fit in the width, which includes a place for the sign. */
static void add_fitted(double number, int width, struct plg_text *out)
{
    const int whole = fabs(number) < 9.5 ? 1 : (int)fmin(log10(fabs(number) + 0.5), 99) + 1;
    if (whole < width)
        plg_text_add(out, "%*.*f", width, whole + 2 < width ? width - whole - 2 : 0, number);
    else
        plg_text_add(out, "%*s", width, plg_number_brief(number, 1).text);
}

/* How many of a vector's components are shown, and how wide each is. */
struct vector_layout {
    size_t count;
    int width;
};

static struct vector_layout pack(const struct plg_episode_call *look, size_t size)
{
    if (look->whole)
        return (struct vector_layout){size, WIDEST_NUMBER + 2};
    const size_t each = plg_min((look->state_width + 1) / size, WIDEST_NUMBER + 1);
    if (each > NARROWEST_NUMBER)
        return (struct vector_layout){size, (int)each - 1};
    return (struct vector_layout){plg_max(look->state_width / (NARROWEST_NUMBER + 1), 1),
                                  NARROWEST_NUMBER};
}

static void add_vector(const json_t *vector, struct vector_layout layout, struct plg_text *out)
{
    const size_t size = plg_max(json_array_size(vector), 1);
    for (size_t k = 0; k < plg_min(layout.count, size); k++) {
        plg_text_add(out, "%s", k ? " " : "");
        add_fitted(json_number_value(json_is_array(vector) ? json_array_get(vector, k) : vector),
                   layout.width, out);
    }
    plg_text_add(out, "%s", layout.count < size ? "…" : "");
}

static void add_name(const struct plg_text_cell *cell, const char *key, struct plg_text *out)
{
    const struct plg_episode_call *look = cell->call->data;
    const char *name = json_string_value(json_object_get(cell->row, key));
    if (!name)
        plg_text_add(out, "%.0f", plg_get_number(cell->row, cell->key));
    else if (look->whole || plg_text_width(name, false) <= LONGEST_NAME)
        plg_text_add(out, "%s", name);
    else
        plg_text_add(out, "%.*s…", (int)plg_text_fit(name, LONGEST_NAME - 1, false), name);
}

static size_t state_size(const struct plg_env *env)
{
    return env->legend.states ? env->state_size : env->observation_size;
}

static void spell_state(const struct plg_text_cell *cell, struct plg_text *out)
{
    const struct plg_episode_call *look = cell->call->data;
    const struct plg_env *env = look->episode.env;
    if (is_gap(cell->call, cell->index))
        return;
    if (env->states)
        add_name(cell, "state_name", out);
    else
        add_vector(json_object_get(cell->row, cell->key), pack(look, state_size(env)), out);
}

static void spell_action(const struct plg_text_cell *cell, struct plg_text *out)
{
    const struct plg_episode_call *look = cell->call->data;
    const struct vector_layout brief = {MOST_ACTIONS, NARROWEST_NUMBER};
    if (is_gap(cell->call, cell->index))
        return;
    if (look->episode.env->actions)
        add_name(cell, "action_name", out);
    else
        add_vector(json_object_get(cell->row, cell->key),
                   look->whole ? pack(look, look->episode.env->action_size) : brief, out);
}

/* Each component's name stands over its numbers. Those without names are s0, s1 and so on. */
static void head_state(const struct plg_episode_call *look, struct plg_text *out)
{
    const struct plg_env *env = look->episode.env;
    const char *const *names = env->legend.states ? env->legend.states : env->legend.observations;
    const struct vector_layout layout = pack(look, state_size(env));
    if (!names && state_size(env) == 1) {
        plg_text_add(out, "state");
        return;
    }
    for (size_t k = 0; k < layout.count; k++) {
        char numbered[24];
        snprintf(numbered, sizeof numbered, "s%zu", k);
        const char *name = names ? names[k] : numbered;
        const size_t length = plg_text_fit(name, layout.width, false);
        plg_text_add(out, "%*s%.*s", layout.width + (k > 0) - (int)plg_text_columns(name, length),
                     "", (int)length, name);
    }
    plg_text_add(out, "%s", layout.count < state_size(env) ? "…" : "");
}

enum column {
    TIME,
    STATE,
    ACTION,
    PROBABILITY,
    REWARD,
    TO_GO,
    BASELINE,
    ADVANTAGE,
    WEIGHT,
    IMPORTANCE,
    OLD_WEIGHT,
    COLUMNS
};

static void choose_columns(const struct plg_episode_report *episode, bool brief,
                           struct plg_text_column *columns)
{
    static const char *const words[COLUMNS][3] = {
        /* The key, the heading, and the heading on a narrow screen. */
        {"t", "t", "t"},
        {"state", "state", "state"},
        {"action", "action", "action"},
        {"probability", "probability", "prob"},
        {"reward", "reward", "reward"},
        {"to_go", "to go", "to go"},
        {"baseline", "baseline", "base"},
        {"advantage", "advantage", "adv"},
        {"weight", "weight", "weight"},
        {"importance", "importance", "imp"},
        {"old_weight", "in g_w", "in g_w"}};
    for (enum column j = 0; j < COLUMNS; j++)
        columns[j] = (struct plg_text_column){.key = words[j][0],
                                              .heading = words[j][1 + brief],
                                              .spell = spell_number,
                                              .right = true,
                                              .hidden = j >= IMPORTANCE && !episode->reweighed};
    columns[OLD_WEIGHT].hidden |= brief && !episode->env->states; /* the pane has it */
    columns[COLUMNS] = (struct plg_text_column){0};
    columns[TIME].spell = spell_time;
    columns[STATE].spell = spell_state;
    columns[ACTION].spell = spell_action;
    columns[STATE].hidden = plg_env_is_bandit(episode->env);
    if (plg_env_is_bandit(episode->env))
        columns[ACTION].heading = "arm";
    if (!episode->env->actions)
        columns[PROBABILITY].heading = brief ? "dens" : "density";
}

/* What the screen leaves for the state, once the other columns have their room. */
static size_t room_for_state(const struct plg_call *call, const struct plg_text_column *columns)
{
    const struct plg_episode_call *look = call->data;
    size_t used = 0;
    for (enum column j = 0; j < COLUMNS; j++) {
        if (columns[j].hidden || (j == STATE && !look->episode.env->states))
            continue;
        size_t widest = strlen(columns[j].heading);
        for (size_t t = look->from; t < look->episode.pull.steps; t++) {
            struct plg_text cell = {0};
            if (is_shown(call, t))
                columns[j].spell(
                    &(struct plg_text_cell){call, plg_get_row(call->result, t), t, columns[j].key},
                    &cell);
            widest = plg_max(widest, width_of(&cell));
            plg_text_free(&cell);
        }
        used += widest + GAP;
    }
    const size_t width = plg_shell_width(call->shell) + (look->episode.env->states ? GAP + 1 : 0);
    return width > used ? width - used : 0;
}

static void lay_out(const struct plg_call *call, bool whole)
{
    struct plg_episode_call *look = call->data;
    const struct plg_env *env = look->episode.env;
    struct plg_text_column columns[COLUMNS + 1];
    look->whole = whole;
    choose_columns(&look->episode, false, columns);
    const size_t wanted = env->states ? 1 : state_size(env) * (NARROWEST_NUMBER + 1) - 1;
    if (!whole && room_for_state(call, columns) < wanted)
        choose_columns(&look->episode, true, columns);
    look->state_width = whole ? 0 : room_for_state(call, columns);
    /* On a screen that is narrower still, these are left out in turn. */
    columns[ADVANTAGE].spare = 1;
    columns[BASELINE].spare = 2;
    columns[STATE].spare = 3;
    struct plg_text heading = {0};
    head_state(look, &heading);
    columns[STATE].heading = plg_text_string(&heading);
    if (whole)
        plg_keep_rows(call, columns);
    else
        plg_render_rows(call, columns, is_shown);
    plg_text_free(&heading);
}

static void print_pulls(const struct plg_call *call)
{
    enum { NAMED = 3 };
    const struct plg_episode_report *episode =
        &((const struct plg_episode_call *)call->data)->episode;
    struct plg_text line = {0};
    plg_text_add(&line, "pulled u furthest:");
    for (size_t i = 0; i < plg_min(episode->pull_count, NAMED); i++) {
        const struct plg_pull *pull = &episode->pulls[i];
        plg_text_add(&line, "%s %zu (", i ? "," : " trajectory", pull->number);
        plg_text_add(&line, "%s", i ? "" : episode->correction != 0 ? "‖g−g_w‖ " : "‖g‖ ");
        add_number(pull->length, &line);
        plg_text_add(&line, ")");
    }
    if (episode->trajectories > 1)
        plg_shell_print(call->shell, PLG_STYLE_PLAIN, plg_text_string(&line));
    plg_text_free(&line);
}

bool plg_spell_episode_note(const struct plg_call *call, size_t index, struct plg_text *out)
{
    const struct plg_episode_call *look = call->data;
    if (index == 0)
        plg_explain_weights(&look->episode, out);
    if (index == 1 && look->episode.reweighed)
        plg_text_add(
            out, "g_w estimates the gradient at an earlier θ, by way of the importance weights.");
    if (index == 2 && look->rows.word == PLG_ROWS_AUTO &&
        gap_time(call) + 2 < look->episode.pull.steps)
        plg_text_add(out, "from=%zu shows the next steps, and rows=all every one.", gap_time(call));
    return out->length > 0;
}

void plg_render_episode(const struct plg_call *call)
{
    lay_out(call, false);
    /* The whole table is dear, and the reply itself keeps it once the handout has been served. */
    if (!call->shell->html)
        lay_out(call, true);
    print_pulls(call);
    for (size_t i = 0; call->shell->html && i < PLG_EPISODE_NOTES; i++) {
        struct plg_text note = {0};
        if (plg_spell_episode_note(call, i, &note))
            plg_shell_print(call->shell, PLG_STYLE_NOTE, plg_text_string(&note));
        plg_text_free(&note);
    }
}
