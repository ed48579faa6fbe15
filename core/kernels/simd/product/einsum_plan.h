// An Einsum as steps that take one or two operands each, with the cheapest pair first. Every layout
// here has an axis for each of the equation's loops, of length 1 where its operand lacks the loop.
#ifndef TENON_CORE_KERNELS_SIMD_PRODUCT_EINSUM_PLAN_H_
#define TENON_CORE_KERNELS_SIMD_PRODUCT_EINSUM_PLAN_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/ops/schema/problem.h"

namespace tenon::simd {

// A set of loops, one bit for each.
using Loops = uint32_t;

struct EinsumTerm {
  enum class Place { kInput, kWorkspace, kOutput };

  Layout layout;
  Loops loops = 0;
  Place place = Place::kWorkspace;
  size_t position = 0;  // The input's index, or the offset in the workspace.
};

struct EinsumStep {
  enum class Kind {
    kCopy,
    kSum,       // Over the loops that the result lacks.
    kMultiply,  // Element by element.
    kProduct,   // Its layouts are stacks of matrices, and the result is dense.
  };

  Kind kind;
  EinsumTerm result;
  EinsumTerm a;
  EinsumTerm b;
};

struct EinsumPlan {
  // For at most kMaxRank loops, none of them empty.
  static absl::StatusOr<EinsumPlan> Of(const Problem& problem);

  std::vector<EinsumStep> steps;
  size_t term_bytes = 0;  // Of the workspace.
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_PRODUCT_EINSUM_PLAN_H_
