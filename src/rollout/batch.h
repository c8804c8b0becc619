/* A batch of trajectories, streamed block by block over the threads. Block sums merge in double
 * and in order, so that the result does not depend on how many threads there are. */
#ifndef PLG_ROLLOUT_BATCH_H
#define PLG_ROLLOUT_BATCH_H

#include "rollout/baseline.h"
#include "rollout/ordered.h"

enum { PLG_WINDOW = 100 };

/* The latest returns, whose mean is a run's score. */
struct plg_window {
    uint64_t seen;
    double returns[PLG_WINDOW];
};

double plg_window_mean(const struct plg_window *window); /* NaN while it is empty */

/* Sums over trajectories. */
struct plg_tally {
    double trajectories, steps;
    double returns, squared_returns;
    double discounted_returns;             /* with the entropy bonus; kept only with an estimator */
    double advantages, squared_advantages; /* over steps; kept only when normalising */
    double importance, squared_importance, largest_importance; /* of the final w_{0:T} */
    double blocks, block_squares; /* the latter is Σ ‖a block's Σ g‖² / its trajectories */
};

/* Normalising replaces each advantage Â of a batch by (Â - mean) / deviation. */
struct plg_standardisation {
    double mean, deviation;
};

struct plg_batch_request;

/* Is shown the trajectories of each batch as they pass, and changes nothing in it. Embed it in a
 * struct of your own. */
struct plg_witness {
    /* Is called for each block once it is drawn, on several threads at once. It may overwrite the
     * weights. */
    enum plg_status (*see)(struct plg_witness *witness, const struct plg_batch_request *request,
                           const struct plg_block *block, struct plg_weights *weights,
                           const struct plg_work *work, struct plg_error *error);
    /* Is called when the batch's results are complete. */
    void (*close)(struct plg_witness *witness, const struct plg_batch_request *request,
                  const struct plg_tally *tally);
    struct plg_standardisation standardisation; /* of the batch in hand; the sampler sets it */
    /* Is 0 unless a method fills in the weights itself, and takes the mean of g over a window of so
     * many trajectories. */
    size_t window;
};

struct plg_batch_request {
    const struct plg_frozen *policy;
    const struct plg_estimator *estimator; /* NULL if only the returns are wanted */
    const struct plg_frozen *old;          /* where to take g_w; NULL for nowhere */
    struct plg_key key;
    size_t trajectories;
    bool with_block_squares; /* from which the gradient's sampling error follows */
    size_t least_steps;      /* more trajectories are drawn until there are this many steps */
    bool again;              /* these trajectories were the sampler's last, with no least_steps */
    const double *direction; /* the v of `hessian` */
    struct plg_witness *witness; /* may be NULL */

    /* Results; each may be NULL: */
    double *gradient;          /* the mean of g */
    double *weighted_gradient; /* the mean of g_w */
    double *hessian;           /* the mean of plg_add_hessian(); ask for it alone */
    struct plg_visits *visits; /* filled as far as its capacity and the batch allow */
    struct plg_window *window;
};

/* The memory for drawing batches, of any size. */
struct plg_sampler {
    const struct plg_policy *policy;
    size_t horizon, block_size;
    struct plg_ordered_loop loop;
    struct plg_sampler_worker {
        struct plg_block *block;
        struct plg_weights weights;
        void *slope_scratch;
        const struct plg_estimator *weighed_by; /* NULL unless `weights` are from plg_weigh() */
    } * workers;
    size_t kept_count; /* a batch's first blocks go here, so that they need not be drawn again */
    struct plg_sampler_worker *kept;
    struct plg_block_sums *slots;
};

struct plg_sampler_spec {
    const struct plg_policy *policy;
    const struct plg_baseline *baseline; /* started; NULL if only returns will be wanted */
    size_t more_arrays;                  /* as plg_formula_arrays() says */
    size_t horizon;
    size_t trajectories; /* in the largest batch that is expected */
    size_t visits;       /* the largest capacity that will be asked to be filled */
    size_t workers;
    size_t largest_block; /* 0 for the usual */
    bool again, hessian;  /* whether requests will have these */
};

/* Usable only if the arena has not failed. */
struct plg_sampler plg_sampler_alloc(const struct plg_sampler_spec *spec, struct plg_arena *arena);

enum plg_status plg_sample_batch(struct plg_sampler *sampler,
                                 const struct plg_batch_request *request,
                                 const struct plg_work *work, struct plg_tally *tally,
                                 struct plg_error *error);

/* The importance weights' effective sample size, as a share of the batch. */
static inline double plg_effective_share(const struct plg_tally *tally)
{
    const double share =
        tally->importance * tally->importance / (tally->squared_importance * tally->trajectories);
    return share > 0 ? share : 0;
}

#endif
