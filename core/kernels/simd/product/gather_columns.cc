// Looks up embeddings in the packed weights of the product that they are tied to.
#include <algorithm>

#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/block_matrix.h"
#include "core/kernels/simd/product/weight_packers.h"

namespace tenon::simd {
namespace {

void ReadColumn(const Panels& panels, int64_t column, float* to) {
  const Microkernel& microkernel = panels.microkernel();
  if (microkernel.activations != DType::kF32) return ReadQuadColumn(panels, column, to);
  const int64_t lane = column % microkernel.panel_width;
  const int64_t width = panels.WidthAt(column - lane);
  alignas(kAlignment) float widened[Panels::kMaxBlockDepth * Microkernel::kMaxPanelWidth];
  for (int64_t top = 0; top < panels.depth(); top += panels.block_depth()) {
    const std::byte* panel = panels.Panel(top, column - lane);
    const auto* weights = reinterpret_cast<const float*>(panel);
    if (microkernel.widen != nullptr) {
      microkernel.widen(
          {.columns = width, .depth = panels.DepthAt(top), .b = panel, .groups = panels.groups()},
          widened);
      weights = widened;
    }
    for (int64_t k = 0; k < panels.DepthAt(top); ++k) to[top + k] = weights[k * width + lane];
  }
}

class GatherColumnsKernel : public Kernel {
 public:
  explicit GatherColumnsKernel(const KernelResources& resources)
      : panels_(PackedProduct::Of(resources).panels()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& /*problem*/) override { return 0; }

  absl::Status Run(const KernelArgs& args) override {
    const int64_t columns = panels_.columns();
    const View& given = args.inputs[0];
    if (args.problem.op->name() == "GatherColumns")
      TENON_RETURN_IF_ERROR(CheckIndices(given, {columns, panels_.depth()}, 0));
    const View indices = {Layout::Dense(given.dtype, {given.count()}), given.data};
    args.threads.ParallelRanges(indices.count(), 4, [&](int64_t i, int64_t end, int /*thread*/) {
      for (; i < end; ++i) {
        const int64_t column = IndexIn(indices, i);
        float* to = args.outputs[0].as<float>() + i * panels_.depth();
        if (column < -columns || column >= columns) {
          std::fill_n(to, panels_.depth(), 0.0F);
        } else {
          ReadColumn(panels_, column < 0 ? column + columns : column, to);
        }
      }
    });
    return absl::OkStatus();
  }

 private:
  const Panels& panels_;
};

}  // namespace

constexpr Algorithm kGatherColumns = {
    .name = "simd.gather_columns",
    .operators = {"GatherColumns"},
    .attributes = kReproducible,
    .arrange = ArrangeDense,
    .packer = &kMatrixPacker,
    .create = Create<GatherColumnsKernel>,
};

constexpr Algorithm kGatherBlockColumns = {
    .name = "simd.gather_block_columns",
    .operators = {"GatherBlockColumns"},
    .attributes = kReproducible,
    .arrange = ArrangeDense,
    .packer = &kBlockPacker,
    .create = Create<GatherColumnsKernel>,
};

}  // namespace tenon::simd
