/* The linear models as tasks, and the list of all problems. */
#include "problem/problem.h"

struct options {
    struct plg_data_options data;
    double C, delta;
};

#define FIELD(name) offsetof(struct options, name)
#define SIZE(key, other, most, text)                                                    \
    {                                                                                   \
        .name = #key, .symbol = (other), .type = PLG_MIXED, .flags = PLG_SETTING_WHOLE, \
        .offset = FIELD(data.key), .min = 1, .max = (most), .words = PLG_WORDS("auto"), \
        .initial = "auto", .help = (text)                                               \
    }

/* Huber's own option comes first, so that the other losses can start after it. */
static const struct plg_setting options[] = {
    {.name = "delta",
     .symbol = "δ",
     .type = PLG_REAL,
     .flags = PLG_SETTING_ABOVE_MIN | PLG_SETTING_LOG,
     .offset = FIELD(delta),
     .max = 1e30,
     .initial = "1",
     .help = "The residual at which Huber's loss turns from a square to a line."},
    {.name = "intercept",
     .type = PLG_SWITCH,
     .offset = FIELD(data.intercept),
     .initial = "off",
     .help = "Appends a feature of ones, which is regularised like the others."},
    {.name = "scale",
     .type = PLG_CHOICE,
     .offset = FIELD(data.scale),
     .words = PLG_WORDS("none", "max", "rms"),
     .initial = "none",
     .help = "Divides each feature by its largest size or its root mean square."},
    {.name = "C",
     .type = PLG_REAL,
     .flags = PLG_SETTING_LOG,
     .offset = FIELD(C),
     .min = 1e-12,
     .max = 1e12,
     .initial = "1",
     .help = "Multiplies the whole of f, which leaves w* where it is."},
    SIZE(n, "rows", PLG_MAX_SAMPLES, "Samples to generate; auto is 1000."),
    SIZE(d, "features", PLG_MAX_FEATURES,
         "Features; auto is 20, or a LIBSVM file's largest index."),
    SIZE(nonzeros, NULL, PLG_MAX_FEATURES, "Entries in a generated row; auto is d, up to 80."),
    {.name = "condition",
     .type = PLG_MIXED,
     .flags = PLG_SETTING_LOG,
     .offset = FIELD(data.condition),
     .min = 1,
     .max = 1e16,
     .words = PLG_WORDS("auto"),
     .initial = "auto",
     .help = "Condition number of the generated features' covariance; auto is 100."},
    {.name = "data_seed",
     .type = PLG_COUNT,
     .offset = FIELD(data.data_seed),
     .max = UINT32_MAX,
     .initial = "1",
     .help = "Fixes the generated data, which the run's seed does not change."},
    {.name = "format",
     .type = PLG_CHOICE,
     .offset = FIELD(data.format),
     .words = PLG_WORDS("auto", "libsvm", "csv"),
     .initial = "auto",
     .help = "The file's format; auto goes by its name and first lines."},
    {.name = "label",
     .type = PLG_PATH,
     .offset = FIELD(data.label),
     .initial = "auto",
     .help = "The label's column in a CSV file: auto, first, last, its name or its number."},
    {.name = "ignore",
     .type = PLG_PATH,
     .offset = FIELD(data.ignore),
     .initial = "none",
     .help = "Columns of a CSV file to leave out, by name or number, with commas between."},
    {.name = "header",
     .type = PLG_CHOICE,
     .offset = FIELD(data.header),
     .words = PLG_WORDS("auto", "on", "off"),
     .initial = "auto",
     .help = "Whether a CSV file starts with names; auto is yes if that row has no numbers, and "
             "asks if its numbers look like names."},
    {.name = "comments",
     .type = PLG_CHOICE,
     .offset = FIELD(data.comments),
     .words = PLG_WORDS("auto", "on", "off"),
     .initial = "auto",
     .former = "auto",
     .help = "Whether a CSV line that starts with # is a comment; auto is yes unless it fits the "
             "table."},
    PLG_SEPARATOR_OPTION(FIELD(data.separator)),
    PLG_DECIMAL_OPTION(FIELD(data.decimal)),
    {.name = "first_index",
     .type = PLG_CHOICE,
     .offset = FIELD(data.first_index),
     .words = PLG_WORDS("auto", "0", "1"),
     .initial = "auto",
     .help = "Where a LIBSVM file's indices start; auto is 1 unless a 0 appears."},
    PLG_READING_OPTION(FIELD(data.reading)),
    {0},
};

