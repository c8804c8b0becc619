/* The rules of an exercise, and the commands that check it. Private to src/shell.
 *
 * A line that waits at an exercise holds it as a config. The keys are the options of `exercise`,
 * and "words", "limits" and "claim". The last two are words for `expect`: the limits are the
 * conditions on settings that the student chooses, and the claim is the rest. */
#ifndef PLG_SHELL_EXERCISE_H
#define PLG_SHELL_EXERCISE_H

#include "shell/session.h"

static inline bool plg_waits_at_exercise(const struct plg_active_line *active)
{
    return active && active->exercise.count > 0;
}

/* Whether its change= names this setting or formula. */
bool plg_exercise_lists(const struct plg_config *exercise, const char *name);

/* Whether the student may set this setting, or "algo", at the exercise where this line waits. */
bool plg_exercise_permits(const struct plg_active_line *waiting, const char *name);

/* Fails, with the reason, if the current run breaks the rules of the exercise at which this line
 * waits. Otherwise adds the commands that check it, and begins the run that they need. */
enum plg_status plg_exercise_prepare(struct plg_active_line *waiting, struct plg_lab *lab,
                                     struct plg_text *commands, struct plg_error *error);

/* After a check that did not pass, undoes whatever it set, so that the student can try again. */
void plg_exercise_give_back(struct plg_active_line *waiting, struct plg_lab *lab);

void plg_exercise_say_miss(const struct plg_shell *shell, const struct plg_config *exercise,
                           const struct plg_error *reason);

#endif
