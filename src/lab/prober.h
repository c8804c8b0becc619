/* The background job behind plg_lab_demand(). Private to src/lab. */
#ifndef PLG_LAB_PROBER_H
#define PLG_LAB_PROBER_H

#include "lab/lab.h"

struct plg_prober *plg_prober_alloc(void); /* NULL if memory ran out */
void plg_prober_free(struct plg_lab *lab);

#endif
