/* One update of an .algo file: its lines, from the top. */
#include <string.h>

#include "base/vector.h"
#include "pg/formula/algorithm.h"

static const double MOST_REPEATS = 1e9;

static size_t size_of(const struct plg_interpreter *in, const struct plg_symbol *symbol)
{
    return symbol->kind == PLG_A_VECTOR ? in->pg->setup.dim : 1;
}

static enum plg_status read_setting(const struct plg_interpreter *in,
                                    const struct plg_symbol *symbol, double *value,
                                    struct plg_error *error)
{
    const struct plg_setting *row = symbol->setting;
    const void *field = (const char *)&in->pg->setup.params + row->offset;
    const struct plg_amount *amount = field;
    if (row->type == PLG_AMOUNT && amount->unit[0])
        return PLG_FAIL(error, PLG_INVALID, "%s counts %s in trajectories, not in %s",
                        in->file->algorithm.name, row->name, amount->unit);
    *value = row->type == PLG_REAL    ? *(const double *)field
             : row->type == PLG_COUNT ? (double)*(const size_t *)field
                                      : amount->count;
    return PLG_OK;
}

/* θ, u and w are the solver's own. Other kept vectors lie in the lasting state, as do copies of the
 * kept numbers. */
static bool is_kept_here(const struct plg_symbol *symbol)
{
    return symbol->origin == PLG_FROM_KEEP && symbol->index > PLG_ALGO_ZERO;
}

static enum plg_status place_values(struct plg_interpreter *in, struct plg_error *error)
{
    struct plg_pg *pg = in->pg;
    struct plg_arena *arena = &pg->solver.arena;
    const struct plg_symbol *symbols = in->formula->symbols,
                            *end = symbols + in->formula->symbol_count;
    size_t bytes = sizeof *in->progress;
    for (const struct plg_symbol *s = symbols; s < end; s++)
        bytes += is_kept_here(s) ? size_of(in, s) * sizeof(double) : 0;
    in->progress = plg_arena_alloc(arena, 1, bytes);
    in->values = PLG_NEW(arena, union plg_algo_value, in->formula->symbol_count);
    PLG_TRY(plg_arena_check(arena, "these settings", error));
    plg_state_add(&pg->solver.state, "kept_values", in->progress, bytes);
    double *const own[] = {pg->solver.theta, pg->u, pg->w}, *kept = (double *)(in->progress + 1);
    for (const struct plg_symbol *s = symbols; s < end; s++) {
        union plg_algo_value *value = &in->values[s->index];
        if (s->origin == PLG_FROM_PARAM)
            value->number = plg_param_value(s, pg->solver.own_params);
        if (s->origin == PLG_FROM_SETTING)
            PLG_TRY(read_setting(in, s, &value->number, error));
        if (s->kind == PLG_A_VECTOR)
            value->vector = s->index < PLG_COUNT_OF(own) ? own[s->index]
                            : is_kept_here(s)            ? kept
                                                         : PLG_NEW(arena, double, pg->setup.dim);
        kept += is_kept_here(s) ? size_of(in, s) : 0;
    }
    return PLG_OK;
}

static enum plg_status check_requirements(const struct plg_interpreter *in, struct plg_error *error)
{
    const struct plg_setup *setup = &in->pg->setup;
    const char *name = in->file->algorithm.name;
    for (enum plg_operation k = PLG_OP_TRUE_J; k <= PLG_OP_TRUE_NATURAL; k++)
        if (in->file->uses[k])
            PLG_TRY(plg_require_model(setup, plg_functions[k].usage, error));
    if (setup->sampled && in->file->method.exact)
        return PLG_FAIL(error, PLG_INVALID, "%s draws no trajectories, so its estimator is exact",
                        name);
    if (!setup->sampled && !in->file->method.exact)
        return PLG_FAIL(
            error, PLG_INVALID,
            "%s draws trajectories, so it has no exact form; write one with true_grad()", name);
    return PLG_OK;
}

static bool keeps_a_vector(const struct plg_formula *formula)
{
    for (size_t i = 0; i < formula->symbol_count; i++)
        if (formula->symbols[i].origin == PLG_FROM_KEEP && formula->symbols[i].kind == PLG_A_VECTOR)
            return true;
    return false;
}

static enum plg_status start(struct plg_pg *pg, void *own, struct plg_error *error)
{
    struct plg_interpreter *in = own;
    struct plg_arena *arena = &pg->solver.arena;
    in->pg = pg;
    in->file = (const struct plg_algorithm_file *)pg->solver.algorithm;
    in->formula = in->file->algorithm.formula;
    PLG_TRY(check_requirements(in, error));
    plg_claim(&pg->solver.settings, in->file->settings);
    in->spare = PLG_NEW(arena, double, in->file->vectors * pg->setup.dim);
    in->other = PLG_NEW(arena, double, pg->setup.dim);
    in->traces = PLG_NEW(arena, struct plg_line_trace, in->formula->line_count);
    PLG_TRY(place_values(in, error));
    pg->holds_scaling = keeps_a_vector(in->formula);
    return pg->setup.sampled ? plg_algo_start_batches(in, error)
                             : plg_stage_exact_gradient.start(pg, NULL, error);
}

