// Joins a depthwise convolution with the pointwise ones around it.
#include <algorithm>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/graph/passes/passes.h"
#include "core/ops/fused/bottleneck.h"

namespace tenon {
namespace {

using enum BottleneckParams::Input;

// Few channels go with large images. Larger weights would have to be read again for each line,
// and the small images that they go with stay in the cache anyway.
constexpr int64_t kMostWeights = 16 << 10;

bool IsDepthwise(const Rewriter& rewriter, const Node& node) {
  if ((!Is(node, "Conv") && !Is(node, "FusedConv")) || node.inputs.size() > kResidualInput)
    return false;
  const View weights = rewriter.Constant(node.inputs[1]).view();
  const auto at_most = [&](std::string_view name, int64_t most) {
    return std::ranges::all_of(node.op.Ints(name), [&](int64_t value) { return value <= most; });
  };
  return weights.dtype == DType::kF32 && weights.rank() == 4 && !weights.empty() &&
         weights.shape[1] == 1 && weights.shape[0] == node.op.Int("group") &&
         weights.shape.slice(2).product() <= 49 && at_most("strides", 2) &&
         at_most("dilations", 1) &&
         (InputOf(node, 2) == kNoValue || rewriter.Constant(node.inputs[2]).present());
}

bool IsSmallPointwise(const Rewriter& rewriter, const Node* node) {
  const Dims weights = node != nullptr ? PointwiseWeights(rewriter, *node) : Dims();
  return weights.size() == 4 && weights.product() <= kMostWeights &&
         InputOf(*node, kGateInput) == kNoValue;
}

// `project` is null to do without.
absl::Status FuseAround(Rewriter& rewriter, Node& depthwise, Node* project) {
  std::vector<Node*> parts = {&depthwise};
  Rewriter::Fusion fusion = {"FusedBottleneck", depthwise.op.attributes(), depthwise.inputs};
  std::erase_if(fusion.attributes,
                [](const Attribute& attribute) { return attribute.name == "kernel_shape"; });
  Node* expand = rewriter.Producer(depthwise.inputs[0]);
  if (IsSmallPointwise(rewriter, expand) && expand->inputs.size() <= kResidualInput &&
      rewriter.Readers(depthwise.inputs[0]) == 1) {
    parts.insert(parts.begin(), expand);
    fusion.SetInput(0, expand->inputs[0]);
    fusion.SetInput(kExpandWeights, expand->inputs[1]);
    fusion.SetInput(kExpandWeights + 1, InputOf(*expand, 2));
    for (const char* name : {"activation", "min", "max", "slope", "offset"}) {
      if (expand->op.Has(name))
        fusion.attributes.push_back({absl::StrCat("expand_", name), expand->op.Value(name)});
    }
  }
  if (project != nullptr) {
    parts.push_back(project);
    fusion.SetInput(kResidualInput, InputOf(*project, kResidualInput));
    fusion.SetInput(kProjectWeights, project->inputs[1]);
    fusion.SetInput(kProjectWeights + 1, InputOf(*project, 2));
  }
  return parts.size() > 1 ? rewriter.Fuse(parts, std::move(fusion)) : absl::OkStatus();
}

}  // namespace

absl::Status FuseBottlenecks(Rewriter& rewriter) {
  if (!rewriter.options().for_own_kernels) return absl::OkStatus();
  for (Node& project : rewriter.nodes()) {
    if (!IsSmallPointwise(rewriter, &project) || !Activation::Of(project.op).IsIdentity()) continue;
    Node* depthwise = rewriter.Producer(project.inputs[0]);
    if (depthwise != nullptr && IsDepthwise(rewriter, *depthwise) &&
        rewriter.Readers(project.inputs[0]) == 1) {
      TENON_RETURN_IF_ERROR(FuseAround(rewriter, *depthwise, &project));
    }
  }
  for (Node& node : rewriter.nodes()) {
    if (IsDepthwise(rewriter, node)) TENON_RETURN_IF_ERROR(FuseAround(rewriter, node, nullptr));
  }
  return absl::OkStatus();
}

}  // namespace tenon
