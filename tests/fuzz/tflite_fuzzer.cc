// A FlatBuffer breaks when bytes move, so most mutations only change a field where it lies.

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <random>

#include "tests/fuzz/extremes.h"
#include "tests/fuzz/targets.h"

extern "C" size_t LLVMFuzzerMutate(char* data, size_t size, size_t max_size);

extern "C" size_t LLVMFuzzerCustomMutator(char* data, size_t size, size_t max_size, unsigned seed) {
  constexpr size_t kHeaderBytes = 8;
  std::minstd_rand random(seed);
  if (size < 2 * kHeaderBytes || random() % 8 == 0) return LLVMFuzzerMutate(data, size, max_size);
  // A field of 1, 2 or 4 bytes, which is aligned to its size.
  const size_t width = size_t{1} << random() % 3;
  char* field = data + (kHeaderBytes + random() % (size - kHeaderBytes - width)) / width * width;
  const int64_t number = random() % 4 == 0 ? static_cast<int64_t>(random() % 256)
                                           : tenon::test::SmallOrExtreme(random);
  std::memcpy(field, &number, width);
  return size;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  tenon::test::FuzzModel({data, size}).IgnoreError();
  return 0;
}