static enum plg_status find_value(struct plg_interpreter *in, const struct plg_line *line,
                                  union plg_algo_value *value)
{
    const size_t dim = in->pg->setup.dim;
    struct plg_line_trace *trace = &in->traces[line->index];
    PLG_TRY(plg_work_check(in->work, in->error));
    PLG_TRY(plg_algo_evaluate_line(in, line, value));
    trace->times++;
    if (line->value->kind == PLG_A_BATCH) {
        const struct plg_tally *tally = &value->slot->batch.tally;
        trace->number = tally->trajectories;
        trace->mean_return = tally->returns / tally->trajectories;
        return PLG_OK;
    }
    const bool is_vector = line->value->kind == PLG_A_VECTOR;
    trace->number = is_vector ? sqrt(plg_dot(dim, value->vector, value->vector)) : value->number;
    if (line->symbol && line->symbol->index == PLG_ALGO_THETA)
        trace->number = plg_distance(dim, value->vector, in->pg->solver.theta);
    if (isfinite(trace->number) || (is_vector && plg_all_finite(dim, value->vector)))
        return PLG_OK;
    return PLG_FORMULA_FAIL(in->formula, line->at, in->error, PLG_DIVERGED, "%s is not finite",
                            line->name ? line->name : "this");
}

static enum plg_status run_lines(struct plg_interpreter *in, const struct plg_line *line);

static enum plg_status repeat(struct plg_interpreter *in, const struct plg_line *line, double count)
{
    if (!(count >= 0 && count <= MOST_REPEATS && count == floor(count)))
        return PLG_FORMULA_FAIL(in->formula, line->at, in->error, PLG_INVALID,
                                "the count must be a whole number from 0 to 1e9, not %g", count);
    for (size_t k = 0; line->body && k < (size_t)count; k++)
        PLG_TRY(run_lines(in, line->body));
    return PLG_OK;
}

static enum plg_status run_lines(struct plg_interpreter *in, const struct plg_line *line)
{
    for (; line; line = line->next) {
        union plg_algo_value value;
        if ((line->kind & (PLG_LINE_PARAM | PLG_LINE_DEFAULT)) ||
            (line->kind == PLG_LINE_KEEP && in->progress->updates > 0))
            continue;
        PLG_TRY(find_value(in, line, &value));
        if (line->kind == PLG_LINE_IF) {
            PLG_TRY(run_lines(in, value.number != 0 ? line->body : line->otherwise));
        } else if (line->kind == PLG_LINE_REPEAT) {
            PLG_TRY(repeat(in, line, value.number));
        } else if (line->symbol->kind == PLG_A_VECTOR) {
            memmove(in->values[line->symbol->index].vector, value.vector,
                    in->pg->setup.dim * sizeof(double));
            in->now.has_w |= line->symbol->index == PLG_ALGO_W;
        } else {
            in->values[line->symbol->index] = value;
        }
    }
    return PLG_OK;
}

/* Before the lines, only kept names have values. */
static void begin_update(struct plg_interpreter *in)
{
    struct plg_pg *pg = in->pg;
    const size_t dim = pg->setup.dim;
    if (in->progress->hash != in->file->hash || pg->rescaled)
        *in->progress = (struct plg_algo_progress){.hash = in->file->hash};
    const double *kept = (const double *)(in->progress + 1);
    for (const struct plg_symbol *s = in->formula->symbols;
         s < in->formula->symbols + in->formula->symbol_count; s++) {
        if (s->kind == PLG_A_BATCH)
            in->values[s->index].slot = NULL;
        if (plg_is_metric(s))
            in->values[s->index].number = is_kept_here(s) ? *kept : NAN;
        kept += is_kept_here(s) ? size_of(in, s) : 0;
    }
    for (size_t j = 0; in->formula->symbols[PLG_ALGO_U].origin != PLG_FROM_KEEP && j < dim; j++)
        pg->u[j] = NAN;
    in->values[PLG_ALGO_K].number = (double)in->progress->updates;
    in->stream = plg_stream_open(plg_pg_key(pg, PLG_FOR_FORMULA), 0);
    in->now =
        (struct plg_algo_update){.has_w = in->formula->symbols[PLG_ALGO_W].origin == PLG_FROM_KEEP};
    memset(in->traces, 0, in->formula->line_count * sizeof *in->traces);
    plg_copy(dim, pg->solver.theta, pg->theta_before);
    if (in->w_start)
        plg_copy(dim, pg->w, in->w_start);
}

static void record_numbers(struct plg_interpreter *in)
{
    double *metric = in->pg->solver.row + in->pg->solver.family_row_size;
    double *kept = (double *)(in->progress + 1);
    for (const struct plg_symbol *s = in->formula->symbols;
         s < in->formula->symbols + in->formula->symbol_count; s++) {
        if (plg_is_metric(s))
            *metric++ = in->values[s->index].number;
        if (plg_is_metric(s) && is_kept_here(s))
            *kept = in->values[s->index].number;
        kept += is_kept_here(s) ? size_of(in, s) : 0;
    }
    in->progress->updates++;
}

