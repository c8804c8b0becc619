/* The one nonlinear equation inside a step of SAN, SANA or SNM.
 *
 * The step changes the slope s that it keeps for its sample by δ, which takes the sample's margin
 * to z − shift − qδ. Newton's method asks that s + δ be the slope there, to first order. */
#ifndef PLG_NEWTON_SLOPE_H
#define PLG_NEWTON_SLOPE_H

#include <stdbool.h>
#include <stdint.h>

#include "problem/loss.h"

struct plg_slope_equation {
    double y, z, shift, q, s;
};

/* Replaces δ by the exact root if the first-order model is badly wrong where δ lands. */
bool plg_slope_guard(const struct plg_loss *loss, struct plg_slope_equation e, double scale,
                     double *delta);

/* `guarded` counts corrections; if it is NULL, none is made. */
static inline double plg_slope_change(const struct plg_loss *loss, struct plg_slope_equation e,
                                      uint64_t *guarded)
{
    const struct plg_loss_point at = plg_loss_at(loss, e.z, e.y);
    double delta = (at.p - e.s - at.h * e.shift) / (1 + at.h * e.q);
    /* Over a move of m, the logistic curvature changes by a factor of at most exp(m). */
    const bool trusted = loss->kind == PLG_LOSS_SQUARE ||
                         (loss->kind == PLG_LOSS_LOGISTIC && fabs(e.shift + e.q * delta) < 0.5);
    if (guarded && !trusted)
        *guarded += plg_slope_guard(loss, e, fabs(at.p - e.s) + at.h * fabs(e.shift), &delta);
    return delta;
}

#endif
