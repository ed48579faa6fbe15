#ifdef _WIN32

#include "core/base/os/file.h"
#include "core/base/os/path.h"

// After ours, as it makes ReplaceFile a macro.
#include <windows.h>
#undef ReplaceFile

#include <algorithm>

#include "absl/strings/ascii.h"

namespace tenon {
namespace {

// Others may replace or delete a file while it is open, as on other systems.
constexpr DWORD kShareAll = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;

// std::system_category would answer in the user's code page.
std::string Reason(DWORD code) {
  wchar_t wide[256];
  char text[3 * std::size(wide)];
  const DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS,
                                      nullptr, code, 0, wide, std::size(wide), nullptr);
  const size_t size =
      WideCharToMultiByte(CP_UTF8, 0, wide, length, text, sizeof(text), nullptr, nullptr);
  return absl::StrCat(absl::StripAsciiWhitespace({text, size}), " (error ", code, ")");
}

absl::Status SystemError(std::string_view verb, std::string_view path) {
  const DWORD code = GetLastError();
  if (!path.empty() && WidePath(path).empty()) return InvalidError("a path must be UTF-8");
  const std::string message = absl::StrCat("cannot ", verb, " '", path, "': ", Reason(code));
  const bool missing = code == ERROR_FILE_NOT_FOUND || code == ERROR_PATH_NOT_FOUND;
  return missing ? NotFoundError(message) : IoError(message);
}

intptr_t OpenHandle(const std::wstring& path, DWORD access, DWORD disposition) {
  return reinterpret_cast<intptr_t>(CreateFileW(path.c_str(), access, kShareAll, nullptr,
                                                disposition, FILE_FLAG_BACKUP_SEMANTICS, nullptr));
}

HANDLE AsHandle(intptr_t handle) { return reinterpret_cast<HANDLE>(handle); }

bool WriteAll(HANDLE file, std::string_view contents) {
  for (DWORD count = 0; !contents.empty(); contents.remove_prefix(count)) {
    const DWORD size = std::min<size_t>(contents.size(), 1 << 30);
    if (!WriteFile(file, contents.data(), size, &count, nullptr)) return false;
  }
  return FlushFileBuffers(file);
}

}  // namespace

File::~File() {
  if (handle_ != kClosed) CloseHandle(AsHandle(handle_));
}

absl::StatusOr<File> File::Open(const std::string& path) {
  File file(path);
  const std::wstring wide = WidePath(path);
  file.handle_ = OpenHandle(wide, GENERIC_READ, OPEN_EXISTING);
  if (file.handle_ == kClosed) return SystemError("open", path);
  if (GetFileType(AsHandle(file.handle_)) != FILE_TYPE_DISK) return file;
  BY_HANDLE_FILE_INFORMATION facts;
  if (!GetFileInformationByHandle(AsHandle(file.handle_), &facts)) return SystemError("open", path);
  if ((facts.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY) != 0) {
    return InvalidError("'", path, "' is a folder, not a file");
  }
  file.size_ = uint64_t{facts.nFileSizeHigh} << 32 | facts.nFileSizeLow;
  return file;
}

// Windows cannot lock a folder.
absl::StatusOr<File> File::LockForReplacing(const std::string& path) {
  File lock(path + ".lock");
  const std::wstring wide = WidePath(lock.path_);
  lock.handle_ = OpenHandle(wide, GENERIC_WRITE, OPEN_ALWAYS);
  OVERLAPPED start{};
  if (lock.handle_ == kClosed ||
      !LockFileEx(AsHandle(lock.handle_), LOCKFILE_EXCLUSIVE_LOCK, 0, 1, 0, &start)) {
    return SystemError("open the folder of", path);
  }
  return lock;
}

absl::StatusOr<size_t> File::ReadSome(std::optional<uint64_t> offset, size_t size,
                                      void* destination) const {
  OVERLAPPED place{};
  place.Offset = static_cast<DWORD>(offset.value_or(0));
  place.OffsetHigh = static_cast<DWORD>(offset.value_or(0) >> 32);
  DWORD count = 0;
  if (::ReadFile(AsHandle(handle_), destination, size, &count, offset ? &place : nullptr)) {
    return count;
  }
  if (GetLastError() == ERROR_HANDLE_EOF || GetLastError() == ERROR_BROKEN_PIPE) return 0;
  return SystemError("read", path_);
}

absl::Status ReplaceFile(const std::string& path, std::string_view contents) {
  File file(absl::StrCat(path, ".", GetCurrentThreadId(), ".tmp"));
  const std::wstring temporary = WidePath(file.path_);
  const std::wstring target = WidePath(path);
  file.handle_ = OpenHandle(temporary, GENERIC_WRITE, CREATE_ALWAYS);
  if (file.handle_ == File::kClosed) return SystemError("write", path);
  if (WriteAll(AsHandle(file.handle_), contents) &&
      MoveFileExW(temporary.c_str(), target.c_str(), MOVEFILE_REPLACE_EXISTING)) {
    return absl::OkStatus();
  }
  absl::Status error = SystemError("write", path);
  DeleteFileW(temporary.c_str());
  return error;
}

}  // namespace tenon

#endif
