/* reuse-npg against a plain transcription of its recipe, in doubles, for a linear Gaussian policy.
 * The two share only the trajectories, the random features' ω and β, and the θ that each update
 * starts from. */
#include <lapacke.h>
#include <stdio.h>
#include <stdlib.h>

#include "pg/reuse/window.h"
#include "support/support.h"

enum {
    K = 4,
    H = 30,
    MOST_INPUTS = 4,
    MOST_DIM = MOST_INPUTS + 1,
    COSINES = 5,
    MOST_FEATURES = 20
};

struct trajectory {
    size_t length;
    bool cut_off;
    double observation[H + 1][MOST_INPUTS], action[H], reward[H], log_mu[H];
    double rho[H], A[H];
};

struct recipe {
    const struct plg_pg_params *p;
    const struct plg_basis *basis;
    struct plg_scaling scaling;
    size_t n, features, drawn;
    struct trajectory window[K];
    double theta[MOST_DIM], v[MOST_FEATURES];
    double u[MOST_DIM], w[MOST_DIM], overlap;
};

/* Runs over step t of each trajectory tau in the window. */
#define EACH_STEP(r)                                                                              \
    for (struct trajectory *tau = (r)->window; tau < (r)->window + plg_min((r)->drawn, K); tau++) \
        for (size_t t = 0; t < tau->length; t++)

/* The scaled observation, and then a 1. */
static void scale(const struct recipe *r, const double *o, double *z)
{
    const float *centre = r->scaling.observation_centre;
    for (size_t k = 0; k < r->n; k++)
        z[k] = (o[k] - (centre ? centre[k] : 0)) * r->scaling.observation_scale[k];
    z[r->n] = 1;
}

static double mean_action(const struct recipe *r, const double *theta, const double *o)
{
    double z[MOST_DIM];
    scale(r, o, z);
    return plg_dot(r->n + 1, theta, z);
}

static double log_pi(const struct recipe *r, const struct trajectory *tau, size_t t)
{
    const double miss = (tau->action[t] - mean_action(r, r->theta, tau->observation[t]));
    return -0.5 * pow(miss / r->p->sigma, 2) - log(r->p->sigma * sqrt(2 * M_PI));
}

static void find_features(const struct recipe *r, const double *o, double *phi)
{
    double z[MOST_DIM];
    scale(r, o, z);
    *phi++ = 1;
    for (size_t i = 0; i < r->n; i++) {
        *phi++ = z[i];
        for (size_t j = i; j < r->n; j++)
            *phi++ = z[i] * z[j];
    }
    for (size_t f = 0; f < COSINES; f++) {
        double angle = r->basis->waves[f];
        for (size_t k = 0; k < r->n; k++)
            angle += r->basis->waves[(k + 1) * r->basis->stride + f] * z[k];
        *phi++ = cos(angle);
    }
}

static double V(const struct recipe *r, const struct trajectory *tau, size_t t)
{
    double phi[MOST_FEATURES];
    find_features(r, tau->observation[t], phi);
    const bool over = t == tau->length && !(tau->cut_off && r->p->bootstrap);
    return over ? 0 : plg_dot(r->features, r->v, phi);
}

/* As a sum over later steps, where the solver has a recursion. */
static void find_advantages(struct recipe *r, double lambda)
{
    EACH_STEP(r)
    {
        double factor = 1;
        tau->A[t] = 0;
        for (size_t h = t; h < tau->length; h++) {
            const double reward = tau->reward[h] - r->p->entropy * log_pi(r, tau, h);
            factor *= h > t ? r->p->gamma * lambda * fmin(1, tau->rho[h]) : 1;
            tau->A[t] += factor * (reward + r->p->gamma * V(r, tau, h + 1) - V(r, tau, h));
        }
    }
}

static void solve(size_t size, double *matrix, double *b)
{
    lapack_int pivots[MOST_FEATURES];
    const lapack_int n = (lapack_int)size;
    cr_assert_eq(LAPACKE_dgesv_work(LAPACK_COL_MAJOR, n, 1, matrix, n, pivots, b, n), 0);
}

