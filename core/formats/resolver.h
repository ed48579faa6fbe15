// The caller's own way to external data.
#ifndef TENON_CORE_FORMATS_RESOLVER_H_
#define TENON_CORE_FORMATS_RESOLVER_H_

#include <functional>
#include <string>
#include <string_view>

#include "core/base/status.h"

namespace tenon::onnx {

// Gives the whole of the file at a location. The bytes last until its next call.
using Resolver = std::function<absl::StatusOr<std::string_view>(const std::string& location)>;

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_RESOLVER_H_
