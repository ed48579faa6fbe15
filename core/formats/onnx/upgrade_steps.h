// The steps that upgrade.cc's table is made of. Each takes a node from one form to the next.
#ifndef TENON_CORE_FORMATS_ONNX_UPGRADE_STEPS_H_
#define TENON_CORE_FORMATS_ONNX_UPGRADE_STEPS_H_

#include <cstdint>
#include <vector>

#include "core/formats/onnx/node_editor.h"

namespace tenon::onnx::steps {

using Ints = std::vector<int64_t>;
using Floats = std::vector<float>;

// upgrade_operands.cc: attributes that became inputs, or changed their name, type or default.
void AxesOperand(NodeEditor& edit);
void AxisOperand(NodeEditor& edit);
void CastToNumber(NodeEditor& edit);
void ClipBounds(NodeEditor& edit);
void ConcatAxis(NodeEditor& edit);
void CountOperand(NodeEditor& edit);
void EmptyNearestMode(NodeEditor& edit);
void ExactHamming(NodeEditor& edit);
void ForwardSpelling(NodeEditor& edit);
void GridSampleModes(NodeEditor& edit);
void PadOperands(NodeEditor& edit);
void PadsName(NodeEditor& edit);
void RoundedSelu(NodeEditor& edit);
void ShapeOperand(NodeEditor& edit);
void SliceOperands(NodeEditor& edit);
void SplitEvenly(NodeEditor& edit);
void SplitOperand(NodeEditor& edit);
void SqueezedAxes(NodeEditor& edit);
void UnshiftedRegions(NodeEditor& edit);
void WholeSplit(NodeEditor& edit);

// upgrade_meaning.cc: operators that computed something else, or on operands of other shapes.
void AffineByChannel(NodeEditor& edit);
void AsymmetricResize(NodeEditor& edit);
void ExplicitBroadcast(NodeEditor& edit);
void HeightAndWidthScales(NodeEditor& edit);
void MixedLayerNormalization(NodeEditor& edit);
void RealNormOrder(NodeEditor& edit);
void ScalesOperand(NodeEditor& edit);
void SlopeByChannel(NodeEditor& edit);
void SoftmaxOverTail(NodeEditor& edit);
void TileOneAxis(NodeEditor& edit);

// upgrade_training.cc: BatchNormalization and Dropout.
void DropoutIsTest(NodeEditor& edit);
void MaskLikeData(NodeEditor& edit);
void NormalizationIsTest(NodeEditor& edit);
void Spatial(NodeEditor& edit);
void StatisticsOutputs(NodeEditor& edit);

// upgrade_experimental.cc: operators that ONNX tried and removed.
void AcrossChannels(NodeEditor& edit);
void Affine(NodeEditor& edit);
void ConstantFill(NodeEditor& edit);
void Crop(NodeEditor& edit);
void GivenTensorFill(NodeEditor& edit);
void ImageScaler(NodeEditor& edit);
void ParametricSoftplus(NodeEditor& edit);
void Scale(NodeEditor& edit);
void ScaledTanh(NodeEditor& edit);

}  // namespace tenon::onnx::steps

#endif  // TENON_CORE_FORMATS_ONNX_UPGRADE_STEPS_H_