static void correct_critic(struct recipe *r)
{
    const size_t size = r->features;
    double G[MOST_FEATURES * MOST_FEATURES] = {0}, b[MOST_FEATURES] = {0}, phi[MOST_FEATURES];
    find_advantages(r, r->p->critic_lambda);
    EACH_STEP(r)
    {
        find_features(r, tau->observation[t], phi);
        for (size_t i = 0; i < size; i++) {
            const double ridge = i > 0 ? r->p->critic_ridge : 0;
            b[i] += phi[i] * fmin(1, tau->rho[t]) * tau->A[t] - ridge * r->v[i];
            G[i * size + i] += ridge;
            plg_axpy(size, phi[i], phi, G + i * size);
        }
    }
    solve(size, G, b);
    plg_axpy(size, 1, b, r->v);
}

static void estimate(struct recipe *r)
{
    const double cap = plg_limit_of(r->p->weight_cap), sigma = r->p->sigma;
    double total = 0, mean = 0, length = 0, z[MOST_DIM];
    find_advantages(r, r->p->gae_lambda);
    EACH_STEP(r)
    {
        total += fmin(cap, tau->rho[t]);
        mean += fmin(cap, tau->rho[t]) * tau->A[t];
        length += pow(r->p->gamma, (double)t) / (double)plg_min(r->drawn, K);
    }
    plg_zero(MOST_DIM, r->u);
    EACH_STEP(r)
    {
        const double miss = tau->action[t] - mean_action(r, r->theta, tau->observation[t]);
        const double weight = fmin(cap, tau->rho[t]) * (tau->A[t] - mean / total) / total;
        scale(r, tau->observation[t], z);
        plg_axpy(r->n + 1, length * weight * miss / (sigma * sigma), z, r->u);
    }
    /* polgrad's F is the mean Fisher matrix times this. */
    plg_copy(MOST_DIM, r->u, r->w);
    plg_scale(MOST_DIM, 1 / ((1 - r->p->gamma) * length), r->w);
}

static double mean_kl(struct recipe *r, const double *from, const double *to)
{
    double sum = 0, steps = 0;
    EACH_STEP(r)
    {
        const double *o = tau->observation[t];
        sum += 0.5 * pow((mean_action(r, to, o) - mean_action(r, from, o)) / r->p->sigma, 2);
        steps++;
    }
    return sum / steps;
}

static void make_round(struct recipe *r, double eta)
{
    const size_t dim = r->n + 1;
    double F[MOST_DIM * MOST_DIM] = {0}, z[MOST_DIM] = {0}, steps = 0;
    r->overlap = 0;
    EACH_STEP(r)
    {
        tau->rho[t] = exp(log_pi(r, tau, t) - tau->log_mu[t]);
        r->overlap += fmin(1, tau->rho[t]);
        steps++;
    }
    r->overlap /= steps;
    for (size_t pass = 0; pass < r->p->critic_passes; pass++)
        correct_critic(r);
    estimate(r);
    EACH_STEP(r)
    {
        scale(r, tau->observation[t], z);
        for (size_t i = 0; i < dim; i++) {
            plg_axpy(dim, z[i] / (steps * r->p->sigma * r->p->sigma), z, F + i * dim);
            F[i * dim + i] += r->p->damping / steps;
        }
    }
    solve(dim, F, r->w);
    /* The KL is quadratic in the step, so this gives exactly η. */
    plg_axpy(dim, sqrt(eta / mean_kl(r, (const double[MOST_DIM]){0}, r->w)), r->w, r->theta);
}

static void take_in(struct recipe *r, const struct plg_block *block, size_t j)
{
    struct trajectory *tau = &r->window[r->drawn++ % K];
    *tau = (struct trajectory){.cut_off = block->cut_off[j]};
    for (size_t i = j; i != block->nowhere; i = block->next[i]) {
        const size_t t = tau->length++;
        for (size_t k = 0; k < r->n; k++)
            tau->observation[t][k] = block->samples.observation[k * block->samples.stride + i];
        tau->action[t] = block->samples.action[i];
        tau->reward[t] = block->reward[i];
        tau->log_mu[t] = log_pi(r, tau, t);
    }
    for (size_t k = 0; k < r->n; k++)
        tau->observation[tau->length][k] = block->ends.observation[k * block->ends.stride + j];
}

