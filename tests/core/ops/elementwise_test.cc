#include <cstdint>
#include <vector>

#include "gtest/gtest.h"
#include "tests/core/ops/op_case.h"

namespace tenon::test {
namespace {

std::vector<Attribute> To(DType dtype) { return {{"to", static_cast<int64_t>(dtype)}}; }

TEST(CastTest, RoundsSaturatesAndWraps) {
  ExpectResults({
      {"Cast",
       To(kI8),
       {List(kF32, {1.9, -1.9, 128, -129, kInf, -kInf, kNaN})},
       {List(kI8, {1, -1, 127, -128, 127, -128, 0})}},
      {"Cast", To(kU8), {List(kF32, {-1, 255.9, 256, kNaN})}, {List(kU8, {0, 255, 255, 0})}},
      {"Cast",
       To(kI32),
       {List(kF32, {0x1p31, -0x1p32, kNaN})},
       {List(kI32, {INT32_MAX, INT32_MIN, 0})}},
      {"Cast", To(kU64), {List(kF64, {0x1p63, 0x1p64})}, {List(kU64, {0x1p63, UINT64_MAX})}},
      {"Cast",
       To(kF16),
       {List(kF32, {2049, 2051, 65519, 65520, kNaN})},
       {List(kF16, {2048, 2052, 65504, kInf, kNaN})}},
      {"Cast",
       To(kBF16),
       {List(kF32, {257, 259, -kInf, kNaN})},
       {List(kBF16, {256, 260, -kInf, kNaN})}},
      // A detour through a narrower float would make ties of these.
      {"Cast", To(kF16), {List(kF64, {2049 + 0x1p-30})}, {List(kF16, {2050})}},
      {"Cast", To(kF32), {List(kI64, {0x1p60L + 0x1p36L + 1})}, {List(kF32, {0x1p60 + 0x1p37})}},
      {"Cast", To(kU8), {List(kI32, {256, -1, 300})}, {List(kU8, {0, 255, 44})}},
      {"Cast", To(kBool), {List(kF32, {0, 0.25, kNaN})}, {List(kBool, {0, 1, 1})}},
      {"CastLike", {}, {List(kU64, {UINT64_MAX}), {kI64, {0}}}, {List(kI64, {-1})}},
  });
}

TEST(AddUpdateTest, ScalesAndBroadcasts) {
  const std::vector<Attribute> whole = {{"alpha", 2.0F}, {"beta", -1.0F}, {"bias", 3.0F}};
  for (const DType dtype : {kF32, kF16, kBF16, kF64, kI8, kI64}) {
    ExpectResults({{"AddUpdate",
                    whole,
                    {Counting(dtype, {2, 2}), List(dtype, {10, 20})},
                    {{dtype, {2, 2}, {-7, -15, -3, -11}}}}});
  }
  ExpectResults({
      {"AddUpdate",
       {},
       {List(kI64, {INT64_MAX, INT64_MAX - 2}), {kI64, {}, {1}}},
       {List(kI64, {INT64_MIN, INT64_MAX - 1})}},
      {"AddUpdate",
       {{"alpha", 0.5F}},
       {List(kU8, {5, 200}), List(kU8, {0, 200})},
       {List(kU8, {2, 255})}},
  });
}

TEST(ElementwiseTest, SpecialValues) {
  ExpectResults({
      {"Sqrt", {}, {List(kF32, {kInf, 0, -1})}, {List(kF32, {kInf, 0, kNaN})}},
      {"Sigmoid", {}, {List(kF32, {5e29, -5e29, kNaN})}, {List(kF32, {1, 0, kNaN})}},
      {"Exp", {}, {List(kF32, {kNaN, -kInf, kInf})}, {List(kF32, {kNaN, 0, kInf})}},
      {"Relu", {}, {List(kF32, {kNaN, -kInf, kInf})}, {List(kF32, {kNaN, 0, kInf})}},
      {"Softplus", {}, {List(kF32, {1000, -1000, kNaN})}, {List(kF32, {1000, 0, kNaN})}},
      {"Max", {}, {List(kF32, {kNaN, 1}), List(kF32, {1, kNaN})}, {List(kF32, {kNaN, kNaN})}},
      {"Min", {}, {List(kF32, {kNaN, 1}), List(kF32, {1, kNaN})}, {List(kF32, {kNaN, kNaN})}},
      {"Clip",
       {},
       {List(kF32, {kNaN, -kInf, 7}), {}, {kF32, {}, {6}}},
       {List(kF32, {kNaN, -kInf, 6})}},
  });
}

TEST(ElementwiseTest, IntegersWrapAndNeverTrap) {
  const Values lowest = List(kI64, {INT64_MIN});
  const Values minus_one = List(kI64, {-1});
  ExpectResults({
      {"Div", {}, {lowest, minus_one}, {lowest}},
      {"Div",
       {},
       {List(kI32, {INT32_MIN, -7}), List(kI32, {-1, 2})},
       {List(kI32, {INT32_MIN, -3})}},
      {"Div", {}, {List(kU64, {5}), List(kU64, {UINT64_MAX})}, {List(kU64, {0})}},
      {"Mod", {}, {lowest, minus_one}, {List(kI64, {0})}},
      {"Mod", {}, {List(kI8, {-7, 7}), List(kI8, {3, -3})}, {List(kI8, {2, -2})}},
      {"Abs", {}, {lowest}, {lowest}},
      {"Mul", {}, {lowest, minus_one}, {lowest}},
      {"Add", {}, {List(kI8, {127}), List(kI8, {1})}, {List(kI8, {-128})}},
      {"Less",
       {},
       {List(kU64, {UINT64_MAX - 1, UINT64_MAX}), List(kU64, {UINT64_MAX, 1})},
       {List(kBool, {1, 0})}},
      {"Pow",
       {},
       {List(kI64, {3, 2, -1}), List(kI32, {39, -1, -3})},
       {List(kI64, {4052555153018976267, 0, -1})}},
      {"BitShift",
       {{"direction", "LEFT"}},
       {List(kU8, {3}), List(kU8, {7, 8, 64})},
       {List(kU8, {128, 0, 0})}},
  });
}

TEST(ElementwiseTest, RefusesBadInput) {
  ExpectErrors({
      {"Div", {}, {List(kI32, {1}), List(kI32, {0})}, "integer division by zero"},
      {"Mod", {}, {List(kU8, {1}), List(kU8, {0})}, "integer division by zero"},
      {"Pow", {}, {List(kI32, {0}), List(kI32, {-1})}, "integer division by zero"},
      {"Add", {}, {{kF32, {2}}, {kF32, {3}}}, "shapes [2] and [3] do not broadcast"},
      {"Add", {}, {{kF32, {2}}, {kF64, {2}}}, "must be f32 like the first input, got f64"},
      {"AddUpdate", {}, {{kF32, {1}}, {kF32, {2}}}, "'delta' must broadcast to [1], got shape [2]"},
      {"Clip", {}, {{kF32, {2}}, {kF32, {2}}}, "'min' must have one element"},
      {"Where", {}, {{kBool, {1}}, {kF32, {1}}, {kI32, {1}}}, "'Y' must be f32"},
  });
}

}  // namespace
}  // namespace tenon::test
