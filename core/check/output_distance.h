// How far apart two runs left one of a model's outputs.
#ifndef TENON_CORE_CHECK_OUTPUT_DISTANCE_H_
#define TENON_CORE_CHECK_OUTPUT_DISTANCE_H_

#include <span>
#include <string>

#include "core/tensor/tensor.h"

namespace tenon {

struct OutputDistance {
  // The largest difference, over the reference's largest finite magnitude. Infinite where shapes
  // differ, or a NaN or an infinity does not meet its like.
  double error = 0;
  std::string where;  // With both values.
};

// An output is a list of dense tensors: one, a sequence's, or none.
OutputDistance Distance(std::span<const Tensor> reference, std::span<const Tensor> got);

// The error that any output of this dtype may have.
double OutputTolerance(std::span<const Tensor> output);

bool HoldsNaN(std::span<const Tensor> output);

}  // namespace tenon

#endif  // TENON_CORE_CHECK_OUTPUT_DISTANCE_H_
