// Pools, resizing, and the operators that trade an image's space for channels or samples.
#include "core/formats/tflite/translation.h"

namespace tenon::tflite {
namespace {

ValueId Window(Translation& op, const char* pool, ValueId image) {
  const Table& options = op.options();
  return op.Emit(pool, {image},
                 {{"auto_pad", options.Flag(0) ? "VALID" : "SAME_UPPER"},
                  {"strides", Dims{options.Int(2), options.Int(1)}},
                  {"kernel_shape", Dims{options.Int(4), options.Int(3)}}});
}

void MaxPool(Translation& op) {
  const Order order = ChannelsFirst(4);
  op.SetReal(0, Window(op, "MaxPool", op.Real(0, order)), order, op.ActivationOption(5));
}

void AveragePool(Translation& op) {
  const Order order = ChannelsFirst(4);
  const TensorEntry& input = op.Declared(0);
  if (!input.quantization.present()) {
    op.SetReal(0, Window(op, "AveragePool", op.Real(0, order)), order, op.ActivationOption(5));
    return;
  }
  // A mean of codes often lies halfway between two, and then goes to the one further from 0.
  const ValueId mean = Window(op, "AveragePool", op.Cast(op.Stored(0, order), DType::kF32));
  const ValueId nudge = op.Emit("Mul", {op.Emit("Sign", {mean}), op.Scalar(0.5)});
  const ValueId codes = op.Cast(op.Emit("Add", {mean, nudge}), input.dtype);
  const Activation activation = op.ActivationOption(5);
  if (activation == Activation::kNone) {
    op.SetStored(0, codes, order);
  } else {
    op.SetReal(0, Dequantize(op, codes, op.Output(), 0), order, activation);
  }
}

void L2Pool(Translation& op) {
  const Order order = ChannelsFirst(4);
  const ValueId x = op.Real(0, order);
  const ValueId mean = Window(op, "AveragePool", op.Emit("Mul", {x, x}));
  op.SetReal(0, op.Emit("Sqrt", {mean}), order, op.ActivationOption(5));
}

void LocalResponseNormalization(Translation& op) {
  const Order order = ChannelsFirst(4);
  const Table& options = op.options();
  const int64_t size = 2 * options.Int(0) + 1;
  op.SetReal(0,
             op.Emit("LRN", {op.Real(0, order)},
                     {{"size", size},
                      {"bias", options.Float(1)},
                      {"alpha", options.Float(2) * static_cast<float>(size)},
                      {"beta", options.Float(3)}}),
             order);
}

void ResizeBilinear(Translation& op) {
  const Order order = ChannelsFirst(4);
  const char* mode = op.options().Flag(2)   ? "align_corners"
                     : op.options().Flag(3) ? "half_pixel"
                                            : "asymmetric";
  op.SetReal(
      0,
      op.Emit("Resize", {op.Real(0, order), kNoValue, kNoValue, op.List(1)},
              {{"mode", "linear"}, {"coordinate_transformation_mode", mode}, {"axes", Dims{2, 3}}}),
      order);
}

// TFLite picks its pixels in f32, which near a whole number gives others than exact arithmetic.
ValueId NearestPixels(Translation& op, ValueId from, ValueId to) {
  const bool aligns_corners = op.options().Flag(0);
  const ValueId one = op.Scalar(1);
  const ValueId source = op.Cast(from, DType::kF32);
  const ValueId target = op.Cast(to, DType::kF32);
  const ValueId last = op.Emit("Sub", {source, one});
  ValueId step = op.Emit("Div", {source, target});
  if (aligns_corners) {
    step = op.Emit("Where", {op.Emit("Greater", {target, one}),
                             op.Emit("Div", {last, op.Emit("Sub", {target, one})}), step});
  }
  const ValueId centres = op.Emit(
      "Add", {op.Cast(op.Count(to), DType::kF32), op.Scalar(op.options().Flag(1) ? 0.5 : 0)});
  const ValueId places = op.Cast(op.Emit("Mul", {centres, step}), DType::kF64);
  const ValueId rounded = op.Cast(
      op.Emit("Add", {places, op.Scalar(aligns_corners ? 0.5 : 0, DType::kF64)}), DType::kI64);
  return op.Emit("Min", {rounded, op.Cast(last, DType::kI64)});
}

void ResizeNearest(Translation& op) {
  ValueId image = op.Stored(0);
  const ValueId size = op.List(1);
  // Whole rows are then copied last, when there is most to copy.
  for (const int64_t axis : {2, 1}) {
    const ValueId from = op.Lengths(op.Stored(0), axis, axis + 1);
    image = op.Gather(image, NearestPixels(op, from, op.Slice(size, 0, axis - 1, axis)), axis);
  }
  op.SetStored(0, image);
}

void TradeSpaceAndDepth(Translation& op) {
  const Order order = ChannelsFirst(4);
  op.SetStored(0, op.Emit(op.target(), {op.Stored(0, order)}, {{"blocksize", op.options().Int(0)}}),
               order);
}

Dims Blocks(Translation& op) {
  const Dims blocks(op.Required(1, "a block shape"));
  if (blocks.empty() || blocks.size() > 2 || std::ranges::min(blocks) < 1)
    Invalid(absl::StrCat("expected 1 or 2 positive block lengths, got ", blocks));
  return blocks;
}

// From [[before, after], ...] to Pad's order.
ValueId Margins(Translation& op) { return op.Reshape(op.Transpose(op.Indices(2), {1, 0}), {-1}); }

// Each axis in turn, from the last, moves its place in the block in front of the samples.
void SpaceToBatch(Translation& op) {
  const Dims blocks = Blocks(op);
  ValueId x = op.Emit("Pad", {op.Stored(0), Margins(op), op.ZeroCode(),
                              op.Ints(AllAxes(blocks.size() + 1).slice(1))});
  for (int axis = blocks.size(); axis >= 1; --axis) {
    Dims order = AllAxes(blocks.size() + 3);
    order.erase(axis + 1);
    order.insert(0, axis + 1);
    x = op.Transpose(op.Regroup(x, axis, axis + 1, op.Ints({-1, blocks[axis - 1]})), order);
    x = op.Regroup(x, 0, 2, op.Ints({-1}));
  }
  op.SetStored(0, x);
}

void BatchToSpace(Translation& op) {
  const Dims blocks = Blocks(op);
  ValueId x = op.Stored(0);
  for (int axis = 1; axis <= blocks.size(); ++axis) {
    Dims order = AllAxes(blocks.size() + 3).slice(1);
    order.insert(axis + 1, 0);
    x = op.Transpose(op.Regroup(x, 0, 1, op.Ints({blocks[axis - 1], -1})), order);
    x = op.Regroup(x, axis, axis + 2, op.Ints({-1}));
  }
  op.SetStored(0, op.Emit("Pad", {x, op.Emit("Neg", {Margins(op)}), kNoValue,
                                  op.Ints(AllAxes(blocks.size() + 1).slice(1))}));
}

constexpr Recipe kRecipes[] = {
    {"AVERAGE_POOL_2D", AveragePool},
    {"BATCH_TO_SPACE_ND", BatchToSpace},
    {"DEPTH_TO_SPACE", TradeSpaceAndDepth, "DepthToSpace"},
    {"L2_POOL_2D", L2Pool},
    {"LOCAL_RESPONSE_NORMALIZATION", LocalResponseNormalization},
    {"MAX_POOL_2D", MaxPool},
    {"RESIZE_BILINEAR", ResizeBilinear},
    {"RESIZE_NEAREST_NEIGHBOR", ResizeNearest},
    {"SPACE_TO_BATCH_ND", SpaceToBatch},
    {"SPACE_TO_DEPTH", TradeSpaceAndDepth, "SpaceToDepth"},
};

}  // namespace

std::span<const Recipe> ImageRecipes() { return kRecipes; }

}  // namespace tenon::tflite
