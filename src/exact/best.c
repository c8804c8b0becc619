/* The best policy of a finite MDP, by policy iteration. */
#include <float.h>

#include "base/vector.h"
#include "exact/finite.h"

/* An action must gain this share of the largest |Q| to replace another, so ties cannot cycle. */
static const double TIE = 1e-12;
/* J* is checked to this share of itself. Wide numbers resolve the other share of an advantage. */
static const double ACCURACY = 1e-10, WIDE_TIE = 1e-27;
enum { MAX_ROUNDS = 1000 }; /* of policy iteration, beyond one for each state */
enum { MAX_SWEEPS = 2000, MAX_SOFT_STEPS = 500, MAX_BARRIER_STEPS = 2000, SEARCH_STEPS = 60 };
/* The optimum under a barrier costs about 100 exact steps, and every report asks for it. */
enum { MAX_BARRIER_TRANSITIONS = 100000 };
static const double SHORTEST_STEP = 1e-6;

struct search {
    const struct plg_mdp *mdp;
    struct plg_objective objective;
    struct plg_best *best;
    const struct plg_work *work;
    struct plg_error *error;
};

static enum plg_status evaluate(const struct search *search)
{
    struct plg_best *best = search->best;
    PLG_TRY(plg_work_check(search->work, search->error));
    PLG_TRY(plg_values_find(&best->values, search->objective.gamma, search->objective.entropy,
                            best->pi, best->log_pi, search->work, search->error));
    best->J = plg_dot(search->mdp->states, search->mdp->start, best->values.V);
    if (search->objective.barrier > 0)
        best->J -= search->objective.barrier / (double)search->mdp->pairs *
                   cblas_dasum((blasint)search->mdp->pairs, best->log_pi, 1);
    return PLG_OK;
}

static double largest_magnitude(size_t count, const double *x)
{
    return fabs(x[cblas_idamax((blasint)count, x, 1)]);
}

/* Takes, in each state, the first of the best actions if that gains more than `least` and more than
 * rounding could. With `always`, it takes the first action within `least` of the best. */
static bool improve(const struct search *search, double least, bool always)
{
    const struct plg_mdp *mdp = search->mdp;
    const struct plg_values *values = &search->best->values;
    bool changed = false;
    for (size_t s = 0; s < mdp->states; s++) {
        const size_t first = s * mdp->actions;
        const double *worth = (values->refined ? values->advantage : values->Q) + first;
        double *pi = search->best->pi + first;
        size_t top = 0, choice = 0;
        for (size_t a = 1; a < mdp->actions; a++)
            top = worth[a] > worth[top] ? a : top;
        const double rounding =
            values->refined ? WIDE_TIE * plg_values_size(values, s, first + top) : 0;
        /* The values of the other states are then not kept up, and might lead round in circles. */
        const bool only_live = values->refined || search->objective.gamma == 1;
        if (!always && (worth[top] <= plg_dot(mdp->actions, pi, worth) + fmax(least, rounding) ||
                        (only_live && !plg_is_live(mdp, s))))
            continue;
        while (worth[choice] < worth[top] - (always ? least : 0))
            choice++;
        changed |= pi[choice] != 1;
        plg_zero(mdp->actions, pi);
        pi[choice] = 1;
    }
    return changed;
}

/* The largest |max Q − V| of a live state, with its rounding. Times the horizon, it bounds J's
 * error. */
static double bellman_residual(const struct search *search)
{
    const struct plg_mdp *mdp = search->mdp;
    const struct plg_values *values = &search->best->values;
    double residual = 0;
    for (size_t s = 0; s < mdp->states; s++) {
        const double *Q = values->Q + s * mdp->actions;
        double top = Q[0];
        for (size_t a = 1; a < mdp->actions; a++)
            top = fmax(top, Q[a]);
        if (plg_is_live(mdp, s))
            residual = fmax(residual, fabs(top - values->V[s]) + 4 * DBL_EPSILON * fabs(top));
    }
    return residual;
}

/* One Gauss-Seidel sweep of value iteration. Returns whether the best action changed anywhere. */
static bool sweep(const struct search *search, bool backwards)
{
    const struct plg_mdp *mdp = search->mdp;
    double *V = search->best->values.V;
    bool changed = false;
    for (size_t i = 0; i < mdp->states; i++) {
        const size_t s = backwards ? mdp->states - 1 - i : i, first = s * mdp->actions;
        double *Q = search->best->values.Q + first, *pi = search->best->pi + first, now = 0;
        size_t choice = 0;
        for (size_t a = 0; a < mdp->actions; a++) {
            Q[a] = plg_bellman_q(mdp, search->objective.gamma, V, first + a);
            now += pi[a] * Q[a];
            choice = Q[a] > Q[choice] ? a : choice;
        }
        V[s] = Q[choice];
        if (V[s] > now + TIE * fabs(now)) {
            plg_zero(mdp->actions, pi);
            pi[choice] = 1;
            changed = true;
        }
    }
    return changed;
}

/* News of a reward crosses a large maze in a few sweeps, but in hundreds of policy iterations. The
 * values start below any policy's, so that going round in circles never looks good. */
