// The samples of docs/adding-an-operator.md, which the build cuts out of it.

#include "core/ops/catalog.h"
#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

// The linter reads this file without the build's outputs.
#if __has_include("tests/docs/sample_1.inc")

namespace tenon::test {
namespace {

template <bool>
absl::Status InferSoftmax(Problem& /*problem*/) {
  return absl::OkStatus();
}

constexpr OpDef kSamples[] = {
#include "tests/docs/sample_1.inc"
};

TEST(OperatorGuide, ShowsTheRealDefinition) {
  const OpDef& real = *FindOpDef(kSamples[0].name);
  EXPECT_EQ(kSamples[0].summary, real.summary);
  EXPECT_EQ(kSamples[0].attributes.begin()->default_value, real.attributes.begin()->default_value);
}

TEST(OperatorGuide, ShowsCasesThatPass) {
#include "tests/docs/sample_2.inc"
}

}  // namespace
}  // namespace tenon::test

#elif !defined(__clang_analyzer__)
#error "The samples are missing."
#endif
