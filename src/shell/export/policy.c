/* A run's policy as a Python file: policy_template.py, with values in place of its defaults. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/data.h"
#include "pg/pg.h"
#include "pg/scratch.h"
#include "policy/finite.h"
#include "policy/gain.h"
#include "shell/export/format.h"

enum { NUMBERS_IN_A_LINE = 6 };

struct policy_writer {
    FILE *file;
    const struct plg_solver *solver;
    const struct plg_setup *setup;
    struct plg_scaling scaling;
    struct plg_net net;   /* with no layers on a finite task */
    const double *theta;  /* as `net` lays it out */
    const double *table;  /* the probabilities on a finite task, or NULL */
    const double *sigmas; /* of continuous actions, or NULL */
    double *values;       /* room for any vector of observations or actions */
};

static void put_number(FILE *file, double number)
{
    if (isfinite(number))
        fputs(plg_number_format(number).text, file);
    else
        fprintf(file, "%snumpy.%s", number < 0 ? "-" : "", isnan(number) ? "nan" : "inf");
}

/* With `rows` 0, it is a vector. */
static void put_array(FILE *file, size_t rows, size_t columns, const double *values)
{
    fputs("numpy.array([", file);
    for (size_t i = 0; i < (rows ? rows : 1) * columns; i++) {
        fputs(i % NUMBERS_IN_A_LINE ? " " : "\n    ", file);
        put_number(file, values[i]);
        fputc(',', file);
    }
    fputs("\n], dtype=float)", file);
    if (rows)
        fprintf(file, ".reshape(%zu, %zu)", rows, columns);
}

/* As JSON of strings and numbers is also Python, a user's words stay inside their quotes. */
static bool put_json(FILE *file, json_t *value)
{
    const bool written = value && json_dumpf(value, file, 0) == 0;
    json_decref(value);
    return written;
}

/* Each of these writes the value of one name, or gives false to leave the template's. */

static bool put_trained(const struct policy_writer *writer)
{
    json_t *about = json_object();
    plg_put_string(about, "task", plg_task_name(writer->solver->task));
    if (writer->solver->task->path)
        plg_put_string(about, "source", writer->solver->task->path);
    plg_put_string(about, "algorithm", writer->solver->algorithm->name);
    plg_put_count(about, "seed", writer->solver->common.seed);
    plg_put_count(about, "updates", writer->solver->update);
    return put_json(writer->file, about);
}

static bool put_spaces(const struct policy_writer *writer)
{
    const char *spaces = writer->setup->env->spaces;
    return spaces && put_json(writer->file, json_loads(spaces, 0, NULL));
}

static bool put_activation(const struct policy_writer *writer)
{
    return writer->net.layers > 1 && writer->setup->params.activation == PLG_RELU &&
           fputs("\"relu\"", writer->file) >= 0;
}

static bool put_floats(const struct policy_writer *writer, const float *values)
{
    const size_t count = writer->setup->env->observation_size;
    for (size_t k = 0; values && k < count; k++)
        writer->values[k] = values[k];
    if (values)
        put_array(writer->file, 0, count, writer->values);
    return values != NULL;
}

static bool put_observation_centre(const struct policy_writer *writer)
{
    return put_floats(writer, writer->scaling.observation_centre);
}

static bool put_observation_scale(const struct policy_writer *writer)
{
    return put_floats(writer, writer->scaling.observation_scale);
}

static bool put_range_field(const struct policy_writer *writer, size_t offset)
{
    const size_t count = writer->setup->env->action_size;
    for (size_t k = 0; writer->scaling.actions && k < count; k++)
        memcpy(&writer->values[k], (const char *)&writer->scaling.actions[k] + offset,
               sizeof(double));
    if (writer->scaling.actions)
        put_array(writer->file, 0, count, writer->values);
    return writer->scaling.actions != NULL;
}

#define RANGE_FIELD(field)                                                        \
    static bool put_action_##field(const struct policy_writer *writer)            \
    {                                                                             \
        return put_range_field(writer, offsetof(struct plg_action_range, field)); \
    }
RANGE_FIELD(centre)
RANGE_FIELD(half_width)
RANGE_FIELD(low)
RANGE_FIELD(high)

static bool put_sigma(const struct policy_writer *writer)
{
    if (writer->sigmas)
        put_array(writer->file, 0, writer->setup->env->action_size, writer->sigmas);
    return writer->sigmas != NULL;
}

static bool put_table(const struct policy_writer *writer)
{
    const struct plg_env *env = writer->setup->env;
    if (writer->table)
        put_array(writer->file, env->states, env->actions, writer->table);
    return writer->table != NULL;
}

static bool put_layers(const struct policy_writer *writer)
{
    const struct plg_net *net = &writer->net;
    for (size_t l = 0; l < net->layers; l++) {
        const double *weights = writer->theta + net->first_parameter[l];
        fputs(l ? ", (" : "[(", writer->file);
        put_array(writer->file, net->width[l], net->width[l + 1], weights);
        fputs(", ", writer->file);
        put_array(writer->file, 0, net->width[l + 1], weights + net->width[l] * net->width[l + 1]);
        fputs(l + 1 < net->layers ? ")" : ")]", writer->file);
    }
    return net->layers > 0;
}

