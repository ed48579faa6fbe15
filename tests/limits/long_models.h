// ONNX models of any number of nodes, in the forms that a pass or the planner might be slow on.
#ifndef TENON_TESTS_LIMITS_LONG_MODELS_H_
#define TENON_TESTS_LIMITS_LONG_MODELS_H_

#include <span>
#include <string>
#include <string_view>

#include "core/runtime/model.h"

namespace tenon::test {

struct LongModel {
  std::string_view name;
  std::string (*graph)(int nodes);
  double (*answer)(int nodes);  // Of RunOnOne.
};

std::span<const LongModel> LongModels();

absl::StatusOr<ModelPtr> Load(std::string_view bytes);

// The first value of output "y" when input "x" is f32[1, 1, 1, 1] and holds 1.
absl::StatusOr<double> RunOnOne(const ModelPtr& model);

}  // namespace tenon::test

#endif  // TENON_TESTS_LIMITS_LONG_MODELS_H_
