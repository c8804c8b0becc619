/* The names that a .task file gives to its states, observations and actions. */
#include <stdio.h>
#include <string.h>

#include "env/formula/task.h"

/* A state or an action has a name, and an observation goes by its formula. */
static const char *name_of(const struct plg_formula *formula, const struct plg_line *line,
                           struct plg_arena *arena)
{
    static const char KEYWORD[] = "observe ";
    if (line->kind != PLG_LINE_OBSERVE)
        return line->name;
    struct plg_text text = {0};
    plg_line_spell(formula, line, &text);
    const char *spelt = plg_text_string(&text);
    const size_t skipped = strncmp(spelt, KEYWORD, strlen(KEYWORD)) == 0 ? strlen(KEYWORD) : 0;
    const char *name = plg_arena_string(arena, spelt + skipped);
    plg_text_free(&text);
    return name;
}

/* Gives NULL if there is no line of that kind. */
static const char *const *names_of(const struct plg_formula *formula, enum plg_line_kind kind,
                                   struct plg_arena *arena)
{
    const char **names = PLG_NEW(arena, const char *, formula->line_count);
    size_t count = 0;
    for (const struct plg_line *line = formula->lines; names && line; line = line->next)
        if (line->kind == kind)
            names[count++] = name_of(formula, line, arena);
    return count > 0 ? names : NULL;
}

/* A choice goes by its value. */
static const char *const *choices_of(struct plg_compiler *compiler, size_t count,
                                     struct plg_arena *arena)
{
    const char **names = PLG_NEW(arena, const char *, count);
    const struct plg_line *line = compiler->formula->lines;
    while (line->kind != PLG_LINE_ACTION)
        line = line->next;
    size_t k = 0;
    for (const struct plg_node *node = line->value; names && node; node = node->next) {
        char name[32];
        double value = 0;
        plg_is_constant(compiler, plg_compile(compiler, node), &value);
        snprintf(name, sizeof name, "%g", value);
        names[k++] = plg_arena_string(arena, name);
    }
    return names;
}

void plg_task_fill_legend(struct plg_compiler *compiler, struct plg_env *env,
                          struct plg_arena *arena)
{
    const char *const *states = names_of(compiler->formula, PLG_LINE_STATE, arena);
    const char *const *observed = names_of(compiler->formula, PLG_LINE_OBSERVE, arena);
    env->legend.observations = observed ? observed : states;
    env->legend.states = observed ? states : NULL;
    env->legend.actions = env->actions ? choices_of(compiler, env->actions, arena)
                                       : names_of(compiler->formula, PLG_LINE_ACTION, arena);
}
