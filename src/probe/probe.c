#include "probe/probe.h"

#include "probe/accuracy.h"
#include "probe/inside.h"
#include "probe/noise.h"
#include "probe/optimum.h"
#include "probe/truth.h"

const struct plg_probe *const plg_probes[] = {
    &plg_probe_sampled_accuracy,
    &plg_probe_exact_accuracy,
    &plg_probe_value,
    &plg_probe_domination,
    &plg_probe_stationarity,
    &plg_probe_optimum,
    &plg_probe_noise,
    &plg_probe_sources,
    &plg_probe_spectrum,
    NULL,
};
