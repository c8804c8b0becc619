#include "view/policy_map.h"

#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "base/vector.h"

enum { MOST_KEYED_ACTIONS = 6, MOST_LISTED_NAMES = 12 };

/* Names */

struct name {
    char text[64];
};

static struct name component_name(const char *const *names, char letter, size_t k)
{
    struct name name;
    if (names)
        snprintf(name.text, sizeof name.text, "%s", names[k]);
    else
        snprintf(name.text, sizeof name.text, "%c%zu", letter, k);
    return name;
}

/* "cos1" is of the angle "angle1", and "cos(x)" of "x". Any other name gives an empty one. */
static struct name angle_name(const struct plg_env *env, size_t k)
{
    const struct name own = component_name(env->legend.observations, 's', k);
    struct name name = {""};
    if (!plg_name_starts_with(own.text, "cos") && !plg_name_starts_with(own.text, "sin"))
        return name;
    const char *rest = own.text + strlen("cos");
    const int length = (int)strlen(rest);
    if (*rest == '(' && rest[length - 1] == ')')
        snprintf(name.text, sizeof name.text, "%.*s", length - 2, rest + 1);
    else
        snprintf(name.text, sizeof name.text, "angle%.50s", rest);
    return name;
}

static struct name axis_name(const struct plg_env *env, const struct plg_map_axis *axis)
{
    if (env->states)
        return (struct name){"state"};
    if (!axis->is_angle)
        return component_name(env->legend.observations, 's', axis->index);
    struct name name = angle_name(env, axis->index);
    if (!*name.text)
        snprintf(name.text, sizeof name.text, "angle of s%zu, s%zu", axis->index, axis->index + 1);
    return name;
}

static struct name choice_name(const struct plg_env *env, size_t a)
{
    struct name name;
    if (env->legend.actions)
        snprintf(name.text, sizeof name.text, "%.16s", env->legend.actions[a]);
    else
        snprintf(name.text, sizeof name.text, "action %zu", a);
    return name;
}

/* Whether the word stands in the text as a whole name, as angle does in "4*angle". */
static bool mentions(const char *text, const char *word)
{
    static const char LETTERS[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789";
    for (const char *at = text; *word && (at = strstr(at, word)); at++)
        if ((at == text || !strchr(LETTERS, at[-1])) && strspn(at, LETTERS) == strlen(word))
            return true;
    return false;
}

/* A component goes by its number, by its name, or else by a name in its formula. */
static bool find_observation(const struct plg_env *env, const char *word, size_t *index)
{
    const char *const *names = env->legend.observations;
    for (int loosely = 0; loosely <= 1; loosely++)
        for (*index = 0; *index < env->observation_size; ++*index) {
            const struct name numbered = component_name(NULL, 's', *index);
            if (loosely ? names && mentions(names[*index], word)
                        : plg_name_equals(word, numbered.text) ||
                              strcmp(word, numbered.text + 1) == 0 ||
                              (names && plg_name_equals(word, names[*index])) ||
                              (*word && plg_name_equals(word, angle_name(env, *index).text)))
                return true;
        }
    return false;
}

static bool find_action(const struct plg_env *env, const char *word, size_t *index)
{
    for (*index = 0; !env->actions && *index < env->action_size; ++*index)
        if (plg_name_equals(word, component_name(NULL, 'a', *index).text) ||
            plg_name_equals(word, component_name(env->legend.actions, 'a', *index).text))
            return true;
    return false;
}

static void list_names(const char *const *names, char letter, size_t count, struct plg_text *out)
{
    for (size_t k = 0; k < count; k++)
        if (count <= MOST_LISTED_NAMES || k < 2 || k + 1 == count)
            plg_text_add(out, "%s%s",
                         k == 0                               ? ""
                         : k > 1 && count > MOST_LISTED_NAMES ? " … "
                                                              : ", ",
                         component_name(names, letter, k).text);
}

static enum plg_status refuse_axis(const struct plg_env *env, const char *word,
                                   struct plg_error *error)
{
    struct plg_text names = {0};
    list_names(env->legend.observations, 's', env->observation_size, &names);
    if (!env->actions && env->action_size > 1) {
        plg_text_add(&names, ", and one of the actions ");
        list_names(env->legend.actions, 'a', env->action_size, &names);
    }
    plg_error_set(error, PLG_INVALID, "axes= cannot use '%.40s'; it takes one or two of %s", word,
                  plg_text_string(&names));
    plg_text_free(&names);
    return PLG_INVALID;
}

enum plg_status plg_map_choice_parse(const struct plg_solver *solver, const char *text,
                                     struct plg_map_choice *choice, struct plg_error *error)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    *choice = (struct plg_map_choice){0};
    if (!setup || setup->env->states)
        return PLG_FAIL(error, PLG_INVALID,
                        "axes= is for the policy pane on a task whose states are vectors");
    for (size_t count = 0; text; text = strchr(text, ',') ? strchr(text, ',') + 1 : NULL) {
        struct name word;
        size_t index;
        snprintf(word.text, sizeof word.text, "%.*s", (int)strcspn(text, ","), text);
        if (count < 2 && find_observation(setup->env, word.text, &index)) {
            choice->across = count++ == 0 ? index : choice->across;
            choice->up = index;
            choice->chosen = true;
        } else if (find_action(setup->env, word.text, &index)) {
            choice->action = index;
        } else {
            return refuse_axis(setup->env, word.text, error);
        }
    }
    return PLG_OK;
}

