/* Sketched Newton-Raphson (Yuan, Lazaric and Gower, arXiv:2006.12120): one round of
 * sketch-and-project on the Newton system, which is linearised afresh at every step. */
#include "newton/method.h"

enum { MAX_SKETCH_SIZE = 2000, MAX_HALVINGS = 30, PLAIN_HALVINGS = 8 };

struct sketched {
    double recent_f; /* lasting: a running mean of f */
    struct plg_projector sketch;
    /* The unknowns that a step may move, and for each unknown 1 + its place among them, or 0. */
    uint32_t *moved, *places;
    double *direction, *from; /* by those places */
    double *column, *product;
};

/* With W = I a system is sketched row by row. All else sketches the curvature of f. */
static bool by_rows(const struct plg_newton *s)
{
    const struct sketched *own = s->own;
    return s->params.equations && own->sketch.metric == PLG_SKETCH_EUCLIDEAN;
}

/* Writes SᵀF(w), and returns its length. */
static double sketch_residual(struct plg_newton *s)
{
    struct plg_projector *sketch = &((struct sketched *)s->own)->sketch;
    struct plg_sum *at = &s->objective;
    if (!by_rows(s))
        plg_sum_evaluate(at, s->w);
    for (size_t k = 0; by_rows(s) && k < sketch->picked; k++)
        at->slopes[sketch->picks[k]] = plg_sum_equation(at, sketch->picks[k], s->w);
    plg_projector_apply(sketch, by_rows(s) ? at->slopes : at->gradient, sketch->residual);
    return plg_norm(sketch->tau, sketch->residual);
}

/* A step moves only the unknowns of the picked equations, so its cost need not grow with d. */
static void find_moved(const struct plg_data *jacobian, struct sketched *own)
{
    struct plg_projector *sketch = &own->sketch;
    while (sketch->width > 0)
        own->places[own->moved[--sketch->width]] = 0;
    for (size_t k = 0; k < sketch->picked; k++) {
        const struct plg_row row = plg_data_row(jacobian, sketch->picks[k]);
        for (size_t i = 0; i < row.count && sketch->width < sketch->dim; i++)
            if (!own->places[row.columns[i]]) {
                own->moved[sketch->width++] = row.columns[i];
                own->places[row.columns[i]] = (uint32_t)sketch->width;
            }
    }
}

static void add_row(const struct sketched *own, struct plg_row row, double factor, size_t c)
{
    double *sum = own->sketch.rows + c * own->sketch.width;
    for (size_t i = 0; i < row.count; i++)
        sum[own->places[row.columns[i]] - 1] += factor * row.values[i];
}

static void sketch_jacobian(const struct plg_data *jacobian, struct sketched *own)
{
    const struct plg_projector *sketch = &own->sketch;
    find_moved(jacobian, own);
    plg_zero(sketch->tau * sketch->width, sketch->rows);
    for (size_t k = 0; k < sketch->picked; k++) {
        const struct plg_row row = plg_data_row(jacobian, sketch->picks[k]);
        if (!sketch->weights)
            add_row(own, row, 1, k);
        for (size_t c = 0; sketch->weights && c < sketch->tau; c++)
            add_row(own, row, sketch->weights[c * sketch->picked + k], c);
    }
}

/* The picked rows of H if W = I, and otherwise the block where they meet the picked columns. */
static void pick_curvature(struct plg_curvature H, struct plg_projector *sketch)
{
    const bool whole = sketch->metric == PLG_SKETCH_EUCLIDEAN;
    const size_t width = whole ? sketch->dim : sketch->tau;
    double *matrix = whole ? sketch->rows : sketch->gram.matrix;
    plg_zero(sketch->tau * width, matrix);
    for (size_t i = 0; i < H.rows->n; i++) {
        const struct plg_row a = plg_data_row(H.rows, i);
        for (size_t k = 0; k < a.count; k++) {
            const size_t place = sketch->places[a.columns[k]];
            if (!place)
                continue;
            double *row = matrix + (place - 1) * width;
            const double c = H.h[i] * a.values[k] / (double)H.rows->n;
            if (whole)
                plg_row_add(a, c, row);
            for (size_t l = 0; !whole && l < a.count; l++)
                if (sketch->places[a.columns[l]])
                    row[sketch->places[a.columns[l]] - 1] += c * a.values[l];
        }
    }
    for (size_t c = 0; c < sketch->tau; c++)
        matrix[c * width + (whole ? sketch->picks[c] : c)] += H.lambda;
}

static enum plg_status mix_curvature(struct plg_curvature H, struct sketched *own,
                                     const struct plg_work *work, struct plg_error *error)
{
    struct plg_projector *sketch = &own->sketch;
    for (size_t c = 0; c < sketch->tau; c++) {
        PLG_TRY(plg_work_check(work, error));
        plg_zero(sketch->dim, own->column);
        plg_projector_add_column(sketch, c, 1, own->column);
        plg_curvature_times(H, own->column, own->product);
        if (sketch->metric == PLG_SKETCH_EUCLIDEAN)
            plg_copy(sketch->dim, own->product, sketch->rows + c * sketch->dim);
        else
            plg_projector_apply(sketch, own->product, sketch->gram.matrix + c * sketch->tau);
    }
    return PLG_OK;
}

