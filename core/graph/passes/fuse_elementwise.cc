// Makes one program of each group of elementwise nodes. If a product or a normalisation of groups
// serves that group alone, the program becomes its activation. If the group serves only a sum, it
// joins that.
#include <algorithm>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "core/base/interrupt.h"
#include "core/graph/passes/elementwise_group.h"
#include "core/graph/passes/passes.h"
#include "core/ops/catalog.h"
#include "core/ops/fused/reductions.h"
#include "core/ops/nn/activation.h"

namespace tenon {
namespace {

Attribute ProgramAttribute(const ProgramCode& code) {
  return {"program", std::vector(code.begin(), code.end())};
}

absl::StatusOr<bool> FuseIntoProduct(Rewriter& rewriter, const ElementwiseGroup& group,
                                     Node& host) {
  std::optional<Fusion> fusion = pattern::HostOfProgram(rewriter, host);
  if (!fusion || !group.TakesInexact(host.outputs[0])) return false;
  // The operands are the definition's last input.
  fusion->inputs.resize(FindOpDef(fusion->op_name)->inputs.size() - 1, kNoValue);
  const std::optional<ProgramCode> code = group.Compose(fusion->inputs, host.outputs[0]);
  if (!code || !CanBeActivation(ElementwiseProgram(*code))) return false;
  fusion->attributes.push_back(ProgramAttribute(*code));
  std::vector<Node*> parts = group.nodes();
  parts.insert(parts.begin(), &host);
  return rewriter.Fuse(parts, *std::move(fusion));
}

absl::StatusOr<bool> FuseIntoNormalization(Rewriter& rewriter, const ElementwiseGroup& group,
                                           Node& host) {
  const bool normalizes = Is(host, "InstanceNormalization") || Is(host, "GroupNormalization") ||
                          (Is(host, "FusedGroupNormalization") && host.op.Ints("program").empty());
  if (!normalizes || host.falls_back || DTypeOf(rewriter, host.outputs[0]) != DType::kF32 ||
      !group.TakesInexact(host.outputs[0]))
    return false;
  Fusion fusion = {"FusedGroupNormalization", {{"epsilon", host.op.Float("epsilon")}}, host.inputs};
  if (host.op.Has("num_groups"))
    fusion.attributes.emplace_back("num_groups", host.op.Int("num_groups"));
  const std::optional<ProgramCode> code = group.Compose(fusion.inputs, host.outputs[0]);
  if (!code || !MapsFloats(ElementwiseProgram(*code), 1)) return false;
  fusion.attributes.push_back(ProgramAttribute(*code));
  std::vector<Node*> parts = group.nodes();
  parts.insert(parts.begin(), &host);
  return rewriter.Fuse(parts, std::move(fusion));
}

absl::Status FuseIntoSum(Rewriter& rewriter, Node& sum) {
  Node* last = rewriter.Producer(sum.inputs[0]);
  const View axes = rewriter.Constant(InputOf(sum, 1)).view();
  if (last == nullptr || rewriter.Readers(sum.inputs[0]) != 1 ||
      sum.op.Flag("noop_with_empty_axes") ||
      (InputOf(sum, 1) != kNoValue &&
       (axes.dtype != DType::kI64 || axes.rank() != 1 || axes.count() > kMaxRank)))
    return absl::OkStatus();
  const ElementwiseGroup group(rewriter, *last);
  Fusion fusion = {"FusedReduce"};
  const std::optional<ProgramCode> code =
      group.empty() ? std::nullopt : group.Compose(fusion.inputs, kNoValue);
  const auto is_f32 = [&](ValueId value) { return DTypeOf(rewriter, value) == DType::kF32; };
  if (!code || fusion.inputs.empty() ||
      !MapsFloats(ElementwiseProgram(*code), kMostReducedInputs) ||
      !std::ranges::all_of(fusion.inputs, is_f32))
    return absl::OkStatus();
  fusion.attributes = {{"axes", ToIntegers(axes)},
                       {"keepdims", int64_t{sum.op.Flag("keepdims") ? 1 : 0}},
                       {"mean", int64_t{Is(sum, "ReduceMean") ? 1 : 0}},
                       ProgramAttribute(*code)};
  std::vector<Node*> parts = group.nodes();
  parts.push_back(&sum);
  return rewriter.Fuse(parts, std::move(fusion)).status();
}

absl::Status FuseGroup(Rewriter& rewriter, const ElementwiseGroup& group) {
  for (Node* source : group.sources()) {
    for (const auto fuse : {FuseIntoProduct, FuseIntoNormalization}) {
      TENON_ASSIGN_OR_RETURN(const bool fused, fuse(rewriter, group, *source));
      if (fused) return absl::OkStatus();
    }
  }
  const std::vector<Node*> parts = group.nodes();
  if (parts.size() == 1) return absl::OkStatus();
  Fusion fusion = {"FusedElementwise"};
  const std::optional<ProgramCode> code = group.Compose(fusion.inputs, kNoValue);
  if (!code || fusion.inputs.empty()) return absl::OkStatus();
  fusion.attributes = {ProgramAttribute(*code)};
  return rewriter.Fuse(parts, std::move(fusion)).status();
}

}  // namespace

absl::Status FuseElementwise(Rewriter& rewriter) {
  for (Node& node : std::views::reverse(rewriter.nodes())) {
    if (Is(node, "ReduceSum") || Is(node, "ReduceMean"))
      TENON_RETURN_IF_ERROR(FuseIntoSum(rewriter, node));
    if (!node.op.valid()) continue;
    const ElementwiseGroup group(rewriter, node);
    if (!group.empty()) TENON_RETURN_IF_ERROR(FuseGroup(rewriter, group));
  }
  return CheckInterrupt();
}

}  // namespace tenon
