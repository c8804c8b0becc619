/* The Newton family behind the solver interface: what an update is, and what it reports. */
#include "newton/method.h"

static bool on_equations(const struct plg_solver *solver)
{
    return ((const struct plg_newton *)solver)->params.equations;
}

static bool has_safeguard(const struct plg_solver *solver)
{
    return ((const struct plg_newton *)solver)->params.traits & PLG_NEWTON_SAFEGUARD;
}

static const struct plg_metric metrics[] = {
    [PLG_NEWTON_PASSES] =
        {.name = "passes",
         .alias = "epochs",
         .flags = PLG_METRIC_UNIT | PLG_METRIC_STATUS | PLG_METRIC_TICKER | PLG_METRIC_RATE,
         .help = "The passes over the data so far. A pass reads as many samples or equations as "
                 "the problem has, and the safeguard's reads count too."},
    [PLG_NEWTON_STEPS] =
        {.name = "steps",
         .alias = "iterations",
         .flags = PLG_METRIC_UNIT | PLG_METRIC_WHOLE | PLG_METRIC_STATUS,
         .help = "The method's steps so far. Each uses one sample, one sketch or all the data."},
    [PLG_NEWTON_F] =
        {.name = "f",
         .flags = PLG_METRIC_STATUS | PLG_METRIC_TICKER,
         .help =
             "The objective. On a system it is half the mean square of the equations' residuals."},
    [PLG_NEWTON_GRAD_NORM] =
        {.name = "grad_norm",
         .label = "‖∇f‖",
         .flags = PLG_METRIC_LOG | PLG_METRIC_STATUS | PLG_METRIC_TICKER,
         .help = "The length of the true gradient. A run on a finite sum is scored by it."},
    [PLG_NEWTON_RESIDUAL] = {.name = "residual",
                             .label = "‖F‖",
                             .flags = PLG_METRIC_LOG | PLG_METRIC_STATUS | PLG_METRIC_TICKER,
                             .help = "The length of F(w). A run on a system is scored by it.",
                             .applies = on_equations},
    [PLG_NEWTON_W_NORM] = {.name = "w_norm",
                           .label = "‖w‖",
                           .flags = PLG_METRIC_STATUS,
                           .help = "The length of the iterate w."},
    [PLG_NEWTON_STEP_NORM] = {.name = "step_norm",
                              .label = "‖Δw‖",
                              .flags = PLG_METRIC_LOG,
                              .help = "How far the last update moved w."},
    [PLG_NEWTON_SAFEGUARDED] =
        {.name = "safeguarded",
         .flags = PLG_METRIC_STATUS,
         .help = "The share of the last update's steps that the safeguard changed.",
         .applies = has_safeguard},
    {0},
};

static enum plg_status set_start(struct plg_newton *s, struct plg_error *error)
{
    const struct plg_list *theta = &s->params.theta;
    if (theta->word == PLG_NO_WORD && theta->count != 1 && theta->count != s->d)
        return PLG_FAIL(error, PLG_INVALID, "theta has %zu numbers, but w has %zu", theta->count,
                        s->d);
    struct plg_stream stream = plg_newton_stream(s, PLG_FOR_START, 0);
    for (size_t k = 0; k < s->d; k++)
        if (theta->word == PLG_NO_WORD)
            s->w[k] = theta->numbers[k % theta->count];
        else if (theta->word == PLG_NEWTON_START_RANDOM)
            s->w[k] = plg_stream_normal(&stream);
    if (theta->word == PLG_NEWTON_START_AUTO)
        plg_problem_start(s->problem, s->w);
    return PLG_OK;
}

/* Watching is not counted as a pass. */
static void measure(struct plg_newton *s)
{
    double *row = s->base.row;
    plg_sum_evaluate(&s->objective, s->w);
    row[PLG_NEWTON_PASSES] = (double)s->reads / (double)s->n;
    row[PLG_NEWTON_STEPS] = (double)s->steps;
    row[PLG_NEWTON_F] = s->objective.f;
    row[PLG_NEWTON_GRAD_NORM] = plg_norm(s->d, s->objective.gradient);
    row[PLG_NEWTON_RESIDUAL] = s->params.equations ? plg_norm(s->n, s->objective.slopes) : NAN;
    row[PLG_NEWTON_W_NORM] = plg_norm(s->d, s->w);
}

