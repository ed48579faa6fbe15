#include "core/kernels/simd/conv/conv_weights.h"

#include <memory>
#include <string_view>
#include "core/kernels/simd/common/finite_rows.h"

namespace tenon::simd {

bool HasConstantFilters(const Constants& constants, size_t bias_input) {
  const View& w = constants.inputs[1];
  const View& bias = constants.inputs[bias_input];
  const int64_t groups = constants.op.Int("group");
  return w.dtype == DType::kF32 && w.rank() >= 3 && w.rank() <= 2 + Unfolder::kMaxAxes &&
         !w.empty() && groups >= 1 && w.shape[0] % groups == 0 &&
         !constants.IsVariable(bias_input) &&
         (!bias.present() || (bias.dtype == DType::kF32 && bias.shape == Dims{w.shape[0]}));
}

bool HasModestWindow(const Operator& op) {
  const auto is_modest = [&](std::string_view name) {
    return std::ranges::all_of(op.Ints(name), [](int64_t value) { return value <= 1 << 16; });
  };
  return is_modest("strides") && is_modest("dilations") && is_modest("pads");
}

absl::StatusOr<PackedWeightsPtr> PackFilters(const Constants& constants, size_t bias_input,
                                             const Microkernel* microkernel,
                                             const AllocatorPtr& allocator) {
  const View& w = constants.inputs[1];
  const ConstRows bias = {constants.inputs[bias_input].as<float>()};
  const int64_t columns = w.shape[0] / constants.op.Int("group");
  MatrixSource source =
      MatrixSource::OfFilters(nullptr, columns, w.shape[1], w.shape.slice(2).product());
  auto packed = std::make_shared<PackedFilters>();
  packed->skips_padding = (constants.op.String("auto_pad").starts_with("SAME") ||
                           !AllAre(constants.op.Ints("pads"), 0)) &&
                          FiniteTestFor(DType::kF32)(w.data, w.count());
  for (int64_t first = 0; first < w.shape[0]; first += columns) {
    source.data = w.as<float>() + first * source.column_stride;
    source.bias = bias.At(0, first).data;
    TENON_ASSIGN_OR_RETURN(packed->groups.emplace_back(),
                           PackedMatrix::Pack(source, allocator, microkernel));
  }
  return packed;
}

}  // namespace tenon::simd
