// Where a file is, for deciding whether a model may read it.
#ifndef TENON_CORE_FORMATS_ONNX_OWNED_PATH_H_
#define TENON_CORE_FORMATS_ONNX_OWNED_PATH_H_

#include <string>

namespace tenon::onnx {

// Its real path, but for a file in the store that the repositories of a Hugging Face cache share.
// That counts as being where its repository links to it, so a model reaches its own repository's
// files and no other's.
std::string OwnedPath(const std::string& path);

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_OWNED_PATH_H_