static enum plg_status check_method(const struct plg_newton *s, struct plg_error *error)
{
    const char *name = s->base.algorithm->name;
    if (s->params.equations && !(s->params.traits & PLG_NEWTON_EQUATIONS))
        return PLG_FAIL(error, PLG_INVALID,
                        "%s needs a linear model such as logistic; on a system, try newton, snr "
                        "or kaczmarz",
                        name);
    if (s->lambda == 0 && (s->params.traits & PLG_NEWTON_NEEDS_LAMBDA))
        return PLG_FAIL(error, PLG_INVALID, "%s needs lambda above 0", name);
    return PLG_OK;
}

static enum plg_status start(struct plg_solver *solver, const struct plg_config *config,
                             struct plg_error *error)
{
    struct plg_newton *s = (struct plg_newton *)solver;
    PLG_TRY(plg_settings_read(plg_newton_settings, config, &solver->arena, &s->params, error));
    s->method = solver->algorithm->method;
    s->problem = solver->task->model;
    s->params.traits = s->method->traits;
    s->params.equations = s->problem->equations != NULL;
    s->n = s->problem->n;
    s->d = solver->dim = s->problem->d;
    s->lambda = plg_newton_lambda(s->problem, s->params.lambda);
    PLG_TRY(check_method(s, error));

    s->w = solver->theta = plg_newton_lasting(s, "theta", s->d);
    solver->scales = s->problem->data.scales;
    PLG_STATE_ADD(&solver->state, "step_count", s->steps);
    PLG_STATE_ADD(&solver->state, "read_count", s->reads);
    s->w_before = PLG_NEW(&solver->arena, double, s->d);
    s->order = PLG_NEW(&solver->arena, uint32_t, s->n);
    plg_sum_init(&s->objective, s->problem, s->lambda, &solver->arena);
    PLG_TRY(plg_arena_check(&solver->arena, solver->algorithm->name, error));
    PLG_TRY(set_start(s, error));
    if (s->method->start)
        PLG_TRY(s->method->start(s, error));

    measure(s);
    s->ceiling = 1e20 * (s->objective.f + s->problem->loss.C);
    s->first_f = s->objective.f;
    s->first_grad_norm = solver->row[PLG_NEWTON_GRAD_NORM];
    solver->params = &s->params;
    solver->score = s->params.equations ? PLG_NEWTON_RESIDUAL : PLG_NEWTON_GRAD_NORM;
    solver->cost = PLG_NEWTON_PASSES;
    solver->lower_is_better = true;
    solver->panes = s->params.equations ? "residual w_error" : "gap grad_norm w_error";
    solver->eta_meaning = s->method->eta_meaning;
    return PLG_OK;
}

static void draw_order(struct plg_newton *s, uint64_t round)
{
    struct plg_stream stream = plg_newton_stream(s, PLG_FOR_BATCH, round);
    for (size_t i = 0; i < s->n; i++) {
        if (s->params.sampling == PLG_NEWTON_UNIFORM) {
            s->order[i] = (uint32_t)plg_stream_below(&stream, s->n);
            continue;
        }
        const size_t other = plg_stream_below(&stream, i + 1);
        s->order[i] = s->order[other];
        s->order[other] = (uint32_t)i;
    }
    s->order_round = round + 1;
}

