#include "core/formats/onnx/external_data.h"

#include <algorithm>
#include <string_view>

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "core/base/os/path.h"
#include "core/formats/common/other_formats.h"
#include "core/formats/common/pieces.h"
#include "core/formats/common/text.h"
#include "core/formats/onnx/owned_path.h"

namespace tenon::onnx {
namespace {

bool IsUnder(const std::string& real_path, const std::string& folder) {
  const std::string real_folder = RealPath(folder);
  return !real_folder.empty() &&
         real_path.starts_with(real_folder.ends_with('/') ? real_folder : real_folder + "/");
}

absl::Status CheckLocation(const std::string& location) {
  if (location.empty()) return InvalidError("it has no location");
  if (Printable(location) != location) return InvalidError("the location is not text");
  if (IsRooted(location)) return InvalidError("the location must be relative to the model");
  int64_t depth = 0;
  for (const std::string_view part :
       absl::StrSplit(location, absl::ByAnyChar(kPathSeparators), absl::SkipEmpty())) {
    if (part != ".") depth += part == ".." ? -1 : 1;
    if (depth < 0) return InvalidError("the location leaves the model's folder");
  }
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> ParseCount(std::string_view key, const std::optional<std::string>& text,
                                    uint64_t otherwise) {
  uint64_t count = otherwise;
  if (!text || absl::SimpleAtoi(*text, &count)) return count;
  return InvalidError("expected a number of bytes as the ", key, ", got '", Printable(*text), "'");
}

}  // namespace

absl::Status ExternalData::Open(const std::string& location) {
  if (!location_.empty() && location == location_) return absl::OkStatus();
  location_.clear();
  file_.reset();
  if (model_path_.empty() && !resolver_ && !data_folder_) {
    return InvalidError(
        "bytes in memory have no folder to find it in; load the model by its path, or give a "
        "data folder or a resolver");
  }
  TENON_RETURN_IF_ERROR(CheckLocation(location));
  if (resolver_) {
    const absl::StatusOr<std::string_view> bytes = resolver_(location);
    if (!data_folder_ || !absl::IsNotFound(bytes.status())) {
      TENON_ASSIGN_OR_RETURN(resolved_, bytes);
      location_ = location;
      return absl::OkStatus();
    }
  }
  std::string folder = data_folder_.value_or(FolderOf(model_path_));
  if (folder.empty()) folder = ".";
  if (!folder.ends_with('/')) folder += '/';
  const std::string path = folder + location;
  // If there is no real path, opening fails below and gives the reason.
  if (const std::string real_path = OwnedPath(path); !real_path.empty()) {
    if (!IsRegularFile(real_path)) return InvalidError("it is not a regular file");
    const std::string real_model = model_path_.empty() ? "" : OwnedPath(model_path_);
    if (!IsUnder(real_path, folder) &&
        (real_model.empty() || !IsUnder(real_path, FolderOf(real_model)))) {
      return InvalidError("it is a link that leaves the model's folder");
    }
  }
  TENON_ASSIGN_OR_RETURN(File file, File::Open(path));
  file_.emplace(std::move(file));
  location_ = location;
  return absl::OkStatus();
}

absl::StatusOr<uint64_t> ExternalData::Find(const TensorMessage& tensor, size_t size) {
  const auto find = [&]() -> absl::StatusOr<uint64_t> {
    TENON_RETURN_IF_ERROR(Open(tensor.location));
    TENON_ASSIGN_OR_RETURN(const uint64_t offset, ParseCount("offset", tensor.offset, 0));
    TENON_ASSIGN_OR_RETURN(const uint64_t length, ParseCount("length", tensor.length, size));
    // Zero is what a writer states when it has not worked the length out.
    if (length != size && length != 0)
      return InvalidError("expected a length of ", size, " bytes, got ", length);
    const uint64_t whole = file_ ? file_->size() : resolved_.size();
    if (offset > whole || size > whole - offset) {
      std::string start(std::min<uint64_t>(whole, kSignatureBytes), '\0');
      TENON_RETURN_IF_ERROR(Read(0, start.size(), start.data()));
      if (start.starts_with(kLfsSignature))
        return InvalidError("it is ", DescribeOtherFormat(start));
      return InvalidError("the file is cut off: expected ", size, " bytes at offset ", offset,
                          ", but it has ", whole, " in all");
    }
    return offset;
  };
  absl::StatusOr<uint64_t> found = find();
  if (found.ok()) return found;
  return Within(absl::StrCat("external data '", Printable(tensor.location), "'"), found.status());
}

absl::Status ExternalData::Read(uint64_t offset, size_t size, void* destination) const {
  if (file_) return file_->ReadAt(offset, size, destination);
  return CopyInPieces(resolved_.substr(offset, size), destination);
}

}  // namespace tenon::onnx
