#include "core/formats/common/source.h"

#include <algorithm>
#include <utility>

#include "core/base/os/pages.h"
#include "core/formats/common/pieces.h"

namespace tenon {
namespace {

// The least that is worth a system call.
constexpr size_t kBlockBytes = 16384;

}  // namespace

absl::StatusOr<Source> Source::Open(const std::string& path, Budget& budget) {
  TENON_ASSIGN_OR_RETURN(File file, File::Open(path));
  const uint64_t size = file.size();
  if (size == 0) {  // Maybe a pipe, which can only be read whole.
    TENON_ASSIGN_OR_RETURN(std::string contents, file.ReadToEnd());
    budget.Spend(contents.size());
    const auto owner = std::make_shared<std::string>(std::move(contents));
    Source source(*owner, budget);
    source.memory_ = {owner, owner->data()};
    return source;
  }
  std::byte* pages = std::in_range<ptrdiff_t>(size) ? MapPages(size, PageUse::kSparse) : nullptr;
  if (pages == nullptr) return OutOfMemoryError("no room for the ", size, " bytes of '", path, "'");
  char* const text = reinterpret_cast<char*>(pages);
  Source source(std::string_view(text, size), budget);
  source.memory_ = {text, [=](char* /*text*/) { UnmapPages(pages, size); }};
  source.loaded_.resize(size / kBlockBytes + 1);
  source.file_.emplace(std::move(file));
  return source;
}

void Source::Load(std::string_view part) {
  if (!file_ || part.empty()) return;
  const size_t offset = part.data() - bytes_.data();
  const size_t last = (offset + part.size() - 1) / kBlockBytes;
  for (size_t block = offset / kBlockBytes; block <= last; ++block) {
    const size_t begin = block * kBlockBytes;
    if (loaded_[block]) continue;
    for (; block <= last && !loaded_[block]; ++block) loaded_[block] = true;
    const size_t size = std::min(block * kBlockBytes, bytes_.size()) - begin;
    budget_->Spend(size);
    OrStop(file_->ReadAt(begin, size, memory_.get() + begin));
  }
}

void Source::Defer(std::string_view part) {
  if (part.size() <= kBlockBytes) Load(part);
}

void Source::CountMessages(size_t count) {
  constexpr size_t kMaxMessages = 4'000'000;
  messages_ += count;
  if (messages_ <= kMaxMessages) return budget_->Spend(count * kMessageBytes);
  throw PastLimit(absl::StrCat("has more than the limit of ", kMaxMessages,
                               " nodes, attributes, tensors and other messages"));
}

absl::Status Source::Copy(std::string_view part, void* destination) const {
  if (file_ && part.size() > kBlockBytes) {
    return file_->ReadAt(part.data() - bytes_.data(), part.size(), destination);
  }
  return CopyInPieces(part, destination);
}

}  // namespace tenon
