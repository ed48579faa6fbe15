// What a dynamically quantised model spends its time in: DynamicQuantizeLinear, and MatMulInteger
// by a constant matrix.

#include "core/ops/quantize.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <memory>
#include <vector>

#include "core/base/arithmetic.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/families.h"
#include "core/kernels/simd/quantize_rows.h"
#include "core/kernels/simd/reduce_rows.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

constexpr int64_t kRows = QuantizeRows::kTileRows;
constexpr int64_t kColumns = QuantizeRows::kTileColumns;
constexpr size_t kRowZeros = 2;
constexpr size_t kColumnZeros = 3;

// B less its zero points, in panels of kColumns that are padded with zeros.
struct PackedPanels : PackedWeights {
  Buffer panels;
};

bool Accepts(const Constants& constants) {
  const DTypeSet bytes = {DType::kU8, DType::kI8};
  const View& b = constants.inputs[1];
  const View& zeros = constants.inputs[kColumnZeros];
  if (!bytes.contains(b.dtype) || b.rank() != 2 || b.empty() || constants.IsVariable(kColumnZeros))
    return false;
  return !zeros.present() || (zeros.dtype == b.dtype && BroadcastsTo(zeros.shape, {b.shape[1]}));
}

// `count` codes from `first` on, less a zero point.
void Widen(const View& codes, int64_t first, int64_t count, int64_t zero, int16_t* out) {
  const auto widen = [&](const auto* source) {
    for (int64_t i = 0; i < count; ++i) out[i] = static_cast<int16_t>(source[first + i] - zero);
  };
  codes.dtype == DType::kU8 ? widen(codes.as<uint8_t>()) : widen(codes.as<int8_t>());
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const View& b = constants.inputs[1];
  const int64_t depth = RoundUp<int64_t>(b.shape[0], 2);
  const int64_t n = b.shape[1];
  auto packed = std::make_shared<PackedPanels>();
  TENON_RETURN_IF_ERROR(
      packed->panels.Reserve(allocator, depth * RoundUp(n, kColumns) * sizeof(int16_t)));
  std::memset(packed->panels.data(), 0, packed->panels.size());
  auto* panels = reinterpret_cast<int16_t*>(packed->panels.data());
  std::vector<int64_t> zeros = ToIntegers(constants.inputs[kColumnZeros]);
  zeros.resize(n, zeros.empty() ? 0 : zeros[0]);
  std::vector<int16_t> row(n);
  for (int64_t k = 0; k < b.shape[0]; ++k) {
    Widen(b, k * n, n, 0, row.data());
    for (int64_t column = 0; column < n; ++column) {
      const int64_t panel = column / kColumns * kColumns * depth;
      panels[panel + 2 * (k / 2 * kColumns + column % kColumns) + k % 2] =
          static_cast<int16_t>(row[column] - zeros[column]);
    }
  }
  return packed;
}

constexpr Packer kPacker = {Accepts, Pack};

class IntegerMatMulKernel : public Kernel {
 public:
  explicit IntegerMatMulKernel(const KernelResources& resources)
      : panels_(reinterpret_cast<const int16_t*>(
            static_cast<const PackedPanels*>(resources.packed)->panels.data())) {}

  absl::StatusOr<size_t> Prepare(const Problem& problem) override {
    const auto& params = problem.params<MatMulParams>();
    rows_ = params.batch.product() * params.m;
    depth_ = RoundUp<int64_t>(params.k, 2);
    return RoundUp(rows_, kRows) * depth_ * sizeof(int16_t);
  }

  absl::Status Run(const KernelArgs& args) override {
    const int64_t n = args.problem.params<MatMulParams>().n;
    auto* rows = reinterpret_cast<int16_t*>(args.workspace);
    WidenRows(args, rows);
    const auto multiply = BestQuantizeRows().multiply_tile;
    const int64_t row_tiles = CeilDiv(rows_, kRows);
    const int64_t grain = CeilDiv<int64_t>(2048, depth_);
    // Down the rows first, so that a panel stays in the cache.
    args.threads.ParallelRanges(
        row_tiles * CeilDiv(n, kColumns), grain, [&](int64_t begin, int64_t end, int /*thread*/) {
          std::array<int32_t, kRows * kColumns> tile;
          for (int64_t index = begin; index < end; ++index) {
            const int64_t row = index % row_tiles * kRows;
            const int64_t column = index / row_tiles * kColumns;
            multiply(rows + row * depth_, panels_ + column * depth_, depth_ / 2, tile.data());
            for (int64_t i = 0; i < std::min(kRows, rows_ - row); ++i) {
              std::copy_n(&tile[i * kColumns], std::min(kColumns, n - column),
                          args.outputs[0].as<int32_t>() + (row + i) * n + column);
            }
          }
        });
    return absl::OkStatus();
  }

 private:
  // Padding keeps what the workspace held: it meets zeros in the panels, or is never stored.
  void WidenRows(const KernelArgs& args, int16_t* rows) const {
    const auto& params = args.problem.params<MatMulParams>();
    const View& zeros = args.inputs[kRowZeros];
    const Layout by_row = PerRow(params, zeros);
    const ElementLoader<int64_t> load = LoaderFor<int64_t>(zeros.dtype);
    args.threads.ParallelRanges(
        rows_, CeilDiv<int64_t>(32768, depth_), [&](int64_t begin, int64_t end, int /*thread*/) {
          for (int64_t row = begin; row < end; ++row) {
            const int64_t zero =
                zeros.present()
                    ? load(zeros.data, by_row.OffsetOf(IndexAt(by_row.shape, row * params.n)))
                    : 0;
            Widen(args.inputs[0], row * params.k, params.k, zero, rows + row * depth_);
          }
        });
  }

  const int16_t* panels_;
  int64_t rows_ = 0;
  int64_t depth_ = 0;
};

void ArrangeAlike(Problem& problem) {
  View& input = problem.inputs[0];
  problem.outputs[0] = Layout::InOrder(DType::kU8, input.shape, input.StrideOrder());
  input.strides = problem.outputs[0].strides;
}

absl::Status RunDynamicQuantize(const KernelArgs& args) {
  const float* values = args.inputs[0].as<float>();
  const int64_t count = args.inputs[0].count();
  const ReduceRows& reduce = BestReduceRows();
  const float low =
      count == 0 ? 0 : std::min(0.0F, static_cast<float>(reduce.min.row(values, count)));
  const float high =
      count == 0 ? 0 : std::max(0.0F, static_cast<float>(reduce.max.row(values, count)));
  const float scale = *args.outputs[1].as<float>() = high == low ? 1 : (high - low) / 255;
  const uint8_t zero = *args.outputs[2].as<uint8_t>() =
      ConvertElement<uint8_t>(std::nearbyint(-low / scale));
  const auto quantize = BestQuantizeRows().quantize;
  args.threads.ParallelRanges(count, 16384, [&](int64_t begin, int64_t end, int /*thread*/) {
    quantize(values + begin, end - begin, scale, zero, args.outputs[0].as<uint8_t>() + begin);
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kMatMulInteger = {
    .name = "simd.matmul_integer",
    .operators = {"MatMulInteger"},
    .attributes = kReproducible,
    .arrange = ArrangeDense,
    .packer = &kPacker,
    .create = Create<IntegerMatMulKernel>,
};

constexpr Algorithm kDynamicQuantize = {
    .name = "simd.dynamic_quantize",
    .operators = {"DynamicQuantizeLinear"},
    .attributes = kReproducible,
    .arrange = ArrangeAlike,
    .run = RunDynamicQuantize,
};

}  // namespace tenon::simd
