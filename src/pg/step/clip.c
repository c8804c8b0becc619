#include "pg/step/clip.h"

#include "base/lanes.h"

void PLG_ISA_NAME(plg_clip)(struct plg_clip *clip, float *c)
{
    vi clipped_steps = {0}, outside_steps = {0};
    for (size_t i = 0; i < clip->count; i += LANES) {
        const vf change = vf_load(c + i) - vf_load(clip->old_log_probability + i);
        const vf ratio = vf_exp(vf_first(change, clip->count - i));
        const vf advantage = vf_load(clip->advantage + i);
        const vi clipped = vf_select((vi)advantage < 0, 1 - ratio, ratio - 1) > clip->epsilon;
        vf_store(c + i, vf_select(clipped, vf_all(0), ratio * advantage));
        clipped_steps -= clipped;
        outside_steps -= vf_abs(ratio - 1) > clip->epsilon;
    }
    for (size_t lane = 0; lane < LANES; lane++) {
        clip->clipped += (size_t)clipped_steps[lane];
        clip->outside += (size_t)outside_steps[lane];
    }
}
