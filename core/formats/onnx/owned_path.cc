#include "core/formats/onnx/owned_path.h"

#include "core/base/os/path.h"

namespace tenon::onnx {
namespace {

// Whether a link in CACHE/REPOSITORY/blobs leads to CACHE/blobs/XX/HASH, in a store that the hub
// has marked as its own. Both arguments are real paths, so no part of either is a link.
bool LeadsIntoSharedStore(const std::string& link_folder, const std::string& file) {
  if (!link_folder.ends_with("/blobs")) return false;
  const std::string store = RealPath(link_folder + "/../..") + "/blobs";
  return RealPath(FolderOf(file) + "..") == store &&
         !RealPath(store + "/.huggingface-shared-blobs").empty();
}

}  // namespace

std::string OwnedPath(const std::string& path) {
  constexpr int kMaxLinks = 40;  // As in Linux.
  std::string real = RealPath(path);
  std::string link = path;
  for (int i = 0; i < kMaxLinks && !real.empty(); ++i) {
    std::string target = LinkTarget(link);
    if (target.empty()) break;
    if (const std::string folder = RealPath(FolderOf(link)); LeadsIntoSharedStore(folder, real)) {
      return folder + "/" + link.substr(link.find_last_of(kPathSeparators) + 1);
    }
    link = std::move(target);
  }
  return real;
}

}  // namespace tenon::onnx
