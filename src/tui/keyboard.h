/* Bytes from the keyboard, never waited for long. */
#ifndef PLG_TUI_KEYBOARD_H
#define PLG_TUI_KEYBOARD_H

#include <stdio.h>

#include "view/view.h"

bool plg_keyboard_ready(int milliseconds);
bool plg_keyboard_ended(void); /* the terminal has gone */

/* For Readline, which asks only when a byte is waiting or a sequence is unfinished. If the rest
 * never comes, this makes up an end for it. */
int plg_keyboard_getc(FILE *stream);

/* Reads one key. False if it is none of those that a command can take. */
bool plg_keyboard_press(enum plg_press *press);

#endif
