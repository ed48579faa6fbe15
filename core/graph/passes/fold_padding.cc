// Lets a convolution do the padding that a Pad before it does, which spares a copy of the image.
#include <algorithm>
#include <optional>
#include <vector>

#include "core/graph/passes/matcher.h"
#include "core/graph/passes/passes.h"

namespace tenon::pattern {
namespace {

bool IsConvolution(const Rewriter& /*rewriter*/, const Node& node) {
  return Is(node, "Conv") || Is(node, "QLinearConv");
}

enum Slot { kImage, kPad, kConv };

constexpr Pattern kPadded = Op(IsConvolution, Op("Pad", Any(kImage)).As(kPad).Shared()).As(kConv);

std::optional<double> ValueOrZero(const Rewriter& rewriter, ValueId value) {
  return value == kNoValue ? 0 : rewriter.Scalar(value, 1);
}

Result WithPadding(const Match& match) {
  const Rewriter& rewriter = match.rewriter;
  const Node& pad = match.node(kPad);
  const Node& conv = match.node(kConv);
  const bool is_quantized = Is(conv, "QLinearConv");
  const std::optional<double> filling = ValueOrZero(rewriter, InputOf(pad, 2));
  const int64_t rank = rewriter.Weights(conv.inputs[is_quantized ? 3 : 1]).rank();
  const View stated = rewriter.Constant(pad.inputs[1]).view();
  if (pad.op.String("mode") != "constant" || InputOf(pad, 3) != kNoValue || !filling ||
      filling != ValueOrZero(rewriter, is_quantized ? conv.inputs[2] : kNoValue) || rank < 3 ||
      stated.shape != Dims{2 * rank} || conv.op.String("auto_pad").starts_with("SAME"))
    return std::nullopt;

  std::vector<int64_t> pads(2 * (rank - 2));
  if (conv.op.String("auto_pad") != "VALID" && conv.op.Has("pads")) {
    if (conv.op.Ints("pads").size() != pads.size()) return std::nullopt;
    std::ranges::copy(conv.op.Ints("pads"), pads.begin());
  }
  auto sum = pads.begin();
  const std::vector<int64_t> added = ToIntegers(stated);
  for (int64_t i = 0; i < 2 * rank; ++i) {
    const bool is_spatial = i % rank >= 2;
    if (added[i] < 0 || added[i] > (is_spatial ? INT16_MAX : 0)) return std::nullopt;
    if (!is_spatial) continue;
    if (*sum < 0 || *sum > INT16_MAX) return std::nullopt;
    *sum++ += added[i];
  }
  Fusion fusion = {conv.op.name(), conv.op.attributes(), conv.inputs};
  std::erase_if(fusion.attributes, [](const Attribute& attribute) {
    return attribute.name == "pads" || attribute.name == "auto_pad";
  });
  fusion.attributes.push_back({"pads", pads});
  fusion.SetInput(0, match[kImage]);
  return fusion;
}

}  // namespace

absl::Status FoldPadding(Rewriter& rewriter) {
  TENON_RETURN_IF_ERROR(FuseAll(rewriter, kPadded, WithPadding));
  RemoveDeadNodes(rewriter);
  return absl::OkStatus();
}

}  // namespace tenon::pattern
