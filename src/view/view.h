/* The view turns a lab into figures. The shell holds it, so that it works without a terminal, and
 * it is for the lab's owner alone. What the user chose is kept in lab->view, and so is saved. */
#ifndef PLG_VIEW_VIEW_H
#define PLG_VIEW_VIEW_H

#include "lab/lab.h"
#include "plot/canvas.h"

enum { PLG_MAX_PANES = 9, PLG_MAX_SHOWN_RUNS = 12, PLG_MAX_DEMANDS = 64 };

enum plg_layout {
    PLG_LAYOUT_AUTO,
    PLG_LAYOUT_ROWS,
    PLG_LAYOUT_COLUMNS,
    PLG_LAYOUT_PROJECTOR,
    PLG_LAYOUT_TEXT
};

/* lab->view, as plg_view_settings describes it. Which panes there are is under the key "panes". */
struct plg_view_params {
    enum plg_layout layout;
    enum { PLG_GLYPHS_PIXELS, PLG_GLYPHS_BRAILLE, PLG_GLYPHS_ASCII } glyphs;
    const char *x; /* a unit, or "auto" */
    size_t smooth, runs, tasks;
    size_t first_run;        /* runs with lower IDs are not drawn beside the current one */
    struct plg_mixed cursor; /* an update, or "off" */
    bool watch, mouse;
};
extern const char *const plg_layout_words[], *const plg_glyphs_words[];
extern const struct plg_setting plg_view_settings[];

enum plg_press {
    PLG_PRESS_LEFT,
    PLG_PRESS_RIGHT,
    PLG_PRESS_UP,
    PLG_PRESS_DOWN,
    PLG_PRESS_ENTER,
    PLG_PRESS_ESCAPE /* also Ctrl-C, other keys taking over, and the end of the program */
};

/* Takes the keyboard from the prompt for a while. Embed it in a struct of your own. The command
 * that starts it may end at once; the screen is drawn again after each press and each job. */
struct plg_keys {
    /* ENTER and ESCAPE are the last press: the prompt has the keys again, and this may be freed. */
    void (*press)(struct plg_keys *keys, enum plg_press press);
    /* What stands in place of the prompt, such as "eta 0.02   ←→ change  Enter keep  Esc undo". */
    void (*describe)(const struct plg_keys *keys, struct plg_text *out);
};

/* See view/zoom.h. */
struct plg_zoom {
    unsigned figures; /* a bit for each of the page's that it applies to */
    bool both_ways;
    struct plg_range x, y, whole_x, whole_y;
    struct plg_text subject;
};

struct plg_view {
    struct plg_lab *lab;
    bool on_screen;        /* set by a front end that has panes and keys */
    bool has_pixels;       /* and by one that can draw them in pixels */
    size_t reply_lines;    /* how many the screen shows beneath the panes; 0 without a screen */
    struct plg_keys *keys; /* or NULL; see plg_view_take_keys() */
    struct plg_view_params params;
    struct plg_zoom zoom;
    const struct plg_config *instead; /* of lab->view, while an export composes its page; or NULL */
    /* Private: */
    struct plg_arena arena, params_arena;
    struct plg_pane_cache *caches;
    struct {
        struct plg_text panes;
        unsigned run;
        uint32_t update;
        bool training;
    } featured;
};

struct plg_pane;

enum plg_status plg_view_alloc(struct plg_lab *lab, struct plg_view **view,
                               struct plg_error *error);
void plg_view_free(struct plg_view *view); /* before the lab; takes NULL */

static inline const struct plg_config *plg_view_chosen(const struct plg_view *view)
{
    return view->instead ? view->instead : &view->lab->view;
}

/* Brings `params` up to date with lab->view, and gives them. */
const struct plg_view_params *plg_view_read(struct plg_view *view);

/* A pane's own state, for a command to leave its results in. */
void *plg_view_state(struct plg_view *view, const struct plg_pane *pane);
/* Shows these panes ("cloud errors") in place of the chosen ones, until the current run moves or
 * changes, or the user chooses again. NULL ends that now. */
void plg_view_feature(struct plg_view *view, const char *panes);
/* The panes to show, with spaces between: the featured, the chosen or else the solver's own, less
 * those that do not apply. Each is a name or METRIC+METRIC…, then any of :log :linear :logx. */
void plg_view_panes(struct plg_view *view, struct plg_text *out);
void plg_view_own_panes(struct plg_view *view, struct plg_text *out); /* the solver's own */
/* Fails, with a suggestion, unless one such word applies to the current run. */
enum plg_status plg_view_check(struct plg_view *view, const char *word, struct plg_error *error);

/* Only when view->on_screen. */
void plg_view_take_keys(struct plg_view *view, struct plg_keys *keys);
void plg_view_press(struct plg_view *view, enum plg_press press); /* takes there being no keys */

/* See view/figure_options.h. What the user has left alone is NULL, or NaN. */
struct plg_figure_options {
    const char *title, *xlabel, *ylabel, *labels;
    struct plg_range x, y;
};

/* The panes at one moment, arranged in a box. Starts zeroed. */
struct plg_page {
    size_t count, left_out; /* for want of room */
    struct plg_figure figures[PLG_MAX_PANES];
    struct plg_box boxes[PLG_MAX_PANES];
    const struct plg_pane *panes[PLG_MAX_PANES]; /* one may have several figures, its parts */
    size_t first_parts;
    double magnification; /* of text in pixels, against the terminal's own; otherwise 1 */
    struct plg_figure_options options;
    bool labels_left, log_refused[PLG_MAX_PANES];
    struct plg_arena arena;
    double again; /* seconds until it changes by itself; INFINITY if it does not */
    /* What it lacks: */
    size_t demand_count, result_count;
    struct plg_demand demands[PLG_MAX_DEMANDS];
    struct plg_pane_result *results[PLG_MAX_PANES + 1];
};

enum plg_medium {
    PLG_ON_SCREEN, /* what it lacks is worked out in the background, for a later page */
    PLG_IN_TEXT,   /* for these two, compose a page, complete it, and compose it again */
    PLG_IN_PICTURE
};

/* Replaces what `page` holds. `panes` is as from plg_view_panes(), or NULL for those. */
void plg_page_compose(struct plg_page *page, struct plg_view *view, const char *panes,
                      struct plg_box box, enum plg_medium medium);
/* These two are for any thread. */
enum plg_status plg_page_complete(struct plg_page *page, const struct plg_work *work,
                                  struct plg_error *error);
void plg_page_draw(const struct plg_page *page, struct plg_canvas *canvas);
void plg_page_free(struct plg_page *page);

#endif
