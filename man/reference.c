/* Writes polgrad-reference.7.md from the tables that `help` reads. `make reference` runs it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/vector.h"
#include "probe/probe.h"
#include "shell/terms.h"
#include "shell/usage.h"
#include "view/pane.h"

enum { LINE_WIDTH = 100, MAX_PLANS = 2000 };

/* Every algorithm on every task that needs no file. Defaults are read from these. */
struct survey {
    size_t count;
    struct plg_plan *plans[MAX_PLANS];
    struct plg_solver *solvers[MAX_PLANS];
};

/* Options that several commands or tasks share are explained only the first time. */
struct shared_options {
    json_t *owners; /* the first to take each, by its name and words */
    struct plg_text names;
    const char *owner;
};

static void check(enum plg_status status, const struct plg_error *error)
{
    if (status != PLG_OK) {
        fprintf(stderr, "reference: %s\n", error->message);
        exit(EXIT_FAILURE);
    }
}

/* Markdown */

static void put_word(const char *word, size_t length, bool *in_code)
{
    for (size_t i = 0; i < length; i++) {
        *in_code ^= word[i] == '`';
        printf("%s%c", !*in_code && strchr("*<", word[i]) ? "\\" : "", word[i]);
    }
}

/* Markdown would take some words, at the start of a line, for the mark of a list or a quotation. */
static bool may_start_line(const char *word)
{
    const size_t digits = strspn(word, "0123456789");
    return !strchr("-+*#>|=", *word) && !(digits > 0 && strchr(".)", word[digits]));
}

static void put_wrapped(const char *text, size_t length, const char *indent)
{
    bool in_code = false;
    size_t column = 0;
    for (const char *at = text, *end = text + length; at < end;) {
        const size_t size = plg_min(strcspn(at, " "), (size_t)(end - at));
        size_t width = 0;
        for (size_t i = 0; i < size; i++)
            width += (at[i] & 0xC0) != 0x80;
        const bool breaks = column + width > LINE_WIDTH && !in_code && may_start_line(at);
        if (at > text)
            printf("%s%s", breaks ? "\n" : " ", breaks ? indent : "");
        put_word(at, size, &in_code);
        column = (breaks ? 0 : column) + width + 1;
        at += size + 1;
    }
    putchar('\n');
}

/* Each line of a help text is a paragraph, but for those that start with a space. */
static void put_paragraphs(const char *text)
{
    bool fenced = false;
    while (text && *text) {
        const size_t length = strcspn(text, "\n");
        if (length > 0 && (*text == ' ') != fenced)
            printf((fenced = !fenced) ? "\n```\n" : "```\n");
        if (fenced && length > 0) {
            printf("%.*s\n", (int)length, text);
        } else if (length > 0) {
            putchar('\n');
            put_wrapped(text, length, "");
        }
        text += length + (text[length] != '\0');
    }
    if (fenced)
        printf("```\n");
}

static void put_sentence(const char *summary, const char *rest)
{
    struct plg_text text = {0};
    plg_text_add(&text, "%s.%s%s", summary, rest && *rest != ' ' ? " " : "\n", rest ? rest : "");
    put_paragraphs(plg_text_string(&text));
    plg_text_free(&text);
}

static void put_item(const char *name, const char *other_name, const char *words)
{
    struct plg_text text = {0};
    plg_text_add(&text, "- `%s`", name);
    if (other_name)
        plg_text_add(&text, " (%s)", other_name);
    plg_text_add(&text, ": %s", words);
    put_wrapped(plg_text_string(&text), text.length, "  ");
    plg_text_free(&text);
}

static void end_options(struct shared_options *shared)
{
    struct plg_text text = {0};
    if (shared->owner) {
        plg_text_add(&text, "- %s: See `%s`.", plg_text_string(&shared->names), shared->owner);
        put_wrapped(plg_text_string(&text), text.length, "  ");
    }
    plg_text_free(&text);
    plg_text_free(&shared->names);
    shared->owner = NULL;
}

static void put_option(struct shared_options *shared, const char *owner, const char *name,
                       const char *other_name, const char *words)
{
    struct plg_text key = {0};
    plg_text_add(&key, "%s %s", name, words);
    const char *first = json_string_value(json_object_get(shared->owners, plg_text_string(&key)));
    const bool refers = first && strcmp(name, "at=") != 0;
    if (shared->owner && !(refers && strcmp(shared->owner, first) == 0))
        end_options(shared);
    if (!first)
        json_object_set_new(shared->owners, plg_text_string(&key), json_string(owner));
    if (refers) {
        shared->owner = first;
        plg_text_add(&shared->names, "%s`%s`", shared->names.length ? ", " : "", name);
    } else {
        put_item(name, other_name, words);
    }
    plg_text_free(&key);
}

/* Defaults */

static struct plg_plan *derive(const struct plg_plan *from, const struct plg_task_type *type,
                               const char *algorithm)
{
    struct plg_change change = {.type = type};
    struct plg_plan *plan;
    struct plg_error error;
    if (algorithm)
        plg_config_set(&change.set, "algo", algorithm);
    check(plg_plan_derive(from, &change, &(struct plg_work){0}, &plan, &error), &error);
    plg_change_free(&change);
    return plan;
}

