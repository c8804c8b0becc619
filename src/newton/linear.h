/* Solves H x = b for a curvature H: by Cholesky where H is small, or by conjugate gradients, which
 * never form it. */
#ifndef PLG_NEWTON_LINEAR_H
#define PLG_NEWTON_LINEAR_H

#include "linalg/cg.h"
#include "linalg/semidefinite.h"
#include "linalg/wide_system.h"
#include "problem/sum.h"

enum plg_linear_method { PLG_LINEAR_AUTO, PLG_LINEAR_DIRECT, PLG_LINEAR_CG };

/* A factorisation cannot be interrupted, and at this size takes about a second. */
enum { PLG_LINEAR_MAX_DIRECT = 4000 };
enum { PLG_LINEAR_AUTO_MAX_DIRECT = 1000 };

struct plg_linear {
    bool direct;
    struct plg_curvature H;
    struct plg_semidefinite system;
    struct plg_wide_system wide; /* after plg_linear_widen() */
    struct plg_wide *wide_x;
    bool thorough; /* it turns to that even where H seems just singular */
    bool is_wide;  /* this H needed it */
    size_t rank;
    double *block;
    double *diagonal, *scratch[PLG_CG_VECTORS];
    size_t rounds; /* of conjugate gradients in the last solve; each reads the data once */
};

/* The caller checks the arena. */
void plg_linear_init(struct plg_linear *linear, enum plg_linear_method method, size_t d,
                     struct plg_arena *arena);

/* Lets a direct solve of a linear model turn to wide numbers where doubles would lose a direction.
 */
void plg_linear_widen(struct plg_linear *linear, const struct plg_problem *problem,
                      struct plg_arena *arena);

/* H must outlive the solves that follow. */
enum plg_status plg_linear_prepare(struct plg_linear *linear, struct plg_curvature H,
                                   const struct plg_work *work, struct plg_error *error);

/* Conjugate gradients stop once the residual has fallen by the factor `tolerance`. */
enum plg_status plg_linear_solve(struct plg_linear *linear, const double *b, double tolerance,
                                 double *x, const struct plg_work *work, struct plg_error *error);

/* Searches from w, where `objective` was evaluated, along −direction for a point where f is lower,
 * starting with the step `length`. Leaves w and `objective` there. */
struct plg_search {
    double length;
    size_t retries; /* evaluations beyond the first */
};
enum plg_status plg_search_line(struct plg_sum *objective, const double *direction, double *w,
                                struct plg_search *search, const struct plg_work *work,
                                struct plg_error *error);

/* The share for plg_sum_stiffen() after a search kept `length` of a Newton step. */
double plg_search_stiffness(const struct plg_problem *problem, double share, double length);

#endif