enum plg_status plg_policy_map_compute(const struct plg_solver *solver, const struct plg_work *work,
                                       struct plg_arena *arena, void **result,
                                       struct plg_error *error)
{
    const struct plg_map_choice *choice = *result;
    struct plg_policy_map *map = *result = PLG_NEW(arena, struct plg_policy_map, 1);
    PLG_TRY(plg_arena_check(arena, "the policy's pane", error));
    struct plg_arena scratch = {0};
    struct plg_subject subject;
    enum plg_status status = plg_subject_open(solver, NULL, &scratch, &subject, error);
    if (status == PLG_OK)
        status = plg_policy_map_make(&subject, *choice, work, arena, map, error);
    plg_arena_free(&scratch);
    return status;
}

/* Drawing */

static struct plg_axis figure_axis(const struct plg_scene *scene, const struct plg_env *env,
                                   const struct plg_map_axis *axis)
{
    return (struct plg_axis){.label =
                                 plg_arena_string(&scene->page->arena, axis_name(env, axis).text),
                             .whole = env->states,
                             .fixed = true,
                             .min = axis->low,
                             .max = axis->high};
}

static void draw_along_line(const struct plg_env *env, const struct plg_policy_map *map,
                            struct plg_figure *figure)
{
    struct plg_layer *band =
        env->actions ? NULL : plg_figure_add(figure, PLG_BAND, plg_series_pen(0), "± σ");
    double lowest = env->actions ? 0 : INFINITY;
    for (size_t a = 0; a < plg_min(plg_max(env->actions, 1), PLG_SERIES_COLOURS); a++) {
        struct plg_layer *line = plg_figure_add(figure, PLG_LINE, plg_series_pen(a),
                                                env->actions ? choice_name(env, a).text : "mean");
        for (size_t i = 0; i < PLG_MAP_COLUMNS; i++) {
            const struct plg_map_cell *cell = &map->cells[0][i];
            const double x = plg_map_middle(&map->axes[0], i, PLG_MAP_COLUMNS);
            plg_layer_point(
                line, x, env->actions ? map->probabilities[a * PLG_MAP_COLUMNS + i] : cell->action);
            plg_layer_add(band, (struct plg_datum){.x = x, .y = cell->low, .y2 = cell->high});
            lowest = fmin(lowest, cell->low);
        }
    }
    if (env->actions)
        figure->y.max = 1;
    struct plg_layer *visits =
        plg_figure_add(figure, PLG_POINTS, (struct plg_pen){.thin = true}, "visited");
    for (size_t i = 0; i < map->visit_count; i++)
        plg_layer_point(visits, map->visits[i][0], lowest);
}

/* The colours span all that the policy could do, so that a faint preference looks faint. */
static struct plg_range heat_limits(const struct plg_env *env, const struct plg_policy_map *map)
{
    const struct plg_action_range *range =
        env->action_ranges ? &env->action_ranges[map->action] : NULL;
    if (env->actions)
        return (struct plg_range){0, env->actions == 2 ? 1 : (double)env->actions - 1};
    if (range && isfinite(range->high - range->low))
        return (struct plg_range){range->low, range->high};
    double largest = env->legend.action_limit;
    for (size_t row = 0; row < PLG_MAP_ROWS; row++)
        for (const struct plg_map_cell *cell = map->cells[row];
             cell < map->cells[row] + PLG_MAP_COLUMNS; cell++)
            largest = fmax(largest, fmaxf(fabsf(cell->low), fabsf(cell->high)));
    return (struct plg_range){-largest, largest};
}

static double heat_of(const struct plg_env *env, const struct plg_map_cell *cell)
{
    if (env->actions != 2)
        return cell->action;
    return cell->action > 0 ? cell->probability : 1 - cell->probability;
}

