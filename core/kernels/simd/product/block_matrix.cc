#include "core/kernels/simd/product/block_matrix.h"

#include <algorithm>
#include <cstring>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/ops/quantized/block_weights.h"

namespace tenon::simd {
namespace {

using enum BlockProductParams::Input;

// From four nibbles in a row to one in each byte.
uint32_t Spread(uint32_t nibbles) {
  nibbles = (nibbles | nibbles << 8) & 0x00FF00FF;
  return (nibbles | nibbles << 4) & 0x0F0F0F0F;
}

class BlockPacker {
 public:
  BlockPacker(const Constants& constants, const BlockProductParams& params, const Panels& panels)
      : inputs_(constants.inputs), params_(params), panels_(panels), groups_(panels.groups()) {}

  // Returns whether the format holds every scale.
  absl::StatusOr<bool> Fill() const {
    for (int64_t first = 0; first < params_.n; first += panels_.WidthAt(first)) {
      const int64_t width = panels_.WidthAt(first);
      for (int64_t top = 0; top < params_.k; top += panels_.block_depth()) {
        TENON_RETURN_IF_ERROR(CheckInterrupt());
        std::byte* to = panels_.Panel(top, first);
        for (int64_t k = top; k < top + panels_.DepthAt(top); k += groups_.depth) {
          if (!WriteHeader(k / params_.block_size, first, width, to)) return false;
          to += groups_.HeaderBytes() * width;
          WriteCodes(k, first, width, to);
          to += groups_.depth * params_.bits / 8 * width;
        }
      }
    }
    return true;
  }

 private:
  bool WriteHeader(int64_t block, int64_t first, int64_t width, std::byte* to) const {
    const int64_t count = std::min(width, params_.n - first);
    float reals[Microkernel::kMaxPanelWidth] = {};
    const auto gather = [&](const View& from) {
      for (int64_t i = 0; i < count; ++i)
        reals[i] = from.as<float>()[(first + i) * params_.blocks + block];
    };
    gather(inputs_[kScales]);
    if (groups_.scales == DType::kF32) {
      std::memcpy(to, reals, width * sizeof(float));
    } else if (!narrow_(reals, width, to)) {
      return false;
    }
    to += width * SizeOf(groups_.scales);
    const View& zeros = inputs_[kZeros];
    if (!zeros.present()) return true;
    if (zeros.dtype == DType::kF32) gather(zeros);
    for (int64_t i = 0; zeros.dtype == DType::kU8 && i < width; ++i) {
      const int zero = i < count ? params_.PackedZero(zeros, first + i, block) : 0;
      reals[i] = static_cast<float>(zero);
      to[i] = static_cast<std::byte>(zero);
    }
    if (groups_.zeros == DType::kF32) std::memcpy(to, reals, width * sizeof(float));
    return true;
  }

  void WriteCodes(int64_t k, int64_t first, int64_t width, std::byte* to) const {
    const int64_t bytes = groups_.depth * params_.bits / 8;
    const int64_t count = std::min(width, params_.n - first);
    if (count < width) std::memset(to, 0, bytes * width);
    const int64_t column_bytes = params_.blocks * params_.block_size * params_.bits / 8;
    const std::byte* from =
        inputs_[kCodes].as<std::byte>() + first * column_bytes + k * params_.bits / 8;
    for (int64_t i = 0; i < count; ++i, from += column_bytes) {
      if (params_.activation_group == 0) {
        for (int64_t row = 0; row < bytes; ++row) to[row * width + i] = from[row];
        continue;
      }
      for (int64_t done = 0; done < bytes; done += 4) {
        uint32_t quad = 0;
        std::memcpy(&quad, from + done, 4);
        if (params_.bits == 4) quad = Spread(quad & 0xFFFF) | Spread(quad >> 16) << 4;
        std::memcpy(to + done * width + 4 * i, &quad, 4);
      }
    }
  }

  std::span<const View> inputs_;
  const BlockProductParams& params_;
  const Panels& panels_;
  const Groups& groups_;
  decltype(Microkernel::narrow) narrow_ =
      FindMicrokernel(groups_.scales == DType::kF16 ? WeightFormat::kF16 : WeightFormat::kBf16)
          .narrow;
};

Panels LayoutOf(const BlockProductParams& params, DType scales, bool has_zeros) {
  if (params.activation_group != 0) {
    // The microkernel takes the whole depth, so a column's weights lie together.
    return {FindMicrokernel(params.bits == 8 ? WeightFormat::kQuads8 : WeightFormat::kQuads4),
            params.k,
            params.n,
            params.k,
            {params.activation_group, scales, has_zeros ? DType::kU8 : DType::kUndefined}};
  }
  const WeightFormat format = params.bits == 8   ? WeightFormat::kBlocks8
                              : params.bits == 4 ? WeightFormat::kBlocks4
                                                 : WeightFormat::kBlocks2;
  return {FindMicrokernel(format),
          params.k,
          params.n,
          Panels::kMaxBlockDepth,
          {std::min(params.block_size, Panels::kMaxBlockDepth), scales,
           has_zeros ? DType::kF32 : DType::kUndefined}};
}

}  // namespace

absl::StatusOr<PackedMatrix> PackBlocks(const Constants& constants, const AllocatorPtr& allocator) {
  TENON_ASSIGN_OR_RETURN(const BlockProductParams params,
                         ResolveBlockWeights(constants.op, constants.inputs));
  // Models are trained in half precision, and their scales are often exact in it.
  for (DType scales = params.activation_group != 0 ? DType::kBF16 : DType::kF32;;
       scales = scales == DType::kBF16 ? DType::kF16 : DType::kF32) {
    TENON_ASSIGN_OR_RETURN(
        PackedMatrix matrix,
        PackedMatrix::Allocate(LayoutOf(params, scales, constants.inputs[kZeros].present()),
                               constants.inputs[kBias].as<float>(), allocator));
    TENON_ASSIGN_OR_RETURN(const bool exact,
                           BlockPacker(constants, params, matrix.panels()).Fill());
    if (exact) return matrix;
  }
}

void ReadQuadColumn(const Panels& panels, int64_t column, float* to) {
  const Groups& groups = panels.groups();
  const int bits = panels.microkernel().weights == WeightFormat::kQuads8 ? 8 : 4;
  const int64_t lane = column % panels.microkernel().panel_width;
  const int64_t width = panels.WidthAt(column - lane);
  const auto* next = reinterpret_cast<const uint8_t*>(panels.Panel(0, column - lane));
  for (int64_t top = 0; top < panels.depth(); top += groups.depth) {
    const auto scale = static_cast<float>(LoaderFor<double>(groups.scales)(next, lane));
    const int zero =
        groups.zeros == DType::kU8 ? next[width * SizeOf(groups.scales) + lane] : 1 << (bits - 1);
    next += groups.HeaderBytes() * width;
    for (int64_t k = 0; k < std::min(groups.depth, panels.depth() - top); ++k) {
      const int byte = next[4 * (k * bits / 32 * width + lane) + k % 4];
      to[top + k] = static_cast<float>((bits == 8 ? byte : (byte >> (k & 4)) & 15) - zero) * scale;
    }
    next += groups.depth * bits / 8 * width;
  }
}

}  // namespace tenon::simd
