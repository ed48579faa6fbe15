// Joins a depthwise convolution with the pointwise ones around it.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"
#include "core/ops/fused/bottleneck.h"
#include "core/ops/fused/program_builder.h"

namespace tenon::pattern {
namespace {

using enum BottleneckParams::Input;

// Few channels go with large images. Larger weights would have to be read again for each line,
// and the small images that they go with stay in the cache anyway.
constexpr int64_t kMostWeights = 16 << 10;

bool IsDepthwise(const Rewriter& rewriter, const Node& node) {
  if ((!Is(node, "Conv") && !Is(node, "FusedConv")) || node.inputs.size() > kResidualInput)
    return false;
  const Layout weights = rewriter.Weights(node.inputs[1]);
  const auto at_most = [&](std::string_view name, int64_t most) {
    return std::ranges::all_of(node.op.Ints(name), [&](int64_t value) { return value <= most; });
  };
  return weights.dtype == DType::kF32 && weights.rank() == 4 && !weights.empty() &&
         weights.shape[1] == 1 && weights.shape[0] == node.op.Int("group") &&
         weights.shape.slice(2).product() <= 49 && at_most("strides", 2) &&
         at_most("dilations", 1) &&
         (InputOf(node, 2) == kNoValue || rewriter.Constant(node.inputs[2]).present());
}

bool IsSmallPointwise(const Rewriter& rewriter, const Node& node) {
  const Dims weights = PointwiseWeights(rewriter, node);
  return weights.size() == 4 && weights.product() <= kMostWeights &&
         InputOf(node, kGateInput) == kNoValue;
}

bool IsExpansion(const Rewriter& rewriter, const Node& node) {
  return IsSmallPointwise(rewriter, node) && node.inputs.size() <= kResidualInput;
}

enum Slot { kImage, kExpand, kDepthwise, kProject };

constexpr Pattern kExpansion = Op(IsExpansion, Any(kImage)).As(kExpand);
constexpr Pattern kProjected =
    Op(IsSmallPointwise, Op(IsDepthwise, Maybe(kExpansion)).As(kDepthwise)).As(kProject);
constexpr Pattern kExpanded = Op(IsDepthwise, kExpansion).As(kDepthwise);

constexpr std::string_view kActivationParts[] = {"min", "max", "program"};

void AddActivation(Fusion& fusion, std::string_view prefix, const Node& node) {
  for (const std::string_view name : kActivationParts) {
    if (node.op.Has(name))
      fusion.attributes.push_back({absl::StrCat(prefix, name), node.op.Value(name)});
  }
}

// Its program's operands come later among the bottleneck's inputs than among its own.
bool AddLastActivation(Fusion& fusion, const Node& project) {
  constexpr size_t kShift = kOperands - (kGateInput + 1);
  AddActivation(fusion, "", project);
  if (project.inputs.size() <= kGateInput + 1) return true;
  for (size_t i = kGateInput + 1; i < project.inputs.size(); ++i)
    fusion.SetInput(i + kShift, project.inputs[i]);
  ProgramBuilder builder;
  const int result =
      builder.Append(Activation::Of(project.op).program, [&](const Instruction& read) {
        return builder.Read(read, read.input == 0 ? 0 : read.input + kShift);
      });
  const std::optional<ProgramCode> code = std::move(builder).Finish(result);
  if (code) fusion.attributes.back().value = std::vector(code->begin(), code->end());
  return code.has_value();
}

Result Bottleneck(const Match& match) {
  const Node& depthwise = match.node(kDepthwise);
  Fusion fusion = {"FusedBottleneck", depthwise.op.attributes(), depthwise.inputs};
  std::erase_if(fusion.attributes, [](const Attribute& attribute) {
    return attribute.name == "kernel_shape" ||
           std::ranges::count(kActivationParts, attribute.name) != 0;
  });
  AddActivation(fusion, match.Has(kProject) ? "filter_" : "", depthwise);
  fusion.SetInput(0, match[kImage]);
  if (match.Has(kExpand)) {
    const Node& expand = match.node(kExpand);
    fusion.SetInput(kExpandWeights, expand.inputs[1]);
    fusion.SetInput(kExpandWeights + 1, InputOf(expand, 2));
    AddActivation(fusion, "expand_", expand);
  }
  if (match.Has(kProject)) {
    const Node& project = match.node(kProject);
    fusion.SetInput(kResidualInput, InputOf(project, kResidualInput));
    fusion.SetInput(kProjectWeights, project.inputs[1]);
    fusion.SetInput(kProjectWeights + 1, InputOf(project, 2));
    if (!AddLastActivation(fusion, project)) return std::nullopt;
  }
  return fusion;
}

}  // namespace

absl::Status FuseBottlenecks(Rewriter& rewriter) {
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kProjected, Bottleneck));
  return FuseAll(rewriter, kExpanded, Bottleneck);
}

}  // namespace tenon::pattern
