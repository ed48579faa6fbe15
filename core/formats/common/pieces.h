// Work on a large tensor, done in pieces so that a cancel is seen between them.
#ifndef TENON_CORE_FORMATS_COMMON_PIECES_H_
#define TENON_CORE_FORMATS_COMMON_PIECES_H_

#include <cstddef>
#include <string_view>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"

namespace tenon {

// The default suits work on bytes at about the speed of a copy.
absl::Status InPieces(size_t size, absl::FunctionRef<absl::Status(size_t start, size_t size)> work,
                      size_t piece = size_t{2} << 20);

absl::Status CopyInPieces(std::string_view bytes, void* destination);

}  // namespace tenon

#endif  // TENON_CORE_FORMATS_COMMON_PIECES_H_
