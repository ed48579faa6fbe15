#include "core/formats/onnx/real_path.h"

#include <unistd.h>

#include <array>
#include <climits>
#include <cstdlib>

namespace tenon::onnx {
namespace {

// Empty if it is no link.
std::string LinkTarget(const std::string& path) {
  std::array<char, PATH_MAX> target{};
  const ssize_t size = readlink(path.c_str(), target.data(), target.size() - 1);
  if (size <= 0) return "";
  return target[0] == '/' ? target.data() : FolderOf(path) + target.data();
}

// Whether a link in CACHE/REPOSITORY/blobs leads to CACHE/blobs/XX/HASH, in a store that the hub
// has marked as its own. Both arguments are real paths, so no part of either is a link.
bool LeadsIntoSharedStore(const std::string& link_folder, const std::string& file) {
  if (!link_folder.ends_with("/blobs")) return false;
  const std::string store = RealPath(link_folder + "/../..") + "/blobs";
  return RealPath(FolderOf(file) + "..") == store &&
         access((store + "/.huggingface-shared-blobs").c_str(), F_OK) == 0;
}

}  // namespace

std::string FolderOf(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "./" : path.substr(0, slash + 1);
}

std::string RealPath(const std::string& path) {
  std::array<char, PATH_MAX> real{};
  return realpath(path.c_str(), real.data()) != nullptr ? real.data() : "";
}

std::string OwnedPath(const std::string& path) {
  constexpr int kMaxLinks = 40;  // As in Linux.
  std::string real = RealPath(path);
  std::string link = path;
  for (int i = 0; i < kMaxLinks && !real.empty(); ++i) {
    std::string target = LinkTarget(link);
    if (target.empty()) break;
    if (const std::string folder = RealPath(FolderOf(link)); LeadsIntoSharedStore(folder, real)) {
      return folder + "/" + link.substr(link.rfind('/') + 1);
    }
    link = std::move(target);
  }
  return real;
}

}  // namespace tenon::onnx