/* In runs that are short enough to stop between, and long enough to repay work of order d. */
static enum plg_status visit_samples(struct plg_newton *s, uint64_t count,
                                     const struct plg_work *work, struct plg_error *error)
{
    const size_t cost = 16 + s->objective.rows.starts[s->n] / s->n +
                        (s->method->visit_cost ? s->method->visit_cost(s) : 0);
    const size_t longest = plg_max(1, plg_max((size_t)1 << 24, 8 * s->d) / cost);
    while (count > 0) {
        PLG_TRY(plg_work_check(work, error));
        const size_t place = (size_t)(s->steps % s->n);
        const size_t run = plg_min(plg_min((size_t)count, s->n - place), longest);
        if (s->order_round != s->steps / s->n + 1)
            draw_order(s, s->steps / s->n);
        if (s->method->prepare)
            PLG_TRY(s->method->prepare(s, work, error));
        s->method->visit(s, s->order + place, run);
        s->last.sample = s->order[place + run - 1];
        s->steps += run;
        s->reads += run;
        count -= run;
    }
    return PLG_OK;
}

static enum plg_status advance(struct plg_newton *s, const struct plg_work *work,
                               struct plg_error *error)
{
    const bool in_steps = s->params.update_size.unit[0];
    const double amount = s->params.update_size.count * (in_steps ? 1 : (double)s->n);
    const uint64_t count = (uint64_t)fmax(1, round(amount));
    if (s->method->visit)
        return visit_samples(s, count, work, error);
    const uint64_t *counter = in_steps ? &s->steps : &s->reads;
    for (const uint64_t end = *counter + count; *counter < end; s->steps++) {
        PLG_TRY(plg_work_check(work, error));
        PLG_TRY(s->method->step(s, work, error));
    }
    return PLG_OK;
}

static enum plg_status iterate(struct plg_solver *solver, const struct plg_work *work,
                               struct plg_error *error)
{
    struct plg_newton *s = (struct plg_newton *)solver;
    const uint64_t steps = s->steps, reads = s->reads;
    s->last = (struct plg_newton_update){.f_before = solver->row[PLG_NEWTON_F], .length = 1};
    plg_copy(s->d, s->w, s->w_before);
    PLG_TRY(advance(s, work, error));
    s->last.steps = s->steps - steps;
    s->last.reads = s->reads - reads;
    measure(s);
    if (!(solver->row[PLG_NEWTON_F] <= s->ceiling) ||
        !isfinite(solver->row[PLG_NEWTON_GRAD_NORM] + solver->row[PLG_NEWTON_W_NORM]))
        return PLG_FAIL(error, PLG_DIVERGED, "f blew up; try %s",
                        has_safeguard(solver) && !s->params.safeguard ? "safeguard=on"
                                                                      : "a smaller eta");
    if (s->last.guarded > 0 && !(solver->row[PLG_NEWTON_SAFEGUARDED] > 0))
        solver->event = "safeguard";
    solver->row[PLG_NEWTON_SAFEGUARDED] = (double)s->last.guarded / (double)s->last.steps;
    solver->row[PLG_NEWTON_STEP_NORM] = plg_distance(s->d, s->w, s->w_before);
    return PLG_OK;
}

static void explain(const struct plg_solver *solver, struct plg_text *out)
{
    const struct plg_newton *s = (const struct plg_newton *)solver;
    const struct plg_newton_update *last = &s->last;
    const double passes = (double)last->reads / (double)s->n;
    plg_text_add(out, "work       %zu step%s", (size_t)last->steps, last->steps == 1 ? "" : "s");
    if (s->method->visit && last->steps == 1)
        plg_text_add(out, ", on sample %zu", last->sample + 1);
    plg_text_add(out, ", %.4g pass%s\n", passes, passes == 1 ? "" : "es");
    if (s->method->explain)
        s->method->explain(s, out);
    if (last->guarded > 0 && last->steps == 1 && last->length < 1)
        plg_text_add(out, "safeguard  cut the step to %.3g of its length\n", last->length);
    else if (last->guarded > 0)
        plg_text_add(out, "safeguard  changed %zu of the steps\n", (size_t)last->guarded);
    plg_text_add(out, "move       ‖Δw‖ %.4g, f %.10g → %.10g\n", solver->row[PLG_NEWTON_STEP_NORM],
                 last->f_before, solver->row[PLG_NEWTON_F]);
}

