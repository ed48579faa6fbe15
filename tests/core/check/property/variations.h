// What the property test varies in every family's cases, and how it asks whether one applies.
#ifndef TENON_TESTS_CORE_CHECK_PROPERTY_VARIATIONS_H_
#define TENON_TESTS_CORE_CHECK_PROPERTY_VARIATIONS_H_

#include <optional>

#include "core/check/check_case.h"
#include "core/select/bound_op.h"

namespace tenon::test {

struct Fit {
  Problem problem;  // Points to the case's operator.
  std::optional<Candidate> candidate;
};

// Of the case's algorithm, without generating any but the shaping values. Empty if the operator
// refuses the case.
std::optional<Fit> TryFit(const ContextPtr& context, const CheckCase& spec);

void VaryConstants(CheckCase& spec, Random& random);

void VaryLayouts(const ContextPtr& context, CheckCase& spec, Random& random);

// Fences, threads, the reference mode and working in place.
void VaryRun(CheckCase& spec, Random& random);

// With one length made longer in each variable input that shares it. The operator may refuse that.
CheckCase Grown(CheckCase spec, Random& random);

CheckCase WithBatch(CheckCase spec, int64_t batch);

}  // namespace tenon::test

#endif  // TENON_TESTS_CORE_CHECK_PROPERTY_VARIATIONS_H_
