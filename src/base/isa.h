/* Run-time choice of instruction set.
 *
 * A file in `lane_sources` is compiled once for each set, and wraps what it exports in
 * PLG_ISA_NAME(). Other such files call their own set's copy by the same macro. Ordinary files
 * declare the copies with PLG_ISA_DECLARE() and pick one with PLG_ISA_PICK(). */
#ifndef PLG_BASE_ISA_H
#define PLG_BASE_ISA_H

/* Arrays that kernels read or write are padded to a multiple of the widest vector. */
enum { PLG_MAX_LANES = 16 };

enum plg_isa { PLG_ISA_BASELINE, PLG_ISA_AVX2, PLG_ISA_AVX512 };

/* The best that this processor has, or less if POLGRAD_ISA is "baseline" or "avx2". */
enum plg_isa plg_isa(void);
const char *plg_isa_name(enum plg_isa isa);

#ifndef PLG_ISA
#define PLG_ISA baseline
#endif
#define PLG_ISA_JOIN(name, isa) name##_##isa
#define PLG_ISA_EXPAND(name, isa) PLG_ISA_JOIN(name, isa)
#define PLG_ISA_NAME(name) PLG_ISA_EXPAND(name, PLG_ISA)

#ifdef __x86_64__
#define PLG_ISA_DECLARE(type, name) extern type name##_baseline, name##_avx2, name##_avx512
#define PLG_ISA_PICK(name)                        \
    (plg_isa() == PLG_ISA_AVX512 ? &name##_avx512 \
     : plg_isa() == PLG_ISA_AVX2 ? &name##_avx2   \
                                 : &name##_baseline)
#else
#define PLG_ISA_DECLARE(type, name) extern type name##_baseline
#define PLG_ISA_PICK(name) (&name##_baseline)
#endif

#endif