static enum plg_status get_theta(const struct plg_solver *solver, const struct plg_work *work,
                                 struct plg_arena *arena, struct plg_matrix *value,
                                 struct plg_error *error)
{
    (void)work;
    double *w = PLG_NEW(arena, double, solver->dim);
    PLG_TRY(plg_arena_check(arena, "w", error));
    plg_copy(solver->dim, solver->theta, w);
    *value = (struct plg_matrix){1, solver->dim, w};
    return PLG_OK;
}

static enum plg_status get_w(const struct plg_solver *solver, const struct plg_work *work,
                             struct plg_arena *arena, struct plg_matrix *value,
                             struct plg_error *error)
{
    (void)work;
    double *w = PLG_NEW(arena, double, solver->dim);
    PLG_TRY(plg_arena_check(arena, "w", error));
    for (size_t k = 0; k < solver->dim; k++)
        w[k] = plg_solver_unscale(solver, k, solver->theta[k]);
    *value = (struct plg_matrix){1, solver->dim, w};
    return PLG_OK;
}

static enum plg_status get_gradient(const struct plg_solver *solver, const struct plg_work *work,
                                    struct plg_arena *arena, struct plg_matrix *value,
                                    struct plg_error *error)
{
    (void)work;
    const struct plg_newton *s = (const struct plg_newton *)solver;
    struct plg_sum objective;
    plg_sum_init(&objective, s->problem, s->lambda, arena);
    PLG_TRY(plg_arena_check(arena, "the gradient", error));
    plg_sum_evaluate(&objective, s->w);
    *value = (struct plg_matrix){1, s->d, objective.gradient};
    return PLG_OK;
}

static enum plg_status get_w_star(const struct plg_solver *solver, const struct plg_work *work,
                                  struct plg_arena *arena, struct plg_matrix *value,
                                  struct plg_error *error)
{
    struct plg_optimum optimum;
    PLG_TRY(plg_newton_optimum((const struct plg_newton *)solver, work, arena, &optimum, error));
    if (!optimum.unique && optimum.found && optimum.lambda == 0)
        return PLG_FAIL(error, PLG_INVALID, "no single minimiser was found; try a larger lambda");
    if (!optimum.unique)
        return PLG_FAIL(
            error, PLG_INVALID,
            "w* is unknown, as no solution passed its check; try scale=max or a larger lambda");
    for (size_t k = 0; k < solver->dim; k++)
        optimum.w[k] = plg_solver_unscale(solver, k, optimum.w[k]);
    *value = (struct plg_matrix){1, solver->dim, optimum.w};
    return PLG_OK;
}

static const struct plg_quantity quantities[] = {
    {"w", "The iterate, as weights for the data's own columns.", get_w},
    {"theta", "The iterate, which weighs the scaled columns if there is a scale.", get_theta},
    {"gradient", "The true gradient of f at the iterate.", get_gradient},
    {"w_star", "The root, or the minimiser as weights for the data's own columns.", get_w_star},
    {0},
};

static const struct plg_algorithm *const algorithms[] = {&plg_newton_newton, &plg_newton_snr,
                                                         &plg_newton_snrvm,  &plg_newton_kaczmarz,
                                                         &plg_newton_snm,    &plg_newton_tcs,
                                                         &plg_newton_san,    &plg_newton_sana,
                                                         &plg_newton_polyak, &plg_newton_gd,
                                                         &plg_newton_sgd,    &plg_newton_sag,
                                                         &plg_newton_svrg,   NULL};

const struct plg_family plg_newton_family = {
    .name = "finite sums and equations",
    .tasks = plg_problem_tasks,
    .algorithms = algorithms,
    .settings = plg_newton_settings,
    .metrics = metrics,
    .quantities = quantities,
    .defaults = plg_newton_defaults,
    .solver_size = sizeof(struct plg_newton),
    .start = start,
    .iterate = iterate,
    .explain = explain,
};
