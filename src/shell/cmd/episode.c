/* `episode` looks inside one trajectory of an update's batch. */
#include "view/episode.h"
#include "base/vector.h"
#include "env/mdp/mdp.h"
#include "shell/episode_text.h"
#include "shell/render.h"

enum { FEWEST_ROWS = 3, REPORTED_PULLS = 20 };
/* The lines of a reply beside those rows: two headings, the gap, the last step and the pulls. */
enum { OTHER_LINES = 5 };
/* Every row is held as JSON, which takes some hundred bytes for each number. */
static const double MOST_NUMBERS = 3e6;

/* Vectors of one component are given as numbers. */
static void put_vector(json_t *row, const char *key, size_t size, const float *vector,
                       const struct plg_action_range *ranges)
{
    json_t *list = json_array();
    for (size_t k = 0; k < size; k++) {
        const double value =
            ranges ? ranges[k].centre + ranges[k].half_width * vector[k] : vector[k];
        json_array_append_new(list, isfinite(value) ? json_real(value) : json_null());
    }
    json_object_set(row, key, size == 1 ? json_array_get(list, 0) : list);
    json_decref(list);
}

static void put_index(json_t *row, const char *key, float index, const char *name_key,
                      const char *const *names)
{
    plg_put_count(row, key, (size_t)index);
    if (names)
        plg_put_string(row, name_key, names[(size_t)index]);
}

static void put_state(json_t *row, const struct plg_episode_report *episode, size_t t)
{
    const struct plg_env *env = episode->env;
    const float *observation = episode->observations + t * env->observation_size;
    if (env->states) {
        put_index(row, "state", *observation, "state_name",
                  env->mdp ? env->mdp->state_names : NULL);
        return;
    }
    if (env->legend.states)
        put_vector(row, "state", env->state_size, episode->recording.states + t * env->state_size,
                   NULL);
    put_vector(row, env->legend.states ? "observation" : "state", env->observation_size,
               observation, NULL);
}

/* The action and its density are in the task's own units. It is not clipped, since its score is
 * that of the action as it was drawn. */
static void put_action(json_t *row, const struct plg_episode_report *episode, size_t t)
{
    const struct plg_env *env = episode->env;
    const float *action = episode->actions + t * env->action_size;
    double log_probability = episode->steps[t].log_probability;
    if (env->actions)
        put_index(row, "action", *action, "action_name", env->legend.actions);
    else
        put_vector(row, "action", env->action_size, action, env->action_ranges);
    for (size_t k = 0; env->action_ranges && k < env->action_size; k++)
        log_probability -= log(env->action_ranges[k].half_width);
    plg_put_number(row, "probability", exp(log_probability));
}

static void put_step(json_t *row, const struct plg_episode_report *episode, size_t t)
{
    const struct plg_episode_step *step = &episode->steps[t];
    plg_put_count(row, "t", t);
    put_state(row, episode, t);
    put_action(row, episode, t);
    plg_put_number(row, "reward", step->reward);
    plg_put_number(row, "to_go", step->to_go);
    plg_put_number(row, "baseline", step->baseline);
    plg_put_number(row, "advantage", step->advantage);
    plg_put_number(row, "weight", step->weight);
    if (episode->reweighed) {
        plg_put_number(row, "importance", step->importance);
        plg_put_number(row, "old_weight", step->old_weight);
    }
}

static json_t *put_pull(json_t *object, const struct plg_pull *pull)
{
    plg_put_count(object, "number", pull->number);
    plg_put_count(object, "steps", pull->steps);
    plg_put_number(object, "total_reward", pull->total_return);
    plg_put_number(object, "pull", pull->length);
    plg_put_number(object, "share", pull->share);
    return object;
}

static void put_fields(json_t *result, const struct plg_episode_report *episode)
{
    plg_put_count(result, "update", episode->update);
    plg_put_count(result, "batch", episode->trajectories);
    put_pull(result, &episode->pull);
    plg_put_number(result, "g_norm", episode->g_norm);
    json_t *pulls = json_array();
    for (size_t i = 0; i < plg_min(episode->pull_count, REPORTED_PULLS); i++)
        json_array_append_new(pulls, put_pull(json_object(), &episode->pulls[i]));
    json_object_set_new(result, "pulls", pulls);
    for (size_t t = 0; t < episode->pull.steps; t++)
        put_step(plg_put_row(result), episode, t);
}

static enum plg_status look_up(struct plg_call *call, const struct plg_work *work,
                               struct plg_error *error)
{
    struct plg_episode_call *look = call->data;
    struct plg_episode_report *episode = &look->episode;
    struct plg_replay replay = {.run = call->run};
    const enum plg_status status = plg_replay_episode(&replay, call->update, PLG_EPISODE_PULLS,
                                                      &call->arena, episode, work, error);
    plg_replay_free(&replay);
    PLG_TRY(status);
    const struct plg_env *env = episode->env;
    const size_t steps = episode->pull.steps;
    const size_t row_size = env->state_size + env->observation_size + env->action_size + 10;
    if ((double)steps * (double)row_size > MOST_NUMBERS)
        return PLG_FAIL(error, PLG_TOO_LARGE,
                        "this trajectory has %zu steps, and on this task a table holds %.0f; "
                        "`plot episode` draws the first trajectory at any length",
                        steps, floor(MOST_NUMBERS / (double)row_size));
    if (look->from >= steps)
        return PLG_FAIL(error, PLG_INVALID, "trajectory %zu ends at t = %zu, before from=%zu",
                        episode->number, steps - 1, look->from);
    put_fields(call->result, episode);
    return PLG_OK;
}

