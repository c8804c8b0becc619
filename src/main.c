/* Reads the options, and runs commands in batch or hands over to the terminal front end. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for sched_setaffinity */
#include <errno.h>
#include <getopt.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/processors.h"
#include "config.h"
#include "conversation.h"
#include "shell/command.h"
#include "shell/parse.h"
#include "tui/host.h"
#include "tui/signals.h"
#include "tui/tui.h"

enum { EXIT_USAGE = 2, GO_ON = -1 };

static const char USAGE[] =
    "Usage: polgrad [OPTION...] [FILE.plg]\n"
    "A workbench for seeing how policy gradients work. At its prompt, type `help`.\n"
    "\n"
    "  FILE.plg           run this script first, or open this workspace\n"
    "  -c, --command CMD  run commands in batch, and exit; so do commands on a pipe\n"
    "      --json         batch, with one JSON object for each command\n"
    "      --keep-going   batch, in which a command that fails does not end the rest\n"
    "      --plain        the prompt without panes\n"
    "      --threads N    use N threads (default: one for each processor)\n"
    "      --resume       bring back the last workspace\n"
    "  -h, --help         show this text\n"
    "      --version      show the version\n";

struct program_options {
    struct plg_launch launch;
    struct plg_text commands;
    bool json, keep_going, plain;
};

#ifdef __GLIBC__
/* Before main(), OpenBLAS starts a thread for each processor that it sees, and they spin for longer
 * than a whole run takes. So it is shown only one. */
static cpu_set_t processors;

static void hide_processors(void)
{
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    if (sched_getaffinity(0, sizeof processors, &processors) == 0)
        sched_setaffinity(0, sizeof one, &one);
}

__attribute__((used, section(".preinit_array"))) static void (*const before_libraries)(void) =
    hide_processors;

static void show_processors(void)
{
    sched_setaffinity(0, sizeof processors, &processors);
}
#else
static void show_processors(void)
{
}
#endif

static int refuse(const char *message)
{
    if (message)
        fprintf(stderr, "polgrad: %s\n", message);
    fprintf(stderr, "Try 'polgrad --help'.\n");
    return EXIT_USAGE;
}

static int read_options(int argc, char **argv, struct program_options *options)
{
    static const struct option known[] = {{"command", required_argument, NULL, 'c'},
                                          {"json", no_argument, NULL, 'j'},
                                          {"plain", no_argument, NULL, 'p'},
                                          {"threads", required_argument, NULL, 't'},
                                          {"resume", no_argument, NULL, 'r'},
                                          {"help", no_argument, NULL, 'h'},
                                          {"version", no_argument, NULL, 'v'},
                                          {"keep-going", no_argument, NULL, 'k'},
                                          {0}};
    struct plg_error error;
    for (int option; (option = getopt_long(argc, argv, "c:h", known, NULL)) != -1;) {
        options->json |= option == 'j';
        options->keep_going |= option == 'k';
        options->plain |= option == 'p';
        options->launch.resume |= option == 'r';
        if (option == 'c')
            plg_text_add(&options->commands, "%s\n", optarg);
        if (option == 't' && plg_count_parse("--threads", optarg, 1, PLG_MAX_THREADS,
                                             &options->launch.threads, &error) != PLG_OK)
            return refuse(error.message);
        if (option == 'h' || option == 'v')
            return fputs(option == 'h' ? USAGE : PACKAGE_STRING "\n", stdout) < 0;
        if (option == '?')
            return refuse(NULL);
    }
    if (argc - optind > 1)
        return refuse("give at most one script; commands go after -c");
    options->launch.script = optind < argc ? argv[optind] : NULL;
    return GO_ON;
}

static void print_line(void *output, enum plg_style style, const char *line)
{
    if (style == PLG_STYLE_ERROR)
        fprintf(stderr, "polgrad: %s\n", line);
    else
        fprintf(output, "%s\n", line);
    fflush(output);
}

/* A stray warning must not reach a program that reads each line as JSON. */
static void print_json_line(void *output, enum plg_style style, const char *line)
{
    print_line(output, *line == '{' ? style : PLG_STYLE_ERROR, line);
}

