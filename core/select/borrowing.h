// Rules for the buffers that a caller lends to a run.
#ifndef TENON_CORE_SELECT_BORROWING_H_
#define TENON_CORE_SELECT_BORROWING_H_

#include <cstddef>
#include <span>
#include <string>

#include "absl/functional/function_ref.h"
#include "core/base/counted.h"
#include "core/tensor/view.h"

namespace tenon {

// Whether a plan made for one serves the other.
inline bool SamePlacement(const View& a, const View& b) {
  return a.spare_bytes == b.spare_bytes && a.layout() == b.layout();
}

// The values that a plan was made for, such as a Reshape's target shape.
class ValueSnapshot {
 public:
  void Take(const View& view);
  // For a view of the layout that was taken.
  bool Matches(const View& view) const;

 private:
  CountedWhenLong<std::byte> bytes_;
};

using OperandName = absl::FunctionRef<std::string(size_t index)>;

// Refuses an output that overlaps itself, another output or an input. The input at `destination`
// may be the very same view as output 0.
absl::Status CheckOverlaps(std::span<const View> inputs, std::span<const View> outputs,
                           OperandName input_name, OperandName output_name,
                           size_t destination = SIZE_MAX);

}  // namespace tenon

#endif  // TENON_CORE_SELECT_BORROWING_H_
