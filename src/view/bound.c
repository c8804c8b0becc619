/* The `bound` pane: a theorem's right side, over the quantity that it bounds. */
#include "view/bound.h"

#include <math.h>

#include "view/kept_report.h"

struct bound_question {
    const struct plg_theorem *theorem;
    size_t seeds;
};

struct bound_pane {
    struct plg_kept_report kept; /* first, since plg_kept_report_set() looks for it there */
    struct bound_question asked;
};

void plg_view_show_bound(struct plg_view *view, const struct plg_run *run, uint32_t update,
                         const struct plg_bound_curve *curve)
{
    struct bound_pane *state = plg_view_state(view, &plg_pane_bound);
    state->asked =
        (struct bound_question){curve->theorem, curve->seeds > 1 ? curve->seeds : PLG_BOUND_SEEDS};
    plg_kept_report_set(view, &plg_pane_bound, "bound", run, update, curve, sizeof *curve);
}

static bool applies(const struct plg_solver *solver)
{
    const struct plg_theorem *theorem;
    struct plg_error error;
    return (!plg_setup_of(solver) || plg_solver_has_model(solver)) &&
           plg_theorem_find(solver, NULL, &theorem, &error) == PLG_OK;
}

static enum plg_status compute(struct plg_replay *replay, uint32_t variant,
                               const struct plg_work *work, struct plg_arena *arena, void **result,
                               struct plg_error *error)
{
    (void)variant;
    const struct bound_question *question = *result;
    struct plg_bound_report *report = PLG_NEW(arena, struct plg_bound_report, 1);
    PLG_TRY(plg_arena_check(arena, "the pane", error));
    const struct plg_theorem *theorem;
    PLG_TRY(plg_theorem_find(replay->solver, question->theorem->name, &theorem, error));
    struct plg_arena scratch = {0};
    struct plg_subject subject;
    enum plg_status status = plg_subject_open(replay->solver, NULL, &scratch, &subject, error);
    if (status == PLG_OK) {
        struct plg_finding finding = plg_finding_open(theorem, &subject);
        status = plg_run_bound(replay->run, &finding, question->seeds, report, work, error);
    }
    if (status == PLG_DIVERGED)
        plg_error_prefix(error, "It does not apply: ");
    plg_arena_free(&scratch);
    *result = &report->curve;
    return status;
}

/* The theorem that `bound` last showed, if it suits this run. */
static struct bound_question question_of(const struct plg_scene *scene)
{
    struct bound_question question = ((const struct bound_pane *)scene->state)->asked;
    struct plg_error error;
    if (!question.theorem || !question.theorem->suits(scene->run->solver)) {
        question.seeds = PLG_BOUND_SEEDS;
        plg_theorem_find(scene->run->solver, NULL, &question.theorem, &error);
    }
    return question;
}

static uint32_t variant_of(struct bound_question question)
{
    uint32_t index = 0;
    while (plg_theorems[index] && plg_theorems[index] != question.theorem)
        index++;
    return index | (uint32_t)question.seeds << 8;
}

static void add_curves(const struct plg_scene *scene, const struct plg_bound_curve *curve,
                       struct plg_figure *figure)
{
    const struct plg_theorem *theorem = curve->theorem;
    struct plg_scene alone = *scene;
    alone.run_count = 1;
    alone.runs[0] = scene->run;
    const struct plg_column unit = plg_scene_axis(&alone, figure);
    const struct plg_pen own = scene->pens[scene->run_count - 1];
    const struct plg_pen dashes = {.dash = PLG_DASHED};
    const struct plg_pen dots = {.colour = PLG_GREY, .dash = PLG_DOTTED};
    const struct plg_bound_point *last = &curve->points[curve->count - 1];
    /* It goes first, so that a curve which shares its cells keeps its own colour. */
    if (last->right > curve->ceiling)
        plg_layer_point(plg_figure_add(figure, PLG_LEVELS, dots, "worst possible"), 0,
                        curve->ceiling);
    struct plg_layer *right = plg_figure_add(figure, PLG_LINE, dashes, "bound");
    struct plg_layer *left = plg_figure_add(figure, PLG_LINE, own, theorem->left);
    for (const struct plg_bound_point *point = curve->points; point <= last; point++) {
        const double x = plg_run_value(scene->run, unit, point->update);
        plg_layer_point(right, x, point->right);
        plg_layer_point(left, x, point->left);
    }
    if (scene->medium != PLG_IN_PICTURE) {
        plg_layer_read(right, last->right);
        plg_layer_read(left, last->left);
    }
}

static void draw(const struct plg_scene *scene, struct plg_figure *figure)
{
    const struct bound_question question = question_of(scene);
    const struct plg_bound_curve *curve = plg_scene_kept_report(scene, &plg_pane_bound);
    if (!curve && scene->update == 0)
        plg_text_add(&figure->message, "after the first update");
    else if (!curve)
        curve = plg_scene_answer(scene, scene->update, variant_of(question), &question,
                                 sizeof question, figure);
    plg_text_add(&figure->title, "%s", (curve ? curve->theorem : question.theorem)->title);
    if (!curve)
        return;
    if (curve->seeds > 1)
        plg_text_add(&figure->note, "mean of %zu seeds", curve->seeds);
    figure->y.log = !scene->linear;
    add_curves(scene, curve, figure);
}

const struct plg_pane plg_pane_bound = {
    .name = "bound",
    .help = "The bound of the theorem that `bound` last showed, over the curve that it bounds. A "
            "policy needs a task with a model.",
    .applies = applies,
    .draw = draw,
    .compute = compute,
    .stance = PLG_AFTER_UPDATE,
    .state_size = sizeof(struct bound_pane),
    .release = plg_kept_report_release,
};
