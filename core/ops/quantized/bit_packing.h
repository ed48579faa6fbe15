// Operators on packed streams. DequantizePacked decodes blocks, and its parameter is their
// BlockFormat. Pack and Unpack turn small unsigned codes into bits along one axis, and back.
//
// Each group of codes is one number, of which they are the digits, the lowest first. The numbers
// follow one another in the stream, which fills each word from its lowest bit.
#ifndef TENON_CORE_OPS_QUANTIZED_BIT_PACKING_H_
#define TENON_CORE_OPS_QUANTIZED_BIT_PACKING_H_

#include <cstdint>
#include <span>

#include "core/ops/schema/op_def.h"

namespace tenon {

struct BitPackingParams {
  int axis = 0;
  int64_t radix = 2;
  int64_t group_size = 1;
  int64_t group_bits = 1;  // At most 63.
  int64_t word_bits = 8;
};

std::span<const OpDef> BitPackingOps();

}  // namespace tenon

#endif  // TENON_CORE_OPS_QUANTIZED_BIT_PACKING_H_
