/* theta=FILE.npy. The file's numbers become the setting's value, so that a workspace, a script or a
 * job has them without the file. */
#ifndef PLG_RUN_START_FILE_H
#define PLG_RUN_START_FILE_H

#include "run/plan.h"

#define PLG_KEY_OF_START "theta"

/* The file that these settings name as the start, or NULL. */
const char *plg_start_file(const struct plg_config *set);

/* Reads it into the plan's typed settings. The plan must be resolved, and must be again after. */
enum plg_status plg_start_file_read(const char *path, struct plg_plan *plan,
                                    struct plg_error *error);

#endif
