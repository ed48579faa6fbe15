// Finds GroupNormalization as PyTorch exports it: a Reshape to (batch, groups, the rest), an
// InstanceNormalization that neither scales nor shifts, a Reshape back, a Mul and an Add.
#include <algorithm>
#include <optional>
#include <vector>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"
#include "core/ops/schema/symbols.h"

namespace tenon::pattern {
namespace {

enum Slot { kX, kGrouping, kNormalized, kOwnShape, kRestored, kScale, kBias };

constexpr Pattern kGroups =
    Op("InstanceNormalization", Op("Reshape", Any(kX)).As(kGrouping)).As(kNormalized);
constexpr Pattern kTarget = AnyOf(Op("Shape", Any(kX)).As(kOwnShape), Any());
constexpr Pattern kWhole =
    Op("Add", Op("Mul", Op("Reshape", kGroups, kTarget).As(kRestored), Any(kScale)), Any(kBias));

bool Holds(const View& constant, int64_t count, double value) {
  return constant.present() && constant.shape == Dims{count} &&
         std::ranges::count(ToDoubles(constant), value) == count;
}

// The constant target of a Reshape, with each 0 that copies a known length filled in.
std::optional<Dims> TargetOf(const Rewriter& rewriter, const Node& reshape, const Dims& source) {
  const View given = rewriter.Constant(reshape.inputs[1]).view();
  if (!given.present() || given.rank() != 1 || given.count() > kMaxRank) return std::nullopt;
  Dims target(ToIntegers(given));
  if (reshape.op.Flag("allowzero") && target.contains(0)) return std::nullopt;
  for (int axis = 0; axis < std::min(target.size(), source.size()); ++axis) {
    if (target[axis] == 0) target[axis] = source[axis];
  }
  return target;
}

Result GroupNormalization(const Match& match) {
  const Rewriter& rewriter = match.rewriter;
  const std::optional<Dims> shape = rewriter.types().Shape(match[kX]);
  const Dims batch = shape && !shape->empty() ? shape->slice(0, 1) : Dims{0};
  const std::optional<Dims> grouped = TargetOf(rewriter, match.node(kGrouping), batch);
  if (!grouped || grouped->size() != 3 || (*grouped)[0] != batch[0] || (*grouped)[1] < 1)
    return std::nullopt;
  const int64_t groups = (*grouped)[1];
  // Any other length would refuse some inputs that the fused node takes.
  if (grouped->back() != -1 &&
      !(shape && !HasSymbols(*shape) && grouped->product() == shape->product()))
    return std::nullopt;

  if (match.Has(kOwnShape)
          ? match.node(kOwnShape).op.Int("start") != 0 || match.node(kOwnShape).op.Has("end")
          : !shape || TargetOf(rewriter, match.node(kRestored), batch) != shape)
    return std::nullopt;

  const Node& norm = match.node(kNormalized);
  const View scale = match.constant(kScale);
  if (!Holds(rewriter.Constant(norm.inputs[1]).view(), groups, 1) ||
      !Holds(rewriter.Constant(norm.inputs[2]).view(), groups, 0) || scale.dtype != DType::kF32 ||
      scale.rank() < 2 || scale.count() != scale.shape[0] || scale.count() % groups != 0 ||
      match.constant(kBias).layout() != scale.layout())
    return std::nullopt;
  return Fusion{
      .op_name = "FusedGroupNormalization",
      .attributes = {{"epsilon", norm.op.Float("epsilon")}, {"num_groups", groups}},
      .inputs = {match[kX], match[kScale], match[kBias]},
      .falls_back = !shape || shape->size() != scale.rank() + 1 || (*shape)[1] != scale.count()};
}

}  // namespace

absl::Status FuseGroupNormalization(Rewriter& rewriter) {
  return FuseAll(rewriter, kWhole, GroupNormalization);
}

}  // namespace tenon::pattern
