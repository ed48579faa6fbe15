// Files. Errors name the path and the system's reason; a missing file is "not found".
//
// Nothing here maps a file: one that is truncated while mapped would kill the process.
#ifndef TENON_CORE_BASE_OS_FILE_H_
#define TENON_CORE_BASE_OS_FILE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/status.h"

namespace tenon {

class File {
 public:
  // Refuses a folder.
  static absl::StatusOr<File> Open(const std::string& path);

  // Waits for an exclusive lock, which lasts as long as the result, on the folder that holds
  // `path`. A lock on the file itself would be lost when the file is replaced.
  static absl::StatusOr<File> LockFolderOf(const std::string& path);

  File(File&& other) noexcept
      : descriptor_(std::exchange(other.descriptor_, -1)),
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
  File(int descriptor, std::string path) : descriptor_(descriptor), path_(std::move(path)) {}

  friend absl::Status ReplaceFile(const std::string& path, std::string_view contents);

  int descriptor_;
  std::string path_;
  uint64_t size_ = 0;
};

absl::StatusOr<std::string> ReadFile(const std::string& path);

// A reader sees the old contents or the new, never a part.
absl::Status ReplaceFile(const std::string& path, std::string_view contents);

}  // namespace tenon

#endif  // TENON_CORE_BASE_OS_FILE_H_