/* Whether to go on. */
static bool finish(struct plg_shell *shell, const struct program_options *options)
{
    plg_conversation_drain(shell);
    const struct plg_activity activity = plg_shell_activity(shell);
    return (options->keep_going || !activity.failed) && !activity.quit &&
           !plg_conversation_interrupted();
}

static void feed_joined(struct plg_shell *shell, struct plg_text *joined, size_t line)
{
    if (joined->failed)
        plg_shell_refuse(shell, "out of memory");
    else
        plg_shell_feed(shell, plg_text_string(joined), "stdin", line);
    plg_text_free(joined);
}

/* A line at a time, so that another program can hold a conversation with us. */
static void feed_input(struct plg_shell *shell, const struct program_options *options)
{
    char *line = NULL;
    size_t capacity = 0, number = 0, first = 0;
    struct plg_text joined = {0};
    for (ssize_t length;
         finish(shell, options) && (length = getline(&line, &capacity, stdin)) >= 0;) {
        number++;
        const char *text = strncmp(line, "\xEF\xBB\xBF", 3) == 0 ? line + 3 : line;
        if (strlen(line) != (size_t)length) {
            char message[64];
            snprintf(message, sizeof message, "stdin:%zu: it is not UTF-8 text", number);
            plg_shell_refuse(shell, message);
        } else if (*text == '{' && options->json && options->keep_going) {
            plg_conversation_answer(shell, text);
        } else {
            first = joined.length ? first : number;
            plg_text_add(&joined, "%s", text);
            if (!plg_line_goes_on(text))
                feed_joined(shell, &joined, first);
        }
    }
    if (joined.length && finish(shell, options)) {
        feed_joined(shell, &joined, first);
        finish(shell, options);
    }
    plg_text_free(&joined);
    free(line);
}

static atomic_bool in_batch;

/* Otherwise a script that a plug-in cut short could seem to have succeeded. */
static void catch_exit(void)
{
    if (in_batch) {
        fputs("polgrad: a plug-in called exit().\n", stderr);
        _exit(EXIT_FAILURE);
    }
}

static int run_batch(const struct program_options *options)
{
    FILE *output = !plg_conversation_listen() ? NULL
                   : options->keep_going      ? plg_conversation_open()
                                              : stdout;
    if (!output) {
        fprintf(stderr, "polgrad: cannot write the output: %s\n", strerror(errno));
        return EXIT_FAILURE;
    }
    const struct plg_front front = {
        .print = options->json ? print_json_line : print_line,
        .hooks = {.job_ended = plg_conversation_wake, .context = output},
        .json = options->json,
        .keep_going = options->keep_going};
    struct plg_shell *shell;
    struct plg_error error;
    if (plg_shell_alloc(&options->launch, &front, &shell, &error) != PLG_OK) {
        print_line(output, PLG_STYLE_ERROR, error.message);
        return EXIT_FAILURE;
    }
    in_batch = plg_signals_on_exit(catch_exit);
    if (finish(shell, options) && options->commands.data)
        plg_shell_feed(shell, options->commands.data, "-c", 1);
    else if (!options->launch.script)
        feed_input(shell, options);
    finish(shell, options);
    const bool succeeded = !plg_shell_activity(shell).failed;
    plg_shell_free(shell);
    in_batch = false;
    if (plg_conversation_interrupted())
        raise(SIGINT);
    if (fflush(output) != 0 || ferror(output)) {
        fprintf(stderr, "polgrad: cannot write the output\n");
        return EXIT_FAILURE;
    }
    return succeeded ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    show_processors();
    signal(SIGXFSZ, SIG_IGN); /* a file past its quota is an error to report */
    struct program_options options = {0};
    int status = read_options(argc, argv, &options);
    const bool attended = !options.json && !options.keep_going && !options.commands.data &&
                          isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
    plg_host_set_locale();
    if (status == GO_ON && options.launch.threads != 1 && !plg_blas_is_thread_safe())
        fprintf(stderr, "polgrad: this OpenBLAS is not thread-safe, so one thread is used; install "
                        "its pthread build for more\n");
    if (status == GO_ON)
        status = attended ? plg_tui_run(&options.launch, options.plain) : run_batch(&options);
    plg_text_free(&options.commands);
    return status;
}
