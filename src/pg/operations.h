/* The operations that algorithms and probes are written in: sample, grad, hessian, kl, natural and
 * ascend.
 *
 * Each works in memory that its caller has reserved, and allocates nothing. None knows of a run, so
 * none counts trajectories or records a metric. A cancelled one may leave nonsense; its caller
 * checks the work before it trusts a result. */
#ifndef PLG_PG_OPERATIONS_H
#define PLG_PG_OPERATIONS_H

#include "linalg/sketched.h"
#include "pg/scratch.h"
#include "rollout/batch.h"

/* sample, grad and hessian */

/* Trajectories stream past block by block, so a batch keeps only their key, sums and some visits.
 */
struct plg_batch {
    const struct plg_estimator *estimator; /* NULL if only returns are wanted */
    struct plg_key key;
    const double *theta; /* that drew it; its owner must not change it while it is used again */
    struct plg_frozen policy;
    struct plg_tally tally;
    struct plg_visits visits;
    double *barrier_gradient; /* at that θ; NULL without a barrier */
    struct plg_exact *model;  /* if not NULL, it stands in for the trajectories */
    struct plg_sampler sampler;
};

struct plg_batch_size {
    size_t trajectories; /* the most that are expected */
    size_t visits, workers;
    size_t largest_block; /* 0 for the usual */
    bool
        again; /* keeps its trajectories, as far as they fit, for plg_grad_at() and plg_hessian() */
    bool hessian; /* plg_hessian() will be used */
};

/* The estimator must outlive it. Usable only if the arena has not failed. */
struct plg_batch plg_batch_alloc(const struct plg_setup *setup,
                                 const struct plg_estimator *estimator, struct plg_batch_size size,
                                 struct plg_arena *arena);

/* The gradients are summed as the trajectories pass, so they are asked for with the sample. */
struct plg_sampling {
    const double *theta;
    struct plg_key key;
    size_t trajectories;
    size_t least_steps;  /* more trajectories are drawn until there are this many steps */
    bool without_visits; /* leaves the batch's as they are */
    bool greedy;         /* takes the likeliest actions; only for returns */

    double *g;                 /* is given grad(batch); may be NULL */
    const double *at;          /* another θ; may be NULL */
    double *g_at;              /* is given grad(batch, at), the g_w of (3.1) */
    bool with_error;           /* keeps what the sampling error of g follows from */
    struct plg_window *window; /* takes in the returns; may be NULL */
};

enum plg_status plg_sample(struct plg_scratch *scratch, const struct plg_sampling *sampling,
                           struct plg_batch *batch, const struct plg_work *work,
                           struct plg_error *error);

/* The same in memory of its own, for those who draw one batch. `visits` may be NULL. */
enum plg_status plg_sample_once(struct plg_scratch *scratch, const struct plg_estimator *estimator,
                                const struct plg_sampling *sampling, struct plg_visits *visits,
                                const struct plg_work *work, struct plg_tally *tally,
                                struct plg_error *error);

/* grad(batch, at) for a θ that was not known when the batch was drawn. g_at may be NULL. `weights`
 * is given the sums of the importance weights. */
enum plg_status plg_grad_at(struct plg_scratch *scratch, struct plg_batch *batch, const double *at,
                            double *g_at, struct plg_tally *weights, const struct plg_work *work,
                            struct plg_error *error);

/* An unbiased estimate of ∇²Jᴴ v at the batch's θ, with its estimator's baseline. */
enum plg_status plg_hessian(struct plg_scratch *scratch, struct plg_batch *batch, const double *v,
                            double *product, const struct plg_work *work, struct plg_error *error);

/* Adds the gradient of the objective's log barrier, if it has one, `times` times. */
void plg_add_barrier(struct plg_scratch *scratch, const struct plg_frozen *policy, double times,
                     double *gradient);

/* The weight in grad(batch) of the score of its kept step i. */
double plg_batch_credit(const struct plg_batch *batch, size_t i);

/* kl */

/* The mean KL from the batch's policy to that of θ. Without a model, scratch->other is left at θ.
 */
double plg_kl(struct plg_scratch *scratch, const struct plg_batch *batch, const double *theta,
              const struct plg_work *work);

/* Fails if a step with this KL, just measured, has made the policy overflow. */
enum plg_status plg_check_step(const struct plg_scratch *scratch, const struct plg_batch *batch,
                               double kl, struct plg_error *error);

/* natural */

