/* compare: algorithms and runs against each other, on fresh seeds. */
#include <ctype.h>
#include <string.h>

#include "formula/examples.h"
#include "shell/group_call.h"

/* Past any seed that a sweep or a knob takes by default. */
enum { FRESH_SEEDS = 1000000 };

/* What one row is made from. */
struct item {
    const char *label;
    char *text;                        /* the label without its :env=, to be cut up */
    const struct plg_named_task *task; /* NULL for the current one */
    struct plg_run *run;               /* a copy of the run that it names, or NULL */
    struct plg_change change;
};

struct comparison {
    struct plg_group_call group_call;
    struct plg_config shared; /* settings for every item */
    bool shares_param;        /* one of them can only be a param of the items' algorithms */
    struct item *items;
    size_t count;
    struct plg_config unused; /* typed settings that some item goes without */
};

static void release(struct plg_call *call)
{
    struct comparison *comparison = call->data;
    plg_group_call_release(call);
    for (size_t i = 0; i < comparison->count; i++) {
        plg_run_release(comparison->items[i].run);
        plg_change_free(&comparison->items[i].change);
    }
    plg_config_free(&comparison->shared);
    plg_config_free(&comparison->unused);
}

/* Where the next KEY= begins: after a colon, or after a comma that is not inside a list. */
static char *next_pair(char *text)
{
    for (char *mark = text; (mark = strpbrk(mark, ":,")); mark++)
        if (*mark == ':' || mark[1 + strcspn(mark + 1, ":,=")] == '=')
            return mark;
    return NULL;
}

/* Cuts the settings off an item, and adds them to the change. */
static enum plg_status read_pairs(char *item, const struct plg_scope *scope,
                                  struct plg_change *change, struct plg_error *error)
{
    for (char *mark = strchr(item, ':'), *key; mark;) {
        *mark = '\0';
        if ((mark = next_pair(key = mark + 1)))
            *mark = '\0';
        char *equals = strchr(key, '=');
        if (!equals)
            return PLG_FAIL(error, PLG_INVALID, "expected KEY=VALUE after a colon, not '%.40s'",
                            key);
        *equals = '\0';
        /* One that is not known here may be a param of the item's algorithm. */
        const struct plg_setting *setting = plg_setting_named(scope, key);
        if (plg_setting_find(plg_common_settings, key))
            return PLG_FAIL(error, PLG_INVALID, "%s is the same for every item; see `help compare`",
                            key);
        plg_config_set(&change->set, setting ? setting->name : key, equals + 1);
    }
    return PLG_OK;
}

static void note_unused(struct comparison *comparison, const struct plg_change *change)
{
    const struct plg_plan *base = comparison->group_call.base;
    for (size_t i = 0; i < base->typed.count; i++) {
        const struct plg_entry *entry = &base->typed.entries[i];
        const struct plg_setting *setting =
            plg_setting_find(base->algorithm->family->settings, entry->key);
        if (setting && !(setting->flags & PLG_SETTING_VIEW) &&
            !plg_config_get(&change->set, entry->key))
            plg_config_set(&comparison->unused, entry->key, entry->value);
    }
}

static enum plg_status enter_run(struct plg_group_spec *spec, const struct plg_run *run,
                                 const char *item, const struct plg_change *change,
                                 const struct plg_work *work, struct plg_error *error)
{
    const int digits = (int)strcspn(item, ":");
    struct plg_text label = {0};
    plg_text_add(&label, "%.*s %s%s", digits, item, run->plan->algorithm->name, item + digits);
    const enum plg_status status =
        plg_group_spec_add_run(spec, plg_text_string(&label), run, error);
    plg_text_free(&label);
    PLG_TRY(status);
    return plg_row_spec_change(&spec->rows[spec->count - 1], change, work, error);
}

static enum plg_status enter(struct plg_call *call, struct item *item, const struct plg_work *work,
                             struct plg_error *error)
{
    struct comparison *comparison = call->data;
    struct plg_group_spec *spec = &comparison->group_call.spec;
    const struct plg_plan *base = item->run    ? item->run->plan
                                  : item->task ? item->task->plan
                                               : comparison->group_call.base;
    struct plg_change *change = &item->change;
    plg_config_merge(&change->set, &comparison->shared);
    PLG_TRY(read_pairs(item->text, &base->scope, change, error));
    if (item->run)
        return enter_run(spec, item->run, item->label, change, work, error);
    plg_config_set(&change->set, "algo",
                   plg_names_algorithm_file(item->text) ? plg_call_path(call, item->text, true)
                                                        : item->text);
    note_unused(comparison, change);
    return plg_group_spec_add_fresh(spec, item->label, base, change, work, error);
}

