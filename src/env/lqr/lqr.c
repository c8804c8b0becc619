#include "env/lqr/lqr.h"

#include "base/vector.h"
#include "env/models.h"

/* out += M in, in every lane. */
static void multiply_add(const struct plg_lanes *lanes, size_t rows, size_t columns,
                         const double *M, const float *restrict in, float *restrict out)
{
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++) {
            const float entry = (float)M[i * columns + j];
            for (size_t lane = 0; lane < lanes->count; lane++)
                out[i * lanes->stride + lane] += entry * in[j * lanes->stride + lane];
        }
}

/* reward −= factor · aᵀMb */
static void charge(const struct plg_lanes *lanes, size_t rows, size_t columns, double factor,
                   const double *M, const float *a, const float *b)
{
    float *restrict reward = lanes->reward;
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < columns; j++) {
            const float entry = (float)(factor * M[i * columns + j]);
            for (size_t lane = 0; lane < lanes->count; lane++)
                reward[lane] -= entry * a[i * lanes->stride + lane] * b[j * lanes->stride + lane];
        }
}

/* The new state is built in the observation, starting from its noise. */
static void draw_noise(const struct plg_lanes *lanes, size_t n, const double *root)
{
    for (size_t i = 0; i < n; i++)
        memset(lanes->observation + i * lanes->stride, 0, lanes->count * sizeof(float));
    multiply_add(lanes, n, n, root, &lanes->noise->real, lanes->observation);
}

static void keep_state(const struct plg_lanes *lanes, size_t n)
{
    for (size_t i = 0; i < n; i++)
        memcpy(lanes->state + i * lanes->stride, lanes->observation + i * lanes->stride,
               lanes->count * sizeof(float));
}

static enum plg_status reset(const struct plg_env *env, const struct plg_lanes *lanes,
                             struct plg_error *error)
{
    (void)error;
    draw_noise(lanes, env->lqr->n, env->lqr->Sigma0_root);
    keep_state(lanes, env->lqr->n);
    return PLG_OK;
}

static enum plg_status step(const struct plg_env *env, const struct plg_lanes *lanes,
                            struct plg_error *error)
{
    (void)error;
    const struct plg_lqr *lqr = env->lqr;
    for (size_t lane = 0; lane < lanes->count; lane++) {
        lanes->reward[lane] = 0;
        lanes->ended[lane] = PLG_RUNNING;
    }
    charge(lanes, lqr->n, lqr->n, 1, lqr->Q, lanes->state, lanes->state);
    charge(lanes, lqr->m, lqr->m, 1, lqr->R, lanes->action, lanes->action);
    if (lqr->N)
        charge(lanes, lqr->n, lqr->m, 2, lqr->N, lanes->state, lanes->action);
    draw_noise(lanes, lqr->n, lqr->W_root);
    multiply_add(lanes, lqr->n, lqr->n, lqr->A, lanes->state, lanes->observation);
    multiply_add(lanes, lqr->n, lqr->m, lqr->B, lanes->action, lanes->observation);
    keep_state(lanes, lqr->n);
    return PLG_OK;
}

enum system { OSCILLATOR, SCALAR };

static const char *const built_in[] = {
    [OSCILLATOR] = "{\"A\": [[1, 0.1], [-0.1, 0.95]], \"B\": [[0.05], [0.3]],"
                   " \"Q\": [[1, 0.2], [0.2, 0.5]], \"R\": 0.3,"
                   " \"W\": [[0.02, 0.005], [0.005, 0.01]], \"Sigma0\": [[1, 0.3], [0.3, 0.5]]}",
    [SCALAR] = "{\"A\": 1, \"B\": 1, \"Q\": 1, \"R\": 1}",
};

static enum plg_status open_lqr(struct plg_task *task, const void *options,
                                const struct plg_work *work, struct plg_error *error)
{
    (void)work;
    const char *json = built_in[*(const enum system *)options];
    if (task->path) {
        const struct plg_file *file;
        PLG_TRY(plg_files_get(&task->files, task->path, &file, error));
        json = file->text;
    }
    struct plg_lqr *lqr = PLG_NEW(&task->arena, struct plg_lqr, 1);
    struct plg_env *env = PLG_NEW(&task->arena, struct plg_env, 1);
    PLG_TRY(plg_arena_check(&task->arena, "the system", error));
    PLG_TRY(plg_lqr_parse(task, json, lqr, error));
    *env = (struct plg_env){.state_size = lqr->n,
                            .observation_size = lqr->n,
                            .action_size = lqr->m,
                            .noise_kind = PLG_NOISE_NORMAL,
                            .reset_noise = lqr->n,
                            .step_noise = lqr->n,
                            .reset = reset,
                            .step = step,
                            .draw = plg_draw_lqr,
                            .lqr = lqr};
    task->model = env;
    plg_text_add(&task->note, "The gain K is %zu×%zu.", lqr->m, lqr->n);
    return PLG_OK;
}

const struct plg_task_type plg_task_lqr = {
    .name = "lqr",
    .summary = "A linear system with quadratic costs, built in or from a JSON file",
    .help =
        "The state moves by x⁺ = Ax + Bu + N(0, W) from x₀ ~ N(0, Sigma0), and the reward is "
        "−(xᵀQx + uᵀRu + 2xᵀNu). The linear policy is u = Kx + σε, and θ is K, row by row. A file "
        "gives A, B, Q and R, and may give N, W, Sigma0, sigma and gamma. A gain that leaves the "
        "discounted system unstable has no finite J.",
    .file = PLG_FILE_OPTIONAL,
    .extensions = PLG_WORDS(".json"),
    .options = (const struct plg_setting[]){{.name = "system",
                                             .type = PLG_CHOICE,
                                             .words = PLG_WORDS("oscillator", "scalar"),
                                             .initial = "oscillator",
                                             .help = "Without a file: two states and one control, "
                                                     "or x⁺ = x + u."},
                                            {0}},
    .options_size = sizeof(enum system),
    .defaults = "policy=linear theta=zero learn_sigma=off budget=5000traj",
    .tuned = PLG_WORDS("pg", "eta=0.02", "srvr-pg", "eta=0.02 N=48 B=16", "npg",
                       "eta=0.003 schedule=inverse schedule_scale=5", "srvr-npg",
                       "eta=0.003 schedule=inverse schedule_scale=5 N=48 B=16", "reuse-npg",
                       ("window=40 rounds=3 eta=0.005 schedule_scale=10 max_scale=0.03 "
                        "damping=0.01 gae_lambda=0.3 critic_features=0 critic_ridge=1e-6")),
    .open = open_lqr,
};
