#include "base/lanes.h"
#include "base/noise.h"
#include "support/support.h"

#include <Random123/threefry.h>

Test(lanes, elementary_functions_keep_their_stated_errors)
{
    double tanh_error = 0, exp_error = 0, log_error = 0, angle_error = 0, wrap_error = 0;
    for (int i = -200000; i <= 200000; i++) {
        const float unit = (float)i / 200000, x = 12 * unit, power = 87 * unit;
        const float angle = 1000 * unit * unit * unit, positive = expf(power * unit * unit);
        const struct vf_angle both = vf_sincos(vf_all(angle));
        tanh_error = fmax(tanh_error, fabs(vf_tanh(vf_all(x))[1] - tanh((double)x)));
        exp_error = fmax(exp_error, fabs(vf_exp(vf_all(power))[1] / exp((double)power) - 1));
        log_error = fmax(log_error, fabs(vf_log(vf_all(positive))[1] - log((double)positive)) /
                                        fmax(1, fabs(log((double)positive))));
        angle_error = fmax(angle_error, fmax(fabs(both.sin[1] - sin((double)angle)),
                                             fabs(both.cos[1] - cos((double)angle))));
        wrap_error =
            fmax(wrap_error, fabs(remainder((double)vf_wrap(vf_all(angle))[1] - angle, 2 * M_PI)));
    }
    cr_expect_lt(tanh_error, 1e-6);
    cr_expect_lt(exp_error, 4e-7);
    cr_expect_lt(log_error, 3e-7);
    cr_expect_lt(angle_error, 3e-7);
    cr_expect_lt(wrap_error, 3e-7);
}

Test(lanes, extremes_saturate_and_nan_comes_through)
{
    cr_expect_eq(vf_exp(vf_all(-1e30F))[0], 0);
    cr_expect(isinf(vf_exp(vf_all(1e30F))[0]));
    cr_expect_float_eq(vf_tanh(vf_all(INFINITY))[0], 1, 1e-6);
    cr_expect(isnan(vf_tanh(vf_all(NAN))[0]) && isnan(vf_exp(vf_all(NAN))[0]));
}

enum { DRAWS = 4096, ALL = PLG_NOISE_GROUP * DRAWS };

static void draw(enum plg_noise_kind kind, union plg_noise *out)
{
    uint32_t trajectories[DRAWS];
    for (uint32_t i = 0; i < DRAWS; i++)
        trajectories[i] = 3 * i;
    PLG_ISA_PICK(plg_noise_fill)
    ((struct plg_key){9, PLG_FOR_BATCH, 7, 1}, kind, 5, 6, trajectories, DRAWS, out, DRAWS);
}

Test(noise, lanes_match_scalar_threefry)
{
    static union plg_noise out[ALL];
    for (int isa = 0; test_next_isa(&isa);) {
        draw(PLG_NOISE_BITS, out);
        size_t wrong = 0;
        for (uint32_t i = 0; i < DRAWS; i++) {
            const threefry4x32_ctr_t words =
                threefry4x32_R(PLG_THREEFRY_ROUNDS, (threefry4x32_ctr_t){{3 * i, 5, 6, 0}},
                               (threefry4x32_key_t){{9, PLG_FOR_BATCH, 7, 1}});
            for (size_t k = 0; k < PLG_NOISE_GROUP; k++)
                wrong += out[k * DRAWS + i].bits != words.v[k];
        }
        cr_expect_eq(wrong, 0);
    }
}

Test(noise, has_the_moments_of_its_distribution)
{
    static union plg_noise normal[ALL], uniform[ALL];
    for (int isa = 0; test_next_isa(&isa);) {
        draw(PLG_NOISE_NORMAL, normal);
        draw(PLG_NOISE_UNIFORM, uniform);
        struct test_mean moments[6] = {0};
        for (size_t i = 0; i < ALL; i++) {
            const double z = normal[i].real, u = uniform[i].real;
            const double values[] = {z, z * z, pow(z, 4), z * normal[(i + DRAWS) % ALL].real,
                                     u, u * u};
            for (size_t k = 0; k < 6; k++)
                test_mean_add(&moments[k], values[k]);
        }
        for (size_t k = 0; k < 6; k++)
            test_expect_mean(&moments[k], (const double[]){0, 1, 3, 0, 0.5, 1.0 / 3}[k], 0,
                             "moment");
    }
}

Test(noise, a_stream_gives_the_same_words_in_bulk)
{
    for (int isa = 0; test_next_isa(&isa);) {
        struct plg_stream singly = plg_stream_open((struct plg_key){.seed = 5, .part = 2}, 9);
        struct plg_stream in_bulk = singly;
        uint32_t words[150];
        for (size_t count = 0; count < PLG_COUNT_OF(words); count++) {
            PLG_ISA_PICK(plg_stream_fill)(&in_bulk, count, words);
            for (size_t i = 0; i < count; i++)
                cr_assert_eq(words[i], plg_stream_bits(&singly));
        }
    }
}
