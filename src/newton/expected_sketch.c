/* With J the Jacobian, W the metric and K = J W⁻¹ Jᵀ, a step is u = W⁻¹JᵀP F, where
 * P = S (SᵀK S)⁻¹ Sᵀ. So all that is wanted follows from the mean of P over the sketches S. */
#include "newton/expected.h"

/* In multiply-adds, for the sketches of one mean. */
static const double WORK_AT_SOLUTION = 3e8, WORK_AT_ITERATE = 2e6;
/* Below this ratio of K's least eigenvalue to its largest, rounding would reach the results. */
static const double LEAST_RCOND = 1e-11;

/* The matrices are size × size and row-major. */
struct linearisation {
    size_t size;
    double *J, *F, *error; /* the error is x − x* */
    double *K, *P;
    double *block, *left, *right; /* scratch for one sketch */
};

static bool is_tcs(const struct plg_newton *s)
{
    return s->alpha;
}

static bool in_energy(const struct plg_newton *s)
{
    return s->sketch && !is_tcs(s) && s->sketch->metric == PLG_SKETCH_ENERGY;
}

size_t plg_sketched_unknowns(const struct plg_newton *s)
{
    return s->d + (is_tcs(s) ? s->n : 0);
}

/* TCS leaves C out of its equations. */
static struct plg_loss_point unscaled_loss(const struct plg_newton *s, size_t i, const double *w)
{
    struct plg_loss loss = s->problem->loss;
    loss.C = 1;
    const struct plg_data *data = &s->problem->data;
    return plg_loss_at(&loss, plg_row_dot(plg_data_row(data, i), w), data->labels[i]);
}

double plg_sketched_distance(const struct plg_newton *s, const double *w_star)
{
    double square = pow(plg_distance(s->d, s->w, w_star), 2);
    for (size_t i = 0; is_tcs(s) && i < s->n; i++)
        square += pow(s->alpha[i] + unscaled_loss(s, i, w_star).p, 2);
    if (!in_energy(s))
        return square;
    square *= s->objective.lambda;
    for (size_t i = 0; i < s->n; i++) {
        const struct plg_row a = plg_data_row(&s->problem->data, i);
        const double move = plg_row_dot(a, s->w) - plg_row_dot(a, w_star);
        square += s->problem->loss.C * unscaled_loss(s, i, w_star).h * move * move / (double)s->n;
    }
    return square;
}

/* x is (α, w), and the equations are those at the top of tcs.c. */
static void linearise_tcs(const struct plg_newton *s, const double *w, const double *w_star,
                          struct linearisation *system)
{
    const size_t n = s->n, size = system->size;
    const double c = 1 / (s->lambda * (double)n);
    for (size_t i = 0; i < n; i++) {
        const struct plg_row a = plg_data_row(&s->problem->data, i);
        const struct plg_loss_point at = unscaled_loss(s, i, w);
        system->F[i] = s->alpha[i] + at.p;
        system->error[i] = s->alpha[i] + unscaled_loss(s, i, w_star).p;
        system->J[i * size + i] = 1;
        plg_row_add(a, at.h, system->J + i * size + n);
        plg_row_add(a, c * s->alpha[i], system->F + n);
        for (size_t k = 0; k < a.count; k++)
            system->J[(n + a.columns[k]) * size + i] = c * a.values[k];
    }
    for (size_t k = 0; k < s->d; k++) {
        system->F[n + k] -= w[k];
        system->J[(n + k) * (size + 1)] = -1;
    }
}

/* F is ∇f on a finite sum. */
static enum plg_status linearise(const struct plg_newton *s, const double *w,
                                 struct linearisation *system, struct plg_arena *arena,
                                 const struct plg_work *work, struct plg_error *error)
{
    const size_t d = s->d;
    struct plg_sum at;
    plg_sum_init(&at, s->problem, s->lambda, arena);
    double *block = PLG_NEW(arena, double, PLG_CURVATURE_BLOCK *d);
    PLG_TRY(plg_arena_check(arena, "the rate", error));
    plg_sum_evaluate(&at, w);
    plg_copy(d, s->params.equations ? at.slopes : at.gradient, system->F);
    if (s->params.equations) {
        for (size_t i = 0; i < d; i++)
            plg_row_add(plg_data_row(&at.rows, i), 1, system->J + i * d);
        return PLG_OK;
    }
    PLG_TRY(plg_curvature_form(plg_sum_curvature(&at), system->J, block, work, error));
    for (size_t i = 0; i < d; i++)
        for (size_t k = 0; k < i; k++)
            system->J[k * d + i] = system->J[i * d + k];
    return PLG_OK;
}

