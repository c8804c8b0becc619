/* Writing a theorem: one `struct plg_theorem` beside its code, named in probe/theorems.def.
 * `bound NAME` holds it against a run, `theory NAME` gives what it prescribes, and the `bound` pane
 * draws it. run/bound.c calls its functions in the order in which they stand here.
 *
 * Any of them fails with PLG_DIVERGED to say that the theorem does not apply. The message then
 * finishes the sentence "It does not apply: …", with no full stop. */
#ifndef PLG_PROBE_THEOREM_H
#define PLG_PROBE_THEOREM_H

#include "pg/update.h"
#include "probe/theory_table.h"

enum { PLG_MAX_TERMS = 5 };

/* What a theorem finds about one run. */
struct plg_finding {
    const struct plg_theorem *theorem;
    const struct plg_subject *subject; /* the run at the last update that counts */
    struct plg_arena *arena;
    void *own;        /* the theorem's `size` bytes, zeroed */
    uint32_t updates; /* K; the theorem may lower it, if it covers only the first ones */
    size_t seeds;     /* how many paths are observed; above 1, the left side is their mean */
    bool bounding;    /* it is for `bound`, and not for `theory` */
    bool rounded;     /* some update of the run was replayed to other last bits */

    /* The theorem fills these in: */
    struct plg_theory_table constants, settings;
    double floor;   /* the part of the bound that no setting removes; 0 at first */
    double ceiling; /* what the left side can never pass, theorem or not; infinite at first */
    char note[320]; /* whole sentences for the reader; may stay empty */
};

/* Both start as NaN. */
struct plg_observation {
    double left;   /* the quantity that the theorem bounds, after so many updates */
    double latest; /* if that is a mean over the iterates, its value at the latest one alone */
};

/* The mean of a quantity over the iterates before this one, which is NaN at update 0. `sum` keeps
 * their sum from call to call, and starts again with each seed. */
static inline double plg_mean_before(double *sum, uint32_t update, double latest)
{
    const double before = update > 0 ? *sum : 0;
    *sum = before + latest;
    return update > 0 ? before / update : __builtin_nan("");
}

/* The right side is a sum of these. */
struct plg_term {
    const char *name, *formula, *meaning;
};

struct plg_theorem {
    const char *name;   /* as it is typed, such as "4.6" */
    const char *title;  /* such as "Theorem 4.6 of Liu et al." */
    const char *left;   /* such as "J* − mean J" */
    const char *latest; /* such as "J* − J"; NULL unless the left side is a mean over iterates */
    struct plg_term terms[PLG_MAX_TERMS];
    bool any_settings; /* it holds even if the settings change along the run */
    size_t size;
    const void *data; /* for theorems that share their functions */

    /* Whether to offer it for this solver. It is never called for a solver that it does not suit.
     */
    bool (*suits)(const struct plg_solver *solver);
    /* Whether the left side is an expectation, and so needs more seeds. NULL means never. */
    bool (*in_expectation)(const struct plg_solver *solver);

    /* Checks the task and the model, and reserves memory from the arena. */
    enum plg_status (*start)(struct plg_finding *finding, const struct plg_work *work,
                             struct plg_error *error);
    /* For `bound` alone: checks the run's settings against the assumptions. May be NULL. */
    enum plg_status (*check)(struct plg_finding *finding, struct plg_error *error);
    /* Takes in a solver at each update from 0 to K, and then the same for each further seed. */
    enum plg_status (*observe)(struct plg_finding *finding, const struct plg_solver *solver,
                               struct plg_observation *observation, const struct plg_work *work,
                               struct plg_error *error);

    /* For `bound`: lists the constants, and checks what needs them, such as the step size. */
    enum plg_status (*conclude)(struct plg_finding *finding, struct plg_error *error);
    /* After that: the terms of the right side after k updates. Where one is not finite, the theorem
     * says nothing about that update. */
    void (*right)(const struct plg_finding *finding, uint32_t k, double terms[PLG_MAX_TERMS]);

    /* For `theory`, in place of those two: lists the constants, and the settings that bring the
     * left side within `eps` of the floor. NULL if it prescribes nothing. */
    enum plg_status (*prescribe)(struct plg_finding *finding, double eps,
                                 const struct plg_work *work, struct plg_error *error);
};

#define PLG_THEOREM(name) extern const struct plg_theorem plg_theorem_##name;
#include "probe/theorems.def"
#undef PLG_THEOREM
extern const struct plg_theorem *const plg_theorems[]; /* ends with NULL */

/* The theorem of that name, which must suit the solver. With no name, the first that suits it. */
enum plg_status plg_theorem_find(const struct plg_solver *solver, const char *name,
                                 const struct plg_theorem **theorem, struct plg_error *error);
/* Adds the names of those that suit it, with commas between. */
void plg_theorems_list(const struct plg_solver *solver, struct plg_text *out);

#endif
