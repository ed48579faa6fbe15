// Warps as nodes, where matrices change from run to run and a destination may still be needed.
#include "gtest/gtest.h"
#include "tests/core/runtime/test_runner.h"

namespace tenon::test {
namespace {

Tensor Row(const Doubles& pixels) { return Values({1, 1, 3, 1}, pixels, DType::kU8); }
Tensor Affine(double scale, double shift) { return Values({1, 2, 3}, {scale, 0, shift, 0, 1, 0}); }

TEST(WarpNodes, PasteOntoACanvasThatIsAlsoAnOutput) {
  TestGraph graph;
  const std::string image = graph.Input(Row({1, 2, 3}));
  const std::string matrix = graph.Input(Affine(1, 0));
  const std::string map = graph.Op("JoinMap", {graph.Constant(Values({1, 3}, {2, 1, 0})),
                                               graph.Constant(Values({1, 3}, {0, 0, 0}))});
  const std::string canvas = graph.Op("Remap", {image, map});
  const std::string pasted =
      graph.Op("WarpAffine", {image, matrix, "", canvas},
               {{"size", Ints{1, 3}}, {"border", "transparent"}, {"invert", int64_t{1}}});
  const TestRunner runner(graph.Build({pasted, canvas}));

  EXPECT_EQ(runner.Run({Row({1, 2, 3}), Affine(1, 1)}), (Doubles{3, 1, 2}));
  EXPECT_EQ(ToDoubles(runner.Output(1)), (Doubles{3, 2, 1}));
  EXPECT_EQ(runner.Steps(), "Remap:simd.remap WarpAffine:simd.warp_affine");
  ExpectInvalid(runner.TryRun({Row({1, 2, 3}), Affine(0, 0)}), "cannot be inverted");
  EXPECT_EQ(runner.Run({Row({1, 2, 3}), Affine(1, -1)}), (Doubles{2, 3, 1}));
}

}  // namespace
}  // namespace tenon::test
