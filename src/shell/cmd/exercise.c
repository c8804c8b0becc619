/* exercise, and what a student types at one: hint, answer and skip. */
#include "shell/exercise.h"

struct exercise_options {
    const char *hint, *answer, *check, *change;
};

static enum plg_status keep_claims(struct plg_call *call, struct plg_config *exercise,
                                   struct plg_error *error)
{
    char **claims;
    PLG_TRY(plg_call_claims(call, call->count - 1, &claims, error));
    for (; *claims; claims++) {
        struct plg_comparison comparison;
        double bound;
        PLG_TRY(plg_call_comparison(call, *claims, &comparison, error));
        const bool is_limit = plg_exercise_lists(exercise, comparison.left) &&
                              plg_number_scan(comparison.right, &bound);
        const char *key = is_limit ? "limits" : "claim", *earlier = plg_config_get(exercise, key);
        struct plg_text text = {0};
        if (earlier)
            plg_text_add(&text, "%s and ", earlier);
        plg_text_add_word(&text, *claims);
        plg_config_set(exercise, key, plg_text_string(&text));
        plg_text_free(&text);
    }
    return exercise->failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

static void say_task(struct plg_call *call, const struct plg_config *exercise)
{
    plg_call_say(call, PLG_STYLE_HEADING, "Exercise: %s", plg_config_get(exercise, "words"));
}

static enum plg_status exercise_start(struct plg_call *call, struct plg_error *error)
{
    const struct exercise_options *options = call->data;
    struct plg_active_line *active = plg_invocation_of(call)->active;
    if (call->count < 2)
        return PLG_FAIL(error, PLG_INVALID, "give a claim, and then the words in quotes");
    if (active->role != PLG_ROLE_TYPED)
        return PLG_FAIL(error, PLG_INVALID, "an answer or a check cannot set an exercise");
    struct plg_config exercise = {0};
    plg_config_merge(&exercise, &call->options);
    plg_config_set(&exercise, "words", call->words[call->count - 1]);
    const enum plg_status status = keep_claims(call, &exercise, error);
    const bool waits = status == PLG_OK && !call->unseen &&
                       (call->front->interactive || call->shell->marking || options->answer);
    if (status == PLG_OK)
        say_task(call, &exercise);
    if (waits)
        active->exercise = exercise;
    else
        plg_config_free(&exercise);
    PLG_TRY(status);
    if (call->front->interactive && !call->view->on_screen)
        plg_call_say(call, PLG_STYLE_NOTE,
                     "An empty line checks your work. You can also type hint, answer or skip.");
    else if (!call->front->interactive && options->answer)
        plg_call_say(call, PLG_STYLE_NOTE, "One answer: %s", options->answer);
    plg_call_end_screen(call, waits);
    call->terse = true;
    return PLG_OK;
}

#define TEXT(field) PLG_OPTION(struct exercise_options, field), .type = PLG_PATH

static const struct plg_setting options[] = {
    {TEXT(change), .help = "The settings and formulas that the student may change, with commas "
                           "between them; `algo` is the algorithm."},
    {TEXT(check), .help = "Commands that are run before the claim is tested, on a new run with the "
                          "student's settings and formulas."},
    {TEXT(hint), .help = "Words that are shown after a miss, and by `hint`."},
    {TEXT(answer), .help = "Commands that solve the exercise. `answer` shows them, and batch runs "
                           "them and then checks."},
    {0},
};

const struct plg_command plg_command_exercise = {
    .name = "exercise",
    .usage = "CLAIM \"WORDS\" [change=A,B] [check=] [hint=] [answer=]",
    .summary = "Set a task, and hold the script until the student has done it",
    .help = "It shows the words and waits. An empty line tests the claim, which is written as for "
            "`expect`, and a miss gives the reason, the hint and another try.\n"
            "The student's run must be on the same task as the script's, and differ from it only "
            "in what change= names. Without change=, anything may differ but the task's options, "
            "seed, H, gamma, theta, target and budget.\n"
            "Without check=, the claim is about the student's run where it stands. With check=, "
            "the script decides how far to train and on which seeds, and the claim may also read "
            "the reply to the last of those commands. It never reads the student's own replies.",
    .example = "env bandit algo=pg estimator=exact; exercise gap<0.05 \"Find a step size that "
               "learns in 20 updates.\" change=eta check=\"run 20\" answer=\"set eta=2\"",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_YIELDS_PREFIX,
    .min_words = 2,
    .max_words = PLG_ANY_WORDS,
    .options = options,
    .data_size = sizeof(struct exercise_options),
    .start = exercise_start,
};

/* The line that waits at an exercise. If there is none, it says so and gives NULL. */
static struct plg_active_line *find_exercise(struct plg_call *call)
{
    struct plg_active_line *active = plg_invocation_of(call)->active;
    while (active && !plg_waits_at_exercise(active))
        active = active->below;
    if (!active)
        plg_call_say(call, PLG_STYLE_NOTE, "No exercise is waiting. Each `lesson` ends with one.");
    return active;
}

static enum plg_status hint_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    const struct plg_active_line *waiting = find_exercise(call);
    if (!waiting)
        return PLG_OK;
    const char *hint = plg_config_get(&waiting->exercise, "hint");
    say_task(call, &waiting->exercise);
    plg_call_say(call, PLG_STYLE_PLAIN, "Hint: %s", hint ? hint : "there is none for this one.");
    return PLG_OK;
}

static enum plg_status answer_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    const struct plg_active_line *waiting = find_exercise(call);
    const char *answer = waiting ? plg_config_get(&waiting->exercise, "answer") : NULL;
    if (answer)
        plg_call_say(call, PLG_STYLE_PLAIN,
                     "One answer is to type this, and then an empty line:\n  %s", answer);
    else if (waiting)
        plg_call_say(call, PLG_STYLE_NOTE, "This exercise comes without an answer.");
    return PLG_OK;
}

static enum plg_status skip_start(struct plg_call *call, struct plg_error *error)
{
    (void)error;
    struct plg_active_line *waiting = find_exercise(call);
    if (waiting)
        plg_active_line_resume(call->shell, waiting);
    return PLG_OK;
}

const struct plg_command plg_command_hint = {
    .name = "hint",
    .summary = "Show the exercise again, with its hint",
    .example = "hint",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_YIELDS_PREFIX,
    .start = hint_start,
};

const struct plg_command plg_command_answer = {
    .name = "answer",
    .summary = "Show commands that solve the exercise",
    .help = "They are only shown, so your own run stays as it is.",
    .example = "answer",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_LOOKS | PLG_COMMAND_YIELDS_PREFIX,
    .start = answer_start,
};

const struct plg_command plg_command_skip = {
    .name = "skip",
    .summary = "Go on without solving the exercise",
    .example = "skip",
    .topic = PLG_TOPIC_SCRIPT,
    .flags = PLG_COMMAND_YIELDS_PREFIX,
    .start = skip_start,
};
