// Checks and small models for the C tests. A program is silent unless a check fails, so that
// anything else on its output came from the library.
#ifndef TENON_TESTS_CAPI_HARNESS_H_
#define TENON_TESTS_CAPI_HARNESS_H_

#include <stddef.h>

#include "tenon/tenon.h"

#ifdef __cplusplus
extern "C" {
#endif

#define CHECK(condition) check((condition), #condition, __FILE__, __LINE__)
#define CHECK_OK(call) check_status((call), TENON_OK, "", #call, __FILE__, __LINE__)
#define CHECK_ERROR(call, code, text) check_status((call), code, text, #call, __FILE__, __LINE__)

// Both exit on failure.
void check(int passed, const char* what, const char* file, int line);
void check_status(tenon_status got, tenon_status code, const char* text, const char* what,
                  const char* file, int line);

typedef struct {
  unsigned char data[256];
  size_t size;
} bytes;

// An ONNX model that passes the input "x", f32[batch, 3], through these operators to "y".
bytes chain_model(const char* const* operators, size_t count);

// Gives a path in the test's scratch folder, valid until the next call.
const char* scratch_path(const char* name);
const char* write_file(const char* name, const void* data, size_t size);

#ifdef __cplusplus
}
#endif

#endif  // TENON_TESTS_CAPI_HARNESS_H_
