/* The words that a command may offer for completion. */
#include <dirent.h>
#include <stdarg.h>
#include <sys/stat.h>

#include "base/array.h"
#include "formula/examples.h"
#include "run/start_file.h"
#include "shell/render.h"
#include "shell/session.h"

enum { LONGEST_OFFERED_VALUE = 200 };

void plg_offer(struct plg_completer *completer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct plg_text word = {0};
    plg_text_add_list(&word, format, arguments);
    va_end(arguments);
    struct plg_completions *found = completer->completions;
    bool fits = word.data && plg_name_starts_with(word.data, completer->word);
    for (size_t i = 0; fits && i < found->count; i++)
        fits = strcmp(found->words[i], word.data) != 0;
    if (fits && PLG_RESERVE(found->words, found->count))
        found->words[found->count++] = word.data;
    else
        plg_text_free(&word);
}

static void offer_values(struct plg_completer *completer, const char *prefix,
                         const struct plg_setting *setting)
{
    const char *const *words = setting->type == PLG_SWITCH   ? PLG_WORDS("on", "off")
                               : setting->type == PLG_AMOUNT ? NULL
                                                             : setting->words;
    for (; words && *words; words++)
        plg_offer(completer, "%s%s", prefix, *words);
}

static void offer_examples(struct plg_completer *completer, const char *prefix,
                           const char *extension)
{
    struct plg_config examples = {0};
    plg_examples_list(extension, &examples);
    for (size_t i = 0; i < examples.count; i++)
        plg_offer(completer, "%s%s", prefix, examples.entries[i].key);
    plg_config_free(&examples);
}

static void offer_algorithms(struct plg_completer *completer, const char *prefix)
{
    const struct plg_family *family = completer->lab->current->plan->algorithm->family;
    for (const struct plg_algorithm *const *row = family->algorithms; *row; row++)
        plg_offer(completer, "%s%s", prefix, (*row)->name);
    if (family->read_algorithm)
        offer_examples(completer, prefix, PLG_ALGORITHM_EXTENSION);
}

void plg_offer_estimators(struct plg_completer *completer, const char *prefix)
{
    const struct plg_formula *definitions = completer->lab->current->plan->definitions;
    for (const struct plg_line *line = definitions ? definitions->lines : NULL; line;
         line = line->next)
        if (line->kind == PLG_LINE_DEFINE)
            plg_offer(completer, "%s%s", prefix, line->name);
}

static void offer_file(struct plg_completer *completer, const char *folder, int typed_length,
                       const char *name)
{
    struct plg_text path = {0}, clean = {0};
    struct stat about;
    plg_text_add(&path, "%s%s", folder, name);
    const bool is_folder = stat(plg_text_string(&path), &about) == 0 && S_ISDIR(about.st_mode);
    plg_text_add_clean(&clean, name);
    if (strcmp(plg_text_string(&clean), name) == 0 && !strpbrk(name, "\n ;#"))
        plg_offer(completer, "%.*s%s%s", typed_length, completer->word, name, is_folder ? "/" : "");
    plg_text_free(&path);
    plg_text_free(&clean);
}

/* The file's name begins `skipped` bytes into the word. */
static void offer_files_after(struct plg_completer *completer, size_t skipped)
{
    const char *word = completer->word + skipped, *slash = strrchr(word, '/'),
               *home = getenv("HOME");
    const int length = slash ? (int)(slash + 1 - word) : 0;
    const bool at_home = home && strncmp(word, "~/", 2) == 0;
    struct plg_text folder = {0};
    plg_text_add(&folder, "%s%.*s",
                 at_home ? home
                 : slash ? ""
                         : "./",
                 length - at_home, word + at_home);
    DIR *entries = opendir(plg_text_string(&folder));
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        if ((entry->d_name[0] != '.' || word[length] == '.') &&
            strncmp(entry->d_name, word + length, strlen(word + length)) == 0)
            offer_file(completer, plg_text_string(&folder), (int)skipped + length, entry->d_name);
    if (entries)
        closedir(entries);
    plg_text_free(&folder);
}

void plg_offer_settings(struct plg_completer *completer)
{
    const struct plg_run *run = completer->lab->current;
    const char *equals = strchr(completer->word, '=');
    const struct plg_setting *setting;
    if (!equals) {
        for (size_t i = 0; (setting = plg_setting_at(&run->plan->scope, i)); i++)
            if (*completer->word || plg_setting_applies(setting, run->solver))
                plg_offer(completer, "%s=", setting->name);
        return;
    }
    struct plg_text key = {0};
    plg_text_add(&key, "%.*s", (int)(equals - completer->word), completer->word);
    setting = plg_setting_named(&run->plan->scope, plg_text_string(&key));
    const bool is_algo = plg_name_equals(plg_text_string(&key), "algo");
    plg_text_add(&key, "=");
    if (setting) {
        offer_values(completer, plg_text_string(&key), setting);
        const char *value = plg_plan_value(run->plan, setting);
        if (strlen(value) <= LONGEST_OFFERED_VALUE)
            plg_offer(completer, "%s%s", plg_text_string(&key), value);
    }
    if (setting && (setting->flags & PLG_SETTING_OR_DEFINED))
        plg_offer_estimators(completer, plg_text_string(&key));
    if (is_algo)
        offer_algorithms(completer, plg_text_string(&key));
    const bool takes_file =
        is_algo ||
        (setting && (setting->type == PLG_PATH || strcmp(setting->name, PLG_KEY_OF_START) == 0));
    if (takes_file && completer->completions->count == 0)
        offer_files_after(completer, key.length);
    plg_text_free(&key);
}

void plg_offer_metrics(struct plg_completer *completer)
{
    struct plg_column column;
    for (size_t i = 0; plg_column_from(completer->lab->current->solver, &i, &column); i++)
        plg_offer(completer, "%s", column.metric->name);
}

void plg_offer_algorithms(struct plg_completer *completer)
{
    offer_algorithms(completer, "");
}

void plg_offer_tasks(struct plg_completer *completer)
{
    for (size_t i = 0; plg_task_type_at(i); i++)
        plg_offer(completer, "%s", plg_task_type_at(i)->name);
    offer_examples(completer, "", PLG_TASK_EXTENSION);
}

void plg_offer_runs(struct plg_completer *completer)
{
    for (size_t i = 0; i < completer->lab->run_count; i++)
        plg_offer(completer, "%u", completer->lab->runs[i]->id);
}

void plg_offer_files(struct plg_completer *completer)
{
    offer_files_after(completer, 0);
}
