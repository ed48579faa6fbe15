// What a caller asks of the algorithms that run for it.
#ifndef TENON_CORE_SELECT_POLICY_H_
#define TENON_CORE_SELECT_POLICY_H_

#include <cstddef>
#include <optional>
#include <string>

#include "core/select/table.h"

namespace tenon {

// Numbered as in the C interface.
enum class Precision : int32_t { kFull = 0, kBf16 = 1 };

struct Policy {
  // Refuses an unknown name, backend or precision, and a request that contradicts itself.
  absl::Status Validate() const;

  // With reproducible mode's own demands added.
  AlgorithmAttributes Required() const;
  AlgorithmAttributes Forbidden() const;

  // One that it does not allow is neither listed nor can be forced.
  bool AllowsPrecisionOf(const Algorithm& candidate) const;
  bool AllowsBackendOf(const Algorithm& candidate) const;
  bool AllowsAttributesOf(const Algorithm& candidate) const;

  // The limits that it puts on the candidates, for the tuning cache's key. Empty by default.
  std::string Restrictions() const;

  std::string algorithm;  // Forced, unless empty.
  // For a model, whose other nodes choose as usual.
  bool force_only_where_it_applies = false;
  Backend backend = Backend::kAuto;
  AlgorithmAttributes required = 0;
  AlgorithmAttributes forbidden = 0;
  bool reproducible = false;
  bool autotune = false;
  std::optional<size_t> workspace_limit;
  Precision precision = Precision::kFull;
};

}  // namespace tenon

#endif  // TENON_CORE_SELECT_POLICY_H_
