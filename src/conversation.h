/* What --keep-going adds to batch, so that another program can hold a conversation over pipes. */
#ifndef PLG_CONVERSATION_H
#define PLG_CONVERSATION_H

#include <stdio.h>

#include "shell/shell.h"

/* Gives the stream for replies. What a plug-in prints then goes to stderr, where it cannot spoil
 * one. NULL, with errno, if it fails. */
FILE *plg_conversation_open(void);
void plg_conversation_wake(void *context); /* the pool's job_ended hook */

/* As plg_shell_drain(), but SIGUSR1 stops the commands, and the program ends if its reader does. */
void plg_conversation_drain(struct plg_shell *shell);
/* Runs a line of the form {"commands": TEXT} up to its first failure, and then writes
 * {"done": true}. */
void plg_conversation_answer(struct plg_shell *shell, const char *request);

#endif
