/* What `bound` and `theory` share: naming a theorem, and giving its figures as JSON and as text. */
#ifndef PLG_SHELL_THEOREMS_H
#define PLG_SHELL_THEOREMS_H

#include "probe/theorem.h"
#include "shell/render.h"

void plg_offer_theorems(struct plg_completer *completer);

/* Each adds an array of objects to the result. */
void plg_put_constants(struct plg_call *call, const char *key,
                       const struct plg_theory_table *table);
void plg_put_prescribed(struct plg_call *call, const char *key,
                        const struct plg_theory_table *table);
/* Each prints such an array as a table. */
void plg_render_constants(const struct plg_call *call, const char *key);
void plg_render_prescribed(const struct plg_call *call, const char *key);
/* The constants run on in lines, grouped by their labels, without their meanings. */
void plg_render_constants_briefly(const struct plg_call *call, const char *key);
/* For a column of numbers that doubles hold. */
void plg_spell_plain_figure(const struct plg_text_cell *cell, struct plg_text *out);

/* Four significant digits, at any size; a dash for NaN. A count below a million is given in full.
 */
struct plg_digits plg_spell_figure(long double value);
/* The number that a row of those arrays holds under `key`, even if no double can. */
long double plg_get_figure(const json_t *row, const char *key);

/* Puts "applies": false and the reason in the result, and says so. */
void plg_call_decline(struct plg_call *call, const struct plg_theorem *theorem, const char *reason);
/* Says which other theorems suit the solver, if any do. */
void plg_call_say_theorems(struct plg_call *call, const struct plg_solver *solver);

#endif
