#include <algorithm>
#include <cstring>
#include <string>
#include <vector>

#include "core/base/os/cpu.h"
#include "core/ops/catalog.h"
#include "core/select/single_op.h"
#include "gmock/gmock.h"
#include "tests/core/graph/test_graph.h"

namespace tenon::test {
namespace {

using absl::StatusCode;
using testing::HasSubstr;

// A 3x3 convolution on row-major data, which XNNPACK takes only through copies.
struct ConvCase {
  explicit ConvCase(const Policy& policy, DType dtype = DType::kF32, bool keep_weights = false)
      : input(Random({1, 4, 9, 9}, -2, 2, dtype)), output(Random({1, 16, 7, 7}, 0, 1, dtype)) {
    std::vector<Tensor> constants = {
        {}, Random({16, 4, 3, 3}, -1, 1, dtype), Random({16}, -1, 1, dtype)};
    op = Must(SingleOp::Create(Must(Context::Default()), Must(MakeOperator("Conv")),
                               {1, policy, constants, keep_weights}));
  }

  absl::Status Run(std::span<std::byte> workspace = {}) const {
    View view = output.view();
    return op->Run({&input.view(), 1}, {&view, 1}, workspace);
  }

  StepReport Ran() const {
    Must(Run());
    return Must(op->Report());
  }

