/* One of several actions, whose logits are the outputs. */
#include "policy/head.h"

struct normaliser {
    vf largest, total; /* π_k = exp(z_k - largest)/total */
};

/* Leaves exp(z_k - largest) in the spare rows. */
LANES_INLINE struct normaliser normalise(const struct plg_tile *tile, size_t i)
{
    struct normaliser by = {.largest = output_at(tile, 0, i)};
    for (size_t k = 1; k < tile->outputs; k++)
        by.largest = vf_max(by.largest, output_at(tile, k, i));
    for (size_t k = 0; k < tile->outputs; k++) {
        const vf share = vf_exp(output_at(tile, k, i) - by.largest);
        vf_store(tile->spare + k * PLG_TILE + i, share);
        by.total += share;
    }
    return by;
}

LANES_INLINE vf share_at(const struct plg_tile *tile, size_t k, size_t i)
{
    return vf_load(tile->spare + k * PLG_TILE + i);
}

LANES_INLINE vf log_probability_at(const struct plg_tile *tile, struct normaliser by, size_t k,
                                   size_t i)
{
    return (output_at(tile, k, i) - by.largest) - vf_log(by.total);
}

LANES_INLINE vf if_taken(const struct plg_tile *tile, size_t k, size_t i, vf value)
{
    return vf_select(vf_load(tile->action + i) == (float)k, value, vf_all(0));
}

/* u > π_0 just where z_1 - z_0 > log((1 - u)/u), and that log need not wait for the network. */
static void act_on_two(const struct plg_tile *tile, const union plg_noise *noise)
{
    for (size_t i = 0; i < tile->count; i += LANES) {
        const vf u = vf_load(noise + i), gap = output_at(tile, 1, i) - output_at(tile, 0, i);
        vf_store(tile->action + i, vf_select(gap > vf_log((1 - u) / u), vf_all(1), vf_all(0)));
    }
}

static void act(const struct plg_tile *tile, const union plg_noise *noise)
{
    if (tile->outputs == 2) {
        act_on_two(tile, noise);
        return;
    }
    for (size_t i = 0; i < tile->count; i += LANES) {
        vf left = normalise(tile, i).total * vf_load(noise + i), action = {0};
        for (size_t k = 0; k + 1 < tile->outputs; k++) {
            left -= share_at(tile, k, i);
            action += vf_select(left > 0, vf_all(1), vf_all(0));
        }
        vf_store(tile->action + i, action);
    }
}

static void act_greedily(const struct plg_tile *tile)
{
    for (size_t i = 0; i < tile->count; i += LANES) {
        vf largest = output_at(tile, 0, i), action = {0};
        for (size_t k = 1; k < tile->outputs; k++) {
            action = vf_select(output_at(tile, k, i) > largest, vf_all((float)k), action);
            largest = vf_max(largest, output_at(tile, k, i));
        }
        vf_store(tile->action + i, action);
    }
}

static void log_probability(const struct plg_tile *tile, float *out)
{
    for (size_t i = 0; i < tile->count; i += LANES) {
        const struct normaliser by = normalise(tile, i);
        vf sum = {0};
        for (size_t k = 0; k < tile->outputs; k++)
            sum += if_taken(tile, k, i, log_probability_at(tile, by, k, i));
        vf_store(out + i, sum);
    }
}

/* Each kind of row is Σ_k amount_k (e_k - π). Amounts of ±√π_k give the Fisher matrix's second
 * moment, without the large rows of rare actions. */
static void cotangent(const struct plg_tile *tile, const struct plg_row_request *request,
                      const float *c, float *out)
{
    for (size_t i = 0; i < tile->count; i += LANES) {
        const vf inverse = 1 / normalise(tile, i).total, weight = vf_load(c + i);
        vf total = {0};
        for (size_t k = 0; k < tile->outputs; k++) {
            const vf amount =
                request->kind == PLG_ROW_FISHER
                    ? sign_at(request->signs, k, i) * vf_sqrt(share_at(tile, k, i) * inverse)
                    : if_taken(tile, k, i, vf_all(1));
            vf_store(out + k * PLG_TILE + i, amount);
            total += amount;
        }
        const vf centring = request->kind == PLG_ROW_FEATURE ? vf_all(0) : total * inverse;
        for (size_t k = 0; k < tile->outputs; k++)
            vf_store(out + k * PLG_TILE + i,
                     weight * (vf_load(out + k * PLG_TILE + i) - centring * share_at(tile, k, i)));
    }
}

static void kl(const struct plg_tile *from, const struct plg_tile *to, float *out)
{
    for (size_t i = 0; i < from->count; i += LANES) {
        const struct normaliser to_by = normalise(to, i), by = normalise(from, i);
        vf sum = {0};
        for (size_t k = 0; k < from->outputs; k++)
            sum += share_at(from, k, i) *
                   (log_probability_at(from, by, k, i) - log_probability_at(to, to_by, k, i));
        vf_store(out + i, sum / by.total);
    }
}

static void entropy(const struct plg_tile *tile, float *out)
{
    for (size_t i = 0; i < tile->count; i += LANES) {
        const struct normaliser by = normalise(tile, i);
        vf sum = {0};
        for (size_t k = 0; k < tile->outputs; k++)
            sum -= share_at(tile, k, i) * log_probability_at(tile, by, k, i);
        vf_store(out + i, sum / by.total);
    }
}

static void cotangent_slope(const struct plg_tile *tile, const float *output_slope,
                            const float *log_sigma_slope, const float *c, float *out)
{
    (void)log_sigma_slope;
    for (size_t i = 0; i < tile->count; i += LANES) {
        const vf inverse = 1 / normalise(tile, i).total;
        vf mean = {0};
        for (size_t k = 0; k < tile->outputs; k++)
            mean += share_at(tile, k, i) * inverse * vf_load(output_slope + k * PLG_TILE + i);
        for (size_t k = 0; k < tile->outputs; k++)
            vf_store(out + k * PLG_TILE + i, vf_load(c + i) * share_at(tile, k, i) * inverse *
                                                 (mean - vf_load(output_slope + k * PLG_TILE + i)));
    }
}

const struct plg_head PLG_ISA_NAME(plg_softmax_head) = {
    act, act_greedily, log_probability, cotangent, kl, entropy, cotangent_slope};
