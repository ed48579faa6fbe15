// Products of codes whose right operand comes at run time, as in a quantised attention. Each task
// packs one panel of it at a time.
#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/counted.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/movement/plane_copy.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/copy_rows.h"
#include "core/kernels/simd/product/integer_matrix.h"
#include "core/kernels/simd/product/matrix_stack.h"
#include "core/kernels/simd/product/product_grid.h"
#include "core/ops/quantized/quantize.h"
#include "core/ops/quantized/quantized_products.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

constexpr int64_t kWidth = Microkernel::kMaxPanelWidth;
// Each block of rows packs all the panels again.
constexpr int64_t kMostRows = 264;

// Of an input that has one value, or one for each column.
double ValueAt(const KernelArgs& args, size_t input, int64_t column, double absent) {
  const View view = QuantizedInputs::At(args.inputs, input);
  if (!view.present()) return absent;
  return LoaderFor<double>(view.dtype)(view.data,
                                       view.count() == 1 ? 0 : column * view.strides.back());
}

// What Requantize needs to know of one panel's columns.
struct PanelTerms {
  std::array<int32_t, kWidth> sums{};
  std::array<int32_t, kWidth> zeros{};
  std::array<float, kWidth> no_sum_bias{};
  std::array<float, kWidth> scales{};
  std::array<float, kWidth> biases{};
};

class BatchProductKernel : public Kernel {
 public:
  explicit BatchProductKernel(const KernelResources& resources)
      : microkernel_(FindMicrokernel(WeightFormat::kI8)), threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<MatMulParams>();
    at_ = QuantizedInputs::Of(problem.op->def());
    a_ = {params.MatrixA(problem.inputs[0])};
    b_ = {params.MatrixB(problem.inputs[at_.right])};
    panels_ = Panels(microkernel_, params.k, params.n, params.k);
    grid_ = ProductGrid(a_.count(), params.m, panels_, kMostRows, threads_);
    padded_depth_ = RoundUp(params.k, microkernel_.depth_step);
    every_step_.clear();
    for (int64_t k = 0; microkernel_.saturates && k < params.k; k += microkernel_.depth_step)
      every_step_.push_back(k);
    stride_ = RoundUp<int64_t>(params.k, kAlignment) + CopyRows::kCodeOverrun;
    layout_ = {};
    codes_ = layout_.Add<uint8_t>((grid_.block_rows() + 1) * stride_);
    panel_ = layout_.Add<std::byte>(padded_depth_ * kWidth + CopyRows::kCodeOverrun);
    extra_ = layout_.Add<std::byte>(
        microkernel_.saturates ? padded_depth_ * kWidth + CopyRows::kCodeOverrun : 0);
    row_sums_ = layout_.Add<int32_t>(grid_.block_rows());
    sums_ = layout_.Add<int32_t>((grid_.block_rows() + 1) * kWidth);
    return threads_ * layout_.bytes();
  }

  absl::Status Run(const KernelArgs& args) override {
    grid_.ForEach(args.threads, [&](const ProductGrid::Cell& cell) {
      RunCell(args, cell, args.workspace + cell.thread * layout_.bytes());
    });
    return absl::OkStatus();
  }

 private:
  void RunCell(const KernelArgs& args, const ProductGrid::Cell& cell, std::byte* scratch) const {
    const View& y = args.outputs[0];
    const auto size = static_cast<int64_t>(SizeOf(y.dtype));
    const RowsOf<std::byte> output = {y.as<std::byte>(), b_.columns() * size};
    const bool flips = args.inputs[0].dtype != microkernel_.activations;
    const RowsOf<uint8_t> codes = {codes_.In(scratch), stride_};
    BestCopyRows().codes(a_.At<uint8_t>(args.inputs[0].data, cell.matrix).At(cell.row, 0), flips,
                         codes, cell.rows, b_.rows());
    // The products of a last row of ones are the sums of B's columns.
    std::fill_n(codes.At(cell.rows, 0).data, padded_depth_, 1);
    const int shift = microkernel_.activations == DType::kU8 ? 128 : -128;
    const int32_t zero = static_cast<int>(ValueAt(args, at_.left_zero, 0, 0)) + (flips ? shift : 0);
    const auto scale = static_cast<float>(ValueAt(args, at_.left_scale, 0, 1) /
                                          ValueAt(args, at_.output_scale, 0, 1));
    RowTerms row_terms = {{&scale}, {&zero}};
    const RowsOf<int32_t> sums = {sums_.In(scratch), kWidth};
    PanelTerms terms;
    for (int64_t column = cell.begin; column < cell.end && !Interrupted();
         column += microkernel_.panel_width) {
      const int64_t columns = std::min(microkernel_.panel_width, cell.end - column);
      microkernel_.multiply({.rows = cell.rows + 1,
                             .columns = columns,
                             .depth = b_.rows(),
                             .a = codes.AsBytes(),
                             .b = PackPanel(args, cell.matrix, column, columns, scratch),
                             .extra = {every_step_, extra_.In(scratch)},
                             .sums = sums});
      if (ReadTerms(args, column, columns, sums.At(cell.rows, 0).data, terms) &&
          row_terms.sums == nullptr) {
        row_terms.sums = SumCodes({codes.data, codes.stride}, microkernel_.activations, cell.rows,
                                  b_.rows(), row_sums_.In(scratch));
      }
      Requantize({{sums.data, kWidth},
                  cell.rows,
                  columns,
                  terms.sums.data(),
                  terms.zeros.data(),
                  row_terms},
                 {y.dtype, terms.no_sum_bias.data(), terms.scales.data(), terms.biases.data(),
                  static_cast<float>(ValueAt(args, at_.output_zero, 0, 0))},
                 output.At(cell.matrix * a_.rows() + cell.row, column * size));
    }
  }

  const std::byte* PackPanel(const KernelArgs& args, int64_t matrix, int64_t column,
                             int64_t columns, std::byte* scratch) const {
    const View& b = args.inputs[at_.right];
    const int64_t step = microkernel_.depth_step;
    const int64_t width = panels_.WidthAt(column);
    const int64_t bytes = padded_depth_ * width;
    const int64_t across = b_.column_stride();
    const auto from = b_.At<std::byte>(b.data, matrix).At(0, column * across);
    std::byte* panel = panel_.In(scratch);
    // Unsigned codes move down by 128, and the padding with them.
    const bool flips = b.dtype == DType::kU8;
    auto* codes = reinterpret_cast<uint8_t*>(panel);
    const bool interleaves = across == 1 && step == 4;
    int64_t k = from.stride == 1 || interleaves ? b_.rows() / step * step : 0;
    if (from.stride == 1) {
      CopyPlane(from.data, panel, {k / step, step, step * width}, {columns, across, step}, step);
    } else if (interleaves) {
      BestCopyRows().quads({reinterpret_cast<const uint8_t*>(from.data), from.stride},
                           {codes, step * width}, k / step, columns);
    }
    // The sums of columns past the last are never read, so only the depth needs padding.
    std::fill(codes + k * width, codes + bytes, flips ? 0x80 : 0);
    for (; k < b_.rows(); k += step) {
      CopyPlane(from.At(k, 0).data, panel + k * width, {columns, across, step},
                {std::min(step, b_.rows() - k), from.stride, 1}, 1);
    }
    if (flips) BestCopyRows().codes({codes}, true, {codes}, 1, bytes);
    // A pair cannot saturate once its second weight is in an extra row.
    if (microkernel_.saturates) {
      BestCopyRows().split_pairs(reinterpret_cast<uint16_t*>(panel),
                                 reinterpret_cast<uint16_t*>(extra_.In(scratch)), bytes / 2);
    }
    return panel;
  }

  // Returns whether any zero point is not 0.
  bool ReadTerms(const KernelArgs& args, int64_t column, int64_t columns, const int32_t* sums,
                 PanelTerms& terms) const {
    const auto spread = [&]<typename T>(size_t input, double absent, std::array<T, kWidth>& to) {
      const View values = QuantizedInputs::At(args.inputs, input);
      to.fill(static_cast<T>(ValueAt(args, input, column, absent)));
      for (int64_t i = 1, count = values.count() > 1 ? columns : 0; i < count; ++i)
        to[i] = static_cast<T>(ValueAt(args, input, column + i, absent));
    };
    spread(at_.right_zero, 0, terms.zeros);
    spread(at_.right_scale, 1, terms.scales);
    spread(at_.real_bias, 0, terms.biases);
    const int shift = args.inputs[at_.right].dtype == DType::kU8 ? 128 : 0;
    bool has_zeros = false;
    for (int64_t i = 0; i < columns; ++i) {
      terms.zeros[i] -= shift;
      terms.sums[i] = static_cast<int32_t>(sums[i] - terms.zeros[i] * b_.rows());
      has_zeros |= terms.zeros[i] != 0;
    }
    return has_zeros;
  }

  const Microkernel& microkernel_;
  int threads_;
  QuantizedInputs at_;
  MatrixStack a_;
  MatrixStack b_;
  Panels panels_;
  ProductGrid grid_;
  int64_t padded_depth_ = 0;
  int64_t stride_ = 0;
  CountedVector<int64_t> every_step_;  // The depths of the extra rows.
  ScratchLayout layout_;
  ScratchSlot<uint8_t> codes_;
  ScratchSlot<std::byte> panel_;
  ScratchSlot<std::byte> extra_;
  ScratchSlot<int32_t> row_sums_;
  ScratchSlot<int32_t> sums_;
};

