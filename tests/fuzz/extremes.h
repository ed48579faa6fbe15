// Numbers that byte mutations rarely make, and at which size arithmetic goes wrong.
#ifndef TENON_TESTS_FUZZ_EXTREMES_H_
#define TENON_TESTS_FUZZ_EXTREMES_H_

#include <cstdint>
#include <iterator>
#include <random>

namespace tenon::test {

inline int64_t SmallOrExtreme(std::minstd_rand& random) {
  if (random() % 2 == 0) return static_cast<int64_t>(random() % 20) - 3;
  constexpr int kBits[] = {8, 15, 16, 22, 24, 30, 31, 32, 43, 44, 61, 62, 63, 63};
  const uint64_t near = (uint64_t{1} << kBits[random() % std::size(kBits)]) - random() % 2;
  return static_cast<int64_t>(random() % 3 == 0 ? -near : near);
}

}  // namespace tenon::test

#endif  // TENON_TESTS_FUZZ_EXTREMES_H_
