/* Problems and solvers from text, for the tests of the Newton family. */
#ifndef PLG_TESTS_NEWTON_FIXTURE_H
#define PLG_TESTS_NEWTON_FIXTURE_H

#include <criterion/criterion.h>

#include "newton/method.h"

/* `text`, unless it is NULL, is the content of the file `path`. */
enum plg_status try_task(const char *type, const char *path, const char *text, const char *options,
                         struct plg_task **task, struct plg_error *error);
struct plg_task *open_task(const char *type, const char *options);

enum plg_status try_solver(struct plg_task *task, const char *algorithm, const char *settings,
                           struct plg_newton **solver, struct plg_error *error);
struct plg_newton *open_solver(struct plg_task *task, const char *algorithm, const char *settings);
void close_solver(struct plg_newton *solver);

void update(struct plg_newton *solver);
double metric(const struct plg_newton *solver, const char *name);
/* Updates until the score is at most `target` or the passes are spent; returns the score. */
double run_to(struct plg_newton *solver, double target, double passes);

#endif
