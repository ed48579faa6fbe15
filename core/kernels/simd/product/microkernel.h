// A microkernel multiplies rows of A by one panel of B, a tile of registers at a time. Each is
// described by a value, and every matrix product and convolution takes one from the table.
//
// A panel is some columns of B, stored row after row. The last panel of a matrix is only as wide as
// the whole vectors that it needs, and is padded with zeros.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNEL_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNEL_H_

#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include "core/kernels/simd/common/rows.h"
#include "core/tensor/dtype.h"

namespace tenon::simd {

enum class WeightFormat {
  kF32,
  kF16,
  kBf16,
  // Rounded, for activations that are rounded too. A row has two neighbouring depths of each
  // column.
  kBf16Pairs,
  // Unsigned codes in Groups, lowest bits first, for f32 activations. Scales are f32.
  kBlocks8,
  kBlocks4,
  kBlocks2,
  // The same for int8 activations (group_quantize_rows.h). A row has four bytes of each column:
  // four depths, or with 4 bits, those in the low halves and the next four in the high ones.
  kQuads8,
  kQuads4,
  // A row of the panel has `depth_step` neighbouring depths of each column.
  kI8,
};

// Each group of depths starts with a row of scales, and perhaps one of zero points.
struct Groups {
  // For each column.
  int64_t HeaderBytes() const {
    return (scales == DType::kF32 ? 4 : 2) + (zeros == DType::kF32  ? 4
                                              : zeros == DType::kU8 ? 1
                                                                    : 0);
  }

  int64_t depth = 0;  // A multiple of 16.
  DType scales = DType::kF32;
  DType zeros = DType::kUndefined;  // Without any, it is the middle code.
};

// Weights that a saturating microkernel could not take in their own row. They meet the same
// activations again.
struct ExtraRows {
  std::span<const int64_t> depths;
  const std::byte* rows = nullptr;
};

// With floats, c = clamp(a x b + start + residual). With codes, sums = a x b. Each sum runs in the
// order of depth, whatever the tile.
struct GemmBlock {
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t depth = 0;
  RowsOf<const std::byte> a;  // Each row is readable up to a whole `depth_step`.
  const std::byte* b = nullptr;
  Groups groups;  // For the block and quad formats.
  ExtraRows extra;
  std::span<const std::byte> upcoming;  // Weights to prefetch meanwhile.

  ConstRows start;     // A bias, with a stride of 0, or `c` itself, or null.
  ConstRows residual;  // May be null.
  Rows c;
  float min = -std::numeric_limits<float>::infinity();
  float max = std::numeric_limits<float>::infinity();

  RowsOf<int32_t> sums;  // With room for whole vectors.
};

struct Microkernel {
  static constexpr int64_t kMaxPanelWidth = 64;

  const char* instructions = "";
  DType activations = DType::kF32;
  WeightFormat weights = WeightFormat::kF32;
  int64_t tile_rows = 0;
  int64_t panel_width = 0;
  int64_t lanes = 0;
  int64_t depth_step = 1;
  // It sums pairs of products in 16 bits, so no pair of weights may sum past 128.
  bool saturates = false;

  // For one panel. A narrow format of floats has none: its panel is widened, and then goes to the
  // f32 microkernel of the same width.
  void (*multiply)(const GemmBlock& block) = nullptr;
  void (*widen)(const GemmBlock& block, float* panel) = nullptr;
  // For so few rows that each weight is used straight from memory. It takes as many of the block's
  // panels as suit it, which may be none, and returns their columns. May be null.
  int64_t (*stream)(const GemmBlock& block, int64_t panel_bytes) = nullptr;
  // For f16 and bf16. Stores whole vectors of f32 weights if that loses nothing.
  bool (*narrow)(const float* weights, int64_t count, std::byte* to) = nullptr;
  // For bf16 activations, which `multiply` takes as this leaves them. It writes whole vectors, with
  // zeros after the depth.
  void (*round)(ConstRows from, RowsOf<std::byte> to, int64_t rows, int64_t depth) = nullptr;
};

// Those that this CPU can run. For each format the fastest comes first.
std::span<const Microkernel* const> Microkernels();

// The first for a format that has this width, or any width if it is 0.
const Microkernel& FindMicrokernel(WeightFormat weights, int64_t panel_width = 0);

// A product of floats is an algorithm in each of these variants.
enum class Variant {
  kDefault,
  kSecondTile,  // f32 too, in a tile that suits some shapes and CPUs better.
  kBf16,
};

// Null for the default, where the weights decide.
const Microkernel* MicrokernelOf(Variant variant);
// Whether it should run unless tuning says otherwise.
bool IsPreferred(Variant variant);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_MICROKERNEL_H_
