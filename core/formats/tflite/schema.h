// What a .tflite file holds, as plain data. Every index in it is in range.
#ifndef TENON_CORE_FORMATS_TFLITE_SCHEMA_H_
#define TENON_CORE_FORMATS_TFLITE_SCHEMA_H_

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/formats/common/metadata.h"
#include "core/formats/tflite/flatbuffer.h"
#include "core/tensor/layout.h"

namespace tenon::tflite {

inline constexpr int32_t kNoTensor = -1;

// real = (code - zero point) * scale
struct Quantization {
  bool present() const { return !scales.empty(); }
  bool operator==(const Quantization&) const = default;

  std::vector<double> scales;  // One, or one for each index along `axis`.
  std::vector<int64_t> zero_points;
  int64_t axis = 0;
};

struct TensorEntry {
  std::string name;
  DType dtype = DType::kUndefined;  // Of one part if it is complex, and i8 for 4-bit codes.
  bool is_complex = false;
  bool is_packed = false;  // The data has two codes to a byte.
  bool is_handle = false;  // It stands for a variable.
  bool is_variable = false;
  std::string unsupported;  // The reason, if it cannot be held.

  // Inner tensors' lengths may be stale, since inputs can be resized. Their ranks hold, but an
  // empty shape may also stand for an unknown rank.
  Dims shape;
  Dims signature;  // The shape with -1 where it is free.

  Quantization quantization;
  std::string_view data;  // Not loaded.
  Table sparsity;
};

struct OperatorEntry {
  std::string_view name;  // As the schema spells it, or a custom operator's own.
  bool is_custom = false;
  int64_t version = 1;
  std::vector<int32_t> inputs;  // With kNoTensor for one that is left out.
  std::vector<int32_t> outputs;
  Table options;
  std::string_view custom_options;
};

struct SubgraphEntry {
  std::vector<TensorEntry> tensors;
  std::vector<int32_t> inputs;
  std::vector<int32_t> outputs;
  std::vector<OperatorEntry> operators;
};

struct ModelEntry {
  std::vector<std::string> operator_names;
  std::vector<SubgraphEntry> subgraphs;  // At least one.
  Metadata metadata;
};

// Throws Stopped. The result refers to the source.
ModelEntry ParseModel(Source& source);

}  // namespace tenon::tflite

#endif  // TENON_CORE_FORMATS_TFLITE_SCHEMA_H_