  Tensor input;
  Tensor output;
  std::unique_ptr<SingleOp> op;
};

TEST(AlgorithmAttributes, AsText) {
  EXPECT_EQ(AttributesText(0), "DEFAULT");
  EXPECT_EQ(AttributesText(3), "REPRODUCIBLE | NAIVE");
  EXPECT_EQ(AttributesText(12), "USABLE_DEPEND_ON_SHAPE | ACCURACY_DEPEND_ON_BATCH");
  EXPECT_EQ(AttributesText(17), "REPRODUCIBLE | UNKNOWN");
}

TEST(Selection, FollowsBackendNameAndAttributes) {
  EXPECT_NE(ConvCase({}).Ran().algorithm, "naive");
  EXPECT_EQ(ConvCase({.backend = Backend::kXnnpack}).Ran().algorithm, "xnnpack.conv");
  EXPECT_EQ(ConvCase({.backend = Backend::kNaive}).Ran().algorithm, "naive");
  EXPECT_EQ(ConvCase({.algorithm = "naive"}).Ran().algorithm, "naive");
  EXPECT_EQ(ConvCase({.algorithm = "xnnpack.conv", .backend = Backend::kNaive}).Ran().algorithm,
            "xnnpack.conv");
  EXPECT_EQ(ConvCase({.required = kNaive}).Ran().algorithm, "naive");
  EXPECT_EQ(
      ConvCase({.reproducible = true}).Ran().attributes & (kReproducible | kAccuracyDependOnBatch),
      kReproducible);
  EXPECT_EQ(ConvCase({.workspace_limit = 0}).Ran().algorithm, "naive");
}

TEST(Selection, LowersPrecisionOnlyWhenAskedAndFaster) {
  EXPECT_EQ(ConvCase({}).Ran().algorithm, "simd.conv");
  EXPECT_EQ(ConvCase({.precision = Precision::kBf16}).Ran().algorithm,
            HasBf16Products() ? "simd.conv_bf16" : "simd.conv");
  EXPECT_EQ(
      ConvCase({.algorithm = "simd.conv_bf16", .precision = Precision::kBf16}).Ran().algorithm,
      "simd.conv_bf16");
  ExpectError(Policy{.algorithm = "simd.conv_bf16"}.Validate(), StatusCode::kUnimplemented,
              "unless the precision is bf16");
  ExpectInvalid(Policy{.precision = static_cast<Precision>(2)}.Validate(), "unknown precision 2");
}

TEST(Selection, APreferredBackendFallsBackToNaive) {
  EXPECT_EQ(ConvCase({.backend = Backend::kXnnpack}, DType::kF64).Ran().algorithm, "naive");
}

TEST(Selection, SaysWhenNothingApplies) {
  ExpectError(ConvCase({.algorithm = "xnnpack.conv"}, DType::kF64).Run(),
              StatusCode::kUnimplemented,
              "Conv: the algorithm xnnpack.conv does not apply to f64[1, 4, 9, 9], constant "
              "f64[16, 4, 3, 3], constant f64[16]; these do: naive (REPRODUCIBLE | NAIVE)");
}

TEST(Selection, SaysWhenTheAttributesAreNotMet) {
  const absl::Status status = ConvCase({.required = kNaive, .forbidden = kReproducible}).Run();
  ExpectError(
      status, StatusCode::kUnimplemented,
      "no algorithm has the requested attributes (required: NAIVE; forbidden: REPRODUCIBLE)");
  EXPECT_THAT(status.message(), HasSubstr("xnnpack.conv (REPRODUCIBLE"));
  EXPECT_THAT(status.message(), HasSubstr("naive (REPRODUCIBLE | NAIVE)"));
}

TEST(Selection, NamesTheLeastWorkspaceThatWouldDo) {
  const ConvCase listing({}, DType::kF32, true);
  size_t least = SIZE_MAX;
  for (const StepReport& listed :
       Must(listing.op->ListAlgorithms({&listing.input.view(), 1}, {&listing.output.view(), 1}))) {
    if (listed.algorithm != "naive") least = std::min(least, listed.workspace_bytes);
  }
  ExpectError(ConvCase({.forbidden = kNaive, .workspace_limit = least - 1}).Run(),
              StatusCode::kOutOfRange,
              absl::StrCat("the least that would do is ", least, " bytes"));
  EXPECT_EQ(ConvCase({.forbidden = kNaive, .workspace_limit = least}).Ran().workspace_bytes, least);
}

TEST(Selection, AWorkspaceLimitNeverChoosesInReproducibleMode) {
  ExpectError(ConvCase({.reproducible = true, .workspace_limit = 0}).Run(), StatusCode::kOutOfRange,
              "the least that would do");
}

TEST(Selection, RefusesABadPolicy) {
  ExpectError(Policy{.algorithm = "fast"}.Validate(), StatusCode::kNotFound, "xnnpack.conv");
  ExpectInvalid(Policy{.forbidden = kReproducible, .reproducible = true}.Validate(),
                "REPRODUCIBLE is both required and forbidden");
}

TEST(Selection, HalfFloatsBorrowTheF32Algorithm) {
  for (const DType dtype : {DType::kF16, DType::kBF16}) {
    EXPECT_EQ(ConvCase({.backend = Backend::kXnnpack}, dtype).Ran().algorithm, "xnnpack.conv");
  }
}

TEST(Staging, UsesACallersWorkspaceAtAnyAlignmentAndReportsTheCopies) {
  const ConvCase conv({.algorithm = "xnnpack.conv"});
  const StepReport report = conv.Ran();
  EXPECT_EQ(report.copied_bytes, conv.input.view().bytes() + conv.output.view().bytes());
  const Doubles expected = ToDoubles(conv.output.view());
  std::vector<std::byte> memory(report.workspace_bytes + 2, std::byte{0x5a});
  std::memset(conv.output.view().data, 0, conv.output.view().bytes());
  ExpectInvalid(conv.Run({&memory[1], report.workspace_bytes - 1}), "the workspace needs");
  Must(conv.Run({&memory[1], report.workspace_bytes}));
  EXPECT_EQ(ToDoubles(conv.output.view()), expected);
  EXPECT_EQ(memory.front(), std::byte{0x5a});
  EXPECT_EQ(memory.back(), std::byte{0x5a});
}

TEST(Staging, CopiesOnlyWhatLacksSpareBytes) {
  const auto op = Must(SingleOp::Create(Must(Context::Default()), Must(MakeOperator("Softmax")),
                                        {.policy = Policy{.algorithm = "xnnpack.softmax"}}));
  const Tensor source = Random({2, 3});
  const Tensor result = Random({2, 3});
  View input = source.view();
  View output = result.view();
  Must(op->Run({&input, 1}, {&output, 1}));
  EXPECT_EQ(Must(op->Report()).copied_bytes, 0);
  input.spare_bytes = 0;
  Must(op->Run({&input, 1}, {&output, 1}));
  EXPECT_EQ(Must(op->Report()).copied_bytes, input.bytes());
}

TEST(SingleOp, RefusesOverlapsBeforeWriting) {
  const auto relu = Must(SingleOp::Create(Must(Context::Default()), Must(MakeOperator("Relu"))));
  const Tensor data = Values({4}, {-1, -2, -3, -4});
  const View input{Layout::Dense(DType::kF32, {2}), data.view().data};
  View output{input.layout(), data.view().as<float>() + 1};
  ExpectInvalid(relu->Run({&input, 1}, {&output, 1}), "overlaps input");
  output = {{DType::kF32, {2}, {0}}, data.view().as<float>() + 2};
  ExpectInvalid(relu->Run({&input, 1}, {&output, 1}), "overlaps itself");
  EXPECT_EQ(ToDoubles(data.view()), Doubles({-1, -2, -3, -4}));
}

TEST(SingleOp, FollowsAShapeInputThatChanges) {
  const auto reshape =
      Must(SingleOp::Create(Must(Context::Default()), Must(MakeOperator("Reshape"))));
  const Tensor data = Random({6});
  const Tensor shape = Values({2}, {2, 3}, DType::kI64);
  const Tensor result = Random({2, 3});
  const std::vector<View> inputs = {data.view(), shape.view()};
  View output = result.view();
  Must(reshape->Run(inputs, {&output, 1}));
  std::swap(shape.view().as<int64_t>()[0], shape.view().as<int64_t>()[1]);
  ExpectInvalid(reshape->Run(inputs, {&output, 1}), "expected f32[3, 2], got f32[2, 3]");
}

}  // namespace
}  // namespace tenon::test
