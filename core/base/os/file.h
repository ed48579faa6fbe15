// Files. Errors name the path and the system's reason; a missing file is "not found".
//
// Nothing here maps a file: one that is truncated while mapped would kill the process.
#ifndef TENON_CORE_BASE_OS_FILE_H_
#define TENON_CORE_BASE_OS_FILE_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/status.h"

namespace tenon {

class File {
 public:
  // Refuses a folder.
  static absl::StatusOr<File> Open(const std::string& path);

  // Waits for an exclusive lock, which lasts as long as the result. It is on the folder, or on
  // Windows on PATH.lock: one on the file itself would be lost when the file is replaced.
  static absl::StatusOr<File> LockForReplacing(const std::string& path);

  File(File&& other) noexcept
      : handle_(std::exchange(other.handle_, kClosed)),
        path_(std::move(other.path_)),
        size_(other.size_) {}
  File& operator=(File&&) = delete;
  ~File();

  // When it was opened; 0 for a pipe.
  uint64_t size() const { return size_; }

  // Fails unless all the bytes are there.
  absl::Status ReadAt(uint64_t offset, size_t size, void* destination) const;

  absl::StatusOr<std::string> ReadToEnd();

 private:
  static constexpr intptr_t kClosed = -1;

  explicit File(std::string path) : path_(std::move(path)) {}

  // Without an offset, it goes on from the last such call. 0 means the end.
  absl::StatusOr<size_t> ReadSome(std::optional<uint64_t> offset, size_t size,
                                  void* destination) const;

  friend absl::Status ReplaceFile(const std::string& path, std::string_view contents);

  intptr_t handle_ = kClosed;
  std::string path_;
  uint64_t size_ = 0;
};

absl::StatusOr<std::string> ReadFile(const std::string& path);

// A reader sees the old contents or the new, never a part.
absl::Status ReplaceFile(const std::string& path, std::string_view contents);

}  // namespace tenon

#endif  // TENON_CORE_BASE_OS_FILE_H_
