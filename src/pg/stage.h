/* Writing an algorithm: a few stages, which usually estimate u, find w and step. This header is the
 * solver's own, and nothing outside pg/ includes it. */
#ifndef PLG_PG_STAGE_H
#define PLG_PG_STAGE_H

#include "pg/pg.h"
#include "pg/update.h"

enum { PLG_MAX_STAGES = 3 };

struct plg_pg {
    struct plg_solver solver;
    struct plg_setup setup;

    /* Lasting state, beside solver.theta and the stages' own: */
    double *theta_before, *theta_out;
    double *u, *w;
    struct plg_baseline baseline;
    struct plg_window window;
    double mean_length;
    struct plg_critic_sums {
        double weight, returns, squared_returns, errors, squared_errors;
    } critic_sums; /* lasting only where there is a critic */

    /* Set by a stage that builds on the vectors of earlier updates. A learned scaling then waits
     * for that stage to advance it, except once, after the first batch. */
    bool holds_scaling;

    /* What one stage of an update hands to the next: */
    bool rescaled;          /* that one time has come, so earlier vectors are of no use */
    struct plg_batch batch; /* that u came from */
    double curvature;       /* along w, as plg_ascend() takes it */

    struct plg_scratch *scratch;
    struct plg_estimator estimator; /* the set-up's, with the baseline */
    size_t stage_count;
    const struct plg_stage *stages[PLG_MAX_STAGES];
    void *own[PLG_MAX_STAGES]; /* of each stage */
};

/* A stage owns its state, settings, metrics and requirements. The last one of an algorithm copies θ
 * to theta_before, and moves it. */
struct plg_stage {
    const char *settings, *metrics; /* the claimed ones, with spaces between; may be NULL */
    const struct plg_stage *exact;  /* takes its place under estimator=exact; may be NULL */
    size_t size;                    /* of `own`, which starts zeroed */
    /* Checks its requirements, reserves memory and registers lasting state; may be NULL. */
    enum plg_status (*start)(struct plg_pg *pg, void *own, struct plg_error *error);
    enum plg_status (*run)(struct plg_pg *pg, void *own, const struct plg_work *work,
                           struct plg_error *error);
    /* Says what `run` has just done, in the paper's symbols. */
    void (*explain)(const struct plg_pg *pg, const void *own, struct plg_text *out);
    /* Adds its part to what probes see; may be NULL. */
    void (*describe)(const struct plg_pg *pg, const void *own, struct plg_update *update);
};

/* u */
extern const struct plg_stage plg_stage_batch, plg_stage_exact_gradient;
extern const struct plg_stage plg_stage_srvr, plg_stage_svrpg, plg_stage_storm, plg_stage_page;
/* w. With fresh samples, `natural` is Procedure 2 and `advantages` is Procedure 1. */
extern const struct plg_stage plg_stage_gradient, plg_stage_projected, plg_stage_mirror;
extern const struct plg_stage plg_stage_natural, plg_stage_advantages, plg_stage_values;
extern const struct plg_stage plg_stage_exact_natural, plg_stage_exact_values;
/* θ */
extern const struct plg_stage plg_stage_ascend, plg_stage_clipped;

/* How an algorithm's defaults follow from a model (see pg/model_defaults.c). */
struct plg_model_tuning {
    const char *like, *like_exact; /* whose tuned settings it takes as well; may be NULL */
    const char *sampled;           /* its settings on a finite task; NULL leaves all alone */
    double max_scale;              /* there, in plain steps; 0 is none */
    double episode_step;           /* if not 0, η there, as plain_episode_step() scales it */
    bool fixes_policy;             /* it takes no policy but the one that it chooses */
    void (*choose_policy)(const struct plg_config *typed, struct plg_config *config); /* or NULL */
};

/* What an algorithm's `method` points to. */
struct plg_pg_method {
    const struct plg_stage *stages[PLG_MAX_STAGES];
    enum plg_direction_kind direction;
    bool exact;    /* it only asks the model */
    bool own_step; /* it moves θ without the optimizer and the schedule */
    /* Overrides the settings that it does not take, which may have been typed for another
     * algorithm. May be NULL. */
    void (*fix_params)(struct plg_pg_params *params);
    /* Has the last word on its defaults, where they depend on what was typed. May be NULL. */
    void (*follow_typed)(const struct plg_config *typed, struct plg_config *config);
    const struct plg_model_tuning *on_models;
    const char *analysed, *reported; /* what those presets set for it; may be NULL */
};

