// One use of an operator as text, which a fuzzer mutates well and a person can read:
//
//   Conv 1               the name and the number of outputs
//   @strides 2 2         an attribute
//   f32 1 3 5 5 = 1 2    an input: dtype, shape, and values, which repeat
//   !f32 4 3 3 3 = 0.5   a constant input
//   -                    an absent one
#ifndef TENON_TESTS_FUZZ_OPERATOR_TEXT_H_
#define TENON_TESTS_FUZZ_OPERATOR_TEXT_H_

#include <string>
#include <string_view>
#include <vector>

#include "core/ops/schema/operator.h"

namespace tenon::test {

struct OperatorUse {
  Operator op;
  std::vector<Tensor> inputs;
  std::vector<bool> constant;
  size_t output_count = 1;
};

absl::StatusOr<OperatorUse> ParseOperatorUse(std::string_view text, const AllocatorPtr& allocator);
// An input's line, without its mark for a constant.
absl::StatusOr<Tensor> ParseTensorText(std::string_view text, const AllocatorPtr& allocator);
std::string FormatOperatorUse(const OperatorUse& use, size_t most_values);

}  // namespace tenon::test

#endif  // TENON_TESTS_FUZZ_OPERATOR_TEXT_H_
