// The property test's cases, as uses of an operator that can be written as text.
#ifndef TENON_TESTS_FUZZ_DRAWN_USE_H_
#define TENON_TESTS_FUZZ_DRAWN_USE_H_

#include <cstdint>
#include <optional>

#include "tests/fuzz/operator_text.h"

namespace tenon::test {

// Of about `budget` elements. Empty if the seed gives no sound case.
std::optional<OperatorUse> DrawUse(const OpDef& def, uint64_t seed, int64_t budget);

}  // namespace tenon::test

#endif  // TENON_TESTS_FUZZ_DRAWN_USE_H_
