#include "pg/online/trace.h"

#include "base/vector.h"

/* What has faded further is below the rounding of anything that it could be added to. */
static const double NEGLIGIBLE = 1e-17;

struct plg_trace plg_trace_alloc(size_t size, size_t width, struct plg_arena *arena)
{
    return (struct plg_trace){.width = width,
                              .z = PLG_NEW(arena, double, size),
                              .fade = PLG_NEW(arena, double, size / width),
                              .windows = PLG_NEW(arena, size_t, size / width)};
}

void plg_trace_decay(struct plg_trace *trace, double factor)
{
    size_t kept = 0;
    for (size_t i = 0; i < trace->count; i++) {
        const size_t window = trace->windows[i];
        double *z = trace->z + window * trace->width;
        trace->fade[window] *= factor;
        if (trace->fade[window] < NEGLIGIBLE) {
            trace->fade[window] = 0;
            plg_zero(trace->width, z);
        } else {
            for (size_t k = 0; k < trace->width; k++)
                z[k] *= factor;
            trace->windows[kept++] = window;
        }
    }
    trace->count = kept;
}

void plg_trace_open(struct plg_trace *trace, size_t first)
{
    const size_t window = first / trace->width;
    if (trace->fade[window] == 0)
        trace->windows[trace->count++] = window;
    trace->fade[window] = 1;
}

void plg_trace_add_to(const struct plg_trace *trace, double factor, double *x)
{
    enum { NARROW = 16 }; /* too few numbers to repay a call of BLAS */
    for (size_t i = 0; i < trace->count; i++) {
        const size_t first = trace->windows[i] * trace->width;
        if (trace->width > NARROW)
            plg_axpy(trace->width, factor, trace->z + first, x + first);
        else
            for (size_t k = first; k < first + trace->width; k++)
                x[k] += factor * trace->z[k];
    }
}
