/* actor-critic against the two boxes of Sutton and Barto's section 13.5, written out plainly. */
#include <stdio.h>

#include "env/mdp/mdp.h"
#include "support/support.h"

enum { MOST = 64 };

/* The book's symbols. The policy is a softmax of θ·x(s,a), and the critic is v̂(s,w) = w·x(s). */
struct book {
    size_t actions, d_theta, d_w;
    double alpha_theta, alpha_w, gamma, lambda;
    double theta[MOST], w[MOST], z_theta[MOST], z_w[MOST], discount;
};

struct book_state {
    double x[MOST];       /* for the critic */
    double x_of[4][MOST]; /* for the actor, by action */
};

static double dot(size_t count, const double *a, const double *b)
{
    double sum = 0;
    for (size_t k = 0; k < count; k++)
        sum += a[k] * b[k];
    return sum;
}

static double probability(const struct book *b, const struct book_state *S, size_t A)
{
    double total = 0;
    for (size_t a = 0; a < b->actions; a++)
        total += exp(dot(b->d_theta, b->theta, S->x_of[a]));
    return exp(dot(b->d_theta, b->theta, S->x_of[A])) / total;
}

static void begin_episode(struct book *b)
{
    memset(b->z_theta, 0, sizeof b->z_theta);
    memset(b->z_w, 0, sizeof b->z_w);
    b->discount = 1;
}

/* The inner loop of either box. `next` is NULL if it is terminal. */
static void take_step(struct book *b, const struct book_state *S, size_t A, double R,
                      const struct book_state *next)
{
    double grad_ln_pi[MOST];
    for (size_t k = 0; k < b->d_theta; k++) {
        grad_ln_pi[k] = S->x_of[A][k];
        for (size_t a = 0; a < b->actions; a++)
            grad_ln_pi[k] -= probability(b, S, a) * S->x_of[a][k];
    }
    const double delta =
        R + b->gamma * (next ? dot(b->d_w, b->w, next->x) : 0) - dot(b->d_w, b->w, S->x);
    const double length = dot(b->d_w, S->x, S->x); /* 1 in a table */
    if (b->lambda == 0) {
        for (size_t k = 0; k < b->d_w; k++)
            b->w[k] += b->alpha_w * delta * S->x[k] / length;
        for (size_t k = 0; k < b->d_theta; k++)
            b->theta[k] += b->alpha_theta * b->discount * delta * grad_ln_pi[k];
    } else {
        for (size_t k = 0; k < b->d_w; k++) {
            b->z_w[k] = b->gamma * b->lambda * b->z_w[k] + S->x[k] / length;
            b->w[k] += b->alpha_w * delta * b->z_w[k];
        }
        for (size_t k = 0; k < b->d_theta; k++) {
            b->z_theta[k] = b->gamma * b->lambda * b->z_theta[k] + b->discount * grad_ln_pi[k];
            b->theta[k] += b->alpha_theta * delta * b->z_theta[k];
        }
    }
    b->discount *= b->gamma;
}

static const double *critic_of(const struct plg_pg *pg, size_t *count)
{
    const struct plg_state *state = &pg->solver.state;
    const struct plg_array *array = plg_arrays_find(state->arrays, state->count, "critic_td");
    *count = array->bytes / sizeof(double);
    return array->data;
}

static struct book book_for(const struct plg_pg *pg)
{
    const struct plg_pg_params *params = &pg->setup.params;
    struct book b = {.actions = pg->setup.env->actions,
                     .d_theta = pg->solver.dim,
                     .alpha_theta = params->eta,
                     .alpha_w = params->critic_alpha,
                     .gamma = params->gamma,
                     .lambda = params->trace};
    critic_of(pg, &b.d_w);
    cr_assert(b.d_theta <= MOST && b.d_w <= MOST);
    plg_copy(b.d_theta, pg->solver.theta, b.theta);
    return b;
}

static struct book_state finite_state(const struct plg_pg *pg, size_t s)
{
    struct book_state S = {0};
    const size_t actions = pg->setup.env->actions;
    const bool table = pg->setup.params.policy == PLG_POLICY_TABULAR;
    S.x[s] = 1;
    for (size_t a = 0; a < actions; a++)
        S.x_of[a][table ? s * actions + a : a] = 1; /* the corridor's features know only a */
    return S;
}

