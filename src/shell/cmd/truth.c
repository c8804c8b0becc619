#include "base/vector.h"
#include "exact/lqr.h"
#include "shell/inquiry.h"
#include "shell/render.h"

/* What is not finite, or unknown, is a result, and is said; any other failure is passed on. */
static enum plg_status warn_if_infinite(struct plg_call *call, enum plg_status status,
                                        const struct plg_error *error)
{
    if (status != PLG_DIVERGED)
        return status;
    plg_call_say(call, PLG_STYLE_WARNING, "Here %s.", error->message);
    return PLG_OK;
}

/* NULL gives null. */
static void put_vector(struct plg_call *call, const char *key, size_t dim, const double *vector)
{
    json_object_set_new(call->result, key,
                        vector ? plg_json_matrix((struct plg_matrix){1, dim, vector})
                               : json_null());
}

static enum plg_status tell_gain(struct plg_call *call, struct plg_exact *exact,
                                 const struct plg_work *work, struct plg_error *error)
{
    const struct plg_lqr *lqr = exact->policy->env->lqr;
    const bool unstable = plg_lqr_exact_of(exact)->unstable;
    double *K = PLG_NEW(&call->arena, double, lqr->m * lqr->n);
    PLG_TRY(plg_arena_check(&call->arena, "truth", error));
    const enum plg_status status =
        plg_lqr_best_gain(lqr, exact->objective.gamma, K, NULL, work, error);
    PLG_TRY(warn_if_infinite(call, status, error));
    put_vector(call, "K_star", lqr->m * lqr->n, status == PLG_OK ? K : NULL);
    plg_put_flag(call->result, "unstable", unstable);
    if (unstable && status == PLG_OK)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "To learn, `set theta=` a stable gain, such as one near K_star.");
    return PLG_OK;
}

static enum plg_status tell_truth(struct plg_call *call, const struct plg_subject *subject,
                                  const struct plg_work *work, struct plg_error *error)
{
    const struct plg_solver *solver = subject->solver;
    struct plg_exact *exact = subject->scratch->exact;
    const struct plg_objective plain = {.gamma = exact->objective.gamma};
    const bool regularised = exact->objective.entropy > 0 || exact->objective.barrier > 0;
    const size_t dim = solver->dim, H = subject->setup->params.H;
    struct plg_exact *bare =
        regularised ? plg_exact_alloc(exact->policy, plain, &call->arena) : exact;
    double *truncated = PLG_NEW(&call->arena, double, dim), *w = PLG_NEW(&call->arena, double, dim);
    PLG_TRY(plg_arena_check(&call->arena, "truth", error));
    double J_H, J_star, gap = NAN, unused;
    PLG_TRY(plg_exact_optimum(exact, false, &J_star, work, error));
    if (isnan(J_star) && exact->policy->env->mdp) /* again, for the reason */
        PLG_TRY(warn_if_infinite(call, exact->model->optimum(exact, plain, &unused, work, error),
                                 error));
    PLG_TRY(plg_exact_truncated(bare, solver->theta, H, &J_H, truncated, work, error));
    if (regularised)
        PLG_TRY(plg_exact_truncated(exact, solver->theta, H, &unused, truncated, work, error));
    const enum plg_status status = plg_exact_natural(exact, solver->theta, 0, w, work, error);
    PLG_TRY(warn_if_infinite(call, status, error));

    const bool finite = exact->knows == PLG_KNOWS_GRADIENT;
    if (finite)
        PLG_TRY(plg_exact_gap(exact, false, &gap, work, error));
    plg_put_count(call->result, "iterate", solver->update);
    plg_put_number(call->result, "J", finite ? exact->J : NAN);
    plg_put_number(call->result, "J_H", J_H);
    plg_put_number(call->result, "J_star", J_star);
    plg_put_number(call->result, "gap", gap);
    if (regularised) {
        plg_put_number(call->result, "J_reg", finite ? exact->regularised : NAN);
        plg_call_say(call, PLG_STYLE_NOTE, "The gradients and w* are those of J_reg.");
    }
    put_vector(call, "grad_J", dim, finite ? exact->gradient : NULL);
    put_vector(call, "grad_J_H", dim, truncated);
    put_vector(call, "w_star", dim, status == PLG_OK ? w : NULL);
    return exact->policy->env->lqr ? tell_gain(call, exact, work, error) : PLG_OK;
}

static void spell_field(const struct plg_call *call, const char *key, const json_t *value,
                        struct plg_text *out)
{
    (void)call;
    plg_spell_field(key, value, out);
}

/* Three long vectors would push J and the gap off the screen. */
static void render(const struct plg_call *call)
{
    enum { SHOWN = 12 };
    plg_render_fields(call, spell_field);
    const char *key;
    json_t *value;
    json_object_foreach(call->result, key, value)
    {
        json_t *shown = json_copy(value);
        const size_t count = json_is_array(json_array_get(value, 0)) ? 0 : json_array_size(value);
        while (count > SHOWN && json_array_size(shown) > SHOWN)
            json_array_remove(shown, json_array_size(shown) - 1);
        if (count > SHOWN)
            json_array_append_new(shown, json_sprintf("… (--json gives all %zu)", count));
        plg_render_array(call, key, shown);
        json_decref(shown);
    }
}

static enum plg_status truth_start(struct plg_call *call, struct plg_error *error)
{
    PLG_TRY(plg_require_model(plg_setup_of(call->run->solver), "truth", error));
    *(struct plg_inquiry *)call->data = (struct plg_inquiry){.answer = tell_truth};
    call->render = render;
    return plg_call_inquire(call);
}

const struct plg_command plg_command_truth = {
    .name = "truth",
    .usage = "[at=UPDATE]",
    .summary = "Show the exact J, its gradient and w* at the current θ",
    .help = "It needs a task with a model. J_H and grad_J_H count only the first H rewards, as a "
            "sampled trajectory does. J_star is the best J, and w_star is F†∇J, with no damping. "
            "On lqr, K_star is the best gain.",
    .example = "env corridor; truth",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_NEEDS_TASK,
    .shared_options = plg_at_option,
    .data_size = sizeof(struct plg_inquiry),
    .start = truth_start,
};
