// Non-maximum suppression, alone and after the decoding of an SSD's boxes.
#include <algorithm>
#include <cmath>

#include "core/formats/tflite/flexbuffer.h"
#include "core/formats/tflite/translation.h"

namespace tenon::tflite {
namespace {

// Adds zeros to the first axis, up to a length that is a list of one.
ValueId FilledUp(Translation& op, ValueId rows, ValueId length) {
  const ValueId missing = op.Emit("Sub", {length, op.Lengths(rows, 0, 1)});
  return op.Emit("Pad", {rows, op.Concat({op.Ints({0}), missing}, 0), kNoValue, op.Ints({0})});
}

ValueId Column(Translation& op, ValueId rows, int64_t index) {
  return op.Gather(rows, op.Int(index), 1);
}

// The second version also gives the scores.
void Suppression(Translation& op) {
  const bool gives_scores = op.input_count() > 5;
  if (gives_scores) {
    const Tensor sigma = op.Input(5).Constant(op.reading());
    if (!sigma.present() || ToDoubles(sigma.view()) != std::vector{0.0})
      Unsupported("soft suppression");
  }
  // Here an overlap that equals the threshold suppresses.
  const ValueId overlap = op.Emit("Mul", {op.Stored(3), op.Scalar(std::nextafter(1.0F, 0.0F))});
  const ValueId most = op.List(2);
  const ValueId selected = op.Emit(
      "NonMaxSuppression", {op.Unsqueeze(op.Stored(0), {0}), op.Unsqueeze(op.Stored(1), {0, 1}),
                            most, overlap, op.Stored(4)});
  const ValueId kept = Column(op, selected, 2);
  op.SetStored(0, op.Cast(FilledUp(op, kept, most), DType::kI32));
  if (gives_scores) op.SetStored(1, FilledUp(op, op.Gather(op.Stored(1), kept, 0), most));
  op.SetStored(gives_scores ? 2 : 1, op.Cast(op.Emit("Size", {kept}), DType::kI32));
}

class PostProcess {
 public:
  explicit PostProcess(Translation& op)
      : op_(op),
        options_(op.entry().custom_options),
        most_(options_.Int("max_detections", 0)),
        classes_(options_.Int("num_classes", 1)),
        classes_per_box_(options_.Int("max_classes_per_detection", 1)),
        // A column before them is the background.
        scores_(op.Slice(op.Squeeze(op.Real(1), {0}), 1, -classes_, kEnd)),
        boxes_(DecodeBoxes()) {}

  void Write() {
    const Found found = options_.Number("use_regular_nms", 0) != 0 ? ByClass() : ByBestClass();
    const ValueId rows = op_.Ints({most_ * classes_per_box_});
    const ValueId results[] = {found.boxes, op_.Cast(found.classes, DType::kF32), found.scores};
    for (size_t i = 0; i < std::size(results); ++i)
      op_.SetStored(i, op_.Unsqueeze(FilledUp(op_, results[i], rows), {0}));
    op_.SetStored(3, op_.Cast(found.count, DType::kF32));
  }

 private:
  struct Found {
    ValueId boxes;
    ValueId classes;
    ValueId scores;
    ValueId count;
  };

  // From offsets to an anchor's centre and size, to corners.
  ValueId DecodeBoxes() {
    const ValueId scales = op_.Constant(DType::kF32, {4},
                                        {options_.Number("y_scale"), options_.Number("x_scale"),
                                         options_.Number("h_scale"), options_.Number("w_scale")});
    const ValueId offsets =
        op_.Emit("Div", {op_.Slice(op_.Squeeze(op_.Real(0), {0}), 1, 0, 4), scales});
    const ValueId anchor_size = op_.Slice(op_.Real(2), 1, 2, 4);
    const ValueId centre =
        op_.Emit("Add", {op_.Emit("Mul", {op_.Slice(offsets, 1, 0, 2), anchor_size}),
                         op_.Slice(op_.Real(2), 1, 0, 2)});
    const ValueId reach = op_.Emit("Mul", {op_.Emit("Exp", {op_.Slice(offsets, 1, 2, 4)}),
                                           op_.Emit("Mul", {anchor_size, op_.Scalar(0.5)})});
    return op_.Concat({op_.Emit("Sub", {centre, reach}), op_.Emit("Add", {centre, reach})}, 1);
  }

  // `scores` are by box and class.
  ValueId Suppress(ValueId scores, int64_t most_per_class) {
    // Here a score that equals the threshold is kept.
    const float least =
        std::nextafter(static_cast<float>(options_.Number("nms_score_threshold")), -INFINITY);
    return op_.Emit("NonMaxSuppression",
                    {op_.Unsqueeze(boxes_, {0}), op_.Unsqueeze(op_.Transpose(scores, {1, 0}), {0}),
                     op_.Ints({most_per_class}), op_.Scalar(options_.Number("nms_iou_threshold")),
                     op_.Scalar(least)});
  }

  Found ByClass() {
    constexpr int64_t kUsualPerClass = 100;
    const ValueId selected =
        Suppress(scores_, std::min(most_, options_.Int("detections_per_class", 1, kUsualPerClass)));
    const ValueId scores =
        op_.Emit("GatherND", {scores_, op_.Gather(selected, op_.Ints({2, 1}), 1)});
    const ValueId count = op_.Emit("Min", {op_.Lengths(scores), op_.Int(most_)});
    const std::vector<ValueId> best = op_.EmitMany(2, "TopK", {scores, count});
    const ValueId kept = op_.Gather(selected, best[1], 0);
    return {op_.Gather(boxes_, Column(op_, kept, 2), 0), Column(op_, kept, 1), best[0], count};
  }

  // Each box competes with its best score, and then stands once for each of its best classes.
  Found ByBestClass() {
    const int64_t listed = std::min(classes_per_box_, classes_);
    const ValueId kept = Column(op_, Suppress(op_.Reduce("ReduceMax", scores_, {1}), most_), 2);
    const std::vector<ValueId> best =
        op_.EmitMany(2, "TopK", {op_.Gather(scores_, kept, 0), op_.Ints({listed})});
    const ValueId boxes = op_.Emit(
        "Expand", {op_.Unsqueeze(op_.Gather(boxes_, kept, 0), {1}), op_.Ints({1, listed, 4})});
    const auto spaced = [&](ValueId rows, ListOf<int64_t> shape) {
      const ValueId pads = op_.Ints({0, classes_per_box_ - listed});
      return op_.Reshape(op_.Emit("Pad", {rows, pads, kNoValue, op_.Ints({1})}), shape);
    };
    return {spaced(boxes, {-1, 4}), spaced(best[1], {-1}), spaced(best[0], {-1}),
            op_.Lengths(kept)};
  }

  Translation& op_;
  FlexMap options_;
  int64_t most_;
  int64_t classes_;
  int64_t classes_per_box_;
  ValueId scores_;
  ValueId boxes_;
};

constexpr Recipe kRecipes[] = {
    {"NON_MAX_SUPPRESSION_V4", Suppression},
    {"NON_MAX_SUPPRESSION_V5", Suppression},
    {"TFLite_Detection_PostProcess", [](Translation& op) { PostProcess(op).Write(); }},
};

}  // namespace

std::span<const Recipe> DetectionRecipes() { return kRecipes; }

}  // namespace tenon::tflite
