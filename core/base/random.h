// Seeded random numbers. The standard library's distributions differ between its implementations,
// and a seed from a failure must give the same tensors on another machine.
#ifndef TENON_CORE_BASE_RANDOM_H_
#define TENON_CORE_BASE_RANDOM_H_

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

namespace tenon {

// SplitMix64.
class Random {
 public:
  // The streams of one seed are unrelated.
  explicit Random(uint64_t seed, uint64_t stream = 0) : state_(Mix(Mix(seed) + stream)) {}

  uint64_t Bits() { return Mix(state_ += 0x9e3779b97f4a7c15); }

  // From `low` to `high`, both included, for a range far narrower than 2^64.
  int64_t Int(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(Bits() % static_cast<uint64_t>(high - low + 1));
  }

  bool OneIn(int64_t count) { return Int(1, count) == 1; }

  double Uniform(double low, double high) {
    const double fraction = static_cast<double>(Bits() >> 11) * 0x1p-53;
    return low * (1 - fraction) + high * fraction;
  }

  // With mean 0 and deviation 1, by Marsaglia's polar method. The points are drawn first, so that
  // no logarithm waits for a branch.
  template <size_t kCount>
  std::array<double, kCount> Normals() {
    std::array<double, kCount> values{};
    std::array<double, kCount> squares{};
    for (size_t i = 0; i < kCount;
         i += static_cast<size_t>(squares[i] > 0) & static_cast<size_t>(squares[i] < 1)) {
      values[i] = Uniform(-1, 1);
      const double y = Uniform(-1, 1);
      squares[i] = values[i] * values[i] + y * y;
    }
    for (size_t i = 0; i < kCount; ++i)
      values[i] *= std::sqrt(-2 * std::log(squares[i]) / squares[i]);
    return values;
  }

 private:
  static uint64_t Mix(uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_RANDOM_H_
