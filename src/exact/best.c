/* The best policy of a finite MDP, by policy iteration. */
#include <float.h>

#include "base/vector.h"
#include "exact/finite.h"
#include "exact/guess.h"

/* An action must gain this share of the largest |Q| to replace another, so ties cannot cycle. */
static const double TIE = 1e-12;
/* J* is checked to this share of itself. Wide numbers resolve the other share of an advantage. */
static const double ACCURACY = 1e-10, WIDE_TIE = 1e-27;
enum { MAX_ROUNDS = 1000 }; /* of policy iteration, beyond one for each state */
enum { MAX_SWEEPS = 16, AHEAD = 4 };
enum { MAX_SOFT_STEPS = 500, MAX_BARRIER_STEPS = 2000, SEARCH_STEPS = 60 };
/* The optimum under a barrier costs about 100 exact steps, and every report asks for it. */
enum { MAX_BARRIER_TRANSITIONS = 100000 };
static const double SHORTEST_STEP = 1e-6;

/* Of the states that can matter to J. */
struct rewards {
    double least; /* of a pair */
    /* Every move costs at least the toll, but for an episode's last, which pays at most `last`. If
     * the toll is above 0, a policy that earns J or more takes at most 1 + (last − J)/toll steps.
     */
    double toll, last;
};

struct search {
    const struct plg_mdp *mdp;
    struct plg_objective objective;
    struct plg_best *best;
    const struct plg_work *work;
    struct plg_error *error;
    struct rewards rewards;
    uint32_t *order; /* of the sweeps */
    double *gains;   /* [states + 1] */
};

static struct rewards bound_rewards(const struct plg_mdp *mdp)
{
    struct rewards r = {.toll = mdp->reward_bound};
    for (size_t s = 0; s < mdp->states; s++)
        for (size_t pair = s * mdp->actions; plg_is_live(mdp, s) && pair < (s + 1) * mdp->actions;
             pair++) {
            const double reward = mdp->mean_reward[pair];
            r.least = reward < r.least ? reward : r.least;
            for (size_t k = mdp->first[pair]; k < mdp->first[pair + 1]; k++)
                if (mdp->terminal[mdp->next[k]])
                    r.last = fmax(r.last, mdp->reward[k]);
                else if (-mdp->reward[k] < r.toll)
                    r.toll = -mdp->reward[k];
        }
    return r;
}

