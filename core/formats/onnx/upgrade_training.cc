#include <string>
#include <vector>

#include "core/formats/onnx/upgrade_steps.h"

namespace tenon::onnx::steps {
namespace {

enum NormalizationInput : size_t { kMean = 3 };
enum NormalizationOutput : size_t { kSavedMean = 3, kSavedVariance, kOldOutputCount };

bool TakeTraining(NodeEditor& edit) { return edit.Take<int64_t>("is_test").value_or(0) == 0; }

// The batch's own statistics, which are the running ones when there is no momentum. As in Caffe2
// and ONNX Runtime, the one called a variance is the inverse of the standard deviation.
void SaveStatistics(NodeEditor& edit, const std::string& mean, const std::string& variance) {
  const float epsilon = edit.Take<float>("epsilon").value_or(1e-5F);
  edit.Default("epsilon", epsilon);
  const std::string true_variance = edit.NewName("variance");
  edit.EmitInto({"", mean, true_variance}, "BatchNormalization", edit.node().inputs,
                {{"momentum", 0.0F}, {"training_mode", int64_t{1}}});
  const std::string sum = edit.Emit("Add", {true_variance, edit.FloatLike(epsilon, true_variance)});
  edit.EmitInto({variance}, "Reciprocal", {edit.Emit("Sqrt", {sum})});
}

}  // namespace

void DropoutIsTest(NodeEditor& edit) {
  if (!TakeTraining(edit)) return;
  edit.SetInput(1, edit.Float(edit.Take<float>("ratio").value_or(0.5F)));
  edit.SetInput(2, edit.Bool(true));
}

void MaskLikeData(NodeEditor& edit) { edit.Follow(1, "CastLike", {edit.Input(0)}); }

void NormalizationIsTest(NodeEditor& edit) {
  if (TakeTraining(edit)) edit.Default("training_mode", int64_t{1});
}

// With spatial = 0, each element of a sample has statistics of its own.
void Spatial(NodeEditor& edit) {
  if (edit.Take<int64_t>("spatial").value_or(1) != 0) return;
  for (size_t i = 0; i < kOldOutputCount; ++i) {
    edit.FollowInShapeOf(i, edit.Input(i == 0 ? size_t{0} : kMean));
  }
  edit.SetInput(0, edit.Emit("Flatten", {edit.Input(0)}));
  for (size_t i = 1; i < edit.node().inputs.size(); ++i) {
    edit.SetInput(i, edit.Emit("Reshape", {edit.Input(i), edit.Ints(Ints{-1})}));
  }
}

// To ask for more than one output was to train.
void StatisticsOutputs(NodeEditor& edit) {
  std::vector<std::string>& outputs = edit.node().outputs;
  while (outputs.size() > 1 && outputs.back().empty()) outputs.pop_back();
  if (outputs.size() > 1) edit.Default("training_mode", int64_t{1});
  if (outputs.size() <= kSavedMean || outputs.size() > kOldOutputCount) return;
  outputs.resize(kOldOutputCount);
  SaveStatistics(edit, outputs[kSavedMean], outputs[kSavedVariance]);
  outputs.resize(kSavedMean);
}

}  // namespace tenon::onnx::steps