/* Retains the plan, unless its algorithm does not suit its task. */
static void add_plan(struct survey *survey, struct plg_plan *plan)
{
    struct plg_error ignored;
    if (survey->count < MAX_PLANS &&
        plg_solver_alloc(plan->task, plan->algorithm, &plan->config, 1,
                         &survey->solvers[survey->count], &ignored) == PLG_OK)
        survey->plans[survey->count++] = plg_plan_retain(plan);
}

static bool needs_file(const struct plg_task_type *type)
{
    return type->file == PLG_FILE_REQUIRED || type->file == PLG_FILE_NAME;
}

/* The first plan of each task is the one that `env` begins with. */
static void take_survey(struct survey *survey)
{
    const struct plg_task_type *type;
    for (size_t i = 0; (type = plg_task_type_at(i)); i++) {
        if (needs_file(type))
            continue;
        struct plg_plan *first = derive(NULL, type, NULL);
        add_plan(survey, first);
        for (const struct plg_algorithm *const *row = plg_family_of(type)->algorithms; *row;
             row++) {
            struct plg_plan *plan = derive(first, NULL, (*row)->name);
            add_plan(survey, plan);
            plg_plan_release(plan);
        }
        plg_plan_release(first);
    }
}

static void add_default(const struct survey *survey, const struct plg_setting *row,
                        struct plg_text *out)
{
    const struct plg_plan *plans[MAX_PLANS];
    size_t count = 0;
    for (size_t i = 0; i < survey->count; i++)
        if (plg_setting_named(&survey->plans[i]->scope, row->name) == row &&
            plg_setting_applies(row, survey->solvers[i]))
            plans[count++] = survey->plans[i];
    bool by_task = false, by_algorithm = false;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++) {
            const bool same_task = plans[i]->task == plans[j]->task;
            if ((same_task || plans[i]->algorithm == plans[j]->algorithm) &&
                strcmp(plg_plan_value(plans[i], row), plg_plan_value(plans[j], row)) != 0)
                *(same_task ? &by_algorithm : &by_task) = true;
        }
    const struct plg_plan *first = count > 0 ? plans[0] : NULL;
    const char *value = first ? plg_plan_value(first, row) : row->initial;
    if (by_task || by_algorithm)
        plg_text_add(out, " The default depends on the %s; it is %s for `%s` on `%s`.",
                     !by_task        ? "algorithm"
                     : !by_algorithm ? "task"
                                     : "task and the algorithm",
                     value, first->algorithm->name, first->task->type->name);
    else if (value && *value)
        plg_text_add(out, " The default is %s.", value);
}

static void put_settings(const struct survey *survey, struct shared_options *shared,
                         const char *owner, const struct plg_setting *table)
{
    putchar('\n');
    for (const struct plg_setting *row = table; row->name; row++) {
        struct plg_text text = {0};
        plg_text_add(&text, "%s", row->help);
        if (row->type != PLG_PATH) {
            plg_text_add(&text, " It may be ");
            plg_setting_describe_range(row, &text);
            plg_text_add(&text, ".");
        }
        add_default(survey, row, &text);
        if (row->flags & PLG_SETTING_START)
            plg_text_add(&text, " Changing it begins a new run.");
        put_option(shared, owner, row->name, row->symbol, plg_text_string(&text));
        plg_text_free(&text);
    }
    end_options(shared);
}

/* Sections */

static void put_command(struct shared_options *shared, const struct plg_command *command)
{
    printf("\n### %s\n\n```\n%s%s%s\n```\n", command->name, command->name,
           command->usage ? " " : "", command->usage ? command->usage : "");
    put_sentence(command->summary, command->help);
    struct plg_text label = {0}, meaning = {0};
    for (size_t i = 0; plg_describe_option(command, i, &label, &meaning); i++) {
        if (i == 0)
            putchar('\n');
        put_option(shared, command->name, plg_text_string(&label), NULL, plg_text_string(&meaning));
        plg_text_free(&label);
        plg_text_free(&meaning);
    }
    end_options(shared);
    if (command->example)
        printf("\nExample: `%s`\n", command->example);
}

static void put_commands(struct shared_options *shared)
{
    static const char *const headings[] = {[PLG_TOPIC_CHOOSE] = "choose",
                                           [PLG_TOPIC_RUN] = "train",
                                           [PLG_TOPIC_LOOK] = "look",
                                           [PLG_TOPIC_KEEP] = "compare and keep",
                                           [PLG_TOPIC_SCRIPT] = "serve scripts and lessons"};
    for (size_t topic = 0; topic < PLG_COUNT_OF(headings); topic++) {
        printf("\n## Commands that %s\n", headings[topic]);
        for (const struct plg_command *const *row = plg_commands; *row; row++)
            for (const struct plg_command *each = *row; each && (*row)->topic == topic;
                 each = each->subcommand)
                put_command(shared, each);
    }
}

