#include "env/formula/task.h"

#include <math.h>
#include <string.h>

#include "env/external/scalar.h"
#include "formula/examples.h"

enum { TIME, REWARD, DONE };

static const struct plg_given given[] = {
    [TIME] = {"t", PLG_FROM_DIALECT, PLG_A_NUMBER, false},
    [REWARD] = {"reward", PLG_FROM_ASSIGNMENT, PLG_A_NUMBER, true},
    [DONE] = {"done", PLG_FROM_ASSIGNMENT, PLG_A_NUMBER, false},
    {0},
};

const struct plg_dialect plg_task_dialect = {
    .noun = "a task",
    .lines = PLG_LINE_ASSIGN | PLG_LINE_IF | PLG_LINE_REPEAT | PLG_LINE_DRAW | PLG_LINE_PARAM |
             PLG_LINE_DEFAULT | PLG_LINE_STATE | PLG_LINE_ACTION | PLG_LINE_OBSERVE,
    .functions = PLG_ARITHMETIC | PLG_RANDOM,
    .given = given,
    .unrolled = true,
};

enum {
    MOST_INPUTS = PLG_TASK_MAX_STATES + PLG_TASK_MAX_ACTIONS + PLG_TASK_MAX_DRAWS,
    MOST_OUTPUTS = PLG_TASK_MAX_STATES + PLG_TASK_MAX_OBSERVATIONS + 2,
    MOST_CHOICES = 64
};

static enum plg_status run(const struct plg_env *env, const struct plg_program *program,
                           size_t draws, const struct plg_lanes *lanes, struct plg_error *error)
{
    const struct plg_formula_task *task = env->data;
    const float *inputs[MOST_INPUTS], **input = inputs;
    float *outputs[MOST_OUTPUTS], **output = outputs;
    for (size_t k = 0; k < env->state_size; k++)
        *input++ = *output++ = lanes->state + k * lanes->stride;
    for (size_t k = 0; k < env->action_size; k++)
        *input++ = lanes->action + k * lanes->stride;
    for (size_t k = 0; k < draws; k++)
        *input++ = &lanes->noise[k * lanes->stride].real;
    for (size_t k = 0; k < env->observation_size; k++)
        *output++ = lanes->observation + k * lanes->stride;
    output[0] = lanes->reward;
    output[1] = (float *)lanes->ended;
    const struct plg_line *line = program->run(
        program, &(struct plg_program_call){lanes->count, (float)lanes->time, inputs, outputs});
    if (line)
        return PLG_FORMULA_FAIL(task->formula, line->at, error, PLG_DIVERGED,
                                "%s is not finite at step %u", line->name ? line->name : "this",
                                lanes->time);
    return PLG_OK;
}

static enum plg_status reset(const struct plg_env *env, const struct plg_lanes *lanes,
                             struct plg_error *error)
{
    const struct plg_formula_task *task = env->data;
    return run(env, &task->reset, env->reset_noise, lanes, error);
}

