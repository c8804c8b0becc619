/* The loss φ(z) of a linear model at the margin z = a·w, for the label y. */
#ifndef PLG_PROBLEM_LOSS_H
#define PLG_PROBLEM_LOSS_H

#include <math.h>

enum plg_loss_kind { PLG_LOSS_LOGISTIC, PLG_LOSS_SQUARE, PLG_LOSS_HUBER };

struct plg_loss {
    enum plg_loss_kind kind;
    double C;     /* multiplies it */
    double delta; /* where Huber's loss turns from a square to a line */
};

/* p = φ'(z) and h = φ''(z). φ itself is C (part + log(1 + odds)), kept apart so that a sum over
 * samples needs few logarithms. */
struct plg_loss_point {
    double p, h, part, odds;
};

static inline struct plg_loss_point plg_loss_at(const struct plg_loss *loss, double z, double y)
{
    const double C = loss->C, r = z - y;
    if (loss->kind == PLG_LOSS_LOGISTIC) {
        const double margin = y * z, odds = exp(-fabs(margin)), share = 1 / (1 + odds);
        /* Arithmetic in place of a branch, which would be mispredicted on every wrong sample. */
        const double wrong = 0.5 - copysign(0.5, margin);
        return (struct plg_loss_point){-C * y * share * (wrong + (1 - wrong) * odds),
                                       C * odds * share * share, -wrong * margin, odds};
    }
    if (loss->kind == PLG_LOSS_SQUARE || fabs(r) <= loss->delta)
        return (struct plg_loss_point){C * r, C, r * r / 2, 0};
    return (struct plg_loss_point){C * copysign(loss->delta, r), 0,
                                   loss->delta * (fabs(r) - loss->delta / 2), 0};
}

static inline double plg_loss_value(const struct plg_loss *loss, struct plg_loss_point point)
{
    return loss->C * (point.part + log1p(point.odds));
}

static inline double plg_loss_max_curvature(const struct plg_loss *loss)
{
    return loss->kind == PLG_LOSS_LOGISTIC ? loss->C / 4 : loss->C;
}

#endif
