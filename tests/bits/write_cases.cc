// Prints cases of the property test as text, with an empty line after each. Another compiler would
// draw other cases from the same seeds, as the order in which arguments are evaluated is open.

#include <iostream>

#include "tests/core/check/cases/families.h"
#include "tests/fuzz/drawn_use.h"

int main() {
  // A prime, so that the values do not repeat from row to row.
  constexpr size_t kValues = 251;
  for (const tenon::OpDef* def : tenon::test::OpDefsWithKernels()) {
    const uint64_t count = def->Is(tenon::kSumsProducts) ? 120 : 24;
    for (uint64_t seed = 0; seed < count; ++seed) {
      if (const auto use = tenon::test::DrawUse(*def, seed, seed % 12 < 2 ? 20000 : 1000))
        std::cout << FormatOperatorUse(*use, kValues) << '\n';
    }
  }
}
