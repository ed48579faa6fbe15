// The bytes of a model, in memory or in a file.
//
// A file gets address space for all of it, but only the parts that the parser looks at are read
// into that. Large tensor data is skipped, and later read straight into its tensor, so loading
// needs little more memory than the tensors themselves.
#ifndef TENON_CORE_FORMATS_COMMON_SOURCE_H_
#define TENON_CORE_FORMATS_COMMON_SOURCE_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/os/file.h"
#include "core/formats/common/budget.h"

namespace tenon {

class Source {
 public:
  // Borrows the bytes.
  Source(std::string_view bytes, Budget& budget) : bytes_(bytes), budget_(&budget) {}
  static absl::StatusOr<Source> Open(const std::string& path, Budget& budget);

  // Every `part` below is a part of this.
  std::string_view bytes() const { return bytes_; }

  // Makes a part readable. A failure throws Stopped.
  void Load(std::string_view part);
  // Announces a part that is only to be given to Copy.
  void Defer(std::string_view part);
  absl::Status Copy(std::string_view part, void* destination) const;

  // Two bytes of a file can stand for hundreds in memory, so the messages have a limit.
  void CountMessages(size_t count);
  // About the size of a node, an attribute or a tensor.
  static constexpr size_t kMessageBytes = 256;

  Budget& budget() const { return *budget_; }

 private:
  std::string_view bytes_;
  Budget* budget_;
  std::shared_ptr<char> memory_;  // What `bytes_` points to, unless that is borrowed.
  std::optional<File> file_;
  std::vector<bool> loaded_;  // By block.
  size_t messages_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_FORMATS_COMMON_SOURCE_H_
