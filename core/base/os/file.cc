#include "core/base/os/file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <system_error>

#include "core/base/interrupt.h"

namespace tenon {
namespace {

// Read between two looks at the interrupt.
constexpr size_t kPieceBytes = 4 << 20;

absl::Status SystemError(std::string_view verb, std::string_view path) {
  const int number = errno;
  const std::string message =
      absl::StrCat("cannot ", verb, " '", path, "': ", std::generic_category().message(number));
  return number == ENOENT ? NotFoundError(message) : IoError(message);
}

}  // namespace

File::~File() {
  if (descriptor_ >= 0) close(descriptor_);
}

absl::StatusOr<File> File::Open(const std::string& path) {
  File file(-1, path);
  file.descriptor_ = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  struct stat facts{};
  if (file.descriptor_ < 0 || fstat(file.descriptor_, &facts) != 0) {
    return SystemError("open", path);
  }
  if (S_ISDIR(facts.st_mode)) return InvalidError("'", path, "' is a folder, not a file");
  file.size_ = facts.st_size;
  return file;
}

absl::StatusOr<File> File::LockFolderOf(const std::string& path) {
  const std::string folder = path.substr(0, path.rfind('/') + 1) + ".";
  File file(-1, folder);
  file.descriptor_ = open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (file.descriptor_ < 0 || TEMP_FAILURE_RETRY(flock(file.descriptor_, LOCK_EX)) != 0) {
    return SystemError("open the folder of", path);
  }
  return file;
}

absl::Status File::ReadAt(uint64_t offset, size_t size, void* destination) const {
  for (size_t done = 0; done < size;) {
    if (done != 0) TENON_RETURN_IF_ERROR(CheckInterrupt());
    const ssize_t count = TEMP_FAILURE_RETRY(
        pread(descriptor_, static_cast<char*>(destination) + done,
              std::min(size - done, kPieceBytes), static_cast<off_t>(offset + done)));
    if (count < 0) return SystemError("read", path_);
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
    const ssize_t count =
        TEMP_FAILURE_RETRY(read(descriptor_, contents.data() + done, contents.size() - done));
    if (count < 0) return SystemError("read", path_);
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

absl::Status ReplaceFile(const std::string& path, std::string_view contents) {
  const std::string temporary = absl::StrCat(path, ".", gettid(), ".tmp");
  File file(-1, temporary);
  file.descriptor_ = open(temporary.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file.descriptor_ < 0) return SystemError("write", path);
  while (!contents.empty()) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(write(file.descriptor_, contents.data(), contents.size()));
    if (count < 0) break;
    contents.remove_prefix(count);
  }
  if (contents.empty() && fsync(file.descriptor_) == 0 &&
      std::rename(temporary.c_str(), path.c_str()) == 0) {
    return absl::OkStatus();
  }
  absl::Status error = SystemError("write", path);
  unlink(temporary.c_str());
  return error;
}

}  // namespace tenon
