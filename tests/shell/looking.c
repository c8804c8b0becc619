/* Looking never changes a run or a reading. One shell trains, and looks at random on the way. Each
 * of its readings must be that of a new shell which has looked at nothing else. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/random.h"
#include "linalg/subproblem.h"
#include "pg/pg.h"
#include "shell/command.h"
#include "shell/support.h"
#include "view/pane.h"

enum { METRICS_TRIED = 3 };

/* The training between one stop and the next. */
static const char *const moves[] = {"run 2", "run 2", "back 1", "set eta=0.003; run 2"};
/* These are read at every stop, after the random looks. */
static const char *const witnesses[] = {"probe", "status", "print theta"};
/* Choices of view are meant to last, so they are put back after each look. */
static const char plain_view[] = "cursor off; watch off; layout auto braille; plot w_norm";
/* These may go ahead of training as looks do, but they act; and `seconds` reads the clock. `table`
 * reads the last reply, so it is tried only after a command that gives one. */
static const char *const not_looks[] = {"set",  "unset",   "pause", "wait", "quiet",
                                        "quit", "seconds", "table", NULL};
/* These panes show what a command last found. They are drawn, but not compared. */
static const char *const shows_a_result[] = {"cloud",    "errors",  "recursion", "weights",
                                             "iterates", "sources", "spectrum",  "episode",
                                             "pulls",    NULL};

static struct plg_text printed;
static struct plg_stream stream;

static bool is_among(const char *word, const char *const *words)
{
    while (*words && strcmp(word, *words) != 0)
        words++;
    return *words;
}

static void print(void *context, enum plg_style style, const char *line)
{
    (void)context, (void)style;
    plg_text_add(&printed, "%s\n", line);
}

static void type(struct plg_shell *shell, const char *line)
{
    plg_shell_type(shell, line);
    plg_shell_drain(shell);
}

static struct plg_shell *launch(const char *start, size_t move_count, size_t threads)
{
    static const struct plg_front front = {.print = print, .json = true};
    struct plg_shell *shell;
    struct plg_error error;
    cr_assert_eq(plg_shell_alloc(&(struct plg_launch){.threads = threads}, &front, &shell, &error),
                 PLG_OK);
    plg_text_free(&printed);
    type(shell, start);
    type(shell, plain_view);
    for (size_t i = 0; i < move_count; i++)
        type(shell, moves[i]);
    cr_assert_not(plg_shell_activity(shell).failed, "%s", printed.data);
    return shell;
}

/* Cairo numbers its drawings through the life of a process, and dates a PDF. */
static void add_file(const char *path)
{
    size_t size;
    char *bytes = read_file(path, &size);
    const char *number = strstr(bytes, "id=\"surface"), *rest = bytes;
    if (number)
        rest = strchr(number, '>');
    const bool is_pdf = strstr(path, ".pdf");
    uint64_t sum = 0;
    for (const char *at = rest; at < bytes + size && !is_pdf; at++)
        sum = sum * 1000003 + (unsigned char)*at;
    plg_text_add(&printed, "checksum %zu\n", (size_t)sum);
    free(bytes);
    unlink(path);
}

/* All that a look prints and writes. A refusal is a reading too. */
static json_t *reading(struct plg_shell *shell, const char *look)
{
    char path[16];
    plg_text_free(&printed);
    type(shell, look);
    const char *export = strstr(look, "export ");
    if (export && sscanf(export, "export %15s", path) == 1 && access(path, F_OK) == 0)
        add_file(path);
    /* Another session would keep it under a new name, and say so. */
    if (sscanf(look, "save %15s", path) == 1)
        unlink(path);
    return json_string(plg_text_string(&printed));
}

/* Making the looks */

static void add_look(json_t *looks, const char *command, const char *word)
{
    const char *few = strcmp(command, "variance") == 0 ? " samples=40" : "";
    json_array_append_new(looks, json_sprintf("%s %s%s", command, word, few));
}

/* The words that complete a line, but for those that want a value. */
static json_t *words_after(const struct plg_shell *shell, const char *command)
{
    char line[64];
    struct plg_completions completions = {0};
    json_t *words = json_array();
    snprintf(line, sizeof line, "%s ", command);
    plg_shell_complete(shell, line, &completions);
    for (size_t i = 0; i < completions.count; i++)
        if (!strpbrk(completions.words[i], "=/") && !is_among(completions.words[i], not_looks))
            json_array_append_new(words, json_string(completions.words[i]));
    plg_completions_free(&completions);
    return words;
}

static const char *any_of(const json_t *strings)
{
    return json_string_value(
        json_array_get(strings, plg_stream_below(&stream, json_array_size(strings))));
}

