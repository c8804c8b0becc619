/* `subproblem` looks inside the last update's natural direction. */
#include <math.h>

#include "probe/inside.h"
#include "shell/render.h"
#include "view/kept_report.h"

struct subproblem_call {
    struct plg_inside inside;
};

static enum plg_status measure(struct plg_call *call, const struct plg_work *work,
                               struct plg_error *error)
{
    struct subproblem_call *look = call->data;
    struct plg_replay replay = {.run = call->run};
    enum plg_status status = plg_replay_approach(&replay, call->update, PLG_JUST_MADE, work, error);
    if (status == PLG_OK)
        status = plg_look_inside(replay.solver, PLG_INSIDE_ITERATES | PLG_INSIDE_SPECTRA, work,
                                 &look->inside, error);
    plg_replay_free(&replay);
    return status;
}

static void explain_cancelling(struct plg_call *call, const struct plg_inside *inside)
{
    const double fisher = inside->length[PLG_SOURCE_FISHER];
    if (isnan(fisher) || inside->insoluble)
        plg_call_say(
            call, PLG_STYLE_NOTE,
            "F is singular and there is too little damping, so F w = u has no solution and "
            "%s; try `set damping=0.01; step`.",
            isnan(fisher) ? "the error cannot be split"
                          : "the solver's part cannot be told from F's");
    else if (fmax(fisher, inside->length[PLG_SOURCE_GRADIENT]) > 20 * inside->w_error)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "These cancel: F is nearly singular, so with this little damping an exact "
                     "solution would be all noise. With damping=0.01 they say more.");
    else if (fmin(fisher, inside->length[PLG_SOURCE_SOLVER]) > inside->w_error)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "Two of these largely cancel: stopping early spares w the noise in F.");
}

static void put_sources(struct plg_call *call, const struct plg_inside *inside)
{
    plg_put_number(call->result, "w_error", inside->w_error);
    plg_put_number(call->result, "w_floor", inside->w_floor);
    plg_put_number(call->result, "w_star_norm", inside->w_star_norm);
    plg_call_say(call, PLG_STYLE_PLAIN, "‖w−w*‖ = %.4g, where ‖w*‖ = %.4g%s%s", inside->w_error,
                 inside->w_star_norm, inside->exact ? " exactly" : " with a noise floor of ",
                 inside->exact ? "" : plg_number_brief(inside->w_floor, 2).text);
    for (enum plg_source source = 0; source < PLG_SOURCE_COUNT; source++) {
        json_t *row = plg_put_row(call->result);
        plg_put_string(row, "source", plg_source_name(inside, source));
        plg_put_number(row, "length", inside->length[source]);
        plg_put_number(row, "share", inside->share[source]);
    }
    plg_put_flag(call->result, "unresolved", inside->unresolved);
    if (inside->unresolved)
        plg_call_say(call, PLG_STYLE_WARNING,
                     "Unresolved: w* is lost in the reference's own noise here, so these say "
                     "little. Look at an earlier update, or raise ref_limit.");
    else
        explain_cancelling(call, inside);
    json_t *iterates = json_array();
    for (size_t i = 0; i < inside->iterate_count; i++) {
        json_t *iterate = json_object();
        plg_put_count(iterate, "iteration", inside->iterates[i].iteration);
        plg_put_number(iterate, "w_solver_error", inside->iterates[i].to_solution);
        plg_put_number(iterate, "w_error", inside->iterates[i].to_w_star);
        json_array_append_new(iterates, iterate);
    }
    json_object_set_new(call->result, "iterates", iterates);
}

