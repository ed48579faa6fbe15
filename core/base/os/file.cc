#include "core/base/os/file.h"

#include <algorithm>

#include "core/base/interrupt.h"

namespace tenon {
namespace {

// Read between two looks at the interrupt.
constexpr size_t kPieceBytes = 4 << 20;

}  // namespace

absl::Status File::ReadAt(uint64_t offset, size_t size, void* destination) const {
  for (size_t done = 0; done < size;) {
    if (done != 0) TENON_RETURN_IF_ERROR(CheckInterrupt());
    TENON_ASSIGN_OR_RETURN(const size_t count,
                           ReadSome(offset + done, std::min(size - done, kPieceBytes),
                                    static_cast<char*>(destination) + done));
    if (count == 0) {
      return InvalidError("'", path_, "' is cut off: it lacks the ", size, " bytes at offset ",
                          offset);
    }
    done += count;
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> File::ReadToEnd() {
  // One byte more than the size, so that finding the end needs no growth.
  std::string contents(std::max<uint64_t>(size_ + 1, 4096), '\0');
  for (size_t done = 0;;) {
    if (done > kPieceBytes) TENON_RETURN_IF_ERROR(CheckInterrupt());
    if (done == contents.size()) contents.resize(2 * done);
    TENON_ASSIGN_OR_RETURN(const size_t count,
                           ReadSome(std::nullopt, std::min(contents.size() - done, kPieceBytes),
                                    contents.data() + done));
    if (count == 0) {
      contents.resize(done);
      return contents;
    }
    done += count;
  }
}

absl::StatusOr<std::string> ReadFile(const std::string& path) {
  TENON_ASSIGN_OR_RETURN(File file, File::Open(path));
  return file.ReadToEnd();
}

}  // namespace tenon
