#include "core/select/tuning_cache.h"

#include <utility>

#include "core/base/os/cpu.h"
#include "core/base/os/file.h"
#include "core/base/os/path.h"
#include "core/base/version.h"

namespace tenon {
namespace {

using State = ParsedCache::State;

absl::StatusOr<ParsedCache> ReadCache(const std::string& path) {
  const absl::StatusOr<std::string> text = ReadFile(path);
  if (absl::IsNotFound(text.status())) return ParsedCache();
  TENON_RETURN_IF_ERROR(text.status());
  return ParseCache(*text);
}

std::string Complaint(const std::string& path, State state) {
  const char* fault = state == State::kNewer     ? "has a newer format than this version reads"
                      : state == State::kDamaged ? "is damaged"
                                                 : "is another kind of file";
  return absl::StrCat("the tuning cache '", path, "' ", fault);
}

// Replacing a symbolic link would leave its target behind.
std::string FollowLinks(const std::string& path) {
  const std::string real = RealPath(path);
  return real.empty() ? path : real;
}

}  // namespace

TuningCache::TuningCache(std::string path, Warn warn)
    : path_(std::move(path)),
      warn_(std::move(warn)),
      machine_(absl::StrCat(kVersionMajor, ".", kVersionMinor, ".", kVersionPatch, "\t",
                            CpuModelName(), "\t", IsaName(ActiveIsa()), "\t")) {
  if (!has_file()) return;
  absl::StatusOr<ParsedCache> parsed = ReadCache(path_);
  if (!parsed.ok()) {
    warn_(absl::StrCat("the tuning cache is ignored: ", parsed.status().message()));
    return;
  }
  if (parsed->state != State::kSound) warn_(Complaint(path_, parsed->state) + ", and is ignored");
  for (const auto& [key, algorithm] : parsed->entries) {
    if (key.starts_with(machine_)) entries_.emplace(key.substr(machine_.size()), algorithm);
  }
  attempted_revision_ = revision_ = entries_.size();
  if (entries_.empty() && !parsed->entries.empty()) {
    warn_(absl::StrCat("the tuning cache '", path_,
                       "' was made for another CPU, instruction set or version, and is ignored"));
  }
}

std::optional<std::string> TuningCache::Find(std::string_view problem) const {
  const std::scoped_lock lock(mutex_);
  const auto found = entries_.find(problem);
  if (found == entries_.end()) return std::nullopt;
  return found->second;
}

void TuningCache::Insert(std::string_view problem, std::string_view algorithm) {
  const std::scoped_lock lock(mutex_);
  entries_[std::string(problem)] = algorithm;
  if (has_file()) unsaved_[absl::StrCat(machine_, problem)] = algorithm;
  ++revision_;
}

absl::StatusOr<CacheEntries> TuningCache::ReadForUpdate() const {
  TENON_ASSIGN_OR_RETURN(ParsedCache parsed, ReadCache(path_));
  if (parsed.state == State::kSound || parsed.state == State::kDamaged) {
    return std::move(parsed.entries);
  }
  const std::string message = Complaint(path_, parsed.state) + ", and is left untouched";
  return parsed.state == State::kNewer ? UnsupportedError(message) : InvalidError(message);
}

absl::Status TuningCache::CheckSavable() const {
  if (!has_file()) return absl::OkStatus();
  TENON_RETURN_IF_ERROR(File::LockForReplacing(path_).status());
  return ReadForUpdate().status();
}

void TuningCache::SaveIfChanged() {
  const uint64_t now = revision();
  if (attempted_revision_.exchange(now) == now) return;
  if (const absl::Status status = Save(); !status.ok()) warn_(std::string(status.message()));
}

absl::Status TuningCache::Save() {
  if (!has_file()) return absl::OkStatus();
  const std::scoped_lock lock(mutex_);
  const std::string target = FollowLinks(path_);
  TENON_ASSIGN_OR_RETURN(const File file_lock, File::LockForReplacing(target));
  TENON_ASSIGN_OR_RETURN(CacheEntries merged, ReadForUpdate());
  for (const auto& [key, algorithm] : unsaved_) merged[key] = algorithm;
  TENON_RETURN_IF_ERROR(ReplaceFile(target, FormatCache(merged)));
  unsaved_.clear();
  return absl::OkStatus();
}

}  // namespace tenon
