// ONNX Runtime's GatherBlockQuantized: a Gather from codes that share a scale by block.
#ifndef TENON_CORE_OPS_QUANTIZED_BLOCK_GATHER_H_
#define TENON_CORE_OPS_QUANTIZED_BLOCK_GATHER_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

// A byte of u8 data or zero points holds `per_byte` codes of the last axis, lowest bits first. An
// index outside the axis gives zeros.
struct BlockGatherParams {
  enum Input : size_t { kData, kIndexes, kScales, kZeros };

  Dims codes;   // The shape of the data, counted in codes.
  Dims blocks;  // What the scales broadcast to.
  int gather_axis = 0;
  int block_axis = 0;
  int64_t block_size = 0;
  int per_byte = 1;
  int default_zero = 0;
};

std::span<const OpDef> BlockGatherOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_QUANTIZED_BLOCK_GATHER_H_