static enum plg_status step(const struct plg_env *env, const struct plg_lanes *lanes,
                            struct plg_error *error)
{
    const struct plg_formula_task *task = env->data;
    return run(env, &task->step, env->step_noise, lanes, error);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `line` is declared here */
#define EACH_LINE(line, formula, wanted)                                          \
    for (const struct plg_line *line = (formula)->lines; line; line = line->next) \
        if (line->kind == (wanted))
/* NOLINTEND(bugprone-macro-parentheses) */

static enum plg_status count_lines(const struct plg_formula *formula, enum plg_line_kind kind,
                                   size_t most, const char *what, size_t *count,
                                   struct plg_error *error)
{
    *count = 0;
    EACH_LINE(line, formula, kind)
    {
        if (++*count > most)
            return PLG_FORMULA_FAIL(formula, line->at, error, PLG_TOO_LARGE,
                                    "a task may have at most %zu %s", most, what);
    }
    return PLG_OK;
}

static enum plg_status find_sizes(const struct plg_formula *formula, struct plg_env *env,
                                  struct plg_error *error)
{
    PLG_TRY(count_lines(formula, PLG_LINE_STATE, PLG_TASK_MAX_STATES, "states", &env->state_size,
                        error));
    PLG_TRY(count_lines(formula, PLG_LINE_ACTION, PLG_TASK_MAX_ACTIONS, "actions",
                        &env->action_size, error));
    PLG_TRY(count_lines(formula, PLG_LINE_OBSERVE, PLG_TASK_MAX_OBSERVATIONS, "observations",
                        &env->observation_size, error));
    if (env->observation_size == 0) /* with no state either, it sees a constant */
        env->observation_size = env->state_size ? env->state_size : 1;
    if (env->action_size == 0)
        return PLG_FAIL(error, PLG_INVALID,
                        "%.200s: a task needs an action, as in `action push in [-1, 1]`",
                        formula->path);
    const struct plg_symbol *reward = &formula->symbols[REWARD];
    if (!reward->line)
        return PLG_FAIL(error, PLG_INVALID, "%.200s: a task needs a line `reward = …`",
                        formula->path);
    if (!reward->certain)
        return PLG_FORMULA_FAIL(formula, reward->line->at, error, PLG_INVALID,
                                "reward must have a value on every path, and not only here");
    EACH_LINE(line, formula, PLG_LINE_ACTION)
    {
        for (const struct plg_node *value = line->value; line->choice && value; value = value->next)
            env->actions++;
        if (line->choice && (env->action_size > 1 || env->actions > MOST_CHOICES))
            return PLG_FORMULA_FAIL(formula, line->at, error, PLG_INVALID,
                                    "a choice must be the only action, with at most %d values",
                                    MOST_CHOICES);
    }
    return PLG_OK;
}

static plg_value affine(struct plg_compiler *c, double offset, double slope, plg_value x)
{
    return plg_compute(c, PLG_OP_ADD, plg_constant(c, offset),
                       plg_compute(c, PLG_OP_MULTIPLY, plg_constant(c, slope), x, 0), 0);
}

/* The action in the task's own units, from what the policy drew. Fills in a continuous one's range,
 * and the values that the line lists. */
static plg_value compile_action(struct plg_compiler *c, const struct plg_line *line,
                                plg_value drawn, struct plg_action_range *range,
                                double values[MOST_CHOICES])
{
    size_t count = 0;
    bool even = true;
    for (const struct plg_node *node = line->value; node; node = node->next, count++) {
        plg_is_constant(c, plg_compile(c, node), &values[count]);
        if (!(fabs(values[count]) < 1e30))
            plg_compiler_refuse(c, PLG_INVALID, "this must be a number between -1e30 and 1e30");
        even &= values[count] == floor(values[count]) &&
                values[count] == values[0] + (double)count * (values[1] - values[0]);
    }
    if (!line->choice && !(values[0] <= values[1]))
        plg_compiler_refuse(c, PLG_INVALID, "a range is [low, high], with the lower end first");
    if (!line->choice) {
        *range = (struct plg_action_range){(values[0] + values[1]) / 2, (values[1] - values[0]) / 2,
                                           values[0], values[1]};
        return affine(c, range->centre, range->half_width,
                      plg_compute(c, PLG_OP_CLIP, drawn, plg_constant(c, -1), plg_constant(c, 1)));
    }
    if (even)
        return affine(c, values[0], values[1] - values[0], drawn);
    plg_value chosen = plg_constant(c, values[0]);
    for (size_t k = 1; k < count; k++)
        chosen = plg_compute(c, PLG_OP_IF,
                             plg_compute(c, PLG_OP_EQUAL, drawn, plg_constant(c, (double)k), 0),
                             plg_constant(c, values[k]), chosen);
    return chosen;
}

static const char *describe_choices(size_t count, const double *values, struct plg_arena *arena)
{
    struct plg_text json = {0};
    plg_text_add(&json, "{\"action\": {\"values\": [");
    for (size_t k = 0; k < count; k++)
        plg_text_add(&json, "%s%s", k ? ", " : "", plg_number_format(values[k]).text);
    plg_text_add(&json, "]}}");
    const char *kept = plg_arena_string(arena, plg_text_string(&json));
    plg_text_free(&json);
    return kept;
}

/* Adds the states as they now are, and the observations of them. Returns the end of the list. */
static plg_value *list_outputs(struct plg_compiler *c, const struct plg_env *env, plg_value *out)
{
    plg_value *const states = out;
    EACH_LINE(line, c->formula, PLG_LINE_STATE)
    {
        *out++ = c->of_symbol[line->symbol->index];
    }
    plg_value *const observations = out;
    EACH_LINE(line, c->formula, PLG_LINE_OBSERVE)
    {
        *out = plg_compile(c, line->value);
        plg_compiler_check(c, *out++, line);
    }
    for (size_t k = (size_t)(out - observations); k < env->observation_size; k++)
        *out++ = states + k < observations ? states[k] : 0;
    return out;
}

static enum plg_status finish(struct plg_compiler *c, const struct plg_env *env,
                              const plg_value *outputs, size_t count, struct plg_arena *arena,
                              struct plg_program *program, size_t *draws, struct plg_error *error)
{
    const size_t first_draw = env->state_size + env->action_size;
    if (c->noise_row > first_draw + PLG_TASK_MAX_DRAWS)
        return PLG_FAIL(error, PLG_TOO_LARGE, "%.200s: a step may draw at most %d random numbers",
                        c->formula->path, PLG_TASK_MAX_DRAWS);
    PLG_TRY(plg_compiler_finish(c, outputs, count, arena, program, error));
    const size_t rows = plg_program_rows(program);
    *draws = rows > first_draw ? rows - first_draw : 0;
    return PLG_OK;
}

static enum plg_status compile_reset(struct plg_compiler *c, struct plg_env *env,
                                     struct plg_formula_task *task, struct plg_arena *arena,
                                     struct plg_error *error)
{
    plg_value outputs[MOST_OUTPUTS];
    c->noise_row = env->state_size + env->action_size;
    EACH_LINE(line, c->formula, PLG_LINE_STATE)
    {
        c->of_symbol[line->symbol->index] = plg_compile(c, line->value);
        plg_compiler_check(c, c->of_symbol[line->symbol->index], line);
    }
    const size_t count = (size_t)(list_outputs(c, env, outputs) - outputs);
    return finish(c, env, outputs, count, arena, &task->reset, &env->reset_noise, error);
}

static enum plg_status compile_step(struct plg_compiler *c, struct plg_env *env,
                                    struct plg_formula_task *task, struct plg_arena *arena,
                                    struct plg_error *error)
{
    plg_value outputs[MOST_OUTPUTS], *value = c->of_symbol;
    struct plg_action_range *range = task->action_ranges;
    env->action_ranges = env->actions ? NULL : range;
    double listed[MOST_CHOICES] = {0};
    size_t row = 0;
    EACH_LINE(line, c->formula, PLG_LINE_STATE)
    {
        value[line->symbol->index] = value[line->symbol->next->index] = plg_input(c, row++);
    }
    EACH_LINE(line, c->formula, PLG_LINE_ACTION)
    {
        value[line->symbol->index] = compile_action(c, line, plg_input(c, row++), range++, listed);
    }
    env->spaces = env->actions ? describe_choices(env->actions, listed, arena) : NULL;
    c->noise_row = row;
    value[TIME] = plg_compute(c, PLG_OP_TIME, 0, 0, 0);
    plg_compile_lines(c, c->formula->lines);

