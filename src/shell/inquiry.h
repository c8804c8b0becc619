/* What truth, bound and theory share. Their call->data begins with a plg_inquiry. */
#ifndef PLG_SHELL_INQUIRY_H
#define PLG_SHELL_INQUIRY_H

#include "pg/update.h"
#include "shell/command.h"

struct plg_inquiry {
    bool as_made; /* the subject has the settings that made the update, not those for the next */
    /* Fills in the result, about the run as it stood at the update. */
    enum plg_status (*answer)(struct plg_call *call, const struct plg_subject *subject,
                              const struct plg_work *work, struct plg_error *error);
    plg_call_phase *then; /* may be NULL */
};

/* Answers on the pool, about call->update. */
enum plg_status plg_call_inquire(struct plg_call *call);

#endif
