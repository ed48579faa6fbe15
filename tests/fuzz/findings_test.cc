// Inputs that once hung, overflowed or read out of bounds. --config=asan sees the quiet ones.

#include <string>
#include <string_view>

#include "gtest/gtest.h"
#include "tests/core/onnx/writer.h"
#include "tests/fuzz/targets.h"

namespace tenon::test {
namespace {

struct Finding {
  std::string_view use;
  std::string_view refusal;  // Empty if it must run.
};

// clang-format off
constexpr Finding kOperatorFindings[] = {
    {"RoiAlign\nf32 1 1 1 1\nf32 1 4 = -inf -3e38 3e38 inf\ni64 1", ""},
    {"RoiAlign\n@sampling_ratio 2147483648\nf32 1 1 1 1\nf32 1 4 = 0 0 1 1\ni64 1", "limit of 1024"},
    {"Conv\nf32 1 0 4194304 4194304\n!f32 1 0 4194304 4194304", ""},
    {"ConvInteger\nu8 1 0 4194304 4194304\n!u8 1 0 4194304 4194304", ""},
    {"ConvTranspose\n@pads 4194303 4194303 0 0\nf32 1 0 1 1\n!f32 0 1 4194304 4194304", ""},
    {"Conv\n@dilations 17179869183 1\n@pads 0 2 0 0\nf32 1 1 17179869184 0\n!f32 1 1 2 2", ""},
    {"NonMaxSuppression\nf32 4194304 0 4\nf32 4194304 4194304 0\ni64 1 = 5", ""},
    {"Resize\n@round_passes pillow\n@mode linear\nu8 4 4\n-\n-\ni64 2 = 2 9223372036854775807", "2^44"},
    {"Resize\n@mode linear\n@antialias 1\n@coordinate_transformation_mode tf_crop_and_resize\n"
     "f32 4\nf32 2 = 0 1e30\nf32 1 = 1e-9", ""},
};
// clang-format on

TEST(Findings, Operators) {
  for (const auto& [use, refusal] : kOperatorFindings) {
    const absl::Status status = FuzzOperator(use);
    EXPECT_EQ(status.ok(), refusal.empty()) << use << "\n" << status;
    EXPECT_NE(status.message().find(refusal), std::string_view::npos) << use << "\n" << status;
  }
}

TEST(Findings, ABranchThatDefinesTheNameOfAnUnusedCapture) {
  const std::string own =
      Initializer(FloatTensor("(unused) c", {}, {1})) + OutputField("(unused) c");
  const std::string branches = OtherAttribute("then_branch", 5, BytesField(6, OutputField("c"))) +
                               OtherAttribute("else_branch", 5, BytesField(6, own));
  ExpectInvalid(
      FuzzModel(ModelBytes(InputField("x", DType::kBool) + Initializer(FloatTensor("c", {}, {1})) +
                           NodeField("If", {"x"}, {"y"}, branches) + OutputField("y"))),
      "defined twice");
}

TEST(Findings, ATunedCacheGivesTheRightAnswer) {
  const std::string cache = TunedCache();
  EXPECT_NE(cache.find("Conv"), std::string::npos);
  FuzzCache(cache);
}

}  // namespace
}  // namespace tenon::test
