/* The solver interface: alloc, iterate, free, with the caller owning the loop.
 *
 * A solver's settings never change. To change them, allocate another and copy the state over. */
#ifndef PLG_SOLVE_SOLVER_H
#define PLG_SOLVE_SOLVER_H

#include "solve/state.h"
#include "solve/sweeps.h"
#include "solve/task.h"

struct plg_solver;

enum plg_metric_flag {
    PLG_METRIC_LOG = 1 << 0,     /* drawn on a log axis unless asked otherwise */
    PLG_METRIC_WHOLE = 1 << 1,   /* printed as a whole number */
    PLG_METRIC_UNIT = 1 << 2,    /* never decreases: an x-axis, and the unit of an amount */
    PLG_METRIC_STATUS = 1 << 3,  /* a field of `status` */
    PLG_METRIC_TICKER = 1 << 4,  /* shown in the status line */
    PLG_METRIC_RATE = 1 << 5,    /* the status line gives speed in this unit */
    PLG_METRIC_DECAYS = 1 << 6,  /* tends to 0, so a log plot shows its fitted rate */
    PLG_METRIC_CLAIMED = 1 << 7, /* applies only if some part of the solver claims it */
    PLG_METRIC_SHARE = 1 << 8    /* its axis holds 0 and 1, which it is to be read against */
};

/* A table of metrics ends with a row that has no name. */
struct plg_metric {
    const char *name;
    const char *label; /* for titles, such as "‖w−w*‖"; NULL means the name */
    const char *alias; /* another name, such as "steps" for env_steps; may be NULL */
    unsigned flags;
    const char *help;
    const char *floor;         /* a metric to shade beneath it as its noise floor; may be NULL */
    const char *companions[2]; /* metrics to draw in the same pane; each may be NULL */
    const char *valid_if; /* a metric of the same probe, 0 where this is only noise; may be NULL */
    bool (*applies)(const struct plg_solver *solver); /* NULL means always */
};

/* Row-major. A vector has one row. */
struct plg_matrix {
    size_t rows, columns;
    const double *values;
};

/* Something that `print` shows. A table of them ends with a row that has no name. */
struct plg_quantity {
    const char *name, *help;
    enum plg_status (*get)(const struct plg_solver *solver, const struct plg_work *work,
                           struct plg_arena *arena, struct plg_matrix *value,
                           struct plg_error *error);
};

struct plg_algorithm {
    const char *name;
    const char *summary; /* one line */
    const char
        *help; /* its update rule and source; lines that start with a space keep their shape */
    const struct plg_family *family;
    const char *defaults; /* such as "optimizer=adam"; may be NULL */
    const void *method;   /* the family's own description of it */

    /* Of one that a file states; otherwise NULL. It lies in its formula's arena, and lasts as long
     * as that is retained. */
    struct plg_formula *formula;
    const struct plg_metric *metrics; /* its own, which follow its family's in the row */
};

/* Two that are read from the same text are equal. */
bool plg_algorithms_equal(const struct plg_algorithm *a, const struct plg_algorithm *b);

/* Beside the settings, a solver's config holds the lines that define the value of its
 * PLG_SETTING_OR_DEFINED row, with each param at its present value. */
#define PLG_KEY_OF_DEFINITION ":definition"

/* The algorithms that work on one kind of task, and what they share. */
struct plg_family {
    const char *name;
    const struct plg_task_type *const *(*tasks)(void); /* ends with NULL */
    const struct plg_algorithm *const *algorithms;     /* ends with NULL */
    const struct plg_setting *settings;                /* beyond plg_common_settings */
    const struct plg_metric *metrics;                  /* the columns of solver->row */
    const struct plg_quantity *quantities;

    /* Layers onto `config` the defaults that follow from the task, the algorithm and what was typed
     * (a preset, say). plg_solver_resolve() then adds what was typed. */
    void (*defaults)(const struct plg_task *task, const struct plg_algorithm *algorithm,
                     const struct plg_config *typed, struct plg_config *config);

    /* Checks the text of an .algo file; the caller releases its formula. May be NULL. */
    enum plg_status (*read_algorithm)(const char *name, const char *path, const char *text,
                                      const struct plg_algorithm **algorithm,
                                      struct plg_error *error);

