#include "probe/probe.h"

#include "probe/accuracy.h"

const struct plg_probe *const plg_probes[] = {
    &plg_probe_sampled_accuracy,
    NULL,
};
