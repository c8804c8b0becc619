/* What `export` can write. A format is one row in shell/cmd/export.c. */
#ifndef PLG_SHELL_EXPORT_FORMAT_H
#define PLG_SHELL_EXPORT_FORMAT_H

#include <stdio.h>

#include "shell/command.h"

enum plg_export_lines { PLG_EXPORT_CURVES, PLG_EXPORT_SEEDS, PLG_EXPORT_ROWS };

/* call->data begins with these. */
struct plg_export_options {
    const char *run; /* or NULL */
    size_t group;    /* or 0 */
    enum plg_export_lines lines;
    const char *size; /* or NULL */
    bool columns, packed;
};

struct plg_export_format {
    const char *extension; /* without the dot */
    const char *summary;
    const char *(*describe)(const void *data); /* in place of the summary; may be NULL */
    const char *const *options;                /* the names of those that it heeds; may be NULL */
    /* On the shell's thread: reads call->words, which are those after the file name, and gathers
     * what it needs. */
    enum plg_status (*prepare)(struct plg_call *call, const struct plg_export_format *format,
                               void **data, struct plg_error *error);
    /* Both may be NULL. The first works on the pool; the second follows it on the shell's thread.
     */
    enum plg_status (*gather)(void *data, const struct plg_work *work, struct plg_error *error);
    void (*compose)(struct plg_call *call, void *data);
    /* On the pool. The file takes its name only if this succeeds. */
    enum plg_status (*write)(void *data, FILE *file, const struct plg_work *work,
                             struct plg_error *error);
    void (*release)(void *data); /* if `prepare` set any, whether or not it failed; may be NULL */
};

extern const struct plg_export_format plg_export_csv, plg_export_json, plg_export_npy,
    plg_export_policy, plg_export_script, plg_export_svg, plg_export_png, plg_export_pdf,
    plg_export_group_csv, plg_export_group_json, plg_export_markdown, plg_export_tex,
    plg_export_html;

/* The format of the last table, if the first word is `table`. */
const struct plg_export_format *plg_export_or_table(const struct plg_call *call,
                                                    const struct plg_export_format *format);

/* The format of a group in place of that of the histories, if the call's words ask for a group or
 * there is nothing else to write. */
const struct plg_export_format *plg_export_or_group(struct plg_call *call,
                                                    const struct plg_export_format *format);

/* Adds the commands that begin a run under this plan with this seed. `copies` names, by their
 * hashes, the files from which the script takes the task's inputs. */
enum plg_status plg_script_add_start(struct plg_text *out, const struct plg_plan *plan,
                                     const struct plg_config *copies, uint32_t seed,
                                     struct plg_error *error);

#endif