extern const struct plg_algorithm plg_q_npg, plg_pmd, plg_projected_pg, plg_actor_critic,
    plg_reuse_npg;

/* The key of this purpose for the update in hand. */
static inline struct plg_key plg_pg_key(const struct plg_pg *pg, enum plg_purpose purpose)
{
    return plg_key_at(&pg->setup, purpose, pg->solver.update);
}

static inline bool plg_pg_ascends_along_u(const struct plg_pg *pg)
{
    return pg->stages[1] == &plg_stage_gradient && pg->stages[2] == &plg_stage_ascend;
}

/* For stages that sample (pg/estimate/batch.c): */

/* Claims the settings of sampling, and says what biases the estimate. */
void plg_pg_claim_sampling(struct plg_pg *pg, bool reweighs);
/* Does that, and makes pg->batch, for the run's N or for `other_size` trajectories. */
enum plg_status plg_pg_start_sampling(struct plg_pg *pg, size_t other_size,
                                      struct plg_error *error);
/* Draws pg->batch at θ, and counts it. Unless `sampling` gives a size, that is the run's N. It
 * fills in the rest of `sampling`. */
enum plg_status plg_pg_draw(struct plg_pg *pg, struct plg_sampling *sampling,
                            const struct plg_work *work, struct plg_error *error);
/* Its two parts, for a stage with several batches. `sampling` gives θ, the key and the size. */
enum plg_status plg_pg_draw_into(struct plg_pg *pg, struct plg_batch *batch,
                                 struct plg_sampling *sampling, const struct plg_work *work,
                                 struct plg_error *error);
void plg_pg_record_returns(struct plg_pg *pg, const struct plg_tally *tally);
void plg_pg_count(struct plg_pg *pg, const struct plg_tally *tally);
void plg_pg_explain_batch(const struct plg_pg *pg, const char *symbol, struct plg_text *out);

/* For the metrics of a critic and of the entropy (pg/diagnostics.c). Both are taken from the visits
 * of pg->batch. A stage with a critic of its own sets setup.has_critic as it starts, and puts the
 * critic's predictions in those visits or passes others to plg_pg_judge_critic(). For the pane, its
 * `describe` gives the critic as update->baseline, which need only have `predict`. */

/* Steps that the critic had not learned from when it gave their `value`. */
struct plg_predictions {
    size_t count, trajectories;
    const float *weight; /* NULL means that all count alike */
    const float *value, *to_go;
};
void plg_pg_judge_critic(struct plg_pg *pg, struct plg_predictions steps);
/* Records what the stages have not. */
void plg_pg_diagnose(struct plg_pg *pg);

/* For stages that step (pg/step/ascend.c): */
void plg_pg_explain_step(const struct plg_pg *pg, double scale, const char *direction,
                         struct plg_text *out);

/* Under estimator=exact, the score is J at the new θ. */
enum plg_status plg_pg_score_exactly(struct plg_pg *pg, const struct plg_work *work,
                                     struct plg_error *error);

/* For stages of finite tasks (pg/direction/exact.c): */
enum plg_status plg_pg_require_finite(const struct plg_pg *pg, struct plg_error *error);
enum plg_status plg_pg_require_logits(const struct plg_pg *pg, struct plg_error *error);

/* For the family's table (pg/update.c): */
enum plg_status plg_pg_iterate(struct plg_solver *solver, const struct plg_work *work,
                               struct plg_error *error);
void plg_pg_explain(const struct plg_solver *solver, struct plg_text *out);
/* Puts the latest learned scaling in force, if there is one, and rewrites θ for it. Vectors from
 * earlier updates are then in other coordinates. For use before an update draws. */
void plg_pg_advance_scaling(struct plg_pg *pg);
/* Puts a θ of one or two numbers in the row. */
void plg_pg_record_place(struct plg_solver *solver);

#endif