static void check_update(struct recipe *r, const struct plg_pg *pg)
{
    const size_t dim = r->n + 1;
    const double *row = pg->solver.row;
    const double eta = r->p->eta / (1 + (pg->solver.update - 1) / r->p->schedule_scale);
    for (size_t round = 0; round < r->p->rounds; round++) {
        make_round(r, eta);
        if (round > 0)
            continue;
        test_expect_close(dim, pg->u, r->u, 0.005, "u");
        test_expect_close(dim, pg->w, r->w, 0.005, "w");
        cr_expect_float_eq(row[PLG_PG_OVERLAP], r->overlap, 1e-5);
    }
    const double moved = plg_distance(dim, r->theta, pg->theta_before);
    cr_expect_lt(plg_distance(dim, r->theta, pg->solver.theta), 0.01 * moved);
    cr_expect_float_eq(row[PLG_PG_KL], mean_kl(r, pg->theta_before, r->theta), 0.01 * eta);
    if (r->p->rounds == 1)
        cr_expect_float_eq(row[PLG_PG_KL], eta, 1e-3 * eta);

    const struct plg_reuse_window *window = pg->own[0];
    float values[K * (H + 1)];
    plg_least_squares_values(&window->critic, values);
    const struct trajectory *newest = &r->window[(r->drawn - 1) % K];
    double actual[H], expected[H];
    for (size_t t = 0; t < newest->length; t++) {
        actual[t] = values[window->recent.first[window->recent.trajectories - 1] + t];
        expected[t] = V(r, newest, t);
    }
    test_expect_close(newest->length, actual, expected, 0.002, "V");
}

/* Returns how many trajectories of the last window were cut off. */
static size_t follow(const char *task, const char *more)
{
    char settings[512];
    snprintf(settings, sizeof settings,
             "policy=linear learn_sigma=off H=%d window=%d critic_features=%d critic_ridge=0.01 "
             "solver=direct damping=0.05 max_scale=none eta=0.05 schedule_scale=7 gamma=0.9 "
             "gae_lambda=0.6 critic_lambda=0.85 %s",
             H, K, COSINES, more);
    struct plg_pg *pg = test_pg(task, "reuse-npg", settings);
    struct recipe *r = calloc(1, sizeof *r);
    cr_assert_not_null(r);
    r->p = &pg->setup.params;
    r->basis = &((const struct plg_reuse_window *)pg->own[0])->critic.basis;
    r->n = pg->setup.env->observation_size;
    r->features = COSINES + (r->n + 1) * (r->n + 2) / 2;
    for (size_t update = 0; update < 7; update++) {
        plg_pg_advance_scaling(pg); /* as the update would, since that rewrites θ */
        plg_copy(r->n + 1, pg->solver.theta, r->theta);
        test_iterate(pg, 1);
        r->scaling = plg_scaling_of(&pg->setup);
        const struct plg_block *block = pg->batch.sampler.kept->block;
        for (size_t j = 0; j < block->trajectories; j++)
            take_in(r, block, j);
        check_update(r, pg);
    }
    size_t cut_off = 0;
    for (size_t j = 0; j < K; j++)
        cut_off += r->window[j].cut_off;
    free(r);
    plg_solver_free(&pg->solver);
    return cut_off;
}

Test(reuse_recipe, on_trajectories_that_are_cut_off)
{
    for (int isa = 0; test_next_isa(&isa);)
        cr_expect_eq(follow("Pendulum-v1", "rounds=3 critic_passes=4 weight_cap=2"), K);
    follow("Pendulum-v1", "rounds=1 critic_passes=1 weight_cap=none bootstrap=off entropy=0.5");
}

Test(reuse_recipe, on_trajectories_of_several_lengths_that_end)
{
    cr_expect_lt(follow("cartpole", "N=3 rounds=2 weight_cap=1 sigma=8"), K);
}

Test(reuse_recipe, while_the_scaling_of_the_observations_moves)
{
    follow("Pendulum-v1", "learn_scale=on N=2");
}
