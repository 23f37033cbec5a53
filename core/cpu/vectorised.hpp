#pragma once

/// For a function whose plain loops the compiler can turn into vector instructions: it is compiled for the baseline,
/// AVX2 and AVX-512 with everything that it calls inlined, and the best is chosen when the program starts.
#if defined(__x86_64__) && !defined(__clang__)
#define TESSERA_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default"), flatten))
#else
#define TESSERA_VECTORISED
#endif

/// Promises that the passes of the loop that follows do not depend on one another.
#ifdef __clang__
#define TESSERA_INDEPENDENT
#else
#define TESSERA_INDEPENDENT _Pragma("GCC ivdep")
#endif

/// Keeps a short loop from being unrolled before the vectoriser has seen it.
#define TESSERA_KEEP_LOOP _Pragma("GCC unroll 1")
