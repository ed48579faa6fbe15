// What ran for one operator, so that a fallback never passes for the fast path.
#ifndef TENON_CORE_SELECT_STEP_REPORT_H_
#define TENON_CORE_SELECT_STEP_REPORT_H_

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "core/select/launch.h"

namespace tenon {

// Its strings end in NUL.
struct StepReport {
  static StepReport Of(std::string_view node, std::string_view op, const Launch& launch) {
    return {node,
            op,
            launch.algorithm().name,
            launch.algorithm().attributes,
            static_cast<size_t>(launch.workspace_bytes()),
            launch.copied_bytes()};
  }

  std::string_view node;
  std::string_view op;
  std::string_view algorithm;
  AlgorithmAttributes attributes = 0;
  size_t workspace_bytes = 0;
  size_t copied_bytes = 0;
  uint64_t nanoseconds = 0;
  // For a step inside subgraphs: how many, where the step that holds it is in the Runner's
  // StepLog, and how often it ran.
  size_t depth = 0;
  size_t parent = 0;
  uint64_t calls = 1;
};

}  // namespace tenon

#endif  // TENON_CORE_SELECT_STEP_REPORT_H_
