#include "core/select/policy.h"

#include <set>
#include <string_view>

#include "absl/strings/str_join.h"

namespace tenon {

absl::Status Policy::Validate() const {
  if (backend < Backend::kAuto || backend > Backend::kSimd) {
    return InvalidError("unknown backend ", static_cast<int>(backend));
  }
  if (precision != Precision::kFull && precision != Precision::kBf16) {
    return InvalidError("unknown precision ", static_cast<int>(precision));
  }
  if (const AlgorithmAttributes both = Required() & Forbidden(); both != 0) {
    return InvalidError(AttributesText(both), " is both required and forbidden");
  }
  if (algorithm.empty()) return absl::OkStatus();
  std::set<std::string_view> names;
  for (const Algorithm* known : AllAlgorithms()) names.insert(known->name);
  if (!names.contains(algorithm)) {
    return NotFoundError("no algorithm is named '", algorithm, "'; there are ",
                         absl::StrJoin(names, ", "));
  }
  if (precision == Precision::kBf16 || !LowersPrecision(algorithm)) return absl::OkStatus();
  return UnsupportedError("the algorithm ", algorithm,
                          " does not apply unless the precision is bf16");
}

AlgorithmAttributes Policy::Required() const {
  return reproducible ? required | kReproducible : required;
}

AlgorithmAttributes Policy::Forbidden() const {
  return reproducible ? forbidden | kAccuracyDependOnBatch : forbidden;
}

bool Policy::AllowsPrecisionOf(const Algorithm& candidate) const {
  return precision == Precision::kBf16 || !LowersPrecision(candidate.name);
}

bool Policy::AllowsBackendOf(const Algorithm& candidate) const {
  return backend == Backend::kAuto || BackendOf(candidate) == backend ||
         (candidate.attributes & kNaive) != 0;
}

bool Policy::AllowsAttributesOf(const Algorithm& candidate) const {
  return (candidate.attributes & Required()) == Required() &&
         (candidate.attributes & Forbidden()) == 0;
}

std::string Policy::Restrictions() const {
  std::string text;
  if (backend != Backend::kAuto) absl::StrAppend(&text, " backend=", static_cast<int>(backend));
  if (required != 0) absl::StrAppend(&text, " required=", required);
  if (forbidden != 0) absl::StrAppend(&text, " forbidden=", forbidden);
  if (workspace_limit) absl::StrAppend(&text, " workspace=", *workspace_limit);
  if (precision == Precision::kBf16) absl::StrAppend(&text, " precision=bf16");
  return text;
}

}  // namespace tenon