/* (F + damping · live share) w = b + Σ weight y x, on some visits. */
struct plg_regression {
    const struct plg_visits *visits;
    enum plg_row_kind kind;
    const float *y;  /* NULL is 0 */
    const double *b; /* NULL is 0 */
    double damping;
};

/* F w = v on a batch's kept steps, with the run's damping. */
static inline struct plg_regression
plg_fisher_regression(const struct plg_setup *setup, const struct plg_batch *batch, const double *v)
{
    return (struct plg_regression){&batch->visits, PLG_ROW_FISHER, NULL, v, setup->params.damping};
}

/* A regression with the memory to multiply by its F. It must stay in place once it is posed. */
struct plg_fisher {
    struct plg_subproblem subproblem;
    struct plg_regression regression;
    const struct plg_frozen *policy;
    void *scratch, *row_scratch;
    bool multiplied; /* since it was posed */
};

/* Usable only if the arena has not failed. */
struct plg_fisher plg_fisher_alloc(struct plg_scratch *scratch, size_t most_visits,
                                   struct plg_arena *arena);
void plg_fisher_pose(struct plg_fisher *fisher, const struct plg_frozen *policy,
                     struct plg_regression regression);

/* Solves as closely as float rows allow. Gives NaN if there is no solution, as when F is singular
 * and undamped, and the right side is not in its range. */
enum plg_status plg_solve_closely(struct plg_subproblem *problem, const struct plg_work *work,
                                  double *w, struct plg_error *error);

/* The run's `solver`, which is not `none`, and the other settings that it reads. */
#define PLG_NATURAL_SETTINGS "damping sgd_iters sgd_alpha cg_iters sketch sketch_size sketch_iters"
struct plg_natural {
    const struct plg_setup *setup;
    struct plg_fisher fisher; /* pose this first */
    size_t iterations;        /* the most that it may make; 0 for the direct solver */
    struct plg_sketched sketched;
    double *product;

    /* About the last solution: */
    struct plg_solution solution;
    double residual;  /* as a share of the right side */
    double curvature; /* as plg_ascend() takes it */
};

enum plg_status plg_natural_start(struct plg_natural *natural, struct plg_scratch *scratch,
                                  size_t most_visits, struct plg_arena *arena,
                                  struct plg_error *error);
/* solver=sketch starts from the w that it is given. */
enum plg_status plg_natural(struct plg_natural *natural, struct plg_key key, double *w,
                            const struct plg_work *work, struct plg_error *error);

/* ascend */

/* The run's `optimizer`. */
struct plg_ascent {
    struct plg_scratch *scratch;
    struct plg_stepper stepper;
    double max_scale;         /* the setting, which its owner may lower */
    struct plg_fisher fisher; /* these three are for optimizer=kl */
    double *product;
    float *log_probabilities[2];

    /* About the last step: */
    double eta, scale; /* the latter is what multiplied w */
    double kl;
    enum plg_step_limit {
        PLG_STEP_BY_RULE,
        PLG_STEP_BY_KL,
        PLG_STEP_BY_LONGEST_MOVE,
        PLG_STEP_BY_MAX_SCALE,
        PLG_STEP_BY_GAIN,
        PLG_STEP_NO_GAIN,
        PLG_STEP_NONE_PASSED,
        PLG_STEP_NO_EFFECT
    } limit;
    size_t backtracks;
};

enum { PLG_MOST_BACKTRACKS = 15 };
/* Along a direction in which the policy has saturated, no step is long enough to reach a KL of η.
 */
#define PLG_LONGEST_MOVE 10.0

/* Registers the optimizer's lasting state. `finds_curvature` says whether a step may come without
 * one. The caller checks the arena. */
void plg_ascent_start(struct plg_ascent *ascent, struct plg_scratch *scratch,
                      const struct plg_batch *batch, bool finds_curvature, struct plg_state *state,
                      struct plg_arena *arena);

/* A step may be sized by its KL, which is also how a network's overflow is found. A table overflows
 * only where θ does. */
static inline bool plg_step_needs_kl(const struct plg_setup *setup)
{
    return !setup->env->states || setup->params.optimizer == PLG_OPTIMIZER_KL;
}

struct plg_step {
    const double *from; /* the batch's θ */
    const double *w;
    double eta;
    double curvature; /* wᵀFw over the live share, which is twice a short step's KL; or NaN */
    bool terse;       /* nobody will read ascent->kl, so it may be NaN */
};

/* θ comes in equal to step->from. */
enum plg_status plg_ascend(struct plg_ascent *ascent, const struct plg_batch *batch,
                           const struct plg_step *step, double *theta, const struct plg_work *work,
                           struct plg_error *error);

#endif
