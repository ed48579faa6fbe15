// Paths. On Windows they are UTF-8, and elsewhere the system's own bytes.
#ifndef TENON_CORE_BASE_OS_PATH_H_
#define TENON_CORE_BASE_OS_PATH_H_

#include <string>
#include <string_view>

#include "core/base/status.h"

namespace tenon {

#ifdef _WIN32
inline constexpr std::string_view kPathSeparators = "/\\";
// Empty if the path is not UTF-8.
std::wstring WidePath(std::string_view path);
#else
inline constexpr std::string_view kPathSeparators = "/";
#endif

// Whether it starts with a separator or a drive.
bool IsRooted(const std::string& path);

// Ends in a separator.
std::string FolderOf(const std::string& path);

// With every symbolic link followed, and with slashes. Empty if the path leads nowhere.
std::string RealPath(const std::string& path);

// Empty if it is no link.
std::string LinkTarget(const std::string& path);

bool IsRegularFile(const std::string& path);

// Makes its parents too. Refuses a folder that holds anything.
absl::Status MakeEmptyFolder(const std::string& folder);

}  // namespace tenon

#endif  // TENON_CORE_BASE_OS_PATH_H_