/* With W = I the step need not lower f, but a short enough one lowers ‖SᵀF‖. On a finite sum it
 * must also keep f below its recent mean, which holds w back from where the loss is flat. */
static enum plg_status shrink_residual(struct plg_newton *s, double residual, size_t cost,
                                       const struct plg_work *work, struct plg_error *error)
{
    struct sketched *own = s->own;
    const double eta = s->params.eta;
    const size_t width = own->sketch.width;
    for (size_t k = 0; k < width; k++)
        own->from[k] = s->w[own->moved[k]];
    const bool resolved =
        eta * plg_norm(width, own->direction) > 1e-12 * plg_norm(width, own->from);
    s->last.length = 1;
    const double f = s->objective.f, shrinkage = (double)s->d / (double)own->sketch.tau;
    const double memory =
        8 * shrinkage * shrinkage; /* in steps; smaller sketches converge more slowly */
    if (!by_rows(s))
        own->recent_f = own->recent_f > f ? own->recent_f + (f - own->recent_f) / memory : 1.1 * f;
    /* On Huber's straight parts, or with badly scaled columns, f might not come down again. */
    if (!by_rows(s))
        own->recent_f = fmin(own->recent_f, fmax(f, s->first_f));
    for (int halvings = 0;; halvings++) {
        if (halvings == MAX_HALVINGS && !by_rows(s))
            s->last.length = 0;
        for (size_t k = 0; k < width; k++)
            s->w[own->moved[k]] = own->from[k] - eta * s->last.length * own->direction[k];
        if (!s->params.safeguard || !resolved || halvings == MAX_HALVINGS)
            break;
        const double left = sketch_residual(s) / residual;
        /* The further the step strays from its linearisation, the less room f is given. */
        if (!by_rows(s) && halvings == 0)
            own->recent_f += (f - own->recent_f) * fmin(fabs(left - fabs(1 - eta)), 0.5);
        /* Where Huber's loss is a line, ∇f stays as it is while f falls. */
        const bool lower = left < 1 ? by_rows(s) || s->objective.f < own->recent_f
                                    : !by_rows(s) && left < 1 + 1e-12 && s->objective.f < f;
        /* A full evaluation that is accepted serves the next step, and is counted there. */
        s->reads += lower && !by_rows(s) ? 0 : cost;
        if (lower)
            break;
        PLG_TRY(plg_work_check(work, error));
        /* There only λ curves f, so a step may be too long by any factor; f then grows with it. */
        const bool far = !by_rows(s) && halvings >= PLAIN_HALVINGS;
        s->last.length *= far ? fmin(0.5, f / s->objective.f) : 0.5;
    }
    s->last.guarded += s->last.length < 1;
    return PLG_OK;
}

static enum plg_status step(struct plg_newton *s, const struct plg_work *work,
                            struct plg_error *error)
{
    struct sketched *own = s->own;
    struct plg_projector *sketch = &own->sketch;
    struct plg_stream stream = plg_newton_stream(s, PLG_FOR_SOLVER, s->steps);
    plg_projector_draw(sketch, &stream);
    const size_t cost = by_rows(s) ? sketch->picked : s->n;
    const double residual = sketch_residual(s);
    s->reads += cost;
    if (by_rows(s))
        sketch_jacobian(&s->objective.rows, own);
    else if (sketch->weights)
        PLG_TRY(mix_curvature(plg_sum_curvature(&s->objective), own, work, error));
    else
        pick_curvature(plg_sum_curvature(&s->objective), sketch);
    plg_zero(sketch->width, own->direction);
    plg_projector_step(sketch, 1, own->direction);
    if (sketch->metric == PLG_SKETCH_ENERGY)
        return plg_newton_descend(s, own->direction, work, error);
    return shrink_residual(s, residual, cost, work, error);
}