static enum plg_status evaluate(const struct search *search)
{
    struct plg_best *best = search->best;
    PLG_TRY(plg_work_check(search->work, search->error));
    PLG_TRY(plg_values_find(&best->values, search->objective.entropy, best->pi, best->log_pi,
                            search->work, search->error));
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

/* What may be passed over in a state of value V. It is lost at every step, and the discount or the
 * toll bounds the number of those. Where no reward is negative, the mean of γᵗV(s_t) is at most J*,
 * so a gain may also be weighed against V. */
static double negligible_gain(const struct search *search, double V)
{
    const struct rewards *rewards = &search->rewards;
    const double J = search->best->J, size = rewards->least >= 0 ? fabs(J + V) / 2 : fabs(J);
    const double by_cost =
        rewards->toll > 0 ? rewards->toll / (rewards->toll + fabs(rewards->last - J)) : 0;
    const double discount = 1 - search->objective.gamma;
    const double gain = ACCURACY * size * (discount > by_cost ? discount : by_cost);
    return gain > PLG_VALUES_FLOOR ? gain : PLG_VALUES_FLOOR;
}

/* A gain of up to this could be rounding. Where no reward is negative, elimination finds a small
 * value to as many digits as a large one. */
static double rounding(const struct search *search, double largest_Q, size_t s, size_t pair)
{
    const struct plg_values *values = &search->best->values;
    if (values->refined)
        return WIDE_TIE * plg_values_size(values, s, pair) + PLG_VALUES_FLOOR;
    const double tie = TIE * largest_Q > values->error ? TIE * largest_Q : values->error;
    const bool own_digits =
        search->rewards.least >= 0 && values->bellman.factors && search->objective.gamma < 1;
    return (own_digits && largest_Q > 0 ? tie * (values->Q[pair] / largest_Q) : tie) +
           PLG_VALUES_FLOOR;
}

/* What actions are compared by. */
static const double *worth_of(const struct plg_values *values)
{
    return values->refined ? values->advantage : values->Q;
}

/* The first action within `slack` of the best. */
static size_t first_best(size_t actions, const double *worth, double slack)
{
    size_t top = 0, choice = 0;
    for (size_t a = 1; a < actions; a++)
        top = worth[a] > worth[top] ? a : top;
    while (worth[choice] < worth[top] - slack)
        choice++;
    return choice;
}

/* Puts all of a state's probability on one action, and tells whether that is a change. */
static bool choose(size_t actions, size_t choice, double *pi)
{
    const bool changed = pi[choice] != 1;
    for (size_t a = 0; a < actions; a++)
        pi[a] = a == choice;
    return changed;
}

/* Takes, in each state, the first of the best actions if that gains more than is negligible and
 * more than rounding could. */
static bool improve(const struct search *search, double largest_Q)
{
    const struct plg_mdp *mdp = search->mdp;
    const struct plg_values *values = &search->best->values;
    /* The values of the other states are then not kept up, and might lead round in circles. */
    const bool only_live = values->refined || search->objective.gamma == 1;
    bool changed = false;
    for (size_t s = 0; s < mdp->states; s++) {
        const size_t first = s * mdp->actions;
        const double *worth = worth_of(values) + first;
        double *pi = search->best->pi + first, now = 0;
        const size_t top = first_best(mdp->actions, worth, 0);
        for (size_t a = 0; a < mdp->actions; a++)
            now += pi[a] * worth[a];
        if (worth[top] > now + negligible_gain(search, values->V[s]) &&
            worth[top] > now + rounding(search, largest_Q, s, first + top) &&
            (!only_live || plg_is_live(mdp, s)))
            changed |= choose(mdp->actions, top, pi);
    }
    return changed;
}

/* Takes, in each state, the first action that falls short of the best by a negligible amount. */
static bool break_ties(const struct search *search)
{
    const size_t actions = search->mdp->actions;
    const double slack = negligible_gain(search, 0) / 10, *worth = worth_of(&search->best->values);
    bool changed = false;
    for (size_t first = 0; first < search->mdp->pairs; first += actions)
        changed |=
            choose(actions, first_best(actions, worth + first, slack), search->best->pi + first);
    return changed;
}

/* Whether no action can gain more than a negligible amount, even by its rounding. */
static bool is_proven(const struct search *search)
{
    const struct plg_mdp *mdp = search->mdp;
    const struct plg_values *values = &search->best->values;
    for (size_t s = 0; s < mdp->states; s++) {
        const double *Q = values->Q + s * mdp->actions;
        double top = Q[0];
        for (size_t a = 1; a < mdp->actions; a++)
            top = Q[a] > top ? Q[a] : top;
        if (plg_is_live(mdp, s) && !(fabs(top - values->V[s]) + 4 * DBL_EPSILON * fabs(top) <
                                     negligible_gain(search, values->V[s])))
            return false;
    }
    return true;
}

/* Chooses a state's action in the light of what the next states have gained over V. Working on
 * those gains loses none of the advantages' digits. Returns whether it made a change that matters.
 */
static bool revise(const struct search *search, double largest_Q, size_t s)
{
    const struct plg_mdp *mdp = search->mdp;
    const struct plg_values *values = &search->best->values;
    const size_t first = s * mdp->actions;
    double *pi = search->best->pi + first;
    double now = 0, now_size = 0, top = -INFINITY, top_size = 0;
    size_t choice = 0;
    for (size_t a = 0; a < mdp->actions; a++) {
        const double advantage = plg_advantage(values, s, first + a);
        const double later =
            search->objective.gamma * plg_bellman_mean(mdp, search->gains, first + a);
        const double gain = advantage + later, size = fabs(advantage) + fabs(later);
        now += pi[a] * gain;
        now_size += pi[a] * size;
        if (gain > top) {
            top = gain;
            top_size = size;
            choice = a;
        }
    }
    const bool better = top - now > TIE * (now_size + top_size) &&
                        top - now > rounding(search, largest_Q, s, first + choice);
    search->gains[s] = better ? top : now;
    return better && choose(mdp->actions, choice, pi) &&
           top - now > negligible_gain(search, values->V[s]);
}

static size_t swept_at(const struct search *search, bool backwards, size_t i)
{
    const size_t last = search->mdp->states - 1;
    return search->order[backwards ? last - plg_min(i, last) : plg_min(i, last)];
}

/* One Gauss-Seidel sweep of value iteration. Its order jumps about in memory, so it fetches ahead.
 */
static bool sweep(const struct search *search, double largest_Q, bool backwards)
{
    const struct plg_mdp *mdp = search->mdp;
    bool changed = false;
    for (size_t i = 0; i < mdp->states; i++) {
        const size_t later = swept_at(search, backwards, i + 2 * AHEAD) * mdp->actions;
        const size_t soon = mdp->first[swept_at(search, backwards, i + AHEAD) * mdp->actions];
        __builtin_prefetch(mdp->first + later);
        __builtin_prefetch(search->best->pi + later);
        __builtin_prefetch(worth_of(&search->best->values) + later);
        __builtin_prefetch(mdp->next + soon);
        __builtin_prefetch(mdp->probability + soon);
        const size_t s = swept_at(search, backwards, i);
        changed |= plg_is_live(mdp, s) && revise(search, largest_Q, s);
    }
    return changed;
}

/* A better action may make another better in a state that leads to it, and so on across a broad
 * model. Sweeps follow that for about what a round of policy iteration costs. */
static enum plg_status spread(const struct search *search, double largest_Q)
{
    plg_zero(search->mdp->states, search->gains);
    const size_t most = plg_min(search->mdp->breadth / 8, MAX_SWEEPS);
    for (size_t k = 0, quiet = 0; k < most && quiet < 2; k++) {
        PLG_TRY(plg_work_check(search->work, search->error));
        quiet = sweep(search, largest_Q, k % 2) ? 0 : quiet + 1;
    }
    return PLG_OK;
}

static enum plg_status unknown(const struct search *search)
{
    return PLG_FAIL(
        search->error, PLG_DIVERGED,
        "J* is unknown: episodes last so long that rounding hides which action is best");
}

/* A correction may show that J is far smaller than it seemed, and so needs to be more accurate. */
static enum plg_status refine(const struct search *search)
{
    struct plg_best *best = search->best;
    for (double size = INFINITY; fabs(best->J) < size / 2;) {
        size = fabs(best->J);
        const double allowed = negligible_gain(search, 0) / 100;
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
 * better, and from then on in wide numbers. */
static enum plg_status try_improving(const struct search *search, bool *changed)
{
    const struct plg_values *values = &search->best->values;
    const bool was_wide = values->refined;
    const enum plg_status status = evaluate(search);
    if (status == PLG_DIVERGED && search->objective.gamma == 1)
        return PLG_FAIL(search->error, PLG_DIVERGED,
                        "J* is infinite or unknown: gamma is 1, and episodes need not end");
    PLG_TRY(status);
    if (was_wide)
        PLG_TRY(refine(search));
    const double largest_Q = largest_magnitude(search->mdp->pairs, values->Q);
    *changed = improve(search, largest_Q);
    if (!*changed && !was_wide && !is_proven(search)) {
        PLG_TRY(refine(search));
        *changed = improve(search, largest_Q);
    }
    return *changed ? spread(search, largest_Q) : PLG_OK;
}

/* At γ = 1 episodes end under the first policy, and keep ending unless J* is infinite. */
static enum plg_status iterate(const struct search *search)
{
    PLG_TRY(plg_guess_best(search->mdp, search->objective.gamma, search->best->pi, search->order,
                           search->work, search->error));
    bool changed = true;
    for (size_t round = 0; changed; round++) {
        if (round > search->mdp->states + MAX_ROUNDS)
            return unknown(search);
        PLG_TRY(try_improving(search, &changed));
    }
    /* At γ = 1 the first of tied actions might go round in circles. */
    if (search->objective.gamma == 1 || !break_ties(search))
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
                              PLG_NEW(arena, double, mdp->pairs),
                              plg_values_alloc(mdp, objective.gamma, arena)};
    const struct search search = {mdp,
                                  objective,
                                  best,
                                  work,
                                  error,
                                  bound_rewards(mdp),
                                  PLG_NEW(arena, uint32_t, mdp->states),
                                  PLG_NEW(arena, double, mdp->states + 1)};
    PLG_TRY(plg_arena_check(arena, "the best policy", error));
    best->values.bellman.resumes = true;
    make_uniform(&search);
    return aliased                 ? search_coin(&search)
           : objective.barrier > 0 ? find_with_barrier(&search, arena)
                                   : find_without_barrier(search);
}
