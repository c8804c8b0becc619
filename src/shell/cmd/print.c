#include "shell/render.h"

enum { MAX_PRINTED = 1 << 22 };

struct print_call {
    const struct plg_quantity *quantity;
};

static enum plg_status get_theta(const struct plg_solver *solver, const struct plg_work *work,
                                 struct plg_arena *arena, struct plg_matrix *value,
                                 struct plg_error *error)
{
    (void)work, (void)arena, (void)error;
    *value = (struct plg_matrix){1, solver->dim, solver->theta};
    return PLG_OK;
}

static const struct plg_quantity theta = {"theta", "The parameters.", get_theta};

static void render(const struct plg_call *call)
{
    plg_render_array(call, plg_get_string(call->result, "name"),
                     json_object_get(call->result, "value"));
}

static enum plg_status fetch(struct plg_call *call, const struct plg_work *work,
                             struct plg_error *error)
{
    const struct print_call *look = call->data;
    struct plg_replay replay = {.run = call->run};
    struct plg_matrix value = {0};
    enum plg_status status =
        plg_replay_approach(&replay, call->update, PLG_AFTER_UPDATE, work, error);
    plg_call_note_approximate(call, replay.rounded);
    if (status == PLG_OK)
        status = look->quantity->get(replay.solver, work, &call->arena, &value, error);
    if (status == PLG_OK && value.rows * value.columns > MAX_PRINTED)
        status = PLG_FAIL(error, PLG_TOO_LARGE, "%s has %zu numbers; at most %d can be printed",
                          look->quantity->name, value.rows * value.columns, MAX_PRINTED);
    if (status == PLG_OK) {
        plg_put_string(call->result, "name", look->quantity->name);
        plg_put_count(call->result, "update", call->update);
        json_object_set_new(call->result, "value", plg_json_matrix(value));
        call->render = render;
    }
    plg_replay_free(&replay);
    return status;
}

static enum plg_status print_start(struct plg_call *call, struct plg_error *error)
{
    struct print_call *look = call->data;
    const char *name = call->count > 0 ? call->words[0] : "";
    if (plg_name_equals(name, theta.name) || plg_name_equals(name, "θ"))
        look->quantity = &theta;
    struct plg_text names = {0};
    plg_text_add(&names, "print shows theta");
    struct plg_suggestion suggestion = {.typed = name};
    plg_suggestion_offer(&suggestion, theta.name);
    for (const struct plg_quantity *row = call->run->plan->algorithm->family->quantities;
         row->name && !look->quantity; row++) {
        look->quantity = plg_name_equals(row->name, name) ? row : NULL;
        plg_suggestion_offer(&suggestion, row->name);
        if (!plg_name_equals(row->name, theta.name))
            plg_text_add(&names, ", %s", row->name);
    }
    if (!look->quantity)
        plg_explain_unknown("quantity", &suggestion, plg_text_string(&names), error);
    plg_text_free(&names);
    return look->quantity ? plg_call_defer(call, fetch, NULL) : PLG_INVALID;
}

static void print_complete(struct plg_completer *completer)
{
    const struct plg_family *family = completer->lab->current->plan->algorithm->family;
    if (completer->position > 0)
        return;
    plg_offer(completer, "%s", theta.name);
    for (const struct plg_quantity *row = family->quantities; row->name; row++)
        plg_offer(completer, "%s", row->name);
}

const struct plg_command plg_command_print = {
    .name = "print",
    .usage = "QUANTITY [at=UPDATE]",
    .summary = "Show a vector or a matrix, such as theta",
    .help = "`list quantities` names them. Text is cut short; --json gives every number.",
    .example = "step; print w",
    .topic = PLG_TOPIC_LOOK,
    .flags = PLG_COMMAND_LOOKS,
    .min_words = 1,
    .max_words = 1,
    .shared_options = plg_at_option,
    .data_size = sizeof(struct print_call),
    .start = print_start,
    .complete = print_complete,
};
