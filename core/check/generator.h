// The values that the checker puts in a tensor.
#ifndef TENON_CORE_CHECK_GENERATOR_H_
#define TENON_CORE_CHECK_GENERATOR_H_

#include <utility>
#include <vector>

#include "core/base/random.h"
#include "core/tensor/view.h"

namespace tenon {

struct Generator {
  // The first four are numbered as in the C interface.
  enum class Kind { kSpread, kNormal, kUniform, kConstant, kValues, kCopy };

  static Generator Normal(double mean, double deviation) {
    return {Kind::kNormal, mean, deviation};
  }
  // For integers, both ends are included.
  static Generator Uniform(double low, double high) { return {Kind::kUniform, low, high}; }
  static Generator Constant(double value) { return {Kind::kConstant, value}; }
  // In row-major order, and repeated if there are too few.
  static Generator Values(std::vector<double> values) {
    return {.kind = Kind::kValues, .values = std::move(values)};
  }
  // The very bits of a view of the same dtype and shape, which must outlive the generator.
  static Generator CopyOf(const View& source) { return {.kind = Kind::kCopy, .source = source}; }

  absl::Status Fill(const View& view, Random& random) const;

  // By default: standard normal floats, every code of 8 and 16 bits, wider integers up to 1000.
  Kind kind = Kind::kSpread;
  double a = 0;
  double b = 0;
  std::vector<double> values;
  View source;
};

// Overwrites at least one element, and up to an eighth of them, with zeros, ones, infinities and
// NaN. The extremes are the dtype's largest and smallest values, and where exp overflows.
void MixInSpecialValues(const View& view, bool extremes, Random& random);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_GENERATOR_H_
