/* Waiting for commands in batch, and what --keep-going adds so that another program can hold a
 * conversation over pipes. */
#ifndef PLG_CONVERSATION_H
#define PLG_CONVERSATION_H

#include <stdio.h>

#include "shell/shell.h"

/* Comes before the rest. False, with errno, if it fails. */
bool plg_conversation_listen(void);
/* Whether SIGINT has stopped a command. The program should then end, by raising it again. */
bool plg_conversation_interrupted(void);

/* Gives the stream for replies. What a plug-in prints then goes to stderr, where it cannot spoil
 * one. NULL, with errno, if it fails. */
FILE *plg_conversation_open(void);
void plg_conversation_wake(void *context); /* the pool's job_ended hook */

/* As plg_shell_drain(), but SIGINT stops the commands. In a conversation so does SIGUSR1, and the
 * program ends if its reader does. */
void plg_conversation_drain(struct plg_shell *shell);
/* Runs a line of the form {"commands": TEXT} up to its first failure, and then writes
 * {"done": true}. */
void plg_conversation_answer(struct plg_shell *shell, const char *request);

#endif
