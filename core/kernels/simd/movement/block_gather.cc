// GatherBlockQuantized, for rows of 4- and 8-bit integers whose blocks run along the last axis.
#include "core/ops/quantized/block_gather.h"

#include <algorithm>
#include <cstdint>

#include "core/base/arithmetic.h"
#include "core/kernels/bounds.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/movement/algorithms.h"

namespace tenon::simd {
namespace {

using enum BlockGatherParams::Input;

// Signed codes are taken with their top bit flipped, as are their zero points.
struct Coding {
  int At(const View& codes, int64_t i) const {
    return ((codes.as<uint8_t>()[i * bits / 8] >> (i * bits % 8)) & ((1 << bits) - 1)) ^ flip;
  }

  int bits;
  int flip;
};

void DequantizeNibbles(const uint8_t* bytes, int flip, float zero, float scale,
                       float* __restrict to) {
  int codes[16];
  for (int i = 0; i < 8; ++i) {
    codes[2 * i] = (bytes[i] & 15) ^ flip;
    codes[2 * i + 1] = (bytes[i] >> 4) ^ flip;
  }
  for (int i = 0; i < 16; ++i) to[i] = (static_cast<float>(codes[i]) - zero) * scale;
}

// `row` counts the rows of the last axis.
void DequantizeRow(const KernelArgs& args, const Coding& coding, int64_t row, float* to) {
  const auto& params = args.problem.params<BlockGatherParams>();
  const View& data = args.inputs[kData];
  const View& zeros = args.inputs[kZeros];
  const int64_t length = params.codes.back();
  const int64_t blocks = params.blocks.back();
  for (int64_t block = 0; block < blocks; ++block) {
    const float scale = args.inputs[kScales].as<float>()[row * blocks + block];
    const auto zero = static_cast<float>(
        zeros.present() ? coding.At(zeros, row * RoundUp<int64_t>(blocks, params.per_byte) + block)
                        : params.default_zero ^ coding.flip);
    int64_t i = block * params.block_size;
    const int64_t end = i + std::min(params.block_size, length - i);
    for (; coding.bits == 4 && length % 2 == 0 && i + 16 <= end; i += 16)
      DequantizeNibbles(data.as<uint8_t>() + (row * length + i) / 2, coding.flip, zero, scale,
                        to + i);
    for (; i < end; ++i)
      to[i] = (static_cast<float>(coding.At(data, row * length + i)) - zero) * scale;
  }
}

absl::Status RunBlockGather(const KernelArgs& args) {
  const auto& params = args.problem.params<BlockGatherParams>();
  const DType dtype = args.inputs[kData].dtype;
  const Coding coding = {dtype == DType::kU8 ? 8 / params.per_byte : 4,
                         dtype == DType::kI4 ? 8 : 0};
  const View indices = {Layout::Dense(args.inputs[kIndexes].dtype, {args.inputs[kIndexes].count()}),
                        args.inputs[kIndexes].data};
  const int64_t entries = params.codes[0];
  const int64_t length = params.codes.back();
  const int64_t rows = params.codes.slice(1, params.codes.size() - 1).product();  // Of an entry.
  args.threads.ParallelRanges(
      indices.count() * rows, (1 << 14) / length, [&](int64_t i, int64_t end, int /*thread*/) {
        for (; i < end; ++i) {
          const int64_t entry = IndexIn(indices, i / rows);
          float* to = args.outputs[0].as<float>() + i * length;
          if (entry < -entries || entry >= entries) {
            std::fill_n(to, length, 0.0F);
          } else {
            DequantizeRow(args, coding, (entry < 0 ? entry + entries : entry) * rows + i % rows,
                          to);
          }
        }
      });
  return absl::OkStatus();
}

bool Applies(const Problem& problem) {
  const auto& params = problem.params<BlockGatherParams>();
  return !kStorageFloats.contains(problem.inputs[kData].dtype) &&
         problem.inputs[kScales].dtype == DType::kF32 && params.gather_axis == 0 &&
         params.block_axis == params.codes.size() - 1 && params.block_axis != 0;
}

}  // namespace

constexpr Algorithm kBlockGather = {
    .name = "simd.gather_blocks",
    .operators = {"com.microsoft.GatherBlockQuantized"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = ArrangeDense,
    .run = RunBlockGather,
};

}  // namespace tenon::simd
