// What a caller may ask of a read, in any format.
#ifndef TENON_CORE_FORMATS_COMMON_READ_OPTIONS_H_
#define TENON_CORE_FORMATS_COMMON_READ_OPTIONS_H_

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/formats/common/metadata.h"
#include "core/ops/operator_set.h"

namespace tenon {

// Gives the whole of the file at a location. The bytes last until its next call.
using Resolver = std::function<absl::StatusOr<std::string_view>(const std::string& location)>;

struct ReadOptions {
  const OperatorSet* operators = nullptr;  // Null: the catalog alone.
  Metadata* metadata = nullptr;            // Receives it.
  // Each takes the place of the model's folder. With both, the folder has what the resolver lacks.
  Resolver resolver;
  std::optional<std::string> data_folder;
  std::span<const std::string> extra_outputs;  // Inner tensors that must be values of the graph.
};

}  // namespace tenon

#endif  // TENON_CORE_FORMATS_COMMON_READ_OPTIONS_H_
