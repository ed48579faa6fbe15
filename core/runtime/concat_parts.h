// Lets the steps before a Concat write straight into their parts of its result.
#ifndef TENON_CORE_RUNTIME_CONCAT_PARTS_H_
#define TENON_CORE_RUNTIME_CONCAT_PARTS_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "core/graph/ir/value_types.h"
#include "core/runtime/frame.h"

namespace tenon {

// Sets `part` in the plans of the values. It needs the types, as the first part is placed before
// the shapes of the others have been worked out.
void FindConcatParts(Program& program, const ValueTypes& types);

// The whole, in the stride order of its first part. Empty if it would be empty or too large.
std::optional<Layout> WholeOf(const ConcatPart& part, const Layout& first);

// Empty if the part does not fit, which the Concat will then report.
std::optional<Slot> SlotOfPart(const ConcatPart& part, const Layout& layout, const Slot& whole);

// The result of a Concat whose inputs lie side by side.
std::optional<Slot> JoinedSlot(const Frame& frame, const Node& concat, const Problem& problem);

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_CONCAT_PARTS_H_