// The left operand has one scale and one zero point. The right one's may go by column.
bool Applies(const Problem& problem) {
  const auto& params = problem.params<MatMulParams>();
  const QuantizedInputs at = QuantizedInputs::Of(problem.op->def());
  const auto fits = [&](size_t input, int64_t count) {
    const View view = QuantizedInputs::At(problem.inputs, input);
    return !view.present() || view.count() == 1 ||
           (view.count() == count && view.shape.back() == count);
  };
  return (kByteCodes | DTypeSet{DType::kI32, DType::kF32}).contains(problem.outputs[0].dtype) &&
         kByteCodes.contains(problem.inputs[0].dtype) &&
         kByteCodes.contains(problem.inputs[at.right].dtype) && params.k != 0 &&
         params.k <= kDeepestExactSum && fits(at.left_zero, 1) && fits(at.left_scale, 1) &&
         fits(at.right_zero, params.n) && fits(at.right_scale, params.n) &&
         fits(at.real_bias, params.n);
}

void Arrange(Problem& problem) {
  View& a = problem.inputs[0];
  if (a.shape.back() != 1 && a.strides.back() != 1)
    a.strides = Layout::Dense(a.dtype, a.shape).strides;
  Layout& output = problem.outputs[0];
  output = Layout::Dense(output.dtype, output.shape);
}

}  // namespace

constexpr Algorithm kIntegerBatchMatMul = {
    .name = "simd.integer_batch_matmul",
    .operators = {"MatMulInteger", "QLinearMatMul", "com.microsoft.MatMulIntegerToFloat"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = Arrange,
    .overread = CopyRows::kCodeOverrun,
    .create = Create<BatchProductKernel>,
};

}  // namespace tenon::simd
