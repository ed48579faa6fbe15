// MediaPipe's custom operators.
#include <cmath>
#include <cstring>

#include "core/formats/tflite/flexbuffer.h"
#include "core/formats/tflite/recipes/products.h"

namespace tenon::tflite {
namespace {

// The options of the first three are a C struct, which starts with these.
struct WindowOptions {
  int32_t padding;  // 1 for "same".
  int32_t stride_width;
  int32_t stride_height;
  int32_t width;
  int32_t height;
  int32_t activation;
};

WindowOptions ReadWindow(Translation& op, size_t fields) {
  WindowOptions window{};
  const std::string_view bytes = op.entry().custom_options;
  if (bytes.size() < fields * sizeof(int32_t)) Invalid("its options are damaged");
  std::memcpy(&window, bytes.data(), fields * sizeof(int32_t));
  return window;
}

void TransposedConvWithBias(Translation& op) {
  const WindowOptions window = ReadWindow(op, 3);
  const TransposedConv conv = {
      0, 2, {window.stride_height, window.stride_width}, window.padding == 1};
  if (op.Output().shape.size() != 4) Invalid("its output must have a shape of rank 4");
  op.SetReal(0, conv.ToKnownLengths(op, op.Output().shape.slice(1, 3)), ChannelsFirst(4));
}

int64_t PoolSide(Translation& op) {
  const WindowOptions window = ReadWindow(op, 6);
  const int32_t side = window.width;
  if (window.height != side || window.stride_width != side || window.stride_height != side ||
      window.activation != 0)
    Unsupported("an activation, or a window that is no square of its stride,");
  if (side < 1) Invalid("its window is empty");
  return side;
}

// An index counts within its window, and has a tenth added.
void PoolWithIndices(Translation& op) {
  const Order order = ChannelsFirst(4);
  const int64_t side = PoolSide(op);
  const ValueId stacked = op.Emit("SpaceToDepth", {op.Real(0, order)}, {{"blocksize", side}});
  const ValueId windows = op.Regroup(stacked, 1, 2, op.Ints({side * side, -1}));
  const ValueId index = op.Emit("ArgMax", {windows}, {{"axis", 1}, {"keepdims", 0}});
  op.SetReal(0, op.Reduce("ReduceMax", windows, {1}, false), order);
  op.SetReal(1, op.Emit("Add", {op.Cast(index, DType::kF32), op.Scalar(0.1)}), order);
}

void Unpool(Translation& op) {
  const Order order = ChannelsFirst(4);
  const int64_t side = PoolSide(op);
  const ValueId places = op.Reshape(op.Count(op.Int(side * side)), {-1, 1, 1, 1});
  const ValueId index = op.Unsqueeze(op.Cast(op.Stored(1, order), DType::kI64), {1});
  const ValueId windows = op.Emit("Where", {op.Emit("Equal", {index, places}),
                                            op.Unsqueeze(op.Real(0, order), {1}), op.Number(0)});
  op.SetReal(
      0, op.Emit("DepthToSpace", {op.Regroup(windows, 1, 3, op.Ints({-1}))}, {{"blocksize", side}}),
      order);
}

void RequireSecondVersion(Translation& op) {
  if (op.entry().version != 2) Unsupported(absl::StrCat("version ", op.entry().version));
}

// A 4x4 matrix from a crop's pixels to the image's. The crop is turned so that the line between two
// landmarks has a given angle, and spans some others.
void CropMatrix(Translation& op) {
  RequireSecondVersion(op);
  const FlexMap options(op.entry().custom_options);
  const ValueId points = op.Slice(op.Reshape(op.Real(0), {-1, 3}), 1, 0, 2);
  const auto point = [&](const char* key) {
    return op.Gather(points, op.Ints({options.Int(key, 0)}), 0);
  };
  const auto pair = [&](double x, double y) { return op.Constant(DType::kF32, {2}, {x, y}); };
  const ValueId line = op.Emit("Sub", {point("right_rotation_idx"), point("left_rotation_idx")});
  const ValueId length = op.Reduce("ReduceL2", line, {1});
  const ValueId direction = op.Emit("Where", {op.Emit("Equal", {length, op.Scalar(0)}), pair(1, 0),
                                              op.Emit("Div", {line, length})});
  const double cos = std::cos(options.Number("target_rotation_radians", 0));
  const double sin = std::sin(options.Number("target_rotation_radians", 0));
  // Its columns are the crop's axes.
  const ValueId turns =
      op.Constant(DType::kF32, {2, 4}, {cos, sin, -sin, cos, sin, -cos, cos, sin});
  const ValueId axes = op.Reshape(op.Emit("MatMul", {direction, turns}), {2, 2});

  const std::vector<double> subset = options.Numbers("subset_idxs");
  const ValueId spanned =
      op.Gather(points, op.Constant(DType::kI64, {std::ssize(subset)}, subset), 0);
  const ValueId turned = op.Emit("MatMul", {spanned, axes});
  const ValueId low = op.Reduce("ReduceMin", turned, {0});
  const ValueId high = op.Reduce("ReduceMax", turned, {0});
  const ValueId size = op.Emit("Mul", {op.Emit("Sub", {high, low}),
                                       pair(options.Number("scale_x"), options.Number("scale_y"))});
  const ValueId corner =
      op.Emit("Mul", {op.Emit("Sub", {op.Emit("Add", {low, high}), size}), op.Scalar(0.5)});
  const ValueId pixel =
      op.Emit("Div", {size, pair(static_cast<double>(options.Int("output_width", 1)),
                                 static_cast<double>(options.Int("output_height", 1)))});
  const ValueId top =
      op.Concat({op.Emit("Mul", {axes, pixel}), op.Constant(DType::kF32, {2, 1}, {0, 0}),
                 op.Reduce("ReduceSum", op.Emit("Mul", {axes, corner}), {1})},
                1);
  const ValueId bottom = op.Constant(DType::kF32, {2, 4}, {0, 0, 1, 0, 0, 0, 0, 1});
  op.SetReal(0, op.Unsqueeze(op.Concat({top, bottom}, 0), {0}));
}

// The matrix is the second input.
ValueId Transformed(Translation& op, ValueId points) {
  const ValueId rows = op.Slice(op.Reshape(op.Real(1), {4, 4}), 0, 0, 2);
  const ValueId turned = op.Emit("MatMul", {points, op.Transpose(op.Slice(rows, 1, 0, 2), {1, 0})});
  return op.Emit("Add", {turned, op.Gather(rows, op.Int(3), 1)});
}

void TransformLandmarks(Translation& op) {
  RequireSecondVersion(op);
  const ValueId flat = Transformed(op, op.Slice(op.Real(0), -1, 0, 2));
  op.SetReal(0, op.Concat({flat, op.Slice(op.Real(0), -1, 2, kEnd)}, -1));
}

// A pixel whose source lies outside the centres of the image's outer pixels is zero.
void TransformImage(Translation& op) {
  RequireSecondVersion(op);
  const Order order = ChannelsFirst(4);
  const FlexMap options(op.entry().custom_options);
  const Dims size = {1, options.Int("output_height", 1), options.Int("output_width", 1), 1};
  const ValueId half = op.Scalar(0.5);
  const auto centres = [&](int axis) {
    const ValueId places =
        op.Emit("Add", {op.Cast(op.Count(op.Int(size[axis])), DType::kF32), half});
    return op.Emit("Expand",
                   {op.Reshape(places, Dims{-1, 1, 1}.slice(0, 4 - axis)), op.Ints(size)});
  };
  const ValueId sources = Transformed(op, op.Concat({centres(2), centres(1)}, 3));
  const ValueId image = op.Real(0, order);
  const ValueId lengths = op.Cast(op.Reverse(op.Lengths(image, 2), {0}), DType::kF32);
  const ValueId is_inside =
      op.Emit("And", {op.Emit("GreaterOrEqual", {sources, half}),
                      op.Emit("LessOrEqual", {sources, op.Emit("Sub", {lengths, half})})});
  // GridSample's image spans -1 to 1.
  const ValueId grid =
      op.Emit("Sub", {op.Emit("Div", {sources, op.Emit("Mul", {lengths, half})}), op.Scalar(1)});
  op.SetReal(0, op.Emit("GridSample", {image, op.Emit("Where", {is_inside, grid, op.Scalar(-4)})}),
             order);
}

constexpr Recipe kRecipes[] = {
    {"Convolution2DTransposeBias", TransposedConvWithBias},
    {"Landmarks2TransformMatrix", CropMatrix},
    {"MaxPoolingWithArgmax2D", PoolWithIndices},
    {"MaxUnpooling2D", Unpool},
    {"TransformLandmarks", TransformLandmarks},
    {"TransformTensorBilinear", TransformImage},
};

}  // namespace

std::span<const Recipe> MediaPipeRecipes() { return kRecipes; }

}  // namespace tenon::tflite