    size_t solver_size; /* of a struct that begins with struct plg_solver */
    /* Checks the settings, reserves all memory from solver->arena, registers the lasting state and
     * sets the start. It must be quick, since `set` validates by calling it. */
    enum plg_status (*start)(struct plg_solver *solver, const struct plg_config *config,
                             struct plg_error *error);
    /* Makes update number solver->update + 1, and fills in solver->row. It allocates nothing. On
     * any failure the state is unspecified, and the caller restores it. */
    enum plg_status (*iterate)(struct plg_solver *solver, const struct plg_work *work,
                               struct plg_error *error);
    /* Describes the update that `iterate` has just made, term by term. */
    void (*explain)(const struct plg_solver *solver, struct plg_text *out);
    void (*stop)(struct plg_solver *solver); /* frees what the arena does not hold; may be NULL */
};

struct plg_common_params {
    size_t seed;
    struct plg_mixed target; /* a number, or "none" */
    struct plg_amount budget;
    double pace;
};
extern const struct plg_setting plg_common_settings[];

/* A `cost` that is counted in updates, and so is not in the row. */
#define PLG_COST_UPDATES SIZE_MAX

/* The settings that the parts of a solver read, or the metrics that they record. Starts zeroed. */
struct plg_claims {
    size_t count;
    const char *lists[24];
};
/* `names` has spaces between them, and must outlive the claims. It may be NULL. */
void plg_claim(struct plg_claims *claims, const char *names);
bool plg_claimed(const struct plg_claims *claims, const char *name);

/* What a solver's scratch knows of how its last update came about: the batches, the subproblem. */
enum plg_batches {
    PLG_BATCHES_GONE,       /* nothing, as its state was copied in */
    PLG_BATCHES_EXACT,      /* it has just made that update */
    PLG_BATCHES_APPROXIMATE /* it drew them again from their keys, and they gave other bits */
};

struct plg_solver {
    const struct plg_algorithm *algorithm;
    struct plg_task *task;
    struct plg_common_params common;
    double *own_params; /* those of an algorithm that a file states */
    size_t workers;     /* the most threads that one update may use */
    const struct plg_sweeps *sweeps;
    /* Its owner may set this if it will never save the solver, and reads no metric that only
     * describes an update, such as a norm or the score. `iterate` may then leave those out. */
    bool terse;
    struct plg_arena arena;
    struct plg_state state;

    /* Lasting state that every solver has: */
    uint32_t update; /* how many have been made */
    double *row;     /* one value for each metric; NaN for none. Units start at 0. */
    size_t row_size, family_row_size;

    /* Filled in by `start`: */
    const void *params; /* what family->settings describe, for their `applies` */
    struct plg_claims settings, metrics;
    size_t dim;
    double *theta;        /* the iterate, registered as "theta" */
    const double *scales; /* what the task divided each input by; NULL for nothing */
    size_t score, cost;   /* indices in `row` */
    bool lower_is_better; /* of the score */
    bool score_pending; /* kept by `iterate`: too few samples yet for the score to reach a target */
    const char *panes;  /* what is plotted at first, such as "return grad_norm w_error" */
    const char *eta_meaning;  /* such as "mean KL of a step" */
    size_t checkpoint_budget; /* the bytes of state that its run keeps; 0 for the usual */
    struct plg_text caveats;  /* a line for each thing that users must be told, such as a bias */

    /* Set by `iterate`, to a static string, when the curves should carry a mark at this update. */
    const char *event;
    enum plg_batches batches;
};

/* Entry k of an iterate, as the weight of the user's own input. */
static inline double plg_solver_unscale(const struct plg_solver *solver, size_t k, double weight)
{
    return solver->scales && solver->scales[k] > 0 ? weight / solver->scales[k] : weight;
}

/* The complete settings that `typed` means for this algorithm on this task. */
void plg_solver_resolve(const struct plg_task *task, const struct plg_algorithm *algorithm,
                        const struct plg_config *typed, struct plg_config *config);

enum plg_status plg_solver_alloc(struct plg_task *task, const struct plg_algorithm *algorithm,
                                 const struct plg_config *config, size_t workers,
                                 struct plg_solver **solver, struct plg_error *error);
enum plg_status plg_solver_iterate(struct plg_solver *solver, const struct plg_work *work,
                                   struct plg_error *error);
void plg_solver_free(struct plg_solver *solver); /* takes NULL */

/* Sets row_size and family_row_size, from the algorithm. */
void plg_solver_count_metrics(struct plg_solver *solver);
const struct plg_metric *plg_metric_of_row(const struct plg_solver *solver, size_t index);
bool plg_metric_applies(const struct plg_metric *metric, const struct plg_solver *solver);
/* By name or alias, among the rows that apply to the solver; NULL if there is none. */
const struct plg_metric *plg_metric_find(const struct plg_metric *table,
                                         const struct plg_solver *solver, const char *name);

#endif
