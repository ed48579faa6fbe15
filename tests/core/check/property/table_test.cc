// The rules that core/kernels/algorithm.h states for the table, and the instruction set in use.
#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/os/cpu.h"
#include "core/kernels/simd/product/microkernel.h"
#include "core/ops/catalog.h"
#include "core/select/table.h"
#include "gtest/gtest.h"
#include "tests/core/check/cases/families.h"

// What XNNPACK asks about the CPU.
extern "C" bool xnn_host_has_feature(const char* name);

namespace tenon::test {
namespace {

TEST(Table, EachAlgorithmDescribesItselfSoundly) {
  ASSERT_FALSE(AllAlgorithms().empty());
  for (const Algorithm* algorithm : AllAlgorithms()) {
    SCOPED_TRACE(algorithm->name);
    const bool naive = algorithm->name == "naive";
    EXPECT_EQ(BackendOf(*algorithm) == Backend::kNaive, naive);
    EXPECT_EQ((algorithm->attributes & kNaive) != 0, naive);
    EXPECT_EQ(AttributesText(algorithm->attributes).find("UNKNOWN"), std::string::npos);
    EXPECT_NE(algorithm->create == nullptr, algorithm->run == nullptr);
    EXPECT_LE(algorithm->overread, kSpareBytes);
    EXPECT_GT(algorithm->operators.size(), 0);
    for (const std::string_view name : algorithm->operators)
      EXPECT_NE(FindOpDef(name), nullptr) << name;
    if (algorithm->packer == nullptr) continue;
    EXPECT_NE(algorithm->packer->accepts, nullptr);
    EXPECT_NE(algorithm->packer->pack, nullptr);
    EXPECT_TRUE(algorithm->applies == nullptr ||
                (algorithm->attributes & kUsableDependOnShape) != 0);
  }
}

TEST(Table, EachOperatorHasDistinctNamesAndEndsInNaiveForAnyLayout) {
  for (const OpDef* def : OpDefsWithKernels()) {
    SCOPED_TRACE(def->name);
    const auto algorithms = AlgorithmsFor(*def);
    ASSERT_FALSE(algorithms.empty());
    std::set<std::string_view> names;
    for (const Algorithm* algorithm : algorithms)
      EXPECT_TRUE(names.insert(algorithm->name).second) << algorithm->name;
    const Algorithm& last = *algorithms.back();
    EXPECT_EQ(last.attributes, kReproducible | kNaive);
    EXPECT_EQ(last.applies, nullptr);
    EXPECT_EQ(last.packer, nullptr);
    EXPECT_EQ(last.overread, 0);
  }
}

std::string_view InstructionsFor(simd::WeightFormat format) {
  return simd::FindMicrokernel(format).instructions;
}

#if defined(__x86_64__)
// Each Bazel test names its cap as an argument too, so losing the variable cannot go unseen. On an
// emulated CPU the argument is the set that it should get, as "exactly-avx2".
TEST(InstructionSet, IsTheBestThatTheCapAllows) {
  const std::vector<std::string> arguments = testing::internal::GetArgvs();
  const auto given = [&](const char* word) { return std::ranges::count(arguments, word) != 0; };
  Isa offered = __builtin_cpu_supports("avx2") ? Isa::kAvx2 : Isa::kSse2;
  // Every CPU with AVX-512BW has DQ and VL too.
  if (__builtin_cpu_supports("avx512bw")) offered = Isa::kAvx512;
  std::optional<Isa> expected;
  if (given("uncapped")) expected = offered;
  if (given("avx2")) expected = std::min(offered, Isa::kAvx2);
  if (given("exactly-avx2")) expected = Isa::kAvx2;
  if (given("sse2") || given("exactly-sse2")) expected = Isa::kSse2;
  EXPECT_EQ(IsaName(ActiveIsa()), IsaName(expected.value_or(ActiveIsa())));

  EXPECT_EQ(InstructionsFor(simd::WeightFormat::kF32), IsaName(ActiveIsa()));
  std::string_view for_codes = IsaName(ActiveIsa());
  if (ActiveIsa() == Isa::kAvx2 && HasExtension(Extension::kAvxVnni)) for_codes = "avx_vnni";
  if (ActiveIsa() == Isa::kAvx512 && __builtin_cpu_supports("avx512vnni"))
    for_codes = "avx512_vnni";
  EXPECT_EQ(InstructionsFor(simd::WeightFormat::kI8), for_codes);
  const bool has_bf16 = ActiveIsa() == Isa::kAvx512 && __builtin_cpu_supports("avx512bf16");
  EXPECT_EQ(InstructionsFor(simd::WeightFormat::kBf16Pairs),
            has_bf16 ? "avx512_bf16" : IsaName(ActiveIsa()));
  for (const char* feature : {"ssse3", "avx", "fma", "avx2"})
    EXPECT_EQ(xnn_host_has_feature(feature), ActiveIsa() >= Isa::kAvx2) << feature;
  EXPECT_EQ(xnn_host_has_feature("avx512f"), ActiveIsa() == Isa::kAvx512);
}
#else
// On an emulated CPU, an argument names the instructions that products of codes should take.
TEST(InstructionSet, IsNeon) {
  EXPECT_EQ(IsaName(ActiveIsa()), "neon");
  EXPECT_EQ(InstructionsFor(simd::WeightFormat::kF32), "neon");
  for (const std::string& argument : testing::internal::GetArgvs()) {
    if (!argument.starts_with("neon")) continue;
    EXPECT_EQ(InstructionsFor(simd::WeightFormat::kI8), argument);
  }
}
#endif

}  // namespace
}  // namespace tenon::test
