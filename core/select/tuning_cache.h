// The algorithms that measurement chose, in memory and optionally in a file. An entry is only a
// preference: selection still checks that its algorithm applies and qualifies.
#ifndef TENON_CORE_SELECT_TUNING_CACHE_H_
#define TENON_CORE_SELECT_TUNING_CACHE_H_

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "core/base/status.h"
#include "core/select/cache_format.h"

namespace tenon {

// Thread-safe.
class TuningCache {
 public:
  using Warn = std::function<void(const std::string& message)>;

  // Reads the file, if it is named and exists. What cannot be trusted is reported and ignored.
  TuningCache(std::string path, Warn warn);

  bool has_file() const { return !path_.empty(); }

  // 0 while there is no entry for this machine. Grows with each one, which makes plans stale.
  uint64_t revision() const { return revision_.load(std::memory_order_relaxed); }

  // `problem` holds the fields of the key after the version, CPU and instruction set.
  std::optional<std::string> Find(std::string_view problem) const;
  void Insert(std::string_view problem, std::string_view algorithm);

  // Fails if Save would refuse the file: a newer format and another kind of file are left alone.
  absl::Status CheckSavable() const;

  // Adds the new entries to what the file holds by now, and replaces it atomically.
  absl::Status Save();

  // For tuning within a run, which should not fail over the file: reports a failure instead.
  void SaveIfChanged();

 private:
  absl::StatusOr<CacheEntries> ReadForUpdate() const;

  std::string path_;
  Warn warn_;
  std::string machine_;
  std::atomic<uint64_t> revision_ = 0;
  std::atomic<uint64_t> attempted_revision_ = 0;
  mutable std::mutex mutex_;
  CacheEntries entries_;
  CacheEntries unsaved_;
};

}  // namespace tenon

#endif  // TENON_CORE_SELECT_TUNING_CACHE_H_
