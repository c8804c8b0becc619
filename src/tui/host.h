/* Making do on a machine that lacks the user's locale, or a description of the terminal. The
 * environment is left as it was found, so that Python and plug-ins get the user's own. */
#ifndef PLG_TUI_HOST_H
#define PLG_TUI_HOST_H

/* Sets LC_CTYPE alone, since another locale's numbers could have decimal commas. Call it before
 * any thread starts. */
void plg_host_set_locale(void);

/* Between these two, ncurses and Readline also find the portable folder's terminal descriptions.
 * No job may be running. */
void plg_host_lend_terminfo(void);
void plg_host_withdraw_terminfo(void);

#endif
