// Which library is linked, and what it runs on.
#ifndef TENON_VERSION_H_
#define TENON_VERSION_H_

#include <stdint.h>

#include "tenon/export.h"

#ifdef __cplusplus
extern "C" {
#endif

#define TENON_VERSION_MAJOR 0
#define TENON_VERSION_MINOR 1
#define TENON_VERSION_PATCH 0
#define TENON_VERSION \
  (TENON_VERSION_MAJOR * 1000000 + TENON_VERSION_MINOR * 1000 + TENON_VERSION_PATCH)

// The linked library's TENON_VERSION. It serves programs built against this or an older one.
TENON_API uint32_t tenon_version(void);

// The static name of the instruction set in use: "sse2", "avx2" or "avx512" on x86-64, "neon" on
// aarch64, "simd128" in WebAssembly with SIMD, and "baseline" elsewhere. The environment variable
// TENON_MAX_ISA, read once, caps it.
TENON_API const char* tenon_isa(void);

#ifdef __cplusplus
}
#endif

#endif  // TENON_VERSION_H_
