/* The settings of the Newton family, and their defaults. */
#include <stdio.h>

#include "newton/method.h"

static bool has(const void *params, enum plg_newton_trait trait)
{
    return ((const struct plg_newton_params *)params)->traits & trait;
}

static bool has_eta(const void *params)
{
    return !has(params, PLG_NEWTON_NO_ETA);
}

static bool has_lambda(const void *params)
{
    return !((const struct plg_newton_params *)params)->equations;
}

static bool has_safeguard(const void *params)
{
    return has(params, PLG_NEWTON_SAFEGUARD);
}

static bool has_diagonal(const void *params)
{
    return has(params, PLG_NEWTON_DIAGONAL);
}

static bool has_sampling(const void *params)
{
    return has(params, PLG_NEWTON_SAMPLING);
}

static bool has_schedule(const void *params)
{
    return has(params, PLG_NEWTON_SCHEDULE);
}

static bool has_sketch(const void *params)
{
    return has(params, PLG_NEWTON_SKETCH);
}

static bool has_sketch_size(const void *params)
{
    const enum plg_sketch_kind kind = ((const struct plg_newton_params *)params)->sketch;
    return has(params, PLG_NEWTON_SKETCH_SIZE) &&
           !(has_sketch(params) && kind == PLG_SKETCH_SAMPLE);
}

static bool has_solver(const void *params)
{
    return has(params, PLG_NEWTON_SOLVER);
}

#define FIELD(name) offsetof(struct plg_newton_params, name)

const struct plg_setting plg_newton_settings[] = {
    {.name = "eta",
     .symbol = "η",
     .type = PLG_REAL,
     .flags =
         PLG_SETTING_STEP_SIZE | PLG_SETTING_LOG | PLG_SETTING_ABOVE_MIN | PLG_SETTING_HEADLINE,
     .offset = FIELD(eta),
     .max = 1e150,
     .initial = "1",
     .help = "Step size: 1 for the Newton methods, and 1/L or 1/L_max for the gradient methods.",
     .applies = has_eta},
    {.name = "lambda",
     .symbol = "λ",
     .type = PLG_MIXED,
     .flags = PLG_SETTING_LOG | PLG_SETTING_HEADLINE,
     .offset = FIELD(lambda),
     .max = 1e12,
     .words = PLG_WORDS("1/n", "1/sqrt(n)"),
     .initial = "1/n",
     .help = "Weight of the regulariser ‖w‖²/2.",
     .applies = has_lambda},
    {.name = "preset",
     .type = PLG_CHOICE,
     .offset = FIELD(preset),
     .words = PLG_WORDS("tuned", "analysed"),
     .initial = "tuned",
     .help =
         "analysed is the bare method: no safeguard, constant steps, sampling with replacement."},
    {.name = "safeguard",
     .type = PLG_SWITCH,
     .flags = PLG_SETTING_HEADLINE,
     .offset = FIELD(safeguard),
     .initial = "on",
     .help = "Corrects steps that would overshoot; help on an algorithm says how.",
     .applies = has_safeguard},
    {.name = "diagonal",
     .type = PLG_CHOICE,
     .offset = FIELD(diagonal),
     .words = PLG_WORDS("auto", "on", "off"),
     .initial = "auto",
     .former = "auto",
     .help = "Whether SAN and SANA replace I by a diagonal that follows the curvature. auto does "
             "so when the safeguard is on.",
     .applies = has_diagonal},
    {.name = "sampling",
     .type = PLG_CHOICE,
     .offset = FIELD(sampling),
     .words = PLG_WORDS("shuffle", "uniform"),
     .initial = "shuffle",
     .help = "Every sample once a pass in a fresh order, or independent draws.",
     .applies = has_sampling},
    {.name = "schedule",
     .type = PLG_CHOICE,
     .offset = FIELD(schedule),
     .words = PLG_WORDS("constant", "sqrt"),
     .initial = "sqrt",
     .help = "sqrt makes the step η/√k in pass k.",
     .applies = has_schedule},
    {.name = "sketch",
     .type = PLG_CHOICE,
     .flags = PLG_SETTING_HEADLINE,
     .offset = FIELD(sketch),
     .words = PLG_WORDS(PLG_SKETCH_WORDS),
     .initial = "batch",
     .help = "One equation, the average of several, a batch of them, or Gaussian mixtures of all.",
     .applies = has_sketch},
    {.name = "sketch_size",
     .symbol = "τ",
     .type = PLG_MIXED,
     .flags = PLG_SETTING_WHOLE | PLG_SETTING_LOG | PLG_SETTING_HEADLINE,
     .offset = FIELD(sketch_size),
     .min = 1,
     .max = PLG_MAX_FEATURES,
     .words = PLG_WORDS("auto"),
     .initial = "auto",
     .help = "Equations in a sketch; auto is a quarter of them, up to 100, and 50 for tcs.",
     .applies = has_sketch_size},
    {.name = "solver",
     .type = PLG_CHOICE,
     .offset = FIELD(solver),
     .words = PLG_WORDS("auto", "direct", "cg"),
     .initial = "auto",
     .help = "How the Newton system is solved; auto is direct up to 1000 features.",
     .applies = has_solver},
    {.name = "update_size",
     .type = PLG_AMOUNT,
     .flags = PLG_SETTING_ABOVE_MIN,
     .offset = FIELD(update_size),
     .max = 1e9,
     .words = PLG_WORDS("passes", "steps"),
     .initial = "1",
     .help = "How much one update does; 1step shows single samples."},
    {.name = "theta",
     .symbol = "θ",
     .type = PLG_LIST,
     .flags = PLG_SETTING_START,
     .offset = FIELD(theta),
     .min = -1e30,
     .max = 1e30,
     .words = PLG_WORDS("auto", "zero", "random"),
     .initial = "auto",
     .help = "The starting w; one number fills it. auto is zero, or a system's customary start. "
             "theta=FILE.npy reads weights as `export` writes them."},
    {0},
};

double plg_newton_lambda(const struct plg_problem *problem, struct plg_mixed setting)
{
    const double n = (double)problem->n;
    if (problem->equations)
        return 0;
    return setting.word == PLG_NO_WORD ? setting.number : setting.word == 0 ? 1 / n : 1 / sqrt(n);
}

/* A bad λ is reported when the solver starts. */
static double typed_lambda(const struct plg_problem *problem, const struct plg_config *typed)
{
    struct plg_arena arena = {0};
    struct plg_newton_params params = {0};
    struct plg_error ignored;
    plg_settings_read(plg_newton_settings, typed, &arena, &params, &ignored);
    plg_arena_free(&arena);
    return plg_newton_lambda(problem, params.lambda);
}

void plg_newton_defaults(const struct plg_task *task, const struct plg_algorithm *algorithm,
                         const struct plg_config *typed, struct plg_config *config)
{
    struct plg_problem *problem = task->model;
    const struct plg_newton_method *method = algorithm->method;
    plg_config_layer(config, "budget=100passes target=1e-6");
    plg_config_layer(config, algorithm->defaults);
    if (problem->equations)
        plg_config_layer(config, "schedule=constant budget=300passes");
    if (plg_config_is(typed, "preset", "analysed"))
        plg_config_layer(config, "safeguard=off sampling=uniform schedule=constant");
    if (!method->eta)
        return;
    const double eta = method->eta(problem, problem->loss.C * typed_lambda(problem, typed));
    char rounded[32];
    snprintf(rounded, sizeof rounded, "%.3g", eta < 1e150 ? eta : 1);
    plg_config_set(config, "eta", rounded);
}
