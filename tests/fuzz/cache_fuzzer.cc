#include <cstddef>

#include "tests/fuzz/targets.h"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tenon::test::FuzzCache({data, size});
  return 0;
}
