/* Marking an answer. A shell of its own plays the homework up to the question, types the answer and
 * asks for the check, as a student would. So no answer can affect another. Private to src/shell. */
#ifndef PLG_SHELL_MARKER_H
#define PLG_SHELL_MARKER_H

#include "shell/submission.h"

struct plg_homework {
    const char *lesson; /* a word for `lesson` */
    double seconds;     /* the most that one answer may take */
    const struct plg_pool_hooks *hooks;
    size_t questions, screens[PLG_MAX_QUESTIONS]; /* from plg_homework_survey() */
};

/* Both are for a job on the pool. This plays the lesson through, and finds its exercises. */
enum plg_status plg_homework_survey(struct plg_homework *homework, const struct plg_work *work,
                                    struct plg_error *error);
/* A miss is a failure, with its reason. `question` counts from 0. */
enum plg_status plg_homework_mark(const struct plg_homework *homework, size_t question,
                                  const struct plg_answer *answer, const struct plg_work *work,
                                  struct plg_error *error);

#endif
