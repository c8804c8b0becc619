#include "shell/episode_text.h"

#include <string.h>

#include "env/mdp/mdp.h"
#include "plot/figure.h"

void plg_explain_weights(const struct plg_episode_report *episode, struct plg_text *out)
{
    const struct plg_estimator *estimator = &episode->estimator;
    const bool discounts = estimator->gamma_t && estimator->gamma < 1 && episode->pull.steps > 1;
    if (episode->window > 0) {
        plg_text_add(out, "weight ∝ %sadvantage, by V-trace; u is the mean g of the window's %zu",
                     discounts ? "γᵗ·" : "", episode->window);
        return;
    }
    if (estimator->credit == PLG_CREDIT_FORMULA)
        plg_text_add(out, "weight = your formula");
    else if (estimator->credit == PLG_CREDIT_WHOLE_RETURN)
        plg_text_add(out, "weight = advantage = the first step's to go − baseline");
    else if (estimator->baseline_choice.word == PLG_BASELINE_TD)
        plg_text_add(out, "weight = %sadvantage; advantage = %s, by the critic of that moment",
                     discounts ? "γᵗ·" : "",
                     estimator->lambda > 0 ? "Σ (γλ)^k δ from here on" : "δ = r + γV(s′) − V(s)");
    else if (estimator->lambda < 1)
        plg_text_add(out, "weight = %sadvantage; advantage is GAE at λ = %g",
                     discounts ? "γᵗ·" : "", estimator->lambda);
    else
        plg_text_add(out, "weight = %sadvantage = to go − baseline",
                     discounts ? "γᵗ·advantage; " : "");
    if (estimator->normalize)
        plg_text_add(out, ", standardised");
    if (episode->pull.steps > 1)
        plg_text_add(out, "; γ = %g", estimator->gamma);
    if (estimator->entropy != 0)
        plg_text_add(out, "; to go includes the entropy bonus");
    if (estimator->bootstrap)
        plg_text_add(out, "; to go includes the critic's value after a cut-off");
}

static void describe_gradient(const struct plg_episode_report *episode, struct plg_text *out)
{
    const struct plg_episode_step *step = episode->steps;
    const size_t steps = episode->pull.steps;
    plg_text_add(out, "%s", episode->trajectories > 1 ? "first g    " : "its g      ");
    if (plg_env_is_bandit(episode->env)) {
        const size_t arm = (size_t)episode->actions[0];
        const char *const *names = episode->env->legend.actions;
        plg_text_add(out, "arm %.20s paid %.3g, so g = %.3g·∇log π",
                     names ? names[arm] : plg_number_format((double)arm).text, step->reward,
                     step->weight);
    } else {
        plg_text_add(out, "%zu step%s, return %.4g: g = Σ c_t ∇log π", steps, steps > 1 ? "s" : "",
                     episode->pull.total_return);
    }
    enum { MOST_SHOWN = 3 };
    if (episode->dim > MOST_SHOWN) {
        plg_text_add(out, "    ‖g‖ = %.4g\n", episode->g_norm);
        return;
    }
    for (size_t k = 0; k < episode->dim; k++) {
        plg_text_add(out, "%s", k ? ", " : " = (");
        plg_text_add(out, "%s", plg_number_brief(episode->g[k], 2).text);
    }
    plg_text_add(out, ")\n");
}

/* The line goes before that of the estimate, which is the mean of such g. */
void plg_explain_episode(const struct plg_episode_report *episode, struct plg_text *explanation)
{
    const char *text = plg_text_string(explanation), *estimate = strstr(text, "\nestimate ");
    const size_t before = estimate ? (size_t)(estimate + 1 - text) : explanation->length;
    struct plg_text merged = {0};
    plg_text_add(&merged, "%.*s", (int)before, text);
    describe_gradient(episode, &merged);
    plg_text_add(&merged, "%s", text + before);
    plg_text_free(explanation);
    *explanation = merged;
}
