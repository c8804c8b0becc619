#include "newton/slope.h"

bool plg_slope_guard(const struct plg_loss *loss, struct plg_slope_equation e, double scale,
                     double *delta)
{
    const double z = e.z - e.shift;
    struct plg_loss_point at = plg_loss_at(loss, z - e.q * *delta, e.y);
    double error = e.s + *delta - at.p;
    if (fabs(error) <= scale / 2 + 1e-14 * fabs(e.s))
        return false;
    /* The error rises with δ at a rate of at least 1, which brackets the root. */
    double low = fmin(*delta, *delta - error), high = fmax(*delta, *delta - error);
    double moved = 2 * (high - low);
    for (int round = 0; round < 100 && fabs(error) > 1e-3 * fabs(*delta); round++) {
        const double step = error / (1 + at.h * e.q), next = *delta - step;
        const bool useful = next >= low && next <= high && 2 * fabs(step) <= moved;
        moved = useful ? fabs(step) : (high - low) / 2;
        *delta = useful ? next : (low + high) / 2;
        at = plg_loss_at(loss, z - e.q * *delta, e.y);
        error = e.s + *delta - at.p;
        *(error > 0 ? &high : &low) = *delta;
    }
    return true;
}
