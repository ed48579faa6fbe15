#include "core/ops/catalog.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "core/base/lasting.h"
#include "core/ops/fused/bottleneck.h"
#include "core/ops/fused/composite.h"
#include "core/ops/fused/elementwise.h"
#include "core/ops/fused/microsoft.h"
#include "core/ops/fused/recipe_parts.h"
#include "core/ops/fused/reductions.h"
#include "core/ops/image/blur.h"
#include "core/ops/image/color.h"
#include "core/ops/image/components.h"
#include "core/ops/image/geometry.h"
#include "core/ops/image/grid_sample.h"
#include "core/ops/image/maps.h"
#include "core/ops/image/morphology.h"
#include "core/ops/image/orientation.h"
#include "core/ops/image/preprocess.h"
#include "core/ops/image/remap.h"
#include "core/ops/image/resize.h"
#include "core/ops/image/warp.h"
#include "core/ops/nn/attention.h"
#include "core/ops/nn/conv.h"
#include "core/ops/nn/conv_transpose.h"
#include "core/ops/nn/decoder_state.h"
#include "core/ops/nn/detection.h"
#include "core/ops/nn/einsum.h"
#include "core/ops/nn/group_query_attention.h"
#include "core/ops/nn/matmul.h"
#include "core/ops/nn/ngrams.h"
#include "core/ops/nn/normalization.h"
#include "core/ops/nn/patches.h"
#include "core/ops/nn/pool.h"
#include "core/ops/nn/recurrent.h"
#include "core/ops/nn/rotary.h"
#include "core/ops/nn/softmax.h"
#include "core/ops/nn/standardization.h"
#include "core/ops/nn/unpool.h"
#include "core/ops/quantized/bit_packing.h"
#include "core/ops/quantized/block_gather.h"
#include "core/ops/quantized/quantize.h"
#include "core/ops/quantized/quantized_products.h"
#include "core/ops/schema/control.h"
#include "core/ops/tensor/elementwise.h"
#include "core/ops/tensor/indexing.h"
#include "core/ops/tensor/movement.h"
#include "core/ops/tensor/ordering.h"
#include "core/ops/tensor/random.h"
#include "core/ops/tensor/reduce.h"
#include "core/ops/tensor/shape.h"
#include "core/ops/tensor/signal.h"
#include "core/ops/tensor/views.h"

namespace tenon {

std::span<const OpDef* const> AllOpDefs() {
  static const auto& defs = LastingResult([] {
    std::vector<const OpDef*> all;
    for (const std::span<const OpDef> family : std::initializer_list<std::span<const OpDef>>{
             // clang-format off
             AttentionOps(),
             BinaryOps(),
             BitPackingOps(),
             BlockGatherOps(),
             BlurOps(),
             BottleneckOps(),
             ColorOps(),
             ComponentOps(),
             CompositeOps(),
             ControlOps(),
             ConvOps(),
             ConvTransposeOps(),
             DecoderStateOps(),
             DetectionOps(),
             EinsumOps(),
             FusedElementwiseOps(),
             FusedReductionOps(),
             GeometryOps(),
             GridSampleOps(),
             GroupQueryAttentionOps(),
             IndexingOps(),
             MapOps(),
             MatMulOps(),
             MicrosoftOps(),
             MorphologyOps(),
             MovementOps(),
             NgramOps(),
             NormalizationOps(),
             OrderingOps(),
             OrientationOps(),
             OtherElementwiseOps(),
             PatchOps(),
             PoolOps(),
             PreprocessOps(),
             QuantizeOps(),
             QuantizedProductOps(),
             RandomOps(),
             RecipePartOps(),
             RecurrentOps(),
             ReduceOps(),
             RemapOps(),
             ReshapeOps(),
             ResizeOps(),
             RotaryOps(),
             ShapeOps(),
             SignalOps(),
             SliceOps(),
             SoftmaxOps(),
             StandardizationOps(),
             UnaryOps(),
             UnpoolOps(),
             WarpOps(),
             // clang-format on
         }) {
      for (const OpDef& def : family) all.push_back(&def);
    }
    std::ranges::sort(all, {}, &OpDef::name);
    return all;
  });
  return defs;
}

const OpDef* FindOpDef(std::string_view name) {
  const std::span<const OpDef* const> defs = AllOpDefs();
  const auto found = std::ranges::lower_bound(defs, name, {}, &OpDef::name);
  return found != defs.end() && (*found)->name == name ? *found : nullptr;
}

absl::StatusOr<const OpDef*> FindPublicOpDef(std::string_view name) {
  if (const OpDef* def = FindOpDef(name); def != nullptr && !def->Is(kPrivate)) return def;
  for (const OpDef* def : AllOpDefs()) {
    if (!def->Is(kPrivate) && absl::EqualsIgnoreCase(def->name, name)) {
      return UnsupportedError("operator '", name, "' is not supported; did you mean ", def->name,
                              "?");
    }
  }
  return UnsupportedError("operator '", name, "' is not supported");
}

absl::StatusOr<Operator> MakeOperator(std::string_view name,
                                      std::span<const Attribute> attributes) {
  TENON_ASSIGN_OR_RETURN(const OpDef* def, FindPublicOpDef(name));
  return Operator::Create(*def, attributes);
}

}  // namespace tenon