/* A linear policy, and a critic of 1, the scaled observation and its products. */
static struct book_state state_at(const struct plg_pg *pg, const struct plg_samples *samples,
                                  size_t i)
{
    const struct plg_env *env = pg->setup.env;
    if (env->states)
        return finite_state(pg, (size_t)samples->observation[i]);
    const size_t n = env->observation_size;
    struct book_state S = {.x = {1}};
    for (size_t k = 0, product = 1 + n; k < n; k++) {
        const double centre = env->observation_centre ? env->observation_centre[k] : 0;
        S.x[1 + k] =
            (samples->observation[k * samples->stride + i] - centre) * env->observation_scale[k];
        for (size_t j = 0; j <= k; j++)
            S.x[product++] = S.x[1 + k] * S.x[1 + j];
    }
    for (size_t a = 0; a < env->actions; a++)
        for (size_t k = 0; k <= n; k++)
            S.x_of[a][k * env->actions + a] = k < n ? S.x[1 + k] : 1;
    return S;
}

/* Gives the book the same experience, and returns how many episodes were cut off. */
static size_t expect_same_learning(const char *task, const char *settings, double tolerance)
{
    struct plg_pg *pg = test_pg(task, "actor-critic", settings);
    struct book b = book_for(pg);
    size_t cut_off = 0;
    for (size_t episode = 0; episode < 30; episode++) {
        test_iterate(pg, 1);
        const struct plg_block *block = pg->batch.sampler.workers[0].block;
        const struct plg_samples *steps = &block->samples;
        cut_off += block->cut_off[0];
        begin_episode(&b);
        for (size_t t = 0; t < steps->count; t++) {
            const bool last = t + 1 == steps->count;
            const bool terminal = last && !(block->cut_off[0] && pg->setup.params.bootstrap);
            const struct book_state S = state_at(pg, steps, t);
            const struct book_state next =
                last ? state_at(pg, &block->ends, 0) : state_at(pg, steps, t + 1);
            take_step(&b, &S, (size_t)steps->action[t], block->reward[t], terminal ? NULL : &next);
        }
        test_expect_close(b.d_theta, pg->solver.theta, b.theta, tolerance, settings);
        test_expect_close(b.d_w, critic_of(pg, &b.d_w), b.w, tolerance, settings);
    }
    cr_expect_gt(plg_norm(b.d_w, b.w), 0.1);
    plg_solver_free(&pg->solver);
    return cut_off;
}

Test(actor_critic, learns_as_the_book_does_from_the_same_steps)
{
    for (const char *const *trace = PLG_WORDS("0", "0.8"); *trace; trace++) {
        char settings[160];
        snprintf(settings, sizeof settings, "trace=%s states=5 actions=3 eta=0.3 gamma=0.9 H=20",
                 *trace);
        cr_expect_eq(expect_same_learning("garnet", settings, 1e-6), 30);
        snprintf(settings, sizeof settings, "trace=%s states=5 actions=3 bootstrap=off", *trace);
        expect_same_learning("garnet", settings, 1e-6);
        snprintf(settings, sizeof settings, "trace=%s theta=zero", *trace);
        cr_expect_eq(expect_same_learning("corridor", settings, 1e-12), 0);
        snprintf(settings, sizeof settings,
                 "trace=%s policy=linear critic_features=0 eta=0.02 H=25", *trace);
        const size_t cut_off = expect_same_learning("CartPole-v1", settings, 1e-4);
        cr_expect(cut_off > 0 && cut_off < 30);
    }
}

static size_t draw(struct plg_stream *stream, size_t count, const double *probabilities)
{
    double left = plg_stream_uniform(stream);
    size_t i = 0;
    while (i + 1 < count && (left -= probabilities[i]) > 0)
        i++;
    return i;
}

static void play_episode(const struct plg_pg *pg, struct book *b, struct plg_stream *stream)
{
    const struct plg_mdp *mdp = pg->setup.env->mdp;
    size_t s = draw(stream, mdp->states, mdp->start);
    begin_episode(b);
    for (size_t t = 0; t < pg->setup.params.H; t++) {
        const struct book_state S = finite_state(pg, s);
        const size_t A = plg_stream_uniform(stream) > probability(b, &S, 0);
        const size_t first = mdp->first[2 * s + A], outcomes = mdp->first[2 * s + A + 1] - first;
        const size_t k = first + draw(stream, outcomes, mdp->probability + first);
        const struct book_state next = finite_state(pg, s = mdp->next[k]);
        take_step(b, &S, A, mdp->reward[k], &next);
    }
}