static void add_command(json_t *looks, const struct plg_shell *shell,
                        const struct plg_command *command)
{
    json_t *words = words_after(shell, command->name);
    if (command->min_words == 0)
        add_look(looks, command->name, "");
    if (command->usage && strstr(command->usage, "at=UPDATE") && command->min_words == 0)
        add_look(looks, command->name, "at=1");
    if (json_array_size(words) > 0)
        add_look(looks, command->name, any_of(words));
    json_decref(words);
}

static json_t *all_looks(const struct plg_shell *shell)
{
    static const char *const others[] = {"export f.csv",
                                         "export f.json w_error",
                                         "export f.npy",
                                         "export f.plg",
                                         "export f.png",
                                         "export f.pdf",
                                         "save f.workspace",
                                         "variance epoch",
                                         "cursor 1; plot auto",
                                         "runs; export f.csv table",
                                         "variance samples=40; export f.md table"};
    json_t *looks = json_array();
    for (size_t i = 0; i < PLG_COUNT_OF(others); i++)
        add_look(looks, others[i], "");
    for (const struct plg_command *const *command = plg_commands; *command; command++)
        if ((*command)->flags & PLG_COMMAND_LOOKS && !is_among((*command)->name, not_looks))
            add_command(looks, shell, *command);
    for (const struct plg_pane *const *pane = plg_panes; *pane; pane++)
        add_look(looks, is_among((*pane)->name, shows_a_result) ? "plot" : "export f.svg",
                 (*pane)->name);
    json_t *quantities = words_after(shell, "print"), *metrics = words_after(shell, "export f.csv");
    for (size_t i = 0; i < json_array_size(quantities); i++)
        add_look(looks, "print", json_string_value(json_array_get(quantities, i)));
    for (size_t i = 0; i < METRICS_TRIED; i++)
        add_look(looks, i % 2 ? "export f.svg" : "export f.csv", any_of(metrics));
    json_decref(quantities);
    json_decref(metrics);
    return looks;
}

/* Checking them */

struct check {
    const char *start;
    size_t looks_at_a_stop;
    json_t *expected[PLG_COUNT_OF(moves)]; /* at each stop, by look */
    struct plg_shell *shell;
    struct plg_text typed; /* into that shell, for the message */
    size_t answered, refused;
};

static void check_look(struct check *check, size_t stop, const char *look)
{
    if (!json_object_get(check->expected[stop], look)) {
        struct plg_shell *fresh = launch(check->start, stop + 1, 1);
        json_object_set_new(check->expected[stop], look, reading(fresh, look));
        check->refused += plg_shell_activity(fresh).failed;
        check->answered += !plg_shell_activity(fresh).failed;
        plg_shell_free(fresh);
    }
    const json_t *expected = json_object_get(check->expected[stop], look);
    json_t *actual = reading(check->shell, look);
    plg_text_add(&check->typed, "; %s", look);
    cr_assert(json_equal(expected, actual), "%s%s\ngives %.600s\nand not %.600s", check->start,
              check->typed.data, json_string_value(actual), json_string_value(expected));
    json_decref(actual);
    type(check->shell, plain_view);
}

/* A look that is typed during training sees whichever update it meets, so only its effects count.
 */
static void move_while_looking(struct check *check, size_t stop, const char *look)
{
    plg_shell_type(check->shell, moves[stop]);
    plg_shell_poll(check->shell);
    json_decref(reading(check->shell, look));
    type(check->shell, plain_view);
    plg_text_add(&check->typed, "; %s (with %s)", moves[stop], look);
}

/* Takes looks from `left` at random, through one pass of the moves. */
static void check_pass(struct check *check, const json_t *looks, json_t *left)
{
    check->shell = launch(check->start, 0, 3);
    for (size_t stop = 0; stop < PLG_COUNT_OF(moves); stop++) {
        move_while_looking(check, stop, any_of(looks));
        for (size_t i = 0; i < check->looks_at_a_stop && json_array_size(left) > 0; i++) {
            const size_t which = plg_stream_below(&stream, json_array_size(left));
            check_look(check, stop, json_string_value(json_array_get(left, which)));
            json_array_remove(left, which);
        }
        for (size_t i = 0; i < PLG_COUNT_OF(witnesses); i++)
            check_look(check, stop, witnesses[i]);
    }
    plg_shell_free(check->shell);
    plg_text_free(&check->typed);
}

/* Many panes need a policy, so a run without one is not blamed for refusing them. */
static size_t excused_refusals(const struct plg_solver *solver)
{
    size_t count = 0;
    for (const struct plg_pane *const *pane = plg_panes; *pane && !plg_setup_of(solver); pane++)
        count += (*pane)->applies && !(*pane)->applies(solver);
    return count;
}

