#include "fuzz/samples.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_samples("input", data, size);
}