/* Here the book plays by itself. With steps this large, one that acted on an old θ would differ. */
Test(actor_critic, acts_on_what_it_learned_a_step_ago)
{
    for (const char *const *trace = PLG_WORDS("0", "0.8"); *trace; trace++) {
        struct test_mean differences[4] = {0};
        for (uint32_t seed = 0; seed < 1000; seed++) {
            char settings[160];
            snprintf(settings, sizeof settings, "trace=%s policy=tabular eta=2 H=12 seed=%u",
                     *trace, seed);
            struct plg_pg *pg = test_pg("twostate", "actor-critic", settings);
            struct book b = book_for(pg);
            struct plg_stream stream = plg_stream_open((struct plg_key){.seed = seed}, 0);
            play_episode(pg, &b, &stream);
            test_iterate(pg, 1);
            const double *critic = critic_of(pg, &b.d_w);
            for (size_t s = 0; s < 2; s++) {
                test_mean_add(&differences[s], pg->solver.theta[2 * s] - b.theta[2 * s]);
                test_mean_add(&differences[2 + s], critic[s] - b.w[s]);
            }
            plg_solver_free(&pg->solver);
        }
        for (size_t k = 0; k < PLG_COUNT_OF(differences); k++)
            test_expect_mean(&differences[k], 0, 0, "ours less the book's");
    }
}

Test(actor_critic, goes_on_from_its_registered_state_with_every_policy)
{
    static const char *const cases[][2] = {
        {"grid", "trace=0.7"},
        {"grid", "policy=mlp eta=0.01"},
        {"grid", "policy=direct entropy=0.01"},
        {"garnet", "policy=log-linear"},
        {"lqr", "learn_sigma=on"},
        {"cartpole", "activation=relu learn_scale=on trace=0.5"}};
    for (size_t i = 0; i < PLG_COUNT_OF(cases); i++) {
        struct plg_pg *whole = test_pg(cases[i][0], "actor-critic", cases[i][1]);
        struct plg_pg *parted = test_pg(cases[i][0], "actor-critic", cases[i][1]);
        test_iterate(whole, 40);
        test_iterate(parted, 17);
        parted = test_change(parted, cases[i][1]);
        test_iterate(parted, 23);
        cr_expect_arr_eq(whole->solver.theta, parted->solver.theta,
                         whole->solver.dim * sizeof(double), "case %zu", i);
        cr_expect_gt(plg_distance(whole->solver.dim, whole->solver.theta, whole->theta_out), 0);
        plg_solver_free(&whole->solver);
        plg_solver_free(&parted->solver);
    }
}

/* With nothing learned, u is the usual estimate of GAE from a critic that is 0. */
Test(actor_critic, with_no_steps_and_a_full_trace_u_is_that_of_pg)
{
    struct plg_pg *ac =
        test_pg("cartpole", "actor-critic", "eta=0 critic_alpha=0 trace=1 entropy=0.3");
    struct plg_pg *pg = test_pg("cartpole", "pg", "eta=0 N=1 baseline=none entropy=0.3");
    test_iterate(ac, 3);
    test_iterate(pg, 3);
    test_expect_close(pg->solver.dim, ac->u, pg->u, 1e-4, "u");
    plg_solver_free(&ac->solver);
    plg_solver_free(&pg->solver);
}

Test(actor_critic, refuses_what_it_cannot_do)
{
    struct plg_pg *pg = NULL;
    for (const char *const *settings = PLG_WORDS("estimator=exact", "estimator=reinforce");
         *settings; settings++)
        cr_expect_eq(test_try_pg("grid", "actor-critic", *settings, 1, &pg), PLG_INVALID);
    for (const char *const *settings = PLG_WORDS("eta=1e12", "critic_alpha=2 trace=1 eta=0");
         *settings; settings++) {
        pg = test_pg("lqr", "actor-critic", *settings);
        enum plg_status status = PLG_OK;
        for (size_t k = 0; k < 200 && status == PLG_OK; k++)
            status = plg_solver_iterate(&pg->solver, &test_work, &test_error);
        cr_expect(status == PLG_DIVERGED && strstr(test_error.message, "smaller"), "%s", *settings);
        plg_solver_free(&pg->solver);
    }
}
