// Every row of the table of microkernels that this CPU can run, and not only the ones it chooses.
#include "core/kernels/simd/product/microkernel.h"

#include <cmath>
#include <cstdint>
#include <numeric>
#include <string>
#include <vector>

#include "core/base/os/cpu.h"
#include "core/base/random.h"
#include "core/kernels/simd/product/integer_matrix.h"
#include "core/kernels/simd/product/packed_matrix.h"
#include "core/kernels/simd/product/product.h"
#include "core/select/context.h"
#include "gtest/gtest.h"

namespace tenon::simd {
namespace {

struct Size {
  int64_t rows;
  int64_t depth;
  int64_t columns;
};

// Each height and width of tile, each remainder of a step, and several blocks of depth.
std::vector<Size> Sizes(const Microkernel& microkernel) {
  std::vector<Size> sizes = {{1, 300, 300}, {2, 300, 300}, {3, 9, 300}, {4, 9, 300}, {29, 530, 70}};
  for (int64_t rows = 1; rows <= 17; ++rows) {
    for (int64_t columns = 0; columns < microkernel.panel_width; columns += microkernel.lanes)
      sizes.push_back({rows, rows + 3, columns + (rows % 2 == 0 ? microkernel.lanes : 3)});
  }
  return sizes;
}

std::string Describe(const Microkernel& microkernel, const Size& size) {
  return absl::StrCat(microkernel.instructions, ", format ", static_cast<int>(microkernel.weights),
                      ", width ", microkernel.panel_width, ": ", size.rows, " x ", size.depth,
                      " x ", size.columns);
}

template <typename T>
std::vector<T> WholeNumbers(int64_t count, int low, int high, Random& random) {
  std::vector<T> values(count);
  for (T& value : values)
    value = static_cast<T>(low + static_cast<int>(random.Bits() % (high - low + 1)));
  return values;
}

AllocatorPtr Heap() { return Context::Create({.threads = 1}).value()->allocator(); }

// Small whole numbers, which every format holds and whose sums are exact.
TEST(MicrokernelTest, MultipliesFloats) {
  Random random(1);
  int tested = 0;
  for (const Microkernel* microkernel : Microkernels()) {
    if (microkernel->weights != WeightFormat::kF32 && microkernel->narrow == nullptr) continue;
    ++tested;
    for (const Size& size : Sizes(*microkernel)) {
      const auto [rows, depth, columns] = size;
      const auto a = WholeNumbers<float>(rows * depth, -9, 9, random);
      const auto b = WholeNumbers<float>(depth * columns, -9, 9, random);
      const auto bias = WholeNumbers<float>(columns, -9, 9, random);
      const auto residual = WholeNumbers<float>(rows * columns, -9, 9, random);
      MatrixSource source = MatrixSource::Strided(b.data(), depth, columns, columns, 1);
      source.bias = bias.data();
      // Each row has one more column, which must stay as it is.
      std::vector<float> result(rows * (columns + 1), 0.5F);
      std::vector<float> expected = result;
      PackedMatrix::Pack(source, Heap(), microkernel)
          ->Multiply({a.data(), depth}, rows,
                     {{result.data(), columns + 1},
                      {residual.data(), columns},
                      {.min = -300, .max = 400}});
      for (int64_t i = 0; i < rows; ++i) {
        for (int64_t j = 0; j < columns; ++j) {
          float sum = bias[j] + residual[i * columns + j];
          for (int64_t k = 0; k < depth; ++k) sum += a[i * depth + k] * b[k * columns + j];
          expected[i * (columns + 1) + j] = std::clamp(sum, -300.0F, 400.0F);
        }
      }
      ASSERT_EQ(result, expected) << Describe(*microkernel, size);
    }
  }
  EXPECT_EQ(tested, 4);
}

// Operands of nine bits: half of them are ties, and the rounded ones have exact sums.
TEST(MicrokernelTest, RoundsBothOperandsToBf16WithTiesToEven) {
  const auto rounded = [](float value) {
    return std::abs(value) <= 256 ? value : 2 * std::nearbyint(value / 2);
  };
  Random random(3);
  int tested = 0;
  for (const Microkernel* microkernel : Microkernels()) {
    if (microkernel->weights != WeightFormat::kBf16Pairs) continue;
    ++tested;
    for (const Size& size : Sizes(*microkernel)) {
      const auto [rows, depth, columns] = size;
      const auto a = WholeNumbers<float>(rows * depth, -511, 511, random);
      const auto b = WholeNumbers<float>(depth * columns, -511, 511, random);
      const PackedMatrix matrix =
          PackedMatrix::Pack(MatrixSource::Strided(b.data(), depth, columns, columns, 1), Heap(),
                             microkernel)
              .value();
      const Product product({&matrix, 1}, rows, 1);
      std::vector<std::byte> workspace(product.workspace_bytes());
      std::vector<float> result(rows * columns);
      std::vector<float> expected = result;
      product.Run(ConstRows{a.data(), depth}, {{result.data(), columns}}, workspace.data(), {});
      for (int64_t i = 0; i < rows * columns; ++i) {
        for (int64_t k = 0; k < depth; ++k)
          expected[i] +=
              rounded(a[i / columns * depth + k]) * rounded(b[k * columns + i % columns]);
      }
      ASSERT_EQ(result, expected) << Describe(*microkernel, size);
    }
  }
  EXPECT_EQ(tested, HasBf16Products() ? 2 : 1);
}

TEST(MicrokernelTest, MultipliesCodesOfTheWholeRange) {
  Random random(2);
  int tested = 0;
  for (const Microkernel* microkernel : Microkernels()) {
    if (microkernel->weights != WeightFormat::kI8) continue;
    ++tested;
    for (const Size& size : Sizes(*microkernel)) {
      const auto [rows, depth, columns] = size;
      const auto a = WholeNumbers<uint8_t>(rows * depth + microkernel->depth_step, 0, 255, random);
      const auto b = WholeNumbers<uint8_t>(depth * columns, 0, 255, random);
      std::vector<int64_t> offsets(depth);
      std::iota(offsets.begin(), offsets.end(), 0);
      const std::vector<double> zeros(columns);
      const std::vector<float> unused(columns + Microkernel::kMaxPanelWidth);
      const int32_t zero = 0;
      std::vector<int32_t> sums(rows * Panels::kStripColumns);
      std::vector<int32_t> result(rows * columns);
      std::vector<int32_t> expected = result;
      IntegerMatrix::Pack({b.data(), true, offsets, depth, zeros}, *microkernel, Heap())
          ->Multiply({a.data(), depth}, rows, 0, columns, {{unused.data()}, {&zero}},
                     {DType::kI32, unused.data(), unused.data(), unused.data()},
                     {reinterpret_cast<std::byte*>(result.data()), 4 * columns}, sums.data());
      for (int64_t i = 0; i < rows * columns; ++i) {
        for (int64_t k = 0; k < depth; ++k) {
          const uint8_t code = a[i / columns * depth + k];
          expected[i] +=
              (microkernel->activations == DType::kU8 ? code : static_cast<int8_t>(code)) *
              static_cast<int8_t>(b[i % columns * depth + k]);
        }
      }
      ASSERT_EQ(result, expected) << Describe(*microkernel, size);
    }
  }
  EXPECT_GE(tested, 1);
}

TEST(PackedMatrixTest, TakesTheNarrowestFormatThatLosesNothing) {
  constexpr int64_t kSide = 130;
  const auto format_with = [](float usual, float last) {
    std::vector<float> weights(kSide * kSide, usual);
    weights.back() = last;
    return PackedMatrix::Pack(MatrixSource::Strided(weights.data(), kSide, kSide, kSide, 1), Heap())
        ->panels()
        .microkernel()
        .weights;
  };
  EXPECT_EQ(format_with(1.5F, 0x1p100F), WeightFormat::kBf16);
  EXPECT_EQ(format_with(1.5F, 0x1.004p0F), WeightFormat::kF16);
  EXPECT_EQ(format_with(0x1.004p0F, 0x1p-24F), WeightFormat::kF16);
  EXPECT_EQ(format_with(0x1.004p0F, -INFINITY), WeightFormat::kF16);
  EXPECT_EQ(format_with(0x1.004p0F, 0x1p-25F), WeightFormat::kF32);
  EXPECT_EQ(format_with(0x1.004p0F, 0x1p16F), WeightFormat::kF32);
  EXPECT_EQ(format_with(1.5F, 0x1.002p0F), WeightFormat::kF32);
}

}  // namespace
}  // namespace tenon::simd