static enum plg_status sweep_until_settled(const struct search *search)
{
    const struct plg_mdp *mdp = search->mdp;
    double least = 0;
    for (size_t pair = 0; pair < mdp->pairs; pair++)
        least = fmin(least, mdp->mean_reward[pair]);
    for (size_t s = 0; s < mdp->states; s++)
        search->best->values.V[s] = mdp->terminal[s] ? 0 : least / (1 - search->objective.gamma);
    const size_t most = plg_min(2 * mdp->breadth, MAX_SWEEPS);
    for (size_t k = 0, quiet = 0; k < most && quiet < 2; k++) {
        PLG_TRY(plg_work_check(search->work, search->error));
        quiet = sweep(search, k % 2) ? 0 : quiet + 1;
    }
    return PLG_OK;
}

static enum plg_status unknown(const struct search *search)
{
    return PLG_FAIL(
        search->error, PLG_DIVERGED,
        "J* is unknown: episodes last so long that rounding hides which action is best");
}

/* A gain that is passed over is lost at every step. Without a discount there is no limit to those.
 */
static double negligible_gain(const struct search *search)
{
    return ACCURACY * fabs(search->best->J) * (1 - search->objective.gamma);
}

/* A correction may show that J is far smaller than it seemed, and so needs to be more accurate. */
static enum plg_status refine(const struct search *search)
{
    struct plg_best *best = search->best;
    for (double size = INFINITY; fabs(best->J) < size / 2;) {
        size = fabs(best->J);
        const double allowed = negligible_gain(search) / 100;
        PLG_TRY(plg_values_refine(&best->values, allowed, search->work, search->error));
        if (!best->values.refined)
            return unknown(search);
        struct plg_wide J = {0};
        for (size_t s = 0; s < search->mdp->states; s++)
            J = plg_wide_add_times(J, search->mdp->start[s], best->values.wide_V[s]);
        best->J = J.high;
    }
    return PLG_OK;
}

/* One round of policy iteration: in doubles where they tell actions apart, or prove that none is
 * better, and otherwise in wide numbers. */
static enum plg_status try_improving(const struct search *search, bool *changed)
{
    const struct plg_values *values = &search->best->values;
    const enum plg_status status = evaluate(search);
    if (status == PLG_DIVERGED && search->objective.gamma == 1)
        return PLG_FAIL(search->error, PLG_DIVERGED,
                        "J* is infinite or unknown: gamma is 1, and episodes need not end");
    PLG_TRY(status);
    const double tie = TIE * largest_magnitude(search->mdp->pairs, values->Q);
    *changed = improve(search, fmax(tie, values->error), false);
    if (*changed || bellman_residual(search) < negligible_gain(search))
        return PLG_OK;
    PLG_TRY(refine(search));
    *changed = improve(search, negligible_gain(search), false);
    return PLG_OK;
}

/* At γ = 1 it starts from the uniform policy, so that episodes keep ending unless J* is infinite.
 */
static enum plg_status iterate(const struct search *search)
{
    if (search->objective.gamma < 1)
        PLG_TRY(sweep_until_settled(search));
    bool changed = true;
    for (size_t round = 0; changed; round++) {
        if (round > search->mdp->states + MAX_ROUNDS)
            return unknown(search);
        PLG_TRY(try_improving(search, &changed));
    }
    /* At γ = 1 the first of tied actions might go round in circles. */
    if (search->objective.gamma == 1 || !improve(search, negligible_gain(search) / 10, true))
        return PLG_OK;
    const double checked = search->best->J;
    PLG_TRY(evaluate(search));
    search->best->J = checked;
    return PLG_OK;
}

/* π ∝ exp(Q/τ). This is Newton's method, so it stops one step after the values settle. */
static enum plg_status iterate_softly(const struct search *search)
{
    const struct plg_mdp *mdp = search->mdp;
    struct plg_best *best = search->best;
    const double tau = search->objective.entropy;
    PLG_TRY(evaluate(search));
    for (size_t step = 0; step < MAX_SOFT_STEPS; step++) {
        bool settled = true;
        for (size_t s = 0; s < mdp->states; s++) {
            if (mdp->terminal[s] || !mdp->reachable[s])
                continue;
            double *logits = best->log_pi + s * mdp->actions;
            for (size_t a = 0; a < mdp->actions; a++)
                logits[a] += best->values.Q[s * mdp->actions + a] / tau;
            const double soft =
                tau * plg_softmax(mdp->actions, logits, best->pi + s * mdp->actions);
            const double V = best->values.V[s];
            settled &= soft - V <= TIE * (tau + fabs(V)) +
                                       (best->values.bellman.factors ? 0 : best->values.error);
        }
        PLG_TRY(evaluate(search));
        if (settled)
            return PLG_OK;
    }
    return PLG_FAIL(search->error, PLG_DIVERGED, "the regularised optimum is not finite");
}

/* The distribution that maximises visits·Σ πQ + share·Σ log π is share/(x + visits·(max Q − Q)).
 * Newton's method rises to the x that makes its sum 1. */
