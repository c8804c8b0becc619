#include "run/start_file.h"

#include <math.h>

#include "base/npy.h"

enum { MOST_NUMBERS = 1 << 22 };

const char *plg_start_file(const struct plg_config *set)
{
    const char *value = plg_config_get(set, PLG_KEY_OF_START);
    value = value ? value : plg_config_get(set, "θ");
    return value && plg_path_has_extension(value, ".npy") ? value : NULL;
}

/* Undoes what `export` does to the weights of a finite sum whose columns were scaled. */
static enum plg_status spell(const struct plg_npy *array, const struct plg_solver *solver,
                             const struct plg_setting *row, struct plg_text *out,
                             struct plg_error *error)
{
    if (array->count > MOST_NUMBERS)
        return PLG_FAIL(error, PLG_TOO_LARGE, "it holds %zu numbers; the limit is %d", array->count,
                        MOST_NUMBERS);
    const size_t *shape = array->shape;
    for (size_t k = 0; k < array->count; k++) {
        double value =
            plg_npy_at(array, k / shape[2] / shape[1], k / shape[2] % shape[1], k % shape[2]);
        if (solver->scales && k < solver->dim && solver->scales[k] > 0)
            value *= solver->scales[k];
        if (!(fabs(value) <= row->max))
            return PLG_FAIL(error, PLG_INVALID,
                            "its number at index %zu is %g; each must be within ±%g", k, value,
                            row->max);
        plg_text_add(out, "%s%s", k ? "," : "", plg_number_format(value).text);
    }
    return out->failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

static enum plg_status start_with(struct plg_plan *plan, const struct plg_config *config,
                                  struct plg_solver **solver, struct plg_error *error)
{
    plg_solver_free(*solver);
    *solver = NULL;
    return plg_solver_alloc(plan->task, plan->algorithm, config, 1, solver, error);
}

/* Only a solver knows how many numbers it takes, so one is started from them. */
static enum plg_status take(const struct plg_file *file, struct plg_plan *plan,
                            struct plg_solver **solver, struct plg_error *error)
{
    struct plg_npy array;
    struct plg_text numbers = {0};
    struct plg_config config = {0};
    enum plg_status status = plg_npy_parse(file->text, file->size, &array, error);
    if (status == PLG_OK)
        status = spell(&array, *solver, plg_setting_named(&plan->scope, PLG_KEY_OF_START), &numbers,
                       error);
    if (status == PLG_OK) {
        plg_config_set(&plan->typed, PLG_KEY_OF_START, numbers.data);
        plg_config_merge(&config, &plan->config);
        plg_config_set(&config, PLG_KEY_OF_START, numbers.data);
        status = start_with(plan, &config, solver, error);
    }
    if (status != PLG_OK)
        plg_file_blame(file, 0, error);
    plg_config_free(&config);
    plg_text_free(&numbers);
    return status;
}

enum plg_status plg_start_file_read(const char *path, struct plg_plan *plan,
                                    struct plg_error *error)
{
    struct plg_files files = {0};
    struct plg_solver *solver = NULL;
    const struct plg_file *file;
    enum plg_status status = plg_files_get_bytes(&files, path, &file, error);
    if (status == PLG_OK)
        status = start_with(plan, &plan->config, &solver, error);
    if (status == PLG_OK)
        status = take(file, plan, &solver, error);
    plg_solver_free(solver);
    plg_files_free(&files);
    return status;
}
