#include "probe/probe.h"

const struct plg_probe *const plg_probes[] = {
    NULL,
};
