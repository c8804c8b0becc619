/* What the commands that train many seeds share. Their call->data begins with a contest. */
#ifndef PLG_SHELL_CONTEST_H
#define PLG_SHELL_CONTEST_H

#include "lab/crew.h"
#include "shell/command.h"

struct plg_contest {
    struct plg_plan *base;     /* the current run's */
    struct plg_config options; /* see plg_group_options */
    struct plg_roster roster;
    struct plg_group *group;
    struct plg_crew *crew;
};

/* Takes the options from the words. By default the seeds start `offset` past the run's own. */
enum plg_status plg_contest_begin(struct plg_call *call, uint32_t offset, struct plg_error *error);
/* For labour, once the roster is complete. */
enum plg_status plg_contest_make_group(struct plg_call *call, const struct plg_work *work,
                                       struct plg_error *error);
/* Trains the group, and goes on with `then`, even if it was stopped or a seed failed. */
enum plg_status plg_contest_train(struct plg_call *call, plg_stage *then, struct plg_error *error);
/* A stage: trains the group in view of the user, keeps it in the lab and reports on it. */
enum plg_status plg_contest_hold(struct plg_call *call, struct plg_error *error);
void plg_contest_release(struct plg_call *call);

void plg_offer_group_options(struct plg_completer *completer);

/* groups.c */

/* A NULL `id` means the group that the panes show. */
enum plg_status plg_call_find_group(const struct plg_call *call, const char *id,
                                    struct plg_group **group, struct plg_error *error);

/* standings.c */

/* The group's description, its "rows" and, for a sweep, "best". False if memory ran out. */
bool plg_put_group(json_t *object, const struct plg_group *group);
/* Makes that the call's result, with a table for people. */
enum plg_status plg_call_report_group(struct plg_call *call, const struct plg_group *group,
                                      struct plg_error *error);

#endif
