// Tensor data in files beside the model.
//
// A model must not be able to read any other file of its user's. So a location is relative, and
// once links are followed it is a regular file under the data's folder or under the folder that
// the model's own link leads to. The latter is how a Hugging Face cache keeps both files; see
// also OwnedPath.
#ifndef TENON_CORE_FORMATS_ONNX_EXTERNAL_DATA_H_
#define TENON_CORE_FORMATS_ONNX_EXTERNAL_DATA_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/base/os/file.h"
#include "core/formats/common/read_options.h"
#include "core/formats/onnx/messages.h"

namespace tenon::onnx {

class ExternalData {
 public:
  // An empty path is a model in memory.
  ExternalData(std::string model_path, const ReadOptions& options)
      : model_path_(std::move(model_path)),
        resolver_(options.resolver),
        data_folder_(options.data_folder) {}

  // Checks that the tensor's `size` bytes are there, so that nothing is allocated in vain.
  // Gives their offset.
  absl::StatusOr<uint64_t> Find(const TensorMessage& tensor, size_t size);
  // Copies what the latest Find has found.
  absl::Status Read(uint64_t offset, size_t size, void* destination) const;

 private:
  absl::Status Open(const std::string& location);

  std::string model_path_;
  Resolver resolver_;
  std::optional<std::string> data_folder_;
  // Only the last file stays open: a model may have one for each tensor.
  std::string location_;
  std::optional<File> file_;
  std::string_view resolved_;
};

}  // namespace tenon::onnx

#endif  // TENON_CORE_FORMATS_ONNX_EXTERNAL_DATA_H_