static enum plg_status start(struct plg_newton *s, enum plg_sketch_kind kind,
                             enum plg_sketch_metric metric, struct plg_error *error)
{
    const struct plg_mixed asked = s->params.sketch_size;
    const size_t size = asked.word == PLG_NO_WORD ? plg_min((size_t)asked.number, s->d)
                                                  : plg_min((s->d + 3) / 4, 100);
    if (kind == PLG_SKETCH_BATCH || kind == PLG_SKETCH_GAUSSIAN) {
        if (size > MAX_SKETCH_SIZE)
            return PLG_FAIL(error, PLG_TOO_LARGE, "sketch_size can be at most %d for this sketch",
                            MAX_SKETCH_SIZE);
        if (metric == PLG_SKETCH_EUCLIDEAN || kind == PLG_SKETCH_GAUSSIAN)
            PLG_TRY(plg_newton_fits(s, "sketch", size, s->d, "a smaller sketch_size", error));
    }
    struct plg_arena *arena = &s->base.arena;
    struct sketched *own = PLG_NEWTON_OWN(s, struct sketched);
    if (!own)
        return PLG_NO_MEMORY(error);
    plg_projector_init(&own->sketch, kind, size, metric, s->d, arena);
    s->sketch = &own->sketch;
    PLG_STATE_ADD(&s->base.state, "recent_f", own->recent_f);
    own->direction = PLG_NEW(arena, double, s->d);
    own->from = PLG_NEW(arena, double, s->d);
    own->column = PLG_NEW(arena, double, s->d);
    own->product = PLG_NEW(arena, double, s->d);
    own->moved = PLG_NEW(arena, uint32_t, s->d);
    own->places = PLG_NEW(arena, uint32_t, s->d);
    for (size_t k = 0; own->moved && k < s->d; k++)
        own->moved[k] = (uint32_t)k;
    return PLG_OK;
}

static enum plg_status snr_start(struct plg_newton *s, struct plg_error *error)
{
    return start(s, s->params.sketch, PLG_SKETCH_EUCLIDEAN, error);
}

static enum plg_status snrvm_start(struct plg_newton *s, struct plg_error *error)
{
    return start(s, s->params.sketch, PLG_SKETCH_ENERGY, error);
}

static enum plg_status kaczmarz_start(struct plg_newton *s, struct plg_error *error)
{
    return start(s, PLG_SKETCH_SAMPLE, PLG_SKETCH_EUCLIDEAN, error);
}

static void explain(const struct plg_newton *s, struct plg_text *out)
{
    const struct plg_projector *sketch = s->sketch;
    if (sketch->kind == PLG_SKETCH_SAMPLE)
        plg_text_add(out, "sketch     equation %u of %zu\n", sketch->picks[0] + 1, s->d);
    else
        plg_text_add(out, "sketch     %zu × %zu, of rank %zu, from %zu of the %zu equations\n",
                     sketch->tau, s->d, sketch->gram.rank, sketch->picked, s->d);
}

#define METHOD(starter, more)                                                       \
    &(const struct plg_newton_method)                                               \
    {                                                                               \
        .traits = PLG_NEWTON_SAFEGUARD | PLG_NEWTON_EQUATIONS | (more),             \
        .eta_meaning = "share of the projection", .start = (starter), .step = step, \
        .explain = explain                                                          \
    }

const struct plg_algorithm plg_newton_snr = {
    .name = "snr",
    .summary = "Sketched Newton-Raphson",
    .help = "  M = Sᵀ DF(w)\n"
            "  w ← w − η Mᵀ (M Mᵀ)† Sᵀ F(w)\n\n"
            "The shortest step that solves a random sketch S of the Newton system. On a finite sum "
            "F = ∇f, so every step reads all the data. `sketch` is one sample of the equations, "
            "the average of several, a batch of them, or Gaussian mixtures. The safeguard halves "
            "a step that would not lower ‖SᵀF‖, or would take f above its recent mean.\n\n"
            "Yuan, Lazaric and Gower, Sketched Newton-Raphson (arXiv:2006.12120).",
    .family = &plg_newton_family,
    .method = METHOD(snr_start, PLG_NEWTON_SKETCH | PLG_NEWTON_SKETCH_SIZE),
};

const struct plg_algorithm plg_newton_snrvm = {
    .name = "snrvm",
    .summary = "Sketched Newton-Raphson in the Hessian's metric",
    .help = "  w ← w − η S (Sᵀ ∇²f(w) S)† Sᵀ ∇f(w)\n\n"
            "SNR with a variable metric: the projection is measured by the Hessian, which makes it "
            "a Newton step within the span of S. On a system, f is ‖F‖²/2n and the Gauss-Newton "
            "matrix stands for its Hessian. The safeguard shortens a step that would not lower "
            "f.\n\n"
            "Chen, Yuan, Garrigos and Gower, SAN: Stochastic Average Newton (arXiv:2106.10520).",
    .family = &plg_newton_family,
    .method = METHOD(snrvm_start, PLG_NEWTON_SKETCH | PLG_NEWTON_SKETCH_SIZE),
};

const struct plg_algorithm plg_newton_kaczmarz = {
    .name = "kaczmarz",
    .summary = "Nonlinear Kaczmarz: SNR on one equation at a time",
    .help = "  w ← w − η F_i(w) ∇F_i(w) / ‖∇F_i(w)‖²\n\n"
            "Projects onto the linearisation of one random equation. It suits systems. On a finite "
            "sum an equation is one coordinate of ∇f, which costs a whole pass. The safeguard "
            "halves a step that would not lower |F_i|.\n\n"
            "Yuan, Lazaric and Gower, Sketched Newton-Raphson (arXiv:2006.12120).",
    .family = &plg_newton_family,
    .method = METHOD(kaczmarz_start, 0),
};
