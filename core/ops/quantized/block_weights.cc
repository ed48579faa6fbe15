#include "core/ops/quantized/block_weights.h"

#include <array>
#include <vector>

namespace tenon {
namespace {

using enum BlockProductParams::Input;
using Coding = BlockProductParams::Coding;

// The two 4-bit types of bitsandbytes, scaled so that the largest value is 1. FP4's highest bit is
// the sign. NF4 holds quantiles of the normal distribution.
constexpr std::array<float, 8> kFp4Twelfths = {0, 0.0625F, 8, 12, 4, 6, 2, 3};
constexpr std::array<float, 16> kNf4Levels = {
    -1.0F,         -0.6961928F, -0.52507305F, -0.3949175F, -0.28444138F, -0.18477343F,
    -0.091050036F, 0.0F,        0.0795803F,   0.1609302F,  0.2461123F,   0.33791524F,
    0.44070983F,   0.562617F,   0.72295684F,  1.0F};

View Optional(std::span<const View> inputs, size_t input) {
  return input < inputs.size() ? inputs[input] : View();
}

}  // namespace

BlockWeights::BlockWeights(const BlockProductParams& params, std::span<const View> inputs)
    : params_(params),
      codes_(inputs[kCodes]),
      scales_(inputs[kScales]),
      zeros_(Optional(inputs, kZeros)),
      groups_(Optional(inputs, kGroups)),
      load_real_(LoaderFor<double>(scales_.dtype)),
      load_zero_(kFloats.contains(zeros_.dtype) ? LoaderFor<double>(zeros_.dtype) : nullptr) {}

double BlockWeights::At(int64_t row, int64_t column) const {
  if (params_.coding != Coding::kLinear) return LookedUp(row, column);
  const int64_t block = groups_.present() ? groups_.as<int32_t>()[row] : row / params_.block_size;
  const int64_t scale = column * params_.blocks + block;
  const double zero = load_zero_ != nullptr ? load_zero_(zeros_.data, scale)
                                            : params_.PackedZero(zeros_, column, block);
  const int code = params_.Code(codes_, column, params_.blocks * params_.block_size, row);
  return (code - zero) * load_real_(scales_.data, scale);
}

double BlockWeights::LookedUp(int64_t row, int64_t column) const {
  const int64_t i = column * params_.k + row;
  const int code = (codes_.as<uint8_t>()[i / 2] >> (i % 2 == 0 ? 4 : 0)) & 15;
  const float level = params_.coding == Coding::kNf4
                          ? kNf4Levels[code]
                          : kFp4Twelfths[code % 8] / (code < 8 ? 12.0F : -12.0F);
  return level * load_real_(scales_.data, i / params_.block_size);
}

absl::StatusOr<BlockProductParams> ResolveBlockWeights(const Operator& op,
                                                       std::span<const View> inputs) {
  const int64_t depth = op.Int("K");
  TENON_RETURN_IF_ERROR(CheckShape({depth}));
  std::vector<View> all(inputs.begin(), inputs.end());
  const bool gathers = op.def().input(kA).dtypes.contains(DType::kI64);
  all[kA] = {gathers ? Layout::Dense(DType::kI64, {}) : Layout::Dense(DType::kF32, {depth})};
  Problem problem;
  TENON_RETURN_IF_ERROR(problem.Resolve(op, all, 1));
  return problem.params<BlockProductParams>();
}

}  // namespace tenon