static enum plg_status load(struct plg_task *task, const struct plg_data_source *source,
                            struct plg_error *error)
{
    const struct plg_data_options *asked = source->options;
    if (!task->path)
        return plg_data_generate(source, error);
    if (asked->n.word == PLG_NO_WORD || asked->nonzeros.word == PLG_NO_WORD ||
        asked->condition.word == PLG_NO_WORD)
        return PLG_FAIL(error, PLG_INVALID,
                        "n, nonzeros and condition describe generated data, not a file");
    const struct plg_file *file;
    PLG_TRY(plg_files_get(&task->files, task->path, &file, error));
    return plg_data_read(source, file, error);
}

static enum plg_status open_linear(struct plg_task *task, enum plg_loss_kind kind,
                                   struct options asked, const struct plg_work *work,
                                   struct plg_error *error)
{
    struct plg_problem *problem;
    PLG_TRY(plg_problem_open(task, &problem, error));
    struct plg_data *data = &problem->data;
    struct plg_text assumed = {0};
    asked.data.two_classes = kind == PLG_LOSS_LOGISTIC;
    const struct plg_data_source source = {&asked.data, work, &task->arena, data, &assumed};
    enum plg_status status = load(task, &source, error);
    if (status == PLG_OK)
        status = plg_data_finish(&source, error);
    if (status == PLG_OK)
        plg_text_add(&task->note, "%zu samples, %zu features, %zu nonzeros.%s", data->n, data->d,
                     data->starts[data->n], plg_text_string(&assumed));
    plg_text_free(&assumed);
    problem->n = data->n;
    problem->d = data->d;
    problem->loss = (struct plg_loss){kind, asked.C, asked.delta};
    return status;
}

static enum plg_status open_logistic(struct plg_task *task, const void *asked,
                                     const struct plg_work *work, struct plg_error *error)
{
    return open_linear(task, PLG_LOSS_LOGISTIC, *(const struct options *)asked, work, error);
}

static enum plg_status open_ridge(struct plg_task *task, const void *asked,
                                  const struct plg_work *work, struct plg_error *error)
{
    return open_linear(task, PLG_LOSS_SQUARE, *(const struct options *)asked, work, error);
}

static enum plg_status open_huber(struct plg_task *task, const void *asked,
                                  const struct plg_work *work, struct plg_error *error)
{
    return open_linear(task, PLG_LOSS_HUBER, *(const struct options *)asked, work, error);
}

#define LINEAR_MODEL \
    .file = PLG_FILE_OPTIONAL, .options_size = sizeof(struct options), .close = plg_problem_close
#define SOURCES                                                                                  \
    "\nThe samples come from a LIBSVM or CSV file, plain or compressed, or are generated if no " \
    "file is named. λ is 1/n unless set, and nothing is scaled or appended unless asked for."

static const struct plg_task_type logistic = {
    .name = "logistic",
    .summary = "Regularised logistic regression, on a file or generated data",
    .help = "Minimises f(w) = (1/n) Σ log(1 + exp(−y a·w)) + (λ/2)‖w‖². Of the two labels, the "
            "smaller becomes y = −1.\n" SOURCES,
    .extensions = PLG_WORDS(".libsvm", ".svm", ".csv", ".tsv"),
    .options = options + 1,
    .open = open_logistic,
    LINEAR_MODEL,
};

static const struct plg_task_type ridge = {
    .name = "ridge",
    .summary = "Regularised least squares, on a file or generated data",
    .help = "Minimises f(w) = (1/n) Σ ½(a·w − y)² + (λ/2)‖w‖².\n" SOURCES,
    .options = options + 1,
    .open = open_ridge,
    LINEAR_MODEL,
};

static const struct plg_task_type huber = {
    .name = "huber",
    .summary = "Regularised robust regression, on a file or generated data",
    .help = "Minimises f(w) = (1/n) Σ φ(a·w − y) + (λ/2)‖w‖², where φ(r) is r²/2 up to |r| = δ "
            "and δ(|r| − δ/2) beyond.\n" SOURCES,
    .options = options,
    .open = open_huber,
    LINEAR_MODEL,
};

const struct plg_task_type *const *plg_problem_tasks(void)
{
    static const struct plg_task_type *const tasks[] = {
        &logistic,          &ridge, &huber, &plg_rosenbrock, &plg_powell, &plg_broyden,
        &plg_chandrasekhar, NULL};
    return tasks;
}