static enum plg_status close_exactly(struct plg_interpreter *in)
{
    struct plg_pg *pg = in->pg;
    if (pg->setup.policy.kernels->sigma) /* only to record σ */
        plg_freeze(pg->scratch, &pg->batch.policy, pg->theta_before, in->work);
    PLG_TRY(plg_exact_gradient(pg->batch.model, pg->theta_before, in->work, in->error));
    pg->solver.row[PLG_PG_ENTROPY] = pg->batch.model->model->entropy(pg->batch.model);
    pg->solver.row[PLG_PG_KL] = plg_kl(pg->scratch, &pg->batch, pg->solver.theta, in->work);
    return plg_pg_score_exactly(pg, in->work, in->error);
}

static enum plg_status run(struct plg_pg *pg, void *own, const struct plg_work *work,
                           struct plg_error *error)
{
    struct plg_interpreter *in = own;
    const size_t dim = pg->setup.dim;
    in->work = work;
    in->error = error;
    begin_update(in);
    PLG_TRY(run_lines(in, in->formula->lines));
    if (!in->now.stepped || memcmp(in->stepped, pg->solver.theta, dim * sizeof(double)) != 0)
        plg_project(pg->scratch, pg->solver.theta);
    const double eta = plg_eta_at(&pg->setup, pg->solver.update);
    for (size_t j = 0; !in->now.has_w && j < dim; j++)
        pg->w[j] = eta > 0 ? (pg->solver.theta[j] - pg->theta_before[j]) / eta : 0;
    record_numbers(in);
    return pg->setup.sampled ? plg_algo_close_batches(in) : close_exactly(in);
}

static void spell_value(const struct plg_line *line, const struct plg_line_trace *trace,
                        struct plg_text *out)
{
    if (line->kind == PLG_LINE_IF)
        plg_text_add(out, trace->number != 0 ? "yes" : "no");
    else if (line->value->kind == PLG_A_BATCH)
        plg_text_add(out, "%.0f traj, return %.4g", trace->number, trace->mean_return);
    else if (line->value->kind == PLG_A_VECTOR)
        plg_text_add(out, "‖%s‖ = %.4g", line->symbol->index == PLG_ALGO_THETA ? "Δθ" : line->name,
                     trace->number);
    else
        plg_text_add(out, "%.4g", trace->number);
    if (trace->times > 1)
        plg_text_add(out, ", the last of %zu", trace->times);
}

static void explain_lines(const struct plg_interpreter *in, const struct plg_line *line, int depth,
                          struct plg_text *out)
{
    enum { VALUE_COLUMN = 48 };
    for (; line; line = line->next) {
        const struct plg_line_trace *trace = &in->traces[line->index];
        if (trace->times == 0)
            continue;
        const size_t start = out->length;
        plg_text_add(out, " %*s%s", 2 * depth, "", line->kind == PLG_LINE_KEEP ? "keep " : "");
        plg_line_spell(in->formula, line, out);
        int columns = 0;
        for (size_t i = start; i < out->length; i++)
            columns += (out->data[i] & 0xC0) != 0x80;
        plg_text_add(out, "%*s  → ", columns < VALUE_COLUMN ? VALUE_COLUMN - columns : 0, "");
        spell_value(line, trace, out);
        plg_text_add(out, "\n");
        explain_lines(in, line->body, depth + 1, out);
        if (line->otherwise && in->traces[line->otherwise->index].times > 0)
            plg_text_add(out, " %*selse\n", 2 * depth, "");
        explain_lines(in, line->otherwise, depth + 1, out);
    }
}

static void explain(const struct plg_pg *pg, const void *own, struct plg_text *out)
{
    (void)pg;
    const struct plg_interpreter *in = own;
    explain_lines(in, in->formula->lines, 0, out);
}

/* Probes can look inside the subproblem if w is the update's only solution, at its own θ. */
static void describe(const struct plg_pg *pg, const void *own, struct plg_update *update)
{
    const struct plg_interpreter *in = own;
    const size_t bytes = pg->setup.dim * sizeof(double);
    const struct plg_batch_slot *solved = update->batch ? in->now.solved : NULL;
    if (!plg_all_finite(pg->setup.dim, pg->u))
        update->anchor = (struct plg_anchor){0};
    if (solved && in->now.solves == 1 && memcmp(in->solution, pg->w, bytes) == 0 &&
        memcmp(solved->theta, pg->theta_before, bytes) == 0) {
        update->batch = &solved->batch;
        update->regression = &in->natural.fisher.regression;
        update->w_start = in->w_start;
    }
}

const struct plg_stage plg_stage_formula = {.exact = &plg_stage_formula,
                                            .size = sizeof(struct plg_interpreter),
                                            .start = start,
                                            .run = run,
                                            .explain = explain,
                                            .describe = describe};
