#include "capi/internal/structs.h"

#include <algorithm>
#include "capi/internal/boundary.h"

namespace tenon::capi {

static_assert(TENON_ALGORITHM_REPRODUCIBLE == kReproducible && TENON_ALGORITHM_NAIVE == kNaive &&
              TENON_ALGORITHM_USABLE_DEPEND_ON_SHAPE == kUsableDependOnShape &&
              TENON_ALGORITHM_ACCURACY_DEPEND_ON_BATCH == kAccuracyDependOnBatch);

absl::StatusOr<std::optional<Policy>> ReadPolicy(const tenon_policy* given) {
  if (given == nullptr) return std::nullopt;
  TENON_ASSIGN_OR_RETURN(const tenon_policy read, ReadSized(given));
  if (read.reserved != 0) return InvalidError("the policy's field 'reserved' must be 0");
  Policy policy{.algorithm = read.algorithm != nullptr ? read.algorithm : "",
                .backend = static_cast<Backend>(read.backend),
                .required = read.required,
                .forbidden = read.forbidden,
                .reproducible = read.reproducible != 0,
                .autotune = read.autotune != 0,
                .precision = static_cast<Precision>(read.precision)};
  if (read.has_workspace_limit != 0) policy.workspace_limit = read.workspace_limit;
  return policy;
}

absl::StatusOr<std::vector<std::string>> ReadNames(std::string_view noun, const char* const* names,
                                                   size_t count) {
  TENON_ASSIGN_OR_RETURN(const auto array, Array(noun, names, count));
  if (std::ranges::find(array, nullptr) != array.end()) {
    return InvalidError("a name among the ", noun, " is NULL");
  }
  return std::vector<std::string>(array.begin(), array.end());
}

std::optional<Interrupt::Clock::time_point> DeadlineAfter(uint64_t nanoseconds) {
  // Over a century, and the sum below cannot overflow.
  constexpr uint64_t kNever = uint64_t{1} << 62U;
  if (nanoseconds >= kNever) return std::nullopt;
  return Interrupt::Clock::now() + std::chrono::nanoseconds(nanoseconds);
}

absl::Status WriteStep(const StepReport& report, tenon_step_info* info) {
  return WriteSized<tenon_step_info>({.node = CString(report.node),
                                      .op = CString(report.op),
                                      .algorithm = CString(report.algorithm),
                                      .attributes = report.attributes,
                                      .workspace_bytes = report.workspace_bytes,
                                      .copied_bytes = report.copied_bytes,
                                      .nanoseconds = report.nanoseconds,
                                      .depth = report.depth,
                                      .parent = report.parent,
                                      .calls = report.calls},
                                     info);
}

absl::Status WritePort(std::span<const Port> ports, size_t index, tenon_port_info* info) {
  TENON_RETURN_IF_ERROR(CheckIndex("index", index, ports.size()));
  const Port& port = ports[index];
  const bool ranked = port.shape && port.shape->size() <= kMaxRank;
  tenon_port_info ours{.name = port.name.c_str(),
                       .dtype = static_cast<tenon_dtype>(port.dtype),
                       .rank = ranked ? port.shape->size() : -1,
                       .kind = static_cast<tenon_value_kind>(port.kind),
                       .optional = port.optional ? 1 : 0,
                       .scale = port.scale,
                       .zero_point = port.zero_point};
  for (int axis = 0; axis < kMaxRank; ++axis) {
    ours.shape[axis] = axis < ours.rank ? (*port.shape)[axis] : 0;
    const bool named = ours.shape[axis] == Port::kFree && axis < std::ssize(port.symbols);
    ours.symbols[axis] = named ? port.symbols[axis].c_str() : "";
  }
  return WriteSized(ours, info);
}

}  // namespace tenon::capi
