/*
 * Kernels chosen at run time. A file named *.simd.c is compiled once per instruction set, and KERNEL(f)
 * names that build's copy of f. A header declares the copies with DECLARE_KERNEL; callers use DISPATCH(f).
 */
#pragma once

#ifndef ISA
#define ISA portable
#endif

#define KERNEL_JOIN(name, isa) name##_##isa
#define KERNEL_NAME(name, isa) KERNEL_JOIN(name, isa)
#define KERNEL(name) KERNEL_NAME(name, ISA)

#if defined(__x86_64__) && !defined(PORTABLE_ONLY)
#define HAS_AVX2 \
    (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2"))
/* Every processor with AVX-512BW has the F, CD, DQ and VL parts too. */
#define HAS_AVX512 __builtin_cpu_supports("avx512bw")
#define DISPATCH(name) (HAS_AVX512 ? name##_avx512 : HAS_AVX2 ? name##_avx2 : name##_portable)
#else
#define DISPATCH(name) name##_portable
#endif

#define DECLARE_KERNEL(type, name, ...) \
    type name##_portable(__VA_ARGS__);  \
    type name##_avx2(__VA_ARGS__);      \
    type name##_avx512(__VA_ARGS__)

#define ALWAYS_INLINE static inline __attribute__((always_inline))
