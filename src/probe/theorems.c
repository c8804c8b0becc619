#include "probe/theorem.h"

const struct plg_theorem *const plg_theorems[] = {
#define PLG_THEOREM(name) &plg_theorem_##name,
#include "probe/theorems.def"
#undef PLG_THEOREM
    NULL,
};

void plg_theorems_list(const struct plg_solver *solver, struct plg_text *out)
{
    const size_t start = out->length;
    for (const struct plg_theorem *const *theorem = plg_theorems; *theorem; theorem++)
        if ((*theorem)->suits(solver))
            plg_text_add(out, "%s%s", out->length > start ? ", " : "", (*theorem)->name);
}

enum plg_status plg_theorem_find(const struct plg_solver *solver, const char *name,
                                 const struct plg_theorem **theorem, struct plg_error *error)
{
    const struct plg_theorem *unsuited = NULL;
    for (const struct plg_theorem *const *row = plg_theorems; *row; row++) {
        if (name && !plg_name_equals(name, (*row)->name))
            continue;
        *theorem = *row;
        if ((*row)->suits(solver))
            return PLG_OK;
        unsuited = *row;
    }
    struct plg_text names = {0};
    plg_theorems_list(solver, &names);
    const char *algorithm = solver->algorithm->name;
    if (names.length == 0)
        plg_error_set(error, PLG_INVALID, "no theorem here is about %s", algorithm);
    else if (unsuited)
        plg_error_set(error, PLG_INVALID, "%s does not cover this run of %s; for it there are %s",
                      unsuited->title, algorithm, names.data);
    else
        plg_error_set(error, PLG_INVALID, "there is no theorem '%s'; for this run there are %s",
                      name, names.data);
    plg_text_free(&names);
    return PLG_INVALID;
}
