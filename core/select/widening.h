// f16 and bf16 borrow the fast f32 algorithms: operands are converted on the way in and out.
#ifndef TENON_CORE_SELECT_WIDENING_H_
#define TENON_CORE_SELECT_WIDENING_H_

#include "core/kernels/algorithm.h"

namespace tenon {

// An algorithm, and whether it runs on f32 copies.
struct Candidate {
  const Algorithm* algorithm = nullptr;
  bool widened = false;

  bool operator==(const Candidate&) const = default;
};

// False where converting would change the meaning, or cost more than the operator.
bool CanWiden(const OpDef& def);

inline bool IsHalfFloat(const Layout& layout) { return kHalfFloats.contains(layout.dtype); }
bool HasHalfFloats(const Problem& problem);

// Turns each f16 and bf16 operand into a compact f32 one with the same order of strides.
void Widen(Problem& problem);

}  // namespace tenon

#endif  // TENON_CORE_SELECT_WIDENING_H_
