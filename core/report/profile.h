// The times of a Runner's latest run, as text.
#ifndef TENON_CORE_REPORT_PROFILE_H_
#define TENON_CORE_REPORT_PROFILE_H_

#include <string>

#include "core/runtime/runner.h"

namespace tenon::report {

// A line for each step, those in subgraphs too, with its own time, slowest first.
absl::StatusOr<std::string> ProfileTable(const Runner& runner);

// JSON in the Trace Event Format. The steps of a subgraph lie within the step that holds them.
absl::StatusOr<std::string> ProfileTrace(const Runner& runner);

}  // namespace tenon::report

#endif  // TENON_CORE_REPORT_PROFILE_H_
