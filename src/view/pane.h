/* Writing a pane: one `struct plg_pane` beside its code, named in view/panes.def. Every metric is
 * a pane already. */
#ifndef PLG_VIEW_PANE_H
#define PLG_VIEW_PANE_H

#include "run/replay.h"
#include "view/view.h"

/* What a pane is asked to show. */
struct plg_scene {
    struct plg_view *view;
    const struct plg_view_params *params;
    struct plg_run *run; /* the current one */
    uint32_t update;     /* the cursor's, or else where the run stands */
    enum plg_medium medium;
    /* The runs to draw, all on one task, with the current one last. */
    size_t run_count;
    struct plg_run *runs[PLG_MAX_SHOWN_RUNS];
    struct plg_pen pens[PLG_MAX_SHOWN_RUNS];
    struct plg_page *page;

    /* For this pane: */
    const struct plg_pane *pane;
    const char *name; /* as chosen, without options */
    bool at_cursor;
    bool runs_named;         /* by an earlier pane */
    bool log, linear, log_x; /* asked for; `log` and `log_x` are then set on the figure anyway */
    int columns, lines;      /* its size in characters */
    size_t part, parts;
    struct plg_range x_limits; /* the user's; an open end is NaN */
    void *state;
};

struct plg_pane {
    const char *name;
    const char *help;                                 /* a sentence, for where it does not apply */
    bool picture;                                     /* it gets less width than curves beside it */
    bool (*applies)(const struct plg_solver *solver); /* NULL means always */
    /* Fills in a zeroed figure, for every frame, on the owner's thread: it must be quick. */
    void (*draw)(const struct plg_scene *scene, struct plg_figure *figure);

    /* How many figures it draws side by side, told apart by scene->part; NULL means one. */
    size_t (*parts)(const struct plg_scene *scene);

    /* Heads a picture that begins with this pane; NULL means the current run does. */
    void (*caption)(struct plg_view *view, struct plg_figure *caption);

    /* Slow work on one iterate, for plg_scene_result(); may be NULL. It runs on the pool, with
     * replay->solver at the update in the given stance, and leaves its result in the arena. */
    enum plg_status (*compute)(struct plg_replay *replay, uint32_t variant,
                               const struct plg_work *work, struct plg_arena *arena, void **result,
                               struct plg_error *error);
    enum plg_stance stance;

    size_t state_size;            /* of scene->state, which starts zeroed and lasts */
    void (*release)(void *state); /* must end any jobs of its own; may be NULL */
};

#define PLG_PANE(name) extern const struct plg_pane plg_pane_##name;
#include "view/panes.def"
#undef PLG_PANE
extern const struct plg_pane *const plg_panes[]; /* ends with NULL */
extern const struct plg_pane plg_pane_of_metrics;

/* The pane's latest result of the current run, while one for this update (usually scene->update)
 * and variant is made. If there is none yet, or it failed, gives NULL and says so in the figure. */
const void *plg_scene_result(const struct plg_scene *scene, uint32_t update, uint32_t variant,
                             struct plg_figure *figure);
/* The same, but `compute` finds a copy of `question` in *result. Each needs its own variant. */
const void *plg_scene_answer(const struct plg_scene *scene, uint32_t update, uint32_t variant,
                             const void *question, size_t size, struct plg_figure *figure);
/* Asks to be drawn again after so many seconds. */
void plg_scene_again(const struct plg_scene *scene, double seconds);

/* Whether it will be drawn in pixels or vectors, on the screen or in a file, and not in characters.
 */
static inline bool plg_scene_is_fine(const struct plg_scene *scene)
{
    return scene->medium == PLG_IN_PICTURE ||
           (scene->medium == PLG_ON_SCREEN && scene->view->has_pixels &&
            scene->params->glyphs == PLG_GLYPHS_PIXELS);
}

/* Whether labels should be as short as they can be. */
static inline bool plg_scene_is_narrow(const struct plg_scene *scene)
{
    return scene->columns < (plg_scene_is_fine(scene) ? 40 : 56);
}

/* Curves */

struct plg_column plg_run_axis_unit(const struct plg_run *run,
                                    const struct plg_view_params *params);
/* Sets the figure's x-axis to the chosen unit and the extent of the runs, and gives that unit. */
struct plg_column plg_scene_axis(const struct plg_scene *scene, struct plg_figure *figure);
/* Adds a run's column over that axis, thinned to the pane's width and measured if need be. Gives
 * the line, whose reading is the value at the scene's update. */
struct plg_layer *plg_scene_curve(const struct plg_scene *scene, struct plg_figure *figure,
                                  struct plg_run *run, struct plg_column column, struct plg_pen pen,
                                  const char *label);
/* Adds the current run's points that are only noise, which its curve leaves out. */
void plg_scene_unresolved(const struct plg_scene *scene, struct plg_figure *figure,
                          struct plg_column column);

/* Words */

const char *plg_metric_label(const struct plg_metric *metric);
void plg_scene_name_run(const struct plg_scene *scene, const struct plg_run *run,
                        struct plg_text *out);
/* "η 0.01  N 20": the settings that head the screen. */
void plg_run_headline(const struct plg_run *run, struct plg_text *out);
/* Those settings one by one, from an index that starts at 0, until NULL; and "η 0.01". */
const struct plg_setting *plg_headline_next(const struct plg_run *run, size_t *index);
void plg_headline_add(const struct plg_setting *setting, const char *value, struct plg_text *out);
/* What the run adds to a plain step along the plain estimate: "Adam and the linear baseline", or in
 * brief "+Adam +baseline". Nothing if it adds neither. */
void plg_run_additions(const struct plg_run *run, bool brief, struct plg_text *out);
/* "η step size, N batch size": what those settings are. */
void plg_run_glossary(const struct plg_run *run, struct plg_text *out);
/* "cartpole", or a file's name. */
const char *plg_run_task_name(const struct plg_run *run);

#endif
