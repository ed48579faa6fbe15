// The sized structs that more than one header uses.
#ifndef TENON_CAPI_INTERNAL_STRUCTS_H_
#define TENON_CAPI_INTERNAL_STRUCTS_H_

#include <cstddef>
#include <optional>
#include <span>

#include "core/base/interrupt.h"
#include "core/graph/ir/graph.h"
#include "core/select/policy.h"
#include "core/select/step_report.h"
#include "tenon/graph.h"

namespace tenon::capi {

// Empty for NULL.
absl::StatusOr<std::optional<Policy>> ReadPolicy(const tenon_policy* given);

absl::StatusOr<std::vector<std::string>> ReadNames(std::string_view noun, const char* const* names,
                                                   size_t count);

// Empty if that is too far off to come.
std::optional<Interrupt::Clock::time_point> DeadlineAfter(uint64_t nanoseconds);

absl::Status WriteStep(const StepReport& report, tenon_step_info* info);
absl::Status WritePort(std::span<const Port> ports, size_t index, tenon_port_info* info);

}  // namespace tenon::capi

#endif  // TENON_CAPI_INTERNAL_STRUCTS_H_