    EACH_LINE(line, c->formula, PLG_LINE_STATE)
    {
        value[line->symbol->index] = value[line->symbol->next->index];
    }
    value[TIME] = affine(c, 1, 1, value[TIME]);
    plg_value *end = list_outputs(c, env, outputs);
    *end++ = value[REWARD];
    *end++ = plg_compute(c, PLG_OP_FLAG, value[DONE], 0, 0);
    return finish(c, env, outputs, (size_t)(end - outputs), arena, &task->step, &env->step_noise,
                  error);
}

/* What never moves is scenery, and what follows the action is shown as that. */
static enum plg_status compile_drawing(struct plg_compiler *c, const struct plg_env *env,
                                       struct plg_formula_task *task, struct plg_arena *arena,
                                       struct plg_error *error)
{
    plg_value outputs[PLG_MAX_SHAPES * PLG_OUTPUTS_OF_A_SHAPE], *out = outputs;
    const uint64_t states = ((uint64_t)1 << env->state_size) - 1;
    const uint64_t actions = (((uint64_t)1 << env->action_size) - 1) << env->state_size;
    for (size_t k = 0; k < c->shape_count; k++) {
        const struct plg_drawn_shape *shape = &c->shapes[k];
        uint64_t rows = plg_rows_behind(c, *out++ = shape->drawn);
        for (size_t i = 0; i < PLG_MAX_OPERANDS; i++)
            rows |= plg_rows_behind(c, *out++ = shape->operands[i]);
        const enum plg_role moving =
            shape->operation == PLG_OP_LINE ? PLG_ROLE_LIMB : PLG_ROLE_BODY;
        task->shapes[task->shape_count++] =
            (struct plg_task_shape){shape->operation, rows & actions  ? PLG_ROLE_ACTION
                                                      : rows & states ? moving
                                                                      : PLG_ROLE_SCENERY};
    }
    return plg_compiler_finish(c, outputs, (size_t)(out - outputs), arena, &task->draw, error);
}

static enum plg_status compile(struct plg_task *task, const double *params, struct plg_arena *work,
                               struct plg_error *error)
{
    struct plg_arena *arena = &task->arena;
    struct plg_env *env = PLG_NEW(arena, struct plg_env, 1);
    struct plg_formula_task *own = PLG_NEW(arena, struct plg_formula_task, 1);
    struct plg_compiler *of_reset = plg_compiler_alloc(task->formula, params, work);
    struct plg_compiler *of_step = plg_compiler_alloc(task->formula, params, work);
    PLG_TRY(plg_arena_check(arena, "the task", error));
    PLG_TRY(plg_arena_check(work, "the task", error));
    *env =
        (struct plg_env){.reset = reset, .step = step, .draw = plg_draw_formula_task, .data = own};
    const struct plg_symbol *dt = plg_formula_symbol(task->formula, "dt");
    own->formula = task->formula;
    own->step_time = dt && dt->origin == PLG_FROM_PARAM ? plg_param_value(dt, params) : 0.05;
    own->step_time = fmin(fmax(own->step_time, 0.002), 1);
    PLG_TRY(find_sizes(task->formula, env, error));
    PLG_TRY(compile_reset(of_reset, env, own, arena, error));
    PLG_TRY(compile_step(of_step, env, own, arena, error));
    PLG_TRY(compile_drawing(of_step, env, own, arena, error));
    plg_task_fill_legend(of_step, env, arena);
    task->model = env;
    return plg_arena_check(arena, "the task", error);
}

static enum plg_status open_task(struct plg_task *task, const void *options,
                                 const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    struct plg_arena scratch = {0};
    const enum plg_status status = compile(task, options, &scratch, error);
    plg_arena_free(&scratch);
    EACH_LINE(line, task->formula, PLG_LINE_DEFAULT)
    {
        if (plg_name_equals(line->name, "algo")) /* the algorithm's family reads the others */
            plg_config_set(&task->defaults, "algo", line->text);
    }
    return status;
}

static enum plg_status declare(struct plg_task *task, struct plg_task_type *type,
                               struct plg_error *error)
{
    const char *text;
    PLG_TRY(plg_formula_text(&task->files, task->path, &text, error));
    PLG_TRY(plg_formula_read(&plg_task_dialect, task->path, text, &task->formula, error));
    type->options = task->formula->params;
    return PLG_OK;
}

const struct plg_task_type plg_task_formula = {
    .name = "task",
    .summary = "A task of your own, written as equations",
    .help = "The file declares params, states and actions, and then gives the next states and the "
            "reward. Each param is an option of the task. `help windy` shows an example, and "
            "polgrad-formulas(7) teaches the language.",
    .file = PLG_FILE_REQUIRED,
    .extensions = PLG_WORDS(PLG_TASK_EXTENSION),
    .options_size = PLG_FORMULA_MAX_PARAMS * sizeof(double),
    .defaults = PLG_SCALAR_DEFAULTS,
    .declare = declare,
    .open = open_task,
};