static const struct {
    const char *name;
    bool (*put)(const struct policy_writer *writer);
} values[] = {
    {"TRAINED:", put_trained},
    {"SPACES:", put_spaces},
    {"ACTIVATION:", put_activation},
    {"OBSERVATION_CENTRE:", put_observation_centre},
    {"OBSERVATION_SCALE:", put_observation_scale},
    {"ACTION_CENTRE:", put_action_centre},
    {"ACTION_SCALE:", put_action_half_width},
    {"ACTION_LOW:", put_action_low},
    {"ACTION_HIGH:", put_action_high},
    {"SIGMA:", put_sigma},
    {"TABLE:", put_table},
    {"LAYERS:", put_layers},
};

static void fill_template(const struct policy_writer *writer, const char *line)
{
    for (size_t length; *line; line += length + (line[length] != '\0')) {
        length = strcspn(line, "\n");
        const size_t head = strcspn(line, "=\n") + strlen("= ");
        size_t done = 0;
        for (size_t i = 0; head < length && i < PLG_COUNT_OF(values); i++)
            if (strncmp(line, values[i].name, strlen(values[i].name)) == 0) {
                fwrite(line, 1, head, writer->file);
                done = values[i].put(writer) ? length : head;
            }
        fprintf(writer->file, "%.*s\n", (int)(length - done), line + done);
    }
}

/* An LQR's gain K becomes a layer with no bias, whose weights are Kᵀ. */
static const double *gain_as_layer(const struct plg_net *net, const double *gain,
                                   struct plg_arena *arena)
{
    const size_t n = net->width[0], m = net->width[1];
    double *layer = PLG_NEW(arena, double, net->parameters);
    for (size_t k = 0; layer && k < m * n; k++)
        layer[k % n * m + k / n] = gain[k];
    return layer;
}

static void gather_policy(struct policy_writer *writer, struct plg_arena *arena)
{
    const struct plg_setup *setup = writer->setup;
    const struct plg_pg_params *params = &setup->params;
    const struct plg_env *env = setup->env;
    const double *theta = writer->solver->theta;
    if (plg_finite_of(&setup->policy)) {
        struct plg_scratch *scratch = plg_scratch_alloc(setup, arena);
        const struct plg_table *table = scratch ? plg_policy_at(scratch, theta, arena).data : NULL;
        writer->table = arena->failed || !table ? NULL : table->probability;
        return;
    }
    const struct plg_gain *gain = plg_gain_of(&setup->policy);
    writer->scaling = plg_scaling_of(setup);
    writer->net = plg_net_shape(env->observation_size, params->hidden.numbers,
                                params->policy == PLG_POLICY_MLP ? params->hidden.count : 0,
                                env->actions ? env->actions : env->action_size);
    writer->theta = gain ? gain_as_layer(&writer->net, theta, arena) : theta;
    writer->values = PLG_NEW(arena, double, env->observation_size + env->action_size);
    double *sigmas = env->actions ? NULL : PLG_NEW(arena, double, env->action_size);
    for (size_t k = 0; sigmas && k < env->action_size; k++)
        sigmas[k] = gain                  ? plg_gain_sigma(gain, theta)
                    : params->learn_sigma ? exp(theta[writer->net.parameters + k])
                                          : params->sigma;
    writer->sigmas = sigmas;
}

static enum plg_status write_policy(void *data, FILE *file, const struct plg_work *work,
                                    struct plg_error *error)
{
    struct plg_replay replay = {.run = data};
    struct plg_arena arena = {0};
    struct plg_files files = {0};
    struct plg_text path = {0};
    const struct plg_file *template;
    plg_data_path("policy_template.py", &path);
    enum plg_status status = plg_files_get(&files, plg_text_string(&path), &template, error);
    if (status == PLG_OK)
        status =
            plg_replay_seek(&replay, plg_run_standing(data).update, PLG_AFTER_UPDATE, work, error);
    if (status == PLG_OK) {
        struct policy_writer writer = {
            .file = file, .solver = replay.solver, .setup = plg_setup_of(replay.solver)};
        gather_policy(&writer, &arena);
        status = plg_arena_check(&arena, "the policy", error);
        if (status == PLG_OK)
            fill_template(&writer, template->text);
    }
    plg_text_free(&path);
    plg_files_free(&files);
    plg_arena_free(&arena);
    plg_replay_free(&replay);
    return status;
}

static enum plg_status prepare(struct plg_call *call, const struct plg_export_format *format,
                               void **data, struct plg_error *error)
{
    PLG_TRY(plg_export_npy.prepare(call, format, data, error));
    const struct plg_run *run = *data;
    if (run->plan->algorithm->family != &plg_pg_family)
        return PLG_FAIL(error, PLG_INVALID,
                        "%s has no policy; `export FILE.npy` writes its weights",
                        plg_task_name(run->plan->task));
    return PLG_OK;
}

static void release(void *data)
{
    plg_run_release(data);
}

const struct plg_export_format plg_export_policy = {
    .extension = "py",
    .summary = "the policy, as Python that needs only numpy; call its act(observation)",
    .options = PLG_WORDS("run"),
    .prepare = prepare,
    .write = write_policy,
    .release = release,
};
