/* One run where it stands: its θ for NumPy, or a script that gets there. */
#include <stdlib.h>
#include <string.h>

#include "pg/setup.h"
#include "shell/export/format.h"
#include "shell/given_inputs.h"
#include "shell/parse.h"
#include "solve/inputs.h"

static enum plg_status prepare(struct plg_call *call, const struct plg_export_format *format,
                               void **data, struct plg_error *error)
{
    (void)format;
    const char *id = ((const struct plg_export_options *)call->data)->run;
    struct plg_run *run = call->run, *copy;
    if (id)
        PLG_TRY(plg_call_find_run(call, id, &run, error));
    PLG_TRY(plg_call_at_most(call, 0, error));
    PLG_TRY(plg_run_clone(run, &copy, error));
    *data = copy;
    return PLG_OK;
}

static void release(void *data)
{
    plg_run_release(data);
}

/* NULL unless the policy sees through one. */
static const struct plg_learned_scaling *learned_scaling_of(const struct plg_solver *solver)
{
    const struct plg_setup *setup = plg_setup_of(solver);
    const struct plg_learned_scaling *scaling = setup ? setup->learned_scaling : NULL;
    return scaling && scaling->steps.in_force > 0 ? scaling : NULL;
}

static void put_parameters(const struct plg_solver *solver, FILE *file)
{
    enum { PREFIX_BYTES = 10, HEADER_BYTES = 128 - PREFIX_BYTES };
    const struct plg_learned_scaling *scaling = learned_scaling_of(solver);
    const size_t count = solver->dim + (scaling ? plg_scaling_packed_size(scaling->size) : 0);
    char header[HEADER_BYTES];
    snprintf(header, sizeof header, "{'descr': '%cf8', 'fortran_order': False, 'shape': (%zu,)}",
             __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>', count);
    fprintf(file, "\x93NUMPY%c%c%c%c%-*s\n", 1, 0, HEADER_BYTES, 0, HEADER_BYTES - 1, header);
    for (size_t k = 0; k < count; k++) {
        const double value = k < solver->dim ? plg_solver_unscale(solver, k, solver->theta[k])
                                             : plg_scaling_packed_at(scaling, k - solver->dim);
        fwrite(&value, sizeof value, 1, file);
    }
}

static enum plg_status write_npy(void *data, FILE *file, const struct plg_work *work,
                                 struct plg_error *error)
{
    struct plg_replay replay = {.run = data};
    const enum plg_status status =
        plg_replay_seek(&replay, plg_run_standing(data).update, PLG_AFTER_UPDATE, work, error);
    if (status == PLG_OK)
        put_parameters(replay.solver, file);
    plg_replay_free(&replay);
    return status;
}

static const char *describe_npy(const void *data)
{
    const struct plg_run *run = data;
    return run->solver->scales ? "the weights for the file's own columns, not the scaled θ"
           : learned_scaling_of(run->solver) ? "θ, followed by the scaling of the observations"
                                             : "θ";
}

const struct plg_export_format plg_export_npy = {
    .extension = "npy",
    .summary = "θ",
    .describe = describe_npy,
    .options = PLG_WORDS("run"),
    .prepare = prepare,
    .write = write_npy,
    .release = release,
};

struct script {
    struct plg_text text;
    struct plg_config written; /* what it has set so far */
    const struct plg_algorithm *algorithm;
    const struct plg_config *copies; /* may be NULL */
    struct plg_config renamed;       /* the whole paths of the inputs that it reads from the disk */
};

static void free_script(struct script *script)
{
    plg_config_free(&script->written);
    plg_config_free(&script->renamed);
}

/* A file that stays on the disk is named in full, so that the script runs from any folder. */
static void name_in_full(struct script *script, const char *path)
{
    char *whole_path = realpath(path, NULL);
    plg_config_set(&script->renamed, path, whole_path ? whole_path : path);
    free(whole_path);
}

static void add_path(struct script *script, const char *path)
{
    const char *whole_path = plg_config_get(&script->renamed, path);
    plg_text_add_word(&script->text, whole_path ? whole_path : path);
}

/* The script holds a file itself, unless that is large and still on the disk, or is a plug-in. */
static void add_input(struct script *script, const struct plg_task *task, const char *path,
                      const char *hash)
{
    const struct plg_file *file = plg_files_find(&task->files, path);
    const char *copy = script->copies ? plg_config_get(script->copies, hash) : NULL;
    if (file && !copy &&
        (file->size <= PLG_LARGEST_KEPT_FILE || plg_file_compare(file, path) != PLG_DISK_SAME)) {
        plg_script_add_file(&script->text, file);
        return;
    }
    if (!copy)
        name_in_full(script, path);
    plg_text_add(&script->text, "input ");
    add_path(script, path);
    plg_text_add(&script->text, copy ? " from=" : " hash=");
    plg_text_add_word(&script->text, copy ? copy : hash);
    plg_text_add(&script->text, "\n");
}

static void add_setting(struct script *script, const struct plg_setting *row, const char *value)
{
    plg_text_add(&script->text, " %s=", row->name);
    if (row->type == PLG_PATH)
        add_path(script, value);
    else
        plg_text_add_word(&script->text, value);
    plg_config_set(&script->written, row->name, value);
}

static void add_task(struct script *script, const struct plg_plan *plan, const char *seed)
{
    const struct plg_task *task = plan->task;
    for (size_t i = 0; i < task->hashes.count; i++)
        add_input(script, task, task->hashes.entries[i].key, task->hashes.entries[i].value);
    plg_text_add(&script->text, "env %s%s", task->type->name, task->path ? " " : "");
    if (task->path)
        add_path(script, task->path);
    for (const struct plg_setting *row = task->type->options; row && row->name; row++)
        add_setting(script, row, plg_plan_value(plan, row));
    plg_text_add(&script->text, " seed=%s\n", seed);
}

static void add_algorithm(struct script *script, const struct plg_algorithm *algorithm)
{
    const struct plg_formula *formula = algorithm->formula;
    if (formula)
        plg_script_add_file(&script->text, &(struct plg_file){.path = (char *)formula->path,
                                                              .text = (char *)formula->text,
                                                              .size = strlen(formula->text)});
    plg_text_add(&script->text, script->algorithm ? "fork algo=" : "algo ");
    plg_text_add_word(&script->text, plg_algorithm_word(algorithm));
}

/* These lines give its params their values too. */
static void add_estimator(struct script *script, const struct plg_plan *plan)
{
    const char *lines = plg_config_get(&plan->config, PLG_KEY_OF_DEFINITION);
    if (!lines || plg_config_is(&script->written, PLG_KEY_OF_DEFINITION, lines))
        return;
    plg_text_add(&script->text, "%s", lines);
    plg_config_set(&script->written, PLG_KEY_OF_DEFINITION, lines);
}

/* Defaults are spelled out, so that the script outlives them. */
static enum plg_status add_plan(struct script *script, const struct plg_plan *plan,
                                struct plg_error *error)
{
    struct plg_solver *solver = NULL; /* without one, every setting may apply */
    if (!plan->task->absence)
        PLG_TRY(plg_solver_alloc(plan->task, plan->algorithm, &plan->config, 1, &solver, error));
    add_estimator(script, plan);
    const bool changes =
        script->algorithm && plg_algorithms_equal(script->algorithm, plan->algorithm);
    if (changes)
        plg_text_add(&script->text, "set");
    else
        add_algorithm(script, plan->algorithm);
    script->algorithm = plan->algorithm;
    const size_t bare = script->text.length;
    const struct plg_setting *row;
    for (size_t i = 0; (row = plg_setting_at(&plan->scope, i)); i++) {
        if (plg_setting_find(plan->scope.defined_params, row->name) == row)
            continue;
        const char *value = plg_plan_value(plan, row);
        const bool matters =
            plg_config_get(&plan->typed, row->name) ||
            plg_config_get(&script->written, row->name) ||
            ((!solver || plg_setting_applies(row, solver)) && !(row->flags & PLG_SETTING_VIEW));
        /* A step size lapses with its optimizer. */
        if (matters && strcmp(row->name, "seed") != 0 &&
            (!plg_config_is(&script->written, row->name, value) ||
             (row->flags & PLG_SETTING_STEP_SIZE) ||
             (!changes && plg_setting_find(plan->scope.algorithm_params, row->name))))
            add_setting(script, row, value);
    }
    if (script->text.length == bare && changes) /* only a setting without effect has changed */
        add_setting(script, plg_common_settings, plg_plan_value(plan, plg_common_settings));
    plg_text_add(&script->text, "\n");
    plg_solver_free(solver);
    return PLG_OK;
}

enum plg_status plg_script_add_start(struct plg_text *out, const struct plg_plan *plan,
                                     const struct plg_config *copies, uint32_t seed,
                                     struct plg_error *error)
{
    struct script script = {.text = *out, .copies = copies};
    add_task(&script, plan, plg_number_format(seed).text);
    const enum plg_status status = add_plan(&script, plan, error);
    *out = script.text;
    free_script(&script);
    return status;
}

static enum plg_status add_run(struct script *script, const struct plg_run *run,
                               struct plg_error *error)
{
    plg_text_add(&script->text, "# A polgrad script that reproduces a run.\n");
    add_task(script, run->plan, plg_config_get(&run->plan->config, "seed"));
    const uint32_t update = plg_run_standing(run).update;
    bool up_to_date = false;
    for (uint32_t made = 0, last; made < update; made = last) {
        struct plg_plan *plan = plg_run_plan_at(run, made + 1, &last);
        const enum plg_status status = add_plan(script, plan, error);
        up_to_date =
            plg_plans_train_alike(plan, run->plan) && plg_plans_look_alike(plan, run->plan);
        plg_plan_release(plan);
        PLG_TRY(status);
        last = last < update ? last : update;
        plg_text_add(&script->text, "run %u\n", last - made);
    }
    if (!up_to_date)
        PLG_TRY(add_plan(script, run->plan, error));
    return script->text.failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

static enum plg_status write_script(void *data, FILE *file, const struct plg_work *work,
                                    struct plg_error *error)
{
    (void)work;
    struct script script = {0};
    const enum plg_status status = add_run(&script, data, error);
    fputs(plg_text_string(&script.text), file);
    plg_text_free(&script.text);
    free_script(&script);
    return status;
}

const struct plg_export_format plg_export_script = {
    .extension = "plg",
    .summary = "a script that reproduces the run",
    .options = PLG_WORDS("run"),
    .prepare = prepare,
    .write = write_script,
    .release = release,
};