static void put_spectrum(struct plg_call *call, const struct plg_inside *inside)
{
    const struct plg_spectrum *fisher = &inside->fisher;
    plg_put_number(call->result, "mu_F", fisher->least);
    plg_put_number(call->result, "fisher_min", fisher->least_positive);
    plg_put_number(call->result, "fisher_max", fisher->largest);
    plg_put_number(call->result, "fisher_rank", fisher->rank);
    plg_put_number(call->result, "damping", inside->damping);
    struct plg_text text = {0};
    if (fisher->rank > 0)
        plg_text_add(&text, "F has rank %.0f of %zu, so μ_F = %.3g; eigenvalues %.3g to %.3g",
                     fisher->rank, inside->dim, fisher->least, fisher->least_positive,
                     fisher->largest);
    else
        plg_text_add(&text, "The largest of F's %zu eigenvalues is %.3g", inside->dim,
                     fisher->largest);
    if (inside->damping > 0)
        plg_text_add(&text, "; damping adds %.2g", inside->damping);
    plg_call_say(call, PLG_STYLE_PLAIN, "%s", plg_text_string(&text));
    plg_text_free(&text);
}

/* Without F's part, the error is not split at all. */
static bool is_known(const struct plg_call *call, size_t source)
{
    return !isnan(plg_get_number(plg_get_row(call->result, source), "length") +
                  plg_get_number(plg_get_row(call->result, PLG_SOURCE_FISHER), "length"));
}

static void spell_share(const struct plg_text_cell *cell, struct plg_text *out)
{
    const double percent = round(100 * plg_get_number(cell->row, cell->key)) + 0.0;
    plg_text_add(out, isfinite(percent) ? "%.6g" : "-", percent);
}

static void render(const struct plg_call *call)
{
    static const struct plg_text_column columns[] = {
        {.key = "source"},
        {.key = "length", .digits = 3},
        {.key = "share", .heading = "% along w−w*", .spell = spell_share, .right = true},
        {0},
    };
    plg_render_rows(call, columns, is_known);
}

static enum plg_status conclude(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    const struct subproblem_call *look = call->data;
    const struct plg_inside *inside = &look->inside;
    call->render = render;
    plg_put_count(call->result, "update", call->update);
    plg_put_count(call->result, "iterate", call->update - (call->update > 0));
    plg_put_flag(call->result, "exact", inside->exact);
    put_spectrum(call, inside);
    if (inside->sampled)
        put_sources(call, inside);
    else if (call->update == 0 && plg_has_sampled_subproblem(call->run->solver))
        plg_call_say(call, PLG_STYLE_NOTE, "For the rest, make an update first: `step`.");
    else
        plg_call_say(call, PLG_STYLE_NOTE,
                     "This update solved no sampled F w = u, as npg, srvr-npg and trpo do, so "
                     "there is only F to see.");
    plg_call_note_approximate(call, inside->approximate);
    plg_kept_report_set(call->view, &plg_pane_spectrum,
                        inside->sampled ? "sources iterates spectrum" : "spectrum", call->run,
                        call->update, inside, sizeof *inside);
    return PLG_OK;
}

static enum plg_status start(struct plg_call *call, struct plg_error *error)
{
    if (!plg_setup_of(call->run->solver))
        return PLG_FAIL(error, PLG_INVALID, "subproblem looks at a policy, and %s has none",
                        call->run->plan->algorithm->name);
    return plg_call_defer(call, measure, conclude);
}

const struct plg_command plg_command_subproblem = {
    .name = "subproblem",
    .usage = "[at=UPDATE]",
    .summary = "Explain why the last w was not w*",
    .help = "w − w* is the sum of five vectors: from the noise in u, the noise in F, stopping the "
            "solver early, damping, and cutting trajectories off at H. It gives each one's length, "
            "and its share along w − w*; the shares add up to 100%. Without a model, truncation "
            "cannot be seen, and w* has the run's own damping unless ref_damping gives another.\n"
            "Its panes show the solver's iterates, and the eigenvalues of F.",
    .example = "step; subproblem",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_LONG | PLG_COMMAND_NEEDS_TASK,
    .shared_options = plg_at_option,
    .data_size = sizeof(struct subproblem_call),
    .start = start,
};
