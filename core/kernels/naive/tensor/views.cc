#include <cstddef>
#include <optional>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"

namespace tenon::naive {
namespace {

absl::Status RunCopy(const KernelArgs& args) {
  const OpDef& def = args.problem.op->def();
  const View& input = args.inputs[0];
  for (size_t i = 0; i < args.outputs.size(); ++i) {
    const std::optional<Alias> alias =
        def.alias != nullptr ? def.alias(args.problem, i) : std::nullopt;
    CopyAll(alias ? Reframed(input, alias->layout, alias->offset) : input, args.outputs[i]);
  }
  return absl::OkStatus();
}

constexpr Algorithm kViewAlgorithms[] = {
    {.name = kName,
     .operators = {"Expand", "Flatten", "Flip", "Identity", "MoveAxis", "QuarterTurn", "Relayout",
                   "Reshape", "Slice", "Split", "SplitHeads", "Squeeze", "Transpose", "Unsqueeze"},
     .attributes = kAttributes,
     .run = RunCopy},
};

}  // namespace

std::span<const Algorithm> ViewAlgorithms() { return kViewAlgorithms; }

}  // namespace tenon::naive