/* Tries every look once. POLGRAD_TEST_SEED gives other orders. */
static void check_run(const char *start, size_t looks_at_a_stop)
{
    const char *seed = getenv("POLGRAD_TEST_SEED");
    stream = plg_stream_open((struct plg_key){.seed = seed ? (uint32_t)strtoul(seed, NULL, 10) : 1},
                             (uint32_t)strlen(start));
    struct check check = {.start = start, .looks_at_a_stop = looks_at_a_stop};
    for (size_t stop = 0; stop < PLG_COUNT_OF(moves); stop++)
        check.expected[stop] = json_object();
    struct plg_shell *shell = launch(start, 1, 1);
    json_t *looks = all_looks(shell), *left = json_copy(looks);
    const size_t excused = excused_refusals(plg_shell_lab(shell)->current->solver);
    plg_shell_free(shell);
    while (json_array_size(left) > 0)
        check_pass(&check, looks, left);
    cr_expect_gt(check.answered, 2 * (check.refused - excused),
                 "too many of the looks were refused");
    for (size_t stop = 0; stop < PLG_COUNT_OF(moves); stop++)
        json_decref(check.expected[stop]);
    json_decref(looks);
    json_decref(left);
    plg_text_free(&printed);
}

SHELL_SUITE(looking);

#define RUN(name, start)     \
    Test(looking, name)      \
    {                        \
        check_run(start, 4); \
    }

RUN(srvr_npg, "algo srvr-npg hidden=8 N=70 B=40 H=20 ref_samples=20")
RUN(ppo_with_a_critic, "env Pendulum-v1; algo ppo hidden=8 N=4 H=10 ref_samples=20")
RUN(learned_scaling, "env windy learn_scale=on bootstrap=on hidden=4 H=10 ref_samples=20")
RUN(fresh_samples, "env garnet states=5; algo npg sampler=fresh sgd_iters=50 H=10")
RUN(exact_gradients, "env chain; algo npg estimator=exact entropy=0.1 H=10")
RUN(lqr, "env lqr; algo storm-pg H=10")
RUN(actor_critic, "algo actor-critic hidden=8 H=20 trace=0.5 learn_scale=on ref_samples=20")
RUN(actor_critic_in_a_table, "env garnet states=5; algo actor-critic H=10")
RUN(san, "env logistic n=60 d=5; algo san")
RUN(sketched_newton, "env broyden d=10; algo snr")

Test(looking, a_horizon_that_cuts_off_most_of_the_return_is_named)
{
    cr_expect(says(succeed("env garnet gamma=0.999 H=50"), "cuts off most"));
    cr_expect_not(says(succeed("set H=2000"), "cuts off most"));
    cr_expect(says(succeed("env lqr gamma=0.99999999"), "cuts off most"));
    cr_expect_not(says(succeed("env garnet gamma=0.999"), "cuts off most"));
    cr_expect_not(says(succeed("env bandit"), "cuts off most"));
}

Test(looking, an_unstable_system_keeps_a_horizon_that_it_can_learn_in)
{
    const char system[] = "{\"A\":1.002,\"B\":0.1,\"Q\":1,\"R\":1,\"gamma\":0.9999}";
    write_file("u.json", system, strlen(system));
    cr_expect(says(succeed("env lqr u.json"), "cuts off most"));
    cr_expect_eq(field(succeed("run 60"), "unstable"), 0);
}

/* These rows of F are too many to keep, so each product makes them again from a policy. One look
 * may mend what another broke, so here each stands alone before the witnesses. */
Test(looking, streamed_fisher_rows)
{
    enum { WIDTH = 64, STEPS = 5000 };
    _Static_assert(WIDTH * WIDTH * STEPS > PLG_MOST_KEPT_FLOATS, "the rows would be kept");
    char start[128];
    snprintf(start, sizeof start,
             "algo npg hidden=%d,%d kept_steps=%d N=8 H=700 solver=cg cg_iters=3 ref_samples=8",
             WIDTH, WIDTH, STEPS);
    check_run(start, 1);
}

Test(looking, watching_does_not_change_what_a_probe_reads_of_streamed_rows)
{
    const char *start =
        "algo npg hidden=64,64 kept_steps=5000 N=200 solver=cg ref_samples=20; run 2";
    json_t *expected = json_incref(succeed("%s; probe", start));
    relaunch(2);
    cr_expect(json_equal(expected, succeed("%s; export c.svg watch; probe", start)));
    json_decref(expected);
}