/* Gives a layer for each of a few actions, or else one of heat. Returns how many. */
static size_t add_key(const struct plg_env *env, const struct plg_policy_map *map,
                      struct plg_layer **layers, struct plg_figure *figure)
{
    if (env->actions > 2 && env->actions <= MOST_KEYED_ACTIONS) {
        for (size_t a = 0; a < env->actions; a++) {
            const double share = (double)a / (double)(env->actions - 1);
            const struct plg_pen pen = {.colour = plg_heat_colour(0.1 + 0.7 * share)};
            layers[a] = plg_figure_add(figure, PLG_BOXES, pen, choice_name(env, a).text);
        }
        return env->actions;
    }
    struct plg_text label = {0};
    if (env->actions == 2)
        plg_text_add(&label, "P(%s)", choice_name(env, 1).text);
    else
        plg_text_add(&label, "%s",
                     env->actions ? "action"
                                  : component_name(env->legend.actions, 'a', map->action).text);
    layers[0] = plg_figure_add(figure, PLG_HEAT, (struct plg_pen){0}, plg_text_string(&label));
    plg_text_free(&label);
    const struct plg_range limits = heat_limits(env, map);
    plg_layer_add(layers[0], (struct plg_datum){NAN, NAN, NAN, NAN, limits.low, NULL});
    plg_layer_add(layers[0], (struct plg_datum){NAN, NAN, NAN, NAN, limits.high, NULL});
    return 1;
}

static double edge(const struct plg_map_axis *axis, size_t cell, size_t count)
{
    return axis->low + (axis->high - axis->low) * (double)cell / (double)count;
}

static void draw_over_plane(const struct plg_scene *scene, const struct plg_env *env,
                            const struct plg_policy_map *map, struct plg_figure *figure)
{
    /* In text, a cell that is less than a line high would not be drawn. */
    const bool fine = plg_scene_is_fine(scene);
    const size_t rows = fine ? PLG_MAP_ROWS : (size_t)fmax(fmin(scene->lines - 3, PLG_MAP_ROWS), 1);
    struct plg_layer *layers[MOST_KEYED_ACTIONS];
    const size_t layer_count = add_key(env, map, layers, figure);
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < PLG_MAP_COLUMNS; i++) {
            const struct plg_map_cell *cell =
                &map->cells[(2 * row + 1) * PLG_MAP_ROWS / (2 * rows)][i];
            plg_layer_add(layers[layer_count > 1 ? (size_t)cell->action : 0],
                          (struct plg_datum){edge(&map->axes[0], i, PLG_MAP_COLUMNS),
                                             edge(&map->axes[1], row, rows),
                                             edge(&map->axes[0], i + 1, PLG_MAP_COLUMNS),
                                             edge(&map->axes[1], row + 1, rows), heat_of(env, cell),
                                             NULL});
        }
    /* Text picks black or white for each cell. In a picture, red shows on every colour of heat. */
    const struct plg_pen dots = {.colour = fine ? PLG_RED : PLG_INK, .thin = true};
    struct plg_layer *visits = plg_figure_add(figure, PLG_POINTS, dots, "visited");
    const size_t most = fine ? PLG_MAP_VISITS : plg_max((size_t)scene->columns * rows / 3, 1);
    for (size_t i = 0; i < map->visit_count; i += (map->visit_count + most - 1) / most)
        plg_layer_point(visits, map->visits[i][0], map->visits[i][1]);
    figure->y = figure_axis(scene, env, &map->axes[1]);
}

/* A map of the likeliest action looks as firm for a coin toss as for a certainty, so this is said.
 */
static double mean_probability(const struct plg_policy_map *map)
{
    double sum = 0;
    for (size_t row = 0; row < PLG_MAP_ROWS; row++)
        for (size_t i = 0; i < PLG_MAP_COLUMNS; i++)
            sum += map->cells[row][i].probability;
    return sum / (PLG_MAP_ROWS * PLG_MAP_COLUMNS);
}

static void add_title(const struct plg_env *env, const struct plg_policy_map *map,
                      struct plg_figure *figure)
{
    if (!env->actions && map->axis_count == 1)
        plg_text_add(&figure->title, ": %s",
                     component_name(env->legend.actions, 'a', map->action).text);
    else if (!env->actions)
        plg_text_add(&figure->title, ": mean action");
    else if (env->actions > 2 && map->axis_count > 1)
        plg_text_add(&figure->title, ": likeliest action, mean P %.2f", mean_probability(map));
    if (map->is_slice)
        plg_text_add(&figure->note, "other components at their medians");
}

void plg_policy_map_draw(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct plg_solver *solver = scene->run->solver;
    const struct plg_env *env = plg_setup_of(solver)->env;
    const char *axes = plg_config_get(plg_view_chosen(scene->view), "axes");
    struct plg_map_choice choice;
    struct plg_error ignored;
    /* Axes that were chosen on another task may mean nothing on this one. */
    if (!axes || plg_map_choice_parse(solver, axes, &choice, &ignored) != PLG_OK) {
        axes = "";
        choice = (struct plg_map_choice){0};
    }
    const struct plg_policy_map *map =
        plg_scene_answer(scene, scene->update, (uint32_t)plg_hash(axes, strlen(axes)), &choice,
                         sizeof choice, figure);
    plg_text_add(&figure->title, "π");
    if (!map)
        return;
    add_title(env, map, figure);
    figure->x = figure_axis(scene, env, &map->axes[0]);
    if (map->axis_count > 1)
        draw_over_plane(scene, env, map, figure);
    else
        draw_along_line(env, map, figure);
}
