#ifdef _WIN32

#include <windows.h>

#include <algorithm>

#include "core/base/os/path.h"

namespace tenon {

std::wstring WidePath(std::string_view path) {
  std::wstring wide(path.size(), L'\0');
  const int size = static_cast<int>(path.size());
  wide.resize(
      MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path.data(), size, wide.data(), size));
  return wide;
}

// MinGW's std::filesystem follows no links.
std::string RealPath(const std::string& path) {
  const HANDLE file = CreateFileW(WidePath(path).c_str(), 0, 0, nullptr, OPEN_EXISTING,
                                  FILE_FLAG_BACKUP_SEMANTICS, nullptr);
  if (file == INVALID_HANDLE_VALUE) return "";
  std::wstring wide(32768, L'\0');  // The longest that Windows allows.
  wide.resize(GetFinalPathNameByHandleW(file, wide.data(), wide.size(), 0));
  CloseHandle(file);

  std::string real(3 * wide.size(), '\0');
  real.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), wide.size(), real.data(), real.size(),
                                  nullptr, nullptr));
  std::ranges::replace(real, '\\', '/');
  if (real.starts_with("//?/UNC/")) return real.erase(2, 6);
  return real.starts_with("//?/") ? real.substr(4) : real;
}

}  // namespace tenon

#endif