/* A row's settings are those that have an effect on its first update. */
static bool is_idle(const struct plg_group_call *group_call, size_t row, const char *key)
{
    const struct plg_row_spec *row_spec = &group_call->spec.rows[row];
    const struct plg_setting *setting = plg_setting_named(&row_spec->segments->plan->scope, key);
    return setting && !(setting->flags & PLG_SETTING_VIEW) && row_spec->segment_count == 1 &&
           !plg_config_get(&group_call->group->rows[row].settings, key);
}

static void warn_of_idle_settings(struct plg_call *call)
{
    const struct comparison *comparison = call->data;
    const struct plg_group_call *group_call = &comparison->group_call;
    for (size_t row = 0; row < comparison->count; row++) {
        const struct plg_config *set = &comparison->items[row].change.set;
        for (const struct plg_entry *entry = set->entries; entry < set->entries + set->count;
             entry++)
            if (!plg_config_get(&comparison->shared, entry->key) &&
                is_idle(group_call, row, entry->key))
                plg_call_say(call, PLG_STYLE_WARNING, "%s has no effect on %s with these settings",
                             entry->key, group_call->group->rows[row].label);
    }
    for (size_t i = 0; i < comparison->shared.count; i++) {
        const char *key = comparison->shared.entries[i].key;
        size_t row = 0;
        while (row < comparison->count && is_idle(group_call, row, key))
            row++;
        if (row == comparison->count)
            plg_call_say(call, PLG_STYLE_WARNING,
                         "%s has no effect on any item with these settings", key);
    }
}

static enum plg_status prepare(struct plg_call *call, const struct plg_work *work,
                               struct plg_error *error)
{
    struct comparison *comparison = call->data;
    PLG_TRY(plg_group_call_open_tasks(&comparison->group_call, work, error));
    for (struct item *item = comparison->items; item < comparison->items + comparison->count;
         item++) {
        const enum plg_status status = enter(call, item, work, error);
        if (status != PLG_OK && (comparison->shares_param || strchr(item->label, ':')))
            plg_error_prefix(error, "%.80s: ", item->label);
        PLG_TRY(status);
    }
    PLG_TRY(plg_group_call_make_group(call, work, error));
    warn_of_idle_settings(call);
    return PLG_OK;
}

static enum plg_status hold(struct plg_call *call, struct plg_error *error)
{
    const struct plg_config *unused = &((struct comparison *)call->data)->unused;
    struct plg_text list = {0};
    for (size_t i = 0; i < unused->count; i++)
        plg_text_add(&list, " %s=%.40s", unused->entries[i].key, unused->entries[i].value);
    if (list.data)
        plg_call_say(call, PLG_STYLE_WARNING,
                     "Algorithms start from their defaults, without your%s. Add that to the "
                     "command, or name run %u as an item.",
                     list.data, call->run->id);
    plg_text_free(&list);
    return plg_group_call_run(call, error);
}

static enum plg_status take_shared(struct plg_call *call, struct plg_error *error)
{
    struct comparison *comparison = call->data;
    size_t kept = 0;
    for (size_t i = 0; i < call->count; i++) {
        char *word = call->words[i], *mark = word + strcspn(word, ":=");
        if (*mark != '=') {
            call->words[kept++] = word;
            continue;
        }
        *mark = '\0';
        const struct plg_scope scope = plg_group_call_scope(&comparison->group_call);
        const struct plg_setting *setting = plg_setting_named(&scope, word);
        if (setting)
            PLG_TRY(plg_setting_store(setting, mark + 1, &comparison->shared, error));
        else
            plg_config_set(&comparison->shared, word, mark + 1);
        comparison->shares_param |= !setting;
    }
    call->count = kept;
    if (kept == 0)
        return PLG_FAIL(error, PLG_INVALID, "name what to compare: algorithms, or runs by ID");
    return PLG_OK;
}

/* The copy is the job's own, whatever is typed meanwhile. */
static enum plg_status copy_run(struct plg_call *call, const char *item, struct plg_run **copy,
                                struct plg_error *error)
{
    char id[32];
    struct plg_run *run;
    snprintf(id, sizeof id, "%.*s", (int)strcspn(item, ":"), item);
    PLG_TRY(plg_call_find_run(call, id, &run, error));
    return plg_run_clone(run, copy, error);
}

/* Takes :env=NAME out of the item's text. The name may have a colon of its own, as gym:ID has. */
static enum plg_status take_own_task(struct plg_call *call, struct item *item,
                                     struct plg_error *error)
{
    char *mark = strstr(item->text, ":env=");
    if (!mark)
        return PLG_OK;
    if (item->task)
        return PLG_FAIL(error, PLG_INVALID, "env is given twice");
    char *start = mark + strlen(":env="), *end = next_pair(start);
    while (end && end[1 + strcspn(end + 1, ":,=")] != '=')
        end = next_pair(end + 1);
    char *name = plg_arena_string(&call->arena, start);
    PLG_TRY(plg_arena_check(&call->arena, "this command", error));
    if (end) {
        name[end - start] = '\0';
        memmove(mark + 1, end + 1, strlen(end));
    } else {
        *mark = '\0';
    }
    return plg_group_call_name_task(call, name, &item->task, error);
}

