// Finds Transformers' rotary embedding: x * cos + Concat(-second half of x, first half) * sin.
#include <optional>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"

namespace tenon::pattern {
namespace {

enum Slot { kX, kCosines, kSines, kFirst, kSecond, kJoined };

constexpr Pattern kTurned =
    Op("Concat", Op("Neg", Op("Slice", Any(kX)).As(kSecond)), Op("Slice", Any(kX)).As(kFirst))
        .As(kJoined);
constexpr Pattern kRotated =
    Op("Add", Op("Mul", Any(kX), Any(kCosines)), Op("Mul", kTurned, Any(kSines)));

// The fused operator takes only rank 4.
bool IsLastAxis(std::optional<double> axis) { return axis == -1.0 || axis == 3.0; }

Result Rotation(const Match& match) {
  const auto operand = [&](Slot slice, size_t input) {
    return match.rewriter.Scalar(InputOf(match.node(slice), input), 1);
  };
  for (const Slot slice : {kFirst, kSecond}) {
    if (!IsLastAxis(operand(slice, 3)) ||
        (InputOf(match.node(slice), 4) != kNoValue && operand(slice, 4) != 1.0))
      return std::nullopt;
  }
  const Node& joined = match.node(kJoined);
  const double pairs = operand(kFirst, 2).value_or(0);
  if (joined.inputs.size() != 2 || !IsLastAxis(static_cast<double>(joined.op.Int("axis"))) ||
      !(pairs >= 1 && pairs <= kMaxElements) || operand(kFirst, 1) != 0.0 ||
      operand(kSecond, 1) != pairs || operand(kSecond, 2).value_or(0) < 2 * pairs)
    return std::nullopt;
  return Fusion{.op_name = "RotateHalves",
                .attributes = {{"pairs", static_cast<int64_t>(pairs)}},
                .inputs = {match[kX], match[kCosines], match[kSines]},
                .falls_back = true};
}

}  // namespace

absl::Status FuseRotation(Rewriter& rewriter) { return FuseAll(rewriter, kRotated, Rotation); }

}  // namespace tenon::pattern
