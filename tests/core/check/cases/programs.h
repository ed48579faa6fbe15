// Random elementwise programs.
#ifndef TENON_TESTS_CORE_CHECK_CASES_PROGRAMS_H_
#define TENON_TESTS_CORE_CHECK_CASES_PROGRAMS_H_

#include <cstdint>
#include <vector>

#include "core/base/random.h"
#include "core/ops/fused/program_builder.h"

namespace tenon::test {

// Each continues a builder that has made `values`, and reads every one of those.

// Curves and arithmetic in f32, which do not magnify an error.
std::vector<int64_t> SmoothProgram(ProgramBuilder builder, const std::vector<int>& values,
                                   Random& random);
// Anything that rounds correctly, in any dtypes.
std::vector<int64_t> ExactProgram(ProgramBuilder builder, const std::vector<int>& values,
                                  Random& random);

// The usual activations, on input 0.
std::vector<int64_t> ActivationProgram(Primitive curve);
Primitive AnyCurve(Random& random);

}  // namespace tenon::test

#endif  // TENON_TESTS_CORE_CHECK_CASES_PROGRAMS_H_
