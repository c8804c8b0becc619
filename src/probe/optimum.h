/* How far the iterate of a finite sum or a system is from its solution. */
#ifndef PLG_PROBE_OPTIMUM_H
#define PLG_PROBE_OPTIMUM_H

#include "probe/probe.h"

extern const struct plg_probe plg_probe_optimum;

#endif
