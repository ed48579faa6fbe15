// Writes the seeds of the operator and cache fuzzers to FOLDER/operator and FOLDER/cache. The
// operators' are the property test's cases.

#include <fstream>
#include <string>

#include "tests/core/check/cases/families.h"
#include "tests/fuzz/drawn_use.h"
#include "tests/fuzz/targets.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::string folder = argv[1];
  for (const tenon::OpDef* def : tenon::test::OpDefsWithKernels()) {
    for (uint64_t seed = 0; seed < 24; ++seed) {
      if (const auto use = tenon::test::DrawUse(*def, seed, 200))
        std::ofstream(absl::StrCat(folder, "/operator/", def->name, seed))
            << FormatOperatorUse(*use, 16);
    }
  }
  std::ofstream(folder + "/cache/tuned") << tenon::test::TunedCache();
}
