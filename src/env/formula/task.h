/* A task that a .task file states. */
#ifndef PLG_ENV_FORMULA_TASK_H
#define PLG_ENV_FORMULA_TASK_H

#include "env/env.h"
#include "formula/compile.h"

enum { PLG_TASK_MAX_STATES = 48, PLG_TASK_MAX_ACTIONS = 16, PLG_TASK_MAX_DRAWS = 128 };
enum { PLG_TASK_MAX_OBSERVATIONS = 128 };

/* The data of its plg_env. A program's input rows are the states, the actions, and then the noise.
 */
struct plg_formula_task {
    const struct plg_formula *formula;
    struct plg_program reset; /* gives the states, and the observations */
    struct plg_program step;  /* gives the same, and then the reward and the ending */
    struct plg_program draw;  /* gives, for each shape, whether it is drawn, and its operands */
    size_t shape_count;
    struct plg_task_shape {
        enum plg_operation operation;
        enum plg_role role;
    } shapes[PLG_MAX_SHAPES];
    double step_time;
    struct plg_action_range action_ranges[PLG_TASK_MAX_ACTIONS];
};

enum { PLG_OUTPUTS_OF_A_SHAPE = 1 + PLG_MAX_OPERANDS };

extern const struct plg_dialect plg_task_dialect;
extern const struct plg_task_type plg_task_formula;
plg_draw_function plg_draw_formula_task;
/* Takes env->legend from the file's declarations, once they have compiled. */
void plg_task_fill_legend(struct plg_compiler *compiler, struct plg_env *env,
                          struct plg_arena *arena);

#endif
