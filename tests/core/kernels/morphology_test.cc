// Large structuring elements, which are taken in groups of rows and of columns.
#include <string>

#include "gtest/gtest.h"
#include "tests/core/kernels/kernel_check.h"

namespace tenon::test {
namespace {

class LargeElementTest : public testing::TestWithParam<std::string> {};

// The sides lie around the squares, where a group grows, and the last exceeds the image. A window
// of bytes this large would nearly always hold 0 and 255, which hides a missing pixel.
TEST_P(LargeElementTest, MatchesNaive) {
  for (const Ints& sides : {Ints{7, 8}, Ints{8, 7}, Ints{9, 14}, Ints{15, 16}, Ints{16, 15},
                            Ints{1, 24}, Ints{25, 2}, Ints{23, 26}, Ints{70, 101}}) {
    for (const Dims& shape : {Dims{1, 31, 70, 1}, Dims{2, 13, 25, 3}}) {
      for (const std::string name : {"Dilate", "Erode"}) {
        const CheckCase spec = {.op = Op(name, {{"kernel_shape", sides}, {"element", GetParam()}}),
                                .inputs = {{Layout::Dense(DType::kU16, shape)}}};
        SCOPED_TRACE(spec.op.ToString() + " on " + spec.inputs[0].layout.ToString());
        ExpectMatchesNaive("simd.morphology", spec);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Elements, LargeElementTest,
                         testing::Values("rectangle", "ellipse", "cross"));

}  // namespace
}  // namespace tenon::test