static void introduce(struct plg_call *call, const struct plg_episode_report *episode)
{
    const struct plg_pull *pull = &episode->pull;
    struct plg_text line = {0};
    plg_text_add(&line, "trajectory %zu of %zu, update %u: %zu step%s, return %s, ‖g‖ %s",
                 episode->number, episode->trajectories, episode->update, pull->steps,
                 pull->steps > 1 ? "s" : "", plg_number_brief(pull->total_return, 3).text,
                 plg_number_brief(episode->g_norm, 3).text);
    if (isfinite(pull->share) && plg_max(episode->trajectories, episode->window) > 1)
        plg_text_add(&line, ", %s%% of u", plg_number_brief(100 * pull->share, 2).text);
    plg_call_say(call, PLG_STYLE_PLAIN, "%s", plg_text_string(&line));
    plg_text_free(&line);
}

/* The notes take only the lines that the table has left. */
/* A handout has room for them all, so it takes them from plg_render_episode(). */
static void add_notes(struct plg_call *call, const struct plg_episode_call *look, size_t lines)
{
    for (size_t i = 0; i < plg_min(lines, PLG_EPISODE_NOTES); i++) {
        struct plg_text note = {0};
        if (plg_spell_episode_note(call, i, &note)) {
            plg_call_say(call, PLG_STYLE_NOTE, "%s", plg_text_string(&note));
            plg_call_reword_for_handout(call, "");
        }
        plg_text_free(&note);
    }
    plg_call_note_approximate(call, look->episode.approximate);
}

static enum plg_status conclude(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    struct plg_episode_call *look = call->data;
    const size_t left = look->episode.pull.steps - look->from;
    const size_t lines = call->view->reply_lines ? call->view->reply_lines : SIZE_MAX;
    const size_t room = plg_max(lines, OTHER_LINES + FEWEST_ROWS) - OTHER_LINES;
    look->shown = look->rows.word == PLG_ROWS_ALL    ? left
                  : look->rows.word == PLG_ROWS_AUTO ? plg_min(room, PLG_USUAL_ROWS)
                                                     : (size_t)look->rows.number;
    /* The gap and the last step are two more lines, which a short trajectory does not need. */
    const size_t used = plg_min(look->shown + 2, left);
    const bool fits = used <= room + 2;
    call->render = plg_render_episode;
    introduce(call, &look->episode);
    add_notes(call, look, fits ? room + 2 - used : PLG_EPISODE_NOTES);
    plg_view_keep_episode(call->view, call->run, &look->episode, fits);
    if (!fits && call->run == call->lab->current)
        plg_view_feature(call->view, NULL);
    return PLG_OK;
}

static enum plg_status start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    return plg_call_defer(call, look_up, conclude);
}

static const struct plg_setting options[] = {
    {.name = "NUMBER",
     .offset = offsetof(struct plg_episode_call, episode.number),
     .type = PLG_COUNT,
     .flags = PLG_SETTING_OPERAND,
     .min = 1,
     .max = 1e9,
     .initial = "1",
     .help = "Which trajectory, in the order in which the update drew them."},
    {PLG_OPTION(struct plg_episode_call, from), .type = PLG_COUNT, .max = 1e9, .initial = "0",
     .help = "The time step at which the table starts."},
    {PLG_OPTION(struct plg_episode_call, rows), .type = PLG_MIXED, .flags = PLG_SETTING_WHOLE,
     .min = 1, .max = 1e9, .words = PLG_WORDS("auto", "all"), .initial = "auto",
     .help = "How many steps the table shows before it skips to the last. With auto it shows as "
             "many as fit beneath the panes, up to ten."},
    {0},
};

const struct plg_command plg_command_episode = {
    .name = "episode",
    .usage = "[NUMBER] [at=UPDATE] [from=T] [rows=COUNT]",
    .summary = "Show one trajectory of a batch, step by step",
    .help = "It shows a trajectory that training drew, and what training made of it. Each row is "
            "a time step t, with the state, the action, its probability (prob) or density (dens), "
            "the reward, the reward to go, the baseline (base), the advantage (adv) and the weight "
            "c_t. The trajectory's estimate is g = Σ c_t ∇log π(a_t|s_t), and u is the mean of "
            "the batch's g. An inner update of a variance-reduced method also has each step's "
            "importance weight (imp), and its weight in g_w.\n"
            "The reply names the trajectories whose g are longest, and so pulled u furthest. "
            "`watch` then plays the trajectory, and `export FILE.csv table` writes every row.",
    .example = "step; episode 2",
    .topic = PLG_TOPIC_LOOK,
    .flags =
        PLG_COMMAND_LOOKS | PLG_COMMAND_LONG | PLG_COMMAND_NEEDS_TASK | PLG_COMMAND_YIELDS_PREFIX,
    .options = options,
    .shared_options = plg_at_option,
    .data_size = sizeof(struct plg_episode_call),
    .start = start,
};