static enum plg_status add_item(struct plg_call *call, const char *word,
                                const struct plg_named_task *task, bool labelled,
                                struct plg_error *error)
{
    struct comparison *comparison = call->data;
    struct item *item = &comparison->items[comparison->count++];
    struct plg_text label = {0};
    plg_text_add(&label, "%s%s%s", word, labelled ? ":env=" : "", labelled ? task->name : "");
    *item = (struct item){.label = plg_arena_string(&call->arena, plg_text_string(&label)),
                          .text = plg_arena_string(&call->arena, word),
                          .task = task};
    plg_text_free(&label);
    PLG_TRY(plg_arena_check(&call->arena, "this command", error));
    for (const struct item *earlier = comparison->items; earlier < item; earlier++)
        if (strcmp(earlier->label, item->label) == 0)
            return PLG_FAIL(error, PLG_INVALID, "%.80s is named twice", word);
    PLG_TRY(take_own_task(call, item, error));
    if (!isdigit((unsigned char)*word) || strstr(word, PLG_ALGORITHM_EXTENSION))
        return PLG_OK;
    if (item->task)
        return PLG_FAIL(error, PLG_INVALID, "a run stays on its task, so env= is for algorithms");
    return copy_run(call, word, &item->run, error);
}

static enum plg_status start(struct plg_call *call, struct plg_error *error)
{
    struct comparison *comparison = call->data;
    const struct plg_group_call *group_call = &comparison->group_call;
    PLG_TRY(plg_group_call_begin(call, FRESH_SEEDS, error));
    PLG_TRY(plg_group_call_take_tasks(call, error));
    PLG_TRY(take_shared(call, error));
    const size_t tasks = group_call->task_count, rounds = tasks ? tasks : 1;
    if (rounds * call->count > PLG_MAX_GROUP_ROWS)
        return PLG_FAIL(error, PLG_TOO_LARGE, "there can be at most %d rows", PLG_MAX_GROUP_ROWS);
    comparison->items = PLG_NEW(&call->arena, struct item, (rounds * call->count));
    PLG_TRY(plg_arena_check(&call->arena, "this command", error));
    for (size_t round = 0; round < rounds; round++)
        for (size_t i = 0; i < call->count; i++)
            PLG_TRY(add_item(call, call->words[i], tasks ? &group_call->tasks[round] : NULL,
                             tasks > 1, error));
    return plg_call_defer(call, prepare, hold);
}

static void complete(struct plg_completer *completer)
{
    const char *colon = strrchr(completer->word, ':');
    const struct plg_setting *setting;
    const struct plg_scope *scope = &completer->lab->current->plan->scope;
    for (size_t i = 0; colon && (setting = plg_setting_at(scope, i)); i++)
        if (!plg_setting_find(plg_common_settings, setting->name))
            plg_offer(completer, "%.*s:%s=", (int)(colon - completer->word), completer->word,
                      setting->name);
    plg_offer_algorithms(completer);
    plg_offer_runs(completer);
    plg_offer_group_tasks(completer);
    plg_offer_group_metrics(completer);
    if (completer->completions->count == 0)
        plg_offer_files(completer);
}

const struct plg_command plg_command_compare = {
    .name = "compare",
    .usage = "ITEM… [seeds=10] [budget=] [metric=] [env=A,B] [KEY=VALUE…]",
    .summary = "Run algorithms or runs on many seeds, and rank them",
    .help = "An item is an algorithm, which starts from its defaults on this task, or a run's ID, "
            "which repeats that run's settings and the changes made along it. Either may go on "
            "with :KEY=VALUE, as in npg:eta=0.02:N=40. A KEY=VALUE on its own is for every item, "
            "and env=A,B runs every item on each of those tasks.\n"
            "A seed is judged by eval_return, and only by updates within the budget. final is the "
            "mean at the end, and auc the mean over the budget (on a finite sum, the geometric "
            "mean), each with a 95% interval. reached counts the seeds that got to the target, "
            "held those that end there, and to_target is the median cost of getting there. "
            "recursed is the share of inner updates until then that used the recursion, and "
            "beats_next the probability that a seed of this row beats one of the next. A seed "
            "that diverges keeps its last score, and is counted. `use` takes a seed out as a run.\n"
            "first_seed= is by default a million past the run's seed, and so none that sweep or "
            "tune has seen. Ctrl-C stops it, and keeps the seeds that have ended.",
    .example = "compare pg npg npg:eta=0.05 seeds=3 budget=200traj",
    .topic = PLG_TOPIC_KEEP,
    .flags = PLG_COMMAND_LONG | PLG_COMMAND_NEEDS_TASK,
    .min_words = 1,
    .max_words = PLG_ANY_WORDS,
    .shared_options = plg_group_options,
    .data_size = sizeof(struct comparison),
    .start = start,
    .release = release,
    .complete = complete,
};
