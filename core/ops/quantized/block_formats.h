// GGUF's quantised formats. A tensor is a row of blocks, each with its own scales.
#ifndef TENON_CORE_OPS_QUANTIZED_BLOCK_FORMATS_H_
#define TENON_CORE_OPS_QUANTIZED_BLOCK_FORMATS_H_

#include <cstdint>
#include <span>
#include <string_view>

namespace tenon {

struct BlockFormat {
  std::string_view name;  // As DequantizePacked spells it.
  int64_t elements;
  int64_t bytes;
  // One element of a block. ONNX fixes the arithmetic as f32.
  float (*decode)(const uint8_t* block, int element);
};

// All but those whose codes index one of GGML's large codebooks.
std::span<const BlockFormat> BlockFormats();

}  // namespace tenon

#endif  // TENON_CORE_OPS_QUANTIZED_BLOCK_FORMATS_H_
