// Case tables for operators. The expected values are worked out by hand, because comparing kernels
// with each other cannot find a mistake that they share.
#ifndef TENON_TESTS_CORE_OPS_OP_CASE_H_
#define TENON_TESTS_CORE_OPS_OP_CASE_H_

#include <cstdint>
#include <limits>
#include <source_location>
#include <string>
#include <vector>

#include "core/ops/schema/operator.h"

namespace tenon::test {

using enum DType;
using Ints = std::vector<int64_t>;
using Floats = std::vector<float>;

// Holds every 64-bit integer exactly.
using Number = long double;
inline constexpr Number kNaN = std::numeric_limits<Number>::quiet_NaN();
inline constexpr Number kInf = std::numeric_limits<Number>::infinity();

// A tensor in row-major order; one number fills it. `{}` is an absent input.
struct Values {
  DType dtype = kUndefined;
  Dims shape;
  std::vector<Number> numbers = {0};
};

// Of rank 1.
Values List(DType dtype, const std::vector<Number>& numbers);
// Holds first, first + 1, and so on.
Values Counting(DType dtype, const Dims& shape, int first = 0);

struct OpCase {
  std::string op;
  std::vector<Attribute> attributes;
  std::vector<Values> inputs;
  std::vector<Values> outputs;
  // Relative to the expected value or 1. Without one, floats must be equal too.
  double tolerance = 0;
  std::source_location where = std::source_location::current();
};

struct ErrorCase {
  std::string op;
  std::vector<Attribute> attributes;
  std::vector<Values> inputs;
  std::string message;  // A part of it.
  absl::StatusCode code = absl::StatusCode::kInvalidArgument;
  size_t output_count = 1;
  std::source_location where = std::source_location::current();
};

// Both run each case on every backend, with dense inputs and with awkward strides.
void ExpectResults(const std::vector<OpCase>& cases);
void ExpectErrors(const std::vector<ErrorCase>& cases);

}  // namespace tenon::test

#endif  // TENON_TESTS_CORE_OPS_OP_CASE_H_
