/* What the methods of the Newton family share. */
#ifndef PLG_NEWTON_METHOD_H
#define PLG_NEWTON_METHOD_H

#include "base/pages.h"
#include "base/random.h"
#include "base/vector.h"
#include "linalg/sketch.h"
#include "newton/linear.h"
#include "newton/newton.h"

enum plg_newton_preset { PLG_NEWTON_TUNED, PLG_NEWTON_ANALYSED };
enum plg_newton_sampling { PLG_NEWTON_SHUFFLE, PLG_NEWTON_UNIFORM };
enum plg_newton_schedule { PLG_NEWTON_CONSTANT, PLG_NEWTON_SQRT };
enum plg_newton_diagonal { PLG_DIAGONAL_AUTO, PLG_DIAGONAL_ON, PLG_DIAGONAL_OFF };
enum plg_newton_start { PLG_NEWTON_START_AUTO, PLG_NEWTON_START_ZERO, PLG_NEWTON_START_RANDOM };

/* The metrics in a solver's row. */
enum plg_newton_column {
    PLG_NEWTON_PASSES,
    PLG_NEWTON_STEPS,
    PLG_NEWTON_F,
    PLG_NEWTON_GRAD_NORM,
    PLG_NEWTON_RESIDUAL,
    PLG_NEWTON_W_NORM,
    PLG_NEWTON_STEP_NORM,
    PLG_NEWTON_SAFEGUARDED
};

/* What a method reads, and what it needs. */
enum plg_newton_trait {
    PLG_NEWTON_SAFEGUARD = 1 << 0,
    PLG_NEWTON_SAMPLING = 1 << 1,
    PLG_NEWTON_SCHEDULE = 1 << 2,
    PLG_NEWTON_SKETCH = 1 << 3,
    PLG_NEWTON_SKETCH_SIZE = 1 << 4,
    PLG_NEWTON_SOLVER = 1 << 5,
    PLG_NEWTON_NO_ETA = 1 << 6,
    PLG_NEWTON_EQUATIONS = 1 << 7, /* works on systems too */
    PLG_NEWTON_NEEDS_LAMBDA = 1 << 8,
    PLG_NEWTON_DIAGONAL = 1 << 9
};

struct plg_newton_params {
    double eta;
    struct plg_mixed lambda, sketch_size;
    enum plg_newton_preset preset;
    bool safeguard;
    enum plg_newton_diagonal diagonal;
    enum plg_newton_sampling sampling;
    enum plg_newton_schedule schedule;
    enum plg_sketch_kind sketch;
    enum plg_linear_method solver;
    struct plg_amount update_size;
    struct plg_list theta;
    /* Not settings, but they decide which settings apply: */
    unsigned traits;
    bool equations;
};

struct plg_newton {
    struct plg_solver base;
    struct plg_newton_params params;
    const struct plg_newton_method *method;
    const struct plg_problem *problem;
    struct plg_sum objective;
    size_t n, d;
    double *w;
    double lambda;  /* as the user gave it; objective.lambda includes C */
    double ceiling; /* f above this has diverged */
    double first_f, first_grad_norm;
    void *own;                          /* the method's */
    const struct plg_projector *sketch; /* of a method that draws one; it holds the last */
    const double *alpha;                /* TCS's further unknowns */

    /* Lasting: */
    uint64_t steps;
    uint64_t reads; /* of a sample or an equation; n make a pass */

    /* The samples of round `order_round` − 1, where a round is n steps. */
    uint32_t *order;
    uint64_t order_round;

    /* About the last update: */
    struct plg_newton_update {
        uint64_t steps, reads, guarded; /* `guarded` counts the steps that the safeguard changed */
        double f_before;
        size_t sample;    /* of the last step */
        size_t averaged;  /* SAN's averaging steps, or TCS's feature steps */
        size_t cg_rounds; /* Newton's */
        double length;    /* the share of the last step that a line search kept */
    } last;
    double *w_before;
};

/* A method has either `visit` or `step`. */
struct plg_newton_method {
    unsigned traits;
    const char *eta_meaning;
    /* Its default step size, given λ (times C); NULL means 1. */
    double (*eta)(struct plg_problem *problem, double lambda);
    /* Sets s->own and registers the lasting state. */
    enum plg_status (*start)(struct plg_newton *s, struct plg_error *error);
    /* Called before each run of visits; may be NULL. */
    enum plg_status (*prepare)(struct plg_newton *s, const struct plg_work *work,
                               struct plg_error *error);
    /* One step on each of these samples, which lie within one round. */
    void (*visit)(struct plg_newton *s, const uint32_t *samples, size_t count);
    /* One step, which counts its own reads. */
    enum plg_status (*step)(struct plg_newton *s, const struct plg_work *work,
                            struct plg_error *error);
    /* Adds lines about the last update; may be NULL. */
    void (*explain)(const struct plg_newton *s, struct plg_text *out);
    size_t (*visit_cost)(const struct plg_newton *s); /* in numbers touched; NULL means a row's */
};

extern const struct plg_setting plg_newton_settings[];
void plg_newton_defaults(const struct plg_task *task, const struct plg_algorithm *algorithm,
                         const struct plg_config *typed, struct plg_config *config);
double plg_newton_lambda(const struct plg_problem *problem, struct plg_mixed setting);

extern const struct plg_algorithm plg_newton_newton, plg_newton_snr, plg_newton_snrvm,
    plg_newton_kaczmarz, plg_newton_snm, plg_newton_tcs, plg_newton_san, plg_newton_sana,
    plg_newton_polyak, plg_newton_gd, plg_newton_sgd, plg_newton_sag, plg_newton_svrg;

/* A stream of its own for each count of steps or rounds. */
static inline struct plg_stream plg_newton_stream(const struct plg_newton *s,
                                                  enum plg_purpose purpose, uint64_t count)
{
    const struct plg_key key = {(uint32_t)s->base.common.seed, purpose, (uint32_t)count,
                                (uint32_t)(count >> 32)};
    return plg_stream_open(key, 0);
}

/* Evaluates f, its gradient and its curvature at w for a method's use, which costs a pass. */
static inline void plg_newton_full_pass(struct plg_newton *s)
{
    plg_sum_evaluate(&s->objective, s->w);
    s->reads += s->n;
}

/* Allocates s->own. NULL if the arena has failed. */
#define PLG_NEWTON_OWN(s, type) ((type *)((s)->own = PLG_NEW(&(s)->base.arena, type, 1)))

static inline double *plg_newton_lasting(struct plg_newton *s, const char *name, size_t count)
{
    double *array = plg_state_doubles(&s->base.state, &s->base.arena, name, count);
    if (array)
        plg_prefer_large_pages(array, count * sizeof *array);
    return array;
}

/* Refuses a method whose `what`, of rows × columns numbers, would not fit. */
enum plg_status plg_newton_fits(const struct plg_newton *s, const char *what, size_t rows,
                                size_t columns, const char *alternative, struct plg_error *error);

/* Moves w to w − η direction, or less far if the safeguard is on and f would not fall. */
enum plg_status plg_newton_descend(struct plg_newton *s, const double *direction,
                                   const struct plg_work *work, struct plg_error *error);

/* Its w is a copy in the arena; see plg_newton_distance(). */
enum plg_status plg_newton_optimum(const struct plg_newton *s, const struct plg_work *work,
                                   struct plg_arena *arena, struct plg_optimum *optimum,
                                   struct plg_error *error);

#endif