static enum plg_status open_system(const struct plg_newton *s, const double *w,
                                   const double *w_star, struct linearisation *system,
                                   struct plg_arena *arena, const struct plg_work *work,
                                   struct plg_error *error)
{
    const size_t size = plg_sketched_unknowns(s), area = size * size;
    *system = (struct linearisation){
        .size = size, .F = PLG_NEW(arena, double, size), .error = PLG_NEW(arena, double, size)};
    double **matrices[] = {&system->J,     &system->K,    &system->P,
                           &system->block, &system->left, &system->right};
    for (size_t k = 0; k < PLG_COUNT_OF(matrices); k++)
        *matrices[k] = PLG_NEW(arena, double, area);
    PLG_TRY(plg_arena_check(arena, "the rate", error));
    for (size_t k = 0; k < s->d; k++)
        system->error[size - s->d + k] = w[k] - w_star[k];
    if (is_tcs(s))
        linearise_tcs(s, w, w_star, system);
    else
        PLG_TRY(linearise(s, w, system, arena, work, error));
    const blasint side = (blasint)size;
    if (in_energy(s))
        plg_copy(area, system->J, system->K);
    else
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, side, side, side, 1, system->J, side,
                    system->J, side, 0, system->K, side);
    return PLG_OK;
}

static bool is_regular(const struct linearisation *system)
{
    const lapack_int side = (lapack_int)system->size;
    double rcond = 0;
    plg_copy(system->size * system->size, system->K, system->block);
    const double norm = LAPACKE_dlansy(LAPACK_COL_MAJOR, '1', 'U', side, system->block, side);
    return LAPACKE_dpotrf(LAPACK_COL_MAJOR, 'U', side, system->block, side) == 0 &&
           LAPACKE_dpocon(LAPACK_COL_MAJOR, 'U', side, system->block, side, norm, &rcond) == 0 &&
           rcond > LEAST_RCOND;
}

/* Adds to P the term of a sketch that takes these equations as they are. */
static void add_batch(struct linearisation *system, const uint32_t *picks, size_t tau,
                      double chance)
{
    double *block = system->block;
    for (size_t r = 0; r < tau; r++)
        for (size_t c = 0; c <= r; c++)
            block[r * tau + c] = system->K[picks[r] * system->size + picks[c]];
    LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', (lapack_int)tau, block, (lapack_int)tau);
    LAPACKE_dpotri_work(LAPACK_COL_MAJOR, 'U', (lapack_int)tau, block, (lapack_int)tau);
    for (size_t r = 0; r < tau; r++)
        for (size_t c = 0; c < tau; c++)
            system->P[picks[r] * system->size + picks[c]] +=
                chance * block[plg_max(r, c) * tau + plg_min(r, c)];
}

/* The same for one that takes their mean. */
static void add_average(struct linearisation *system, const uint32_t *picks, size_t count,
                        double chance)
{
    double sum = 0;
    for (size_t r = 0; r < count; r++)
        for (size_t c = 0; c < count; c++)
            sum += system->K[picks[r] * system->size + picks[c]];
    for (size_t r = 0; r < count; r++)
        for (size_t c = 0; c < count; c++)
            system->P[picks[r] * system->size + picks[c]] += chance / sum;
}

/* The same for a dense one, whose τ columns are the rows of `weights`. */
static void add_mixtures(struct linearisation *system, const double *weights, size_t count,
                         double chance)
{
    const blasint side = (blasint)system->size, tau = (blasint)count;
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, tau, side, side, 1, weights, side,
                system->K, side, 0, system->left, side);
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasTrans, tau, tau, side, 1, system->left, side,
                weights, side, 0, system->block, tau);
    LAPACKE_dpotrf_work(LAPACK_COL_MAJOR, 'U', tau, system->block, tau);
    plg_copy(count * system->size, weights, system->right);
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, tau, side, 1,
                system->block, tau, system->right, side);
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, side, side, tau, chance, system->right,
                side, system->right, side, 1, system->P, side);
}

/* Goes on to the next subset of the sketch's equations, in the order of a dictionary. */
static void next_subset(struct plg_projector *sketch, bool first)
{
    size_t moved = first ? 0 : sketch->picked - 1;
    while (moved > 0 && sketch->picks[moved] == sketch->dim - sketch->picked + moved)
        moved--;
    sketch->picks[moved] = first ? 0 : sketch->picks[moved] + 1;
    for (size_t k = moved + 1; k < sketch->picked; k++)
        sketch->picks[k] = sketch->picks[k - 1] + 1;
}

/* How many sketches to take: all of them if the work allows, and otherwise a sample that is at
 * least large enough to see every direction many times. */