static void put_task(const struct survey *survey, struct shared_options *shared,
                     const struct plg_task_type *type)
{
    printf("\n### %s\n\n```\nenv %s%s\n```\n", type->name, type->name, plg_task_file_usage(type));
    put_sentence(type->summary, type->help);
    for (size_t i = 0; i < survey->count; i++) {
        const struct plg_plan *plan = survey->plans[i];
        if (!plg_task_types_equal(plan->task->type, type))
            continue;
        printf("\nIt begins with `algo %s", plan->algorithm->name);
        for (const char *const *key = PLG_WORDS("H", "gamma", "budget"); *key; key++)
            if (plg_config_get(&plan->config, *key))
                printf(" %s=%s", *key, plg_config_get(&plan->config, *key));
        printf("`.\n");
        break;
    }
    if (type->options && type->options->name)
        put_settings(survey, shared, type->name, type->options);
}

static void put_metrics(const struct plg_metric *table)
{
    for (const struct plg_metric *row = table; row->name; row++)
        put_item(row->name, row->label, row->help);
}

static void put_family(const struct survey *survey, struct shared_options *shared,
                       const struct plg_family *family)
{
    printf("\n## Settings for %s\n", family->name);
    put_settings(survey, shared, family->name, family->settings);
    printf("\n## Algorithms for %s\n", family->name);
    for (const struct plg_algorithm *const *row = family->algorithms; *row; row++) {
        printf("\n### %s\n", (*row)->name);
        put_sentence((*row)->summary, (*row)->help);
    }
    printf("\n## Tasks for %s\n", family->name);
    for (const struct plg_task_type *const *row = family->tasks(); *row; row++)
        put_task(survey, shared, *row);
    printf("\n## Metrics for %s\n\nTraining records these at every update.\n\n", family->name);
    put_metrics(family->metrics);
    printf("\n`print` shows these vectors and matrices.\n\n");
    for (const struct plg_quantity *row = family->quantities; row->name; row++)
        put_item(row->name, NULL, row->help);
}

static void put_glossary(void)
{
    printf("\n## Glossary\n");
    put_paragraphs(
        "These are the terms that the screen, the replies and the lessons use, each with "
        "its symbols and related words. `help` takes any of those, with spaces or hyphens.");
    putchar('\n');
    for (const struct plg_glossary_term *term = plg_terms; term->name; term++) {
        struct plg_text others = {0};
        for (const char *at = term->other_names; *at; at++)
            plg_text_add(&others, "%s%c", *at == ' ' ? "," : "", *at);
        put_item(term->name, others.data, term->meaning);
        plg_text_free(&others);
    }
}

int main(void)
{
    static struct survey survey;
    take_survey(&survey);
    printf("# polgrad-reference(7): every command, setting, algorithm, task, metric and term\n");
    put_paragraphs(
        "This page is for looking things up, and `help NAME` gives the same words at the prompt. "
        "polgrad(1) explains how the parts fit together. `make reference` writes this page from "
        "the program's own tables, so do not edit it.\n"
        "In a command's form, a word in capitals stands for a value of your own, square brackets "
        "mean that a part may be left out, and a bar separates alternatives.\n"
        "The defaults here are those of the built-in tasks. A preset, or a task that comes from a "
        "file, a plug-in or Gymnasium, may bring others. `show` lists the values in effect.\n"
        "In the rules of the policy-gradient algorithms, θ is the policy's parameters and η is the "
        "step size. g(τ|θ) is the gradient estimate from one trajectory τ, u is the estimate that "
        "an update uses, and w is its direction. F is the Fisher matrix, ψ is the score ∇ log π, "
        "and Â is an estimate of the advantage. A batch has N trajectories, and a small batch has "
        "B. An epoch has m updates, which t counts from 0. polgrad-methods(7) explains the rules.\n"
        "In the rules for finite sums, w is the weights and f is the mean of n terms f_i, one for "
        "each sample. Sample i has the d features a_i and the loss φ_i. λ weighs the regulariser, "
        "and C multiplies f. A system is the equations F(w) = 0, whose Jacobian is DF. "
        "polgrad-newton(7) explains these.");
    struct shared_options shared = {.owners = json_object()};
    put_commands(&shared);
    printf("\n## Settings of every run\n");
    put_settings(&survey, &shared, "every run", plg_common_settings);
    for (const struct plg_family *const *family = plg_families; *family; family++)
        put_family(&survey, &shared, *family);
    printf("\n## Metrics that are measured on demand\n");
    put_paragraphs("These are measured at an update when a pane or a command asks for them, which "
                   "never changes the run. `list metrics` names those that suit the current run.");
    putchar('\n');
    for (const struct plg_probe *const *probe = plg_probes; *probe; probe++)
        if (probe == plg_probes || (*probe)->metrics != probe[-1]->metrics)
            put_metrics((*probe)->metrics);
    printf("\n## Panes\n\n`plot` and `export` take any metric, and these pictures.\n\n");
    for (const struct plg_pane *const *pane = plg_panes; *pane; pane++)
        put_item((*pane)->name, NULL, (*pane)->help);
    put_glossary();
    for (size_t i = 0; i < survey.count; i++) {
        plg_solver_free(survey.solvers[i]);
        plg_plan_release(survey.plans[i]);
    }
    json_decref(shared.owners);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
