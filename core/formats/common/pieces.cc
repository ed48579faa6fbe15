#include "core/formats/common/pieces.h"

#include <algorithm>

#include "core/base/interrupt.h"

namespace tenon {

absl::Status InPieces(size_t size, absl::FunctionRef<absl::Status(size_t start, size_t size)> work,
                      size_t piece) {
  for (size_t start = 0; start < size; start += piece) {
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    TENON_RETURN_IF_ERROR(work(start, std::min(piece, size - start)));
  }
  return absl::OkStatus();
}

absl::Status CopyInPieces(std::string_view bytes, void* destination) {
  return InPieces(bytes.size(), [&](size_t start, size_t piece) {
    bytes.copy(static_cast<char*>(destination) + start, piece, start);
    return absl::OkStatus();
  });
}

}  // namespace tenon
