#ifndef _WIN32

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/base/os/file.h"
#include "core/base/os/path.h"

namespace tenon {
namespace {

absl::Status SystemError(std::string_view verb, std::string_view path) {
  const int number = errno;
  const std::string message =
      absl::StrCat("cannot ", verb, " '", path, "': ", std::generic_category().message(number));
  return number == ENOENT ? NotFoundError(message) : IoError(message);
}

template <typename Call>
auto RetryAfterSignals(const Call& call) {
  while (true) {
    const auto result = call();
    if (result != -1 || errno != EINTR) return result;
  }
}

}  // namespace

File::~File() {
  if (handle_ != kClosed) close(handle_);
}

absl::StatusOr<File> File::Open(const std::string& path) {
  File file(path);
  file.handle_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat facts{};
  if (file.handle_ == kClosed || fstat(file.handle_, &facts) != 0) return SystemError("open", path);
  if (S_ISDIR(facts.st_mode)) return InvalidError("'", path, "' is a folder, not a file");
  file.size_ = facts.st_size;
  return file;
}

absl::StatusOr<File> File::LockForReplacing(const std::string& path) {
  File folder(FolderOf(path));
  folder.handle_ = open(folder.path_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (folder.handle_ == kClosed ||
      RetryAfterSignals([&] { return flock(folder.handle_, LOCK_EX); }) != 0) {
    return SystemError("open the folder of", path);
  }
  return folder;
}

absl::StatusOr<size_t> File::ReadSome(std::optional<uint64_t> offset, size_t size,
                                      void* destination) const {
  const ssize_t count = RetryAfterSignals([&] {
    return offset ? pread(handle_, destination, size, static_cast<off_t>(*offset))
                  : read(handle_, destination, size);
  });
  if (count < 0) return SystemError("read", path_);
  return count;
}

absl::Status ReplaceFile(const std::string& path, std::string_view contents) {
  static std::atomic<uint32_t> calls = 0;
  File file(absl::StrCat(path, ".", getpid(), ".", calls++, ".tmp"));
  file.handle_ = open(file.path_.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file.handle_ == File::kClosed) return SystemError("write", path);
  while (!contents.empty()) {
    const ssize_t count =
        RetryAfterSignals([&] { return write(file.handle_, contents.data(), contents.size()); });
    if (count < 0) break;
    contents.remove_prefix(count);
  }
  if (contents.empty() && fsync(file.handle_) == 0 &&
      std::rename(file.path_.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  absl::Status error = SystemError("write", path);
  unlink(file.path_.c_str());
  return error;
}

}  // namespace tenon

#endif
