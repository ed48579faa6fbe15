#include <algorithm>

#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/blend_rows.h"
#include "core/kernels/simd/image/mask_rows.h"
#include "core/kernels/simd/image/plane_stack.h"

namespace tenon::simd {
namespace {

bool Applies(const Problem& problem) { return kBlendDTypes.contains(problem.inputs[0].dtype); }

void Arrange(Problem& problem) {
  const int rows = RowAxis(problem.params<ThresholdParams>().format);
  PlaneStack::Arrange(problem.inputs[0], problem.outputs[0], rows, rows + 1, false);
}

void ThresholdRow(const ThresholdParams& params, DType dtype, const uint8_t* row, int64_t count,
                  uint8_t* out) {
  const MaskRows& kernels = MaskRows::Get();
  if (dtype == DType::kU8) return kernels.threshold_bytes(params, row, count, out);
  if (dtype == DType::kF32)
    return kernels.threshold_floats(params, reinterpret_cast<const float*>(row), count, out);
  constexpr int64_t kPiece = 1024;
  float floats[kPiece];
  for (int64_t i = 0; i < count; i += kPiece) {
    ConvertRow(BlendToFloats(dtype), row + i * SizeOf(dtype), std::min(kPiece, count - i), floats);
    kernels.threshold_floats(params, floats, std::min(kPiece, count - i), out + i);
  }
}

absl::Status Run(const KernelArgs& args) {
  const auto& params = args.problem.params<ThresholdParams>();
  const View& src = args.inputs[0];
  const int rows = RowAxis(params.format);
  const PlaneStack stack =
      PlaneStack::Of(src, args.outputs[0], rows, rows + 1, false).value_or(PlaneStack());
  const int64_t count = src.shape[stack.columns] * stack.channels;
  const auto size = static_cast<int64_t>(SizeOf(src.dtype));
  stack.ForEachBand(args, count, [&](const Band& band) {
    const bool dense = band.pitch == count && band.source_pitch == count * size;
    const int64_t joined = dense ? band.end - band.begin : 1;
    for (int64_t y = band.begin; y < band.end; y += joined)
      ThresholdRow(params, src.dtype, band.SourceRow(y), joined * count, band.Row(y));
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kThreshold = {.name = "simd.threshold",
                                  .operators = {"Threshold"},
                                  .attributes = kReproducible,
                                  .applies = Applies,
                                  .arrange = Arrange,
                                  .run = Run};

}  // namespace tenon::simd