static void answer_barrier(size_t actions, const double *Q, double visits, double share, double *pi)
{
    double top = Q[0];
    for (size_t a = 1; a < actions; a++)
        top = fmax(top, Q[a]);
    for (double x = share, before = 0; x > before;) {
        for (size_t a = 0; a < actions; a++)
            pi[a] = share / (x + visits * (top - Q[a]));
        before = x;
        x += share * (cblas_dasum((blasint)actions, pi, 1) - 1) / plg_dot(actions, pi, pi);
    }
}

/* Moves towards those distributions, as far as raises the objective, until nothing is gained. */
static enum plg_status climb(const struct search *search, double *visits, double *from, double *to)
{
    const struct plg_mdp *mdp = search->mdp;
    struct plg_best *best = search->best;
    for (size_t step = 0; step < MAX_BARRIER_STEPS; step++) {
        const double before = best->J;
        PLG_TRY(plg_values_visits(&best->values, visits, search->work, search->error));
        for (size_t s = 0; s < mdp->states; s++)
            answer_barrier(mdp->actions, best->values.Q + s * mdp->actions, visits[s],
                           search->objective.barrier / (double)mdp->pairs, to + s * mdp->actions);
        plg_copy(mdp->pairs, best->pi, from);
        for (double length = 1; length > SHORTEST_STEP && !(best->J > before); length /= 2) {
            for (size_t pair = 0; pair < mdp->pairs; pair++) {
                best->pi[pair] = (1 - length) * from[pair] + length * to[pair];
                best->log_pi[pair] = log(best->pi[pair]);
            }
            PLG_TRY(evaluate(search));
        }
        if (best->J - before <= DBL_EPSILON * fabs(best->J))
            return PLG_OK;
    }
    return PLG_FAIL(search->error, PLG_DIVERGED, "the regularised optimum was not found");
}

static void make_uniform(const struct search *search)
{
    for (size_t pair = 0; pair < search->mdp->pairs; pair++) {
        search->best->pi[pair] = 1 / (double)search->mdp->actions;
        search->best->log_pi[pair] = log(search->best->pi[pair]);
    }
}

static enum plg_status find_without_barrier(struct search search)
{
    search.objective.barrier = 0;
    return search.objective.entropy > 0 ? iterate_softly(&search) : iterate(&search);
}

/* The objective may have several peaks. This takes the higher of those above the policies that are
 * best with no barrier and with an infinite one, and leaves only J right. */
static enum plg_status find_with_barrier(const struct search *search, struct plg_arena *arena)
{
    const size_t pairs = search->mdp->pairs;
    if (search->mdp->transitions > MAX_BARRIER_TRANSITIONS)
        return PLG_FAIL(search->error, PLG_DIVERGED,
                        "the model is too large for a barrier's optimum");
    double *visits = PLG_NEW(arena, double, search->mdp->states);
    double *from = PLG_NEW(arena, double, pairs), *to = PLG_NEW(arena, double, pairs);
    PLG_TRY(plg_arena_check(arena, "the best policy", search->error));
    PLG_TRY(find_without_barrier(*search));
    search->best->J = -INFINITY;
    PLG_TRY(climb(search, visits, from, to));
    const double first = search->best->J;
    make_uniform(search);
    PLG_TRY(evaluate(search));
    PLG_TRY(climb(search, visits, from, to));
    search->best->J = fmax(search->best->J, first);
    return PLG_OK;
}

static enum plg_status evaluate_coin(const struct search *search, double p)
{
    for (size_t pair = 0; pair < search->mdp->pairs; pair++) {
        search->best->pi[pair] = pair % 2 ? 1 - p : p;
        search->best->log_pi[pair] = log(search->best->pi[pair]);
    }
    return evaluate(search);
}

/* A golden-section search over the one probability that all states share. */
static enum plg_status search_coin(const struct search *search)
{
    const double section = (3 - sqrt(5)) / 2;
    double low = 0, high = 1;
    for (size_t step = 0; step < SEARCH_STEPS; step++) {
        const double left = low + section * (high - low), right = high - section * (high - low);
        PLG_TRY(evaluate_coin(search, left));
        const double at_left = search->best->J;
        PLG_TRY(evaluate_coin(search, right));
        if (at_left > search->best->J)
            high = right;
        else
            low = left;
    }
    return PLG_OK;
}

enum plg_status plg_best_find(const struct plg_mdp *mdp, struct plg_objective objective,
                              bool aliased, struct plg_arena *arena, struct plg_best *best,
                              const struct plg_work *work, struct plg_error *error)
{
    *best = (struct plg_best){NAN, PLG_NEW(arena, double, mdp->pairs),
                              PLG_NEW(arena, double, mdp->pairs), plg_values_alloc(mdp, arena)};
    PLG_TRY(plg_arena_check(arena, "the best policy", error));
    best->values.bellman.resumes = true;
    const struct search search = {mdp, objective, best, work, error};
    make_uniform(&search);
    return aliased                 ? search_coin(&search)
           : objective.barrier > 0 ? find_with_barrier(&search, arena)
                                   : find_without_barrier(search);
}
