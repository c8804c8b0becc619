#include "pg/reuse/window.h"

/* A table can be as right as the window allows, so the advantages lean on it. Longer steps
 * make some wrong action all but certain before the others have been tried. */
static const struct plg_model_tuning on_models = {
    .sampled = "window=100 window_steps=2000 rounds=3 schedule_scale=300 damping=0.003 "
               "gae_lambda=0.3 critic_lambda=0.7",
    .max_scale = 0.3};

static void fix_params(struct plg_pg_params *params)
{
    params->baseline = (struct plg_mixed){.word = PLG_BASELINE_WINDOW};
    params->sampler = PLG_SAMPLER_BATCH;
    params->normalize = params->line_search = false;
}

const struct plg_algorithm plg_reuse_npg = {
    .name = "reuse-npg",
    .summary = "Natural policy gradient that reuses recent trajectories, with a critic",
    .help =
        "    draw N trajectories into a window of the last K; then, R times:\n"
        "        ρ = π(a|s) / the probability when a was drawn\n"
        "        refit V to the window, and find the advantages A by V-trace\n"
        "        u ∝ Σ min(weight_cap, ρ) (A - mean A) ψ, over the window\n"
        "        θ ← θ + √(2η / wᵀFw) w, where w ≈ F⁻¹u\n\n"
        "K is window, and R is rounds. It often needs far fewer trajectories than npg, but u is "
        "biased, and no theorem covers it; `probe` shows how far u is from the gradient. The "
        "u and w that are shown are those of the first round. Source: the estimate is GeTRPO's, "
        "by Queeney, Paschalidis and Cassandras (2022), and V-trace is by Espeholt and others "
        "(2018).",
    .family = &plg_pg_family,
    .defaults = "optimizer=kl eta=0.002 schedule=inverse schedule_scale=100 N=1 solver=cg "
                "damping=1 gae_lambda=0.9 bootstrap=on gamma_t=off weight_cap=1 budget=500traj",
    .method = &(const struct plg_pg_method){.stages = {&plg_stage_window, &plg_stage_rounds},
                                            .direction = PLG_DIRECTION_NATURAL,
                                            .fix_params = fix_params,
                                            .on_models = &on_models},
};
