#include "core/base/os/path.h"

#include <filesystem>
#include <system_error>

namespace tenon {
namespace {

#ifdef _WIN32
std::filesystem::path NativePath(const std::string& path) { return WidePath(path); }
#else
std::filesystem::path NativePath(const std::string& path) { return path; }
#endif

std::string PathText(const std::filesystem::path& path) {
  const std::u8string text = path.generic_u8string();
  return {text.begin(), text.end()};
}

}  // namespace

bool IsRooted(const std::string& path) { return NativePath(path).has_root_path(); }

std::string FolderOf(const std::string& path) {
  const size_t separator = path.find_last_of(kPathSeparators);
  if (separator != std::string::npos) return path.substr(0, separator + 1);
  return PathText(NativePath(path).root_name()) + "./";
}

#ifndef _WIN32
std::string RealPath(const std::string& path) {
  std::error_code error;
  return std::filesystem::canonical(path, error);
}
#endif

std::string LinkTarget(const std::string& path) {
  std::error_code error;
  const std::filesystem::path target = std::filesystem::read_symlink(NativePath(path), error);
  if (error) return "";
  return (target.has_root_path() ? "" : FolderOf(path)) + PathText(target);
}

bool IsRegularFile(const std::string& path) {
  std::error_code error;
  return std::filesystem::is_regular_file(NativePath(path), error);
}

absl::Status MakeEmptyFolder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(NativePath(folder), error);
  const bool empty = !error && std::filesystem::is_empty(NativePath(folder), error);
  if (error) return IoError("cannot make the folder '", folder, "': ", error.message());
  return empty ? absl::OkStatus() : InvalidError("the folder '", folder, "' is not empty");
}

}  // namespace tenon