static size_t count_sketches(const struct plg_projector *sketch, double allowed, bool *all)
{
    const double dim = (double)sketch->dim, picked = (double)sketch->picked;
    const double tau = (double)sketch->tau, cost = 500 + 3 * picked * picked * tau;
    const double affordable = fmax(allowed / cost, 20 * dim / tau);
    double subsets = 1;
    for (size_t k = 0; k < plg_min(sketch->picked, sketch->dim - sketch->picked); k++)
        subsets = fmin(subsets * (dim - (double)k) / ((double)k + 1), 1e18);
    *all = sketch->kind != PLG_SKETCH_GAUSSIAN && subsets <= affordable;
    return (size_t)round(*all ? subsets : affordable);
}

static enum plg_status average_sketches(const struct plg_newton *s, struct linearisation *system,
                                        double allowed, bool *exact, struct plg_arena *arena,
                                        const struct plg_work *work, struct plg_error *error)
{
    /* Newton's method takes all the equations as one batch. */
    const struct plg_projector whole = {.kind = PLG_SKETCH_BATCH, .dim = s->d, .picked = s->d};
    const struct plg_projector *like = s->sketch ? s->sketch : &whole;
    struct plg_projector sketch;
    plg_projector_init(&sketch, like->kind,
                       like->kind == PLG_SKETCH_GAUSSIAN ? like->tau : like->picked,
                       PLG_SKETCH_ENERGY, like->dim, arena);
    uint32_t *features = PLG_NEW(arena, uint32_t, s->d);
    PLG_TRY(plg_arena_check(arena, "the rate", error));
    const double coin = is_tcs(s) ? (double)s->n / (double)(s->n + sketch.tau) : 1;
    const size_t count = count_sketches(&sketch, allowed, exact);
    const double chance = coin / (double)count;
    struct plg_stream stream = plg_stream_open((struct plg_key){.purpose = PLG_FOR_REFERENCE}, 0);
    for (size_t t = 0; t < count; t++) {
        PLG_TRY(plg_work_check(work, error));
        if (*exact)
            next_subset(&sketch, t == 0);
        else
            plg_projector_draw(&sketch, &stream);
        if (sketch.kind == PLG_SKETCH_GAUSSIAN)
            add_mixtures(system, sketch.weights, sketch.tau, chance);
        else
            (sketch.weights ? add_average : add_batch)(system, sketch.picks, sketch.picked, chance);
    }
    if (!is_tcs(s))
        return PLG_OK;
    for (size_t k = 0; k < s->d; k++)
        features[k] = (uint32_t)(s->n + k);
    add_batch(system, features, s->d, 1 - coin);
    return PLG_OK;
}

/* E‖u‖² = FᵀP F, and Eu·(x − x*) = (J (x − x*))ᵀP F. */
static void find_star_convexity(const struct linearisation *system, double distance,
                                struct plg_mean_projection *mean)
{
    const blasint side = (blasint)system->size;
    cblas_dgemv(CblasRowMajor, CblasNoTrans, side, side, 1, system->P, side, system->F, 1, 0,
                system->left, 1);
    cblas_dgemv(CblasRowMajor, CblasNoTrans, side, side, 1, system->J, side, system->error, 1, 0,
                system->right, 1);
    mean->f = plg_dot(system->size, system->left, system->F) / 2;
    mean->mu = 2 * (plg_dot(system->size, system->left, system->right) - mean->f) / distance;
}

/* The mean projector has the eigenvalues of P K. */
static double least_eigenvalue(struct linearisation *system)
{
    const lapack_int side = (lapack_int)system->size;
    if (LAPACKE_dsygv(LAPACK_COL_MAJOR, 2, 'N', 'U', side, system->P, side, system->K, side,
                      system->left) != 0)
        return NAN;
    return fmin(fmax(system->left[0], 0), 1);
}

static enum plg_status find_mean(const struct plg_newton *s, const double *w_star, bool at_solution,
                                 struct plg_mean_projection *mean, struct plg_arena *arena,
                                 const struct plg_work *work, struct plg_error *error)
{
    struct linearisation system;
    *mean = (struct plg_mean_projection){NAN, NAN, NAN, false};
    PLG_TRY(open_system(s, at_solution ? w_star : s->w, w_star, &system, arena, work, error));
    if (!is_regular(&system))
        return PLG_OK;
    PLG_TRY(average_sketches(s, &system, at_solution ? WORK_AT_SOLUTION : WORK_AT_ITERATE,
                             &mean->exact, arena, work, error));
    if (at_solution)
        mean->rho = least_eigenvalue(&system);
    else
        find_star_convexity(&system, plg_sketched_distance(s, w_star), mean);
    return PLG_OK;
}

enum plg_status plg_sketched_mean(const struct plg_newton *s, const double *w_star,
                                  enum plg_mean_place place, struct plg_mean_projection *mean,
                                  const struct plg_work *work, struct plg_error *error)
{
    struct plg_arena arena = {0};
    const enum plg_status status =
        find_mean(s, w_star, place == PLG_AT_SOLUTION, mean, &arena, work, error);
    plg_arena_free(&arena);
    return status;
}
