#include "base/isa.h"

#include <stdlib.h>

#include "base/text.h"

const char *plg_isa_name(enum plg_isa isa)
{
    static const char *const names[] = {"baseline", "avx2", "avx512"};
    return names[isa];
}

static enum plg_isa best_supported(void)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        return PLG_ISA_AVX512;
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return PLG_ISA_AVX2;
#endif
    return PLG_ISA_BASELINE;
}

enum plg_isa plg_isa(void)
{
    const enum plg_isa best = best_supported();
    const char *asked = getenv("POLGRAD_ISA");
    for (enum plg_isa isa = PLG_ISA_BASELINE; asked && isa < best; isa++)
        if (plg_name_equals(asked, plg_isa_name(isa)))
            return isa;
    return best;
}
