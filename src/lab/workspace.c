#include "lab/workspace.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

#include "base/array.h"
#include "lab/store.h"

enum plg_status plg_workspace_capture(const struct plg_lab *lab, struct plg_workspace *workspace,
                                      struct plg_error *error)
{
    workspace->current = lab->current->id;
    workspace->last_id = lab->last_id;
    plg_config_merge(&workspace->view, &lab->view);
    for (size_t i = 0; i < lab->run_count; i++) {
        if (!PLG_RESERVE(workspace->runs, workspace->run_count))
            return PLG_NO_MEMORY(error);
        workspace->runs[workspace->run_count++] = plg_run_retain(lab->runs[i]);
    }
    return workspace->view.failed ? PLG_NO_MEMORY(error) : PLG_OK;
}

void plg_workspace_install(struct plg_workspace *workspace, struct plg_lab *lab)
{
    const struct plg_workspace old = {.runs = lab->runs,
                                      .run_count = lab->run_count,
                                      .current = lab->current ? lab->current->id : 0,
                                      .last_id = lab->last_id,
                                      .view = lab->view};
    plg_lab_demand(lab, NULL, 0);
    lab->runs = workspace->runs;
    lab->run_count = workspace->run_count;
    lab->last_id = workspace->last_id;
    lab->view = workspace->view;
    lab->edits++;
    plg_lab_use(lab, plg_lab_run(lab, workspace->current));
    *workspace = old;
}

void plg_workspace_free(struct plg_workspace *workspace)
{
    for (size_t i = 0; i < workspace->run_count; i++)
        plg_run_release(workspace->runs[i]);
    free(workspace->runs);
    plg_config_free(&workspace->view);
    *workspace = (struct plg_workspace){0};
}

enum plg_status plg_workspace_recognise(const char *path, struct plg_error *error)
{
    enum { APPLICATION_ID = 68, HEADER_BYTES = 72 };
    struct stat about;
    if (stat(path, &about) == 0 && !S_ISREG(about.st_mode))
        return PLG_FAIL(error, PLG_IO, "it is not a regular file");
    FILE *file = fopen(path, "rb");
    if (!file)
        return PLG_FAIL(error, PLG_IO, "%s", strerror(errno));
    unsigned char header[HEADER_BYTES] = {0};
    const size_t size = fread(header, 1, sizeof header, file);
    fclose(file);
    uint32_t magic = 0;
    for (size_t i = APPLICATION_ID; i < HEADER_BYTES; i++)
        magic = magic << 8 | header[i];
    if (memcmp(header, "SQLite format 3", 16) != 0 || magic != PLG_WORKSPACE_MAGIC)
        return PLG_FAIL(error, PLG_INVALID, size ? "it is not a polgrad workspace" : "it is empty");
    return PLG_OK;
}
