#include "core/ops/nn/softmax.h"

#include "core/ops/schema/symbols.h"
#include "core/ops/schema/validation.h"

namespace tenon {
namespace {

template <bool kLog>
absl::Status InferSoftmax(Problem& problem) {
  TENON_ASSIGN_OR_RETURN(const int axis,
                         NormalizeAxis(problem.op->Int("axis"), problem.inputs[0].rank()));
  SetOutputLikeInput(problem);
  SetParams(problem, SoftmaxParams{.axis = axis, .log = kLog});
  return absl::OkStatus();
}

constexpr OpDef kSoftmaxOps[] = {
    {.name = "Softmax",
     .summary = "exp(x) over its sum along an axis.",
     .inputs = {{"input", kFloats}},
     .outputs = {{"output"}},
     .attributes = {{"axis", AttributeType::kInt, "-1"}},
     .infer = InferSoftmax<false>},
    {.name = "LogSoftmax",
     .summary = "The logarithm of Softmax.",
     .inputs = {{"input", kFloats}},
     .outputs = {{"output"}},
     .attributes = {{"axis", AttributeType::kInt, "-1"}},
     .infer = InferSoftmax<true>},
    {.name = "Hardmax",
     .summary = "One at the first largest element along an axis, and zero elsewhere.",
     .inputs = {{"input", kFloats}},
     .outputs = {{"output"}},
     .attributes = {{"axis", AttributeType::kInt, "-1"}},
     .infer = InferSoftmax<false>,
     .traits = kExact},
};

}  // namespace

std::span<const OpDef> SoftmaxOps() {
  static constexpr auto kAll = WithTraits(kSoftmaxOps, kTakesSymbols);
  return kAll;
}

}  // namespace tenon
