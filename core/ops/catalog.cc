#include "core/ops/catalog.h"

#include <algorithm>
#include <vector>

#include "absl/strings/match.h"
#include "core/base/lasting.h"
#include "core/ops/attention.h"
#include "core/ops/bit_packing.h"
#include "core/ops/blur.h"
#include "core/ops/bottleneck.h"
#include "core/ops/color.h"
#include "core/ops/composite.h"
#include "core/ops/control.h"
#include "core/ops/conv.h"
#include "core/ops/conv_transpose.h"
#include "core/ops/decoder_state.h"
#include "core/ops/detection.h"
#include "core/ops/einsum.h"
#include "core/ops/elementwise.h"
#include "core/ops/grid_sample.h"
#include "core/ops/indexing.h"
#include "core/ops/maps.h"
#include "core/ops/matmul.h"
#include "core/ops/microsoft.h"
#include "core/ops/movement.h"
#include "core/ops/ngrams.h"
#include "core/ops/normalization.h"
#include "core/ops/ordering.h"
#include "core/ops/orientation.h"
#include "core/ops/patches.h"
#include "core/ops/pool.h"
#include "core/ops/preprocess.h"
#include "core/ops/quantize.h"
#include "core/ops/quantized_products.h"
#include "core/ops/random.h"
#include "core/ops/recipe_parts.h"
#include "core/ops/recurrent.h"
#include "core/ops/reduce.h"
#include "core/ops/remap.h"
#include "core/ops/resize.h"
#include "core/ops/shape.h"
#include "core/ops/signal.h"
#include "core/ops/softmax.h"
#include "core/ops/standardization.h"
#include "core/ops/unpool.h"
#include "core/ops/views.h"
#include "core/ops/warp.h"

namespace tenon {

std::span<const OpDef* const> AllOpDefs() {
  static const auto& defs = LastingResult([] {
    std::vector<const OpDef*> all;
    for (const std::span<const OpDef> family : std::initializer_list<std::span<const OpDef>>{
             // clang-format off
             AttentionOps(),
             BinaryOps(),
             BitPackingOps(),
             BlurOps(),
             BottleneckOps(),
             ColorOps(),
             CompositeOps(),
             ControlOps(),
             ConvOps(),
             ConvTransposeOps(),
             DecoderStateOps(),
             DetectionOps(),
             EinsumOps(),
             GridSampleOps(),
             IndexingOps(),
             MapOps(),
             MatMulOps(),
             MicrosoftOps(),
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
