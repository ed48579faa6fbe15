// Products of codes whose right operand is not constant, as in a quantised attention. Nothing can
// be packed ahead, so blocks of both go through the f32 product, in which shallow sums are exact.
#include <algorithm>
#include <cstdint>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/elementwise/quantize_rows.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/panels.h"
#include "core/ops/quantized/quantize.h"
#include "core/ops/quantized/quantized_products.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

// The rows and columns of a task. A multiple of every panel's width.
constexpr int64_t kSide = 128;
constexpr int64_t kDepth = Panels::kMaxBlockDepth;
static_assert(kDepth * 255 * 255 < 1 << 24);

double ScalarAt(const KernelArgs& args, size_t input, double absent) {
  const View view = QuantizedInputs::At(args.inputs, input);
  return view.present() ? LoaderFor<double>(view.dtype)(view.data, 0) : absent;
}

// A stack of matrices of codes, less their zero point.
class Steps {
 public:
  Steps(const View& codes, const Layout& stack, double zero)
      : stack_(stack),
        bytes_(codes.as<uint8_t>()),
        flip_(codes.dtype == DType::kI8 ? 0x80 : 0),
        zero_(static_cast<int>(zero) + flip_) {}

  // `origin` indexes the stack.
  void Copy(const Dims& origin, int64_t rows, int64_t columns, Rows to) const {
    const uint8_t* first = bytes_ + stack_.OffsetOf(origin);
    const int64_t row_stride = stack_.strides[stack_.rank() - 2];
    const int64_t stride = stack_.strides.back();
    for (int64_t row = 0; row < rows; ++row) {
      const uint8_t* from = first + row * row_stride;
      float* line = to.At(row, 0).data;
      for (int64_t i = 0; i < columns; ++i)
        line[i] = static_cast<float>((from[i * stride] ^ flip_) - zero_);
    }
  }

 private:
  Layout stack_;
  const uint8_t* bytes_;
  int flip_;  // Makes a signed code the unsigned one that is 128 more.
  int zero_;
};

Dims ElementOf(Dims matrix, int64_t row, int64_t column) {
  matrix.append(Dims{row, column});
  return matrix;
}

class BatchProductKernel : public Kernel {
 public:
  explicit BatchProductKernel(const KernelResources& resources)
      : threads_(resources.threads.count()),
        left_(layout_.Add<float>(kSide * kDepth)),
        right_(layout_.Add<std::byte>(kDepth * kSide * sizeof(float))),
        reals_(layout_.Add<float>(kSide * kSide)),
        sums_(layout_.Add<int32_t>(kSide * kSide)) {}

  absl::StatusOr<size_t> Prepare(const Problem& problem) override {
    at_ = QuantizedInputs::Of(problem.op->def());
    return threads_ * layout_.bytes();
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<MatMulParams>();
    const View& left = args.inputs[0];
    const View& right = args.inputs[at_.right];
    const Steps a(left, params.MatrixA(left), ScalarAt(args, at_.left_zero, 0));
    const Steps b(right, params.MatrixB(right), ScalarAt(args, at_.right_zero, 0));
    const Dims tasks = {params.batch.product(), CeilDiv(params.m, kSide), CeilDiv(params.n, kSide)};
    args.threads.ParallelFor(tasks.product(), [&](int64_t task, int thread) {
      const Dims index = IndexAt(tasks, task);
      const Block block = {.matrix = index[0],
                           .row = index[1] * kSide,
                           .column = index[2] * kSide,
                           .rows = std::min(kSide, params.m - index[1] * kSide),
                           .columns = std::min(kSide, params.n - index[2] * kSide),
                           .scratch = args.workspace + thread * layout_.bytes()};
      Sum(params, a, b, block);
      Store(args, block);
    });
    return absl::OkStatus();
  }

 private:
  struct Block {
    int64_t matrix;
    int64_t row;
    int64_t column;
    int64_t rows;
    int64_t columns;
    std::byte* scratch;
  };

  void Sum(const MatMulParams& params, const Steps& a, const Steps& b, const Block& block) const {
    const Dims matrix = IndexAt(params.batch, block.matrix);
    float* left = left_.In(block.scratch);
    std::byte* right = right_.In(block.scratch);
    float* reals = reals_.In(block.scratch);
    int32_t* sums = sums_.In(block.scratch);
    const int64_t count = block.rows * block.columns;
    std::fill_n(sums, count, 0);
    for (int64_t k = 0; k < params.k && !Interrupted(); k += kDepth) {
      const int64_t depth = std::min(kDepth, params.k - k);
      a.Copy(ElementOf(matrix, block.row, k), block.rows, depth, {left, depth});
      const Panels panels =
          Panels(FindMicrokernel(WeightFormat::kF32), depth, block.columns, depth).In(right);
      for (int64_t column = 0; column < block.columns; column += panels.WidthAt(column)) {
        const int64_t width = panels.WidthAt(column);
        const int64_t columns = std::min(width, block.columns - column);
        auto* panel = reinterpret_cast<float*>(panels.Panel(0, column));
        if (columns < width) std::fill_n(panel, depth * width, 0.0F);
        b.Copy(ElementOf(matrix, k, block.column + column), depth, columns, {panel, width});
      }
      panels.Multiply(
          {.rows = block.rows, .a = Rows{left, depth}.AsBytes(), .c = {reals, block.columns}});
      for (int64_t i = 0; i < count; ++i) sums[i] += static_cast<int32_t>(reals[i]);
    }
  }

  void Store(const KernelArgs& args, const Block& block) const {
    const auto& params = args.problem.params<MatMulParams>();
    const View& y = args.outputs[0];
    const auto factor =
        static_cast<float>(ScalarAt(args, at_.left_scale, 1) * ScalarAt(args, at_.right_scale, 1) /
                           ScalarAt(args, at_.output_scale, 1));
    const auto zero = static_cast<float>(ScalarAt(args, at_.output_zero, 0));
    for (int64_t row = 0; row < block.rows; ++row) {
      const int32_t* sums = sums_.In(block.scratch) + row * block.columns;
      const int64_t offset = (block.matrix * params.m + block.row + row) * params.n + block.column;
      if (y.dtype == DType::kI32) {
        std::copy_n(sums, block.columns, y.as<int32_t>() + offset);
        continue;
      }
      float* reals = y.dtype == DType::kF32 ? y.as<float>() + offset : reals_.In(block.scratch);
      for (int64_t i = 0; i < block.columns; ++i) reals[i] = static_cast<float>(sums[i]) * factor;
      if (y.dtype == DType::kF32) continue;
      Row codes;
      codes.inputs[0] = reals;
      codes.output = y.as<uint8_t>() + offset;
      codes.count = block.columns;
      codes.coefficients = {1, zero};
      BestQuantizeRows(y.dtype).quantize(codes);
    }
  }

  int threads_;
  QuantizedInputs at_;
  ScratchLayout layout_;
  ScratchSlot<float> left_;
  ScratchSlot<std::byte> right_;
  ScratchSlot<float> reals_;
  ScratchSlot<int32_t> sums_;
};

// Each operand has one scale and one zero point, and there is no bias.
bool Applies(const Problem& problem) {
  const QuantizedInputs at = QuantizedInputs::Of(problem.op->def());
  const auto is_single = [&](size_t input) {
    const View view = QuantizedInputs::At(problem.inputs, input);
    return !view.present() || view.count() == 1;
  };
  return (kByteCodes | DTypeSet{DType::kI32, DType::kF32}).contains(problem.outputs[0].dtype) &&
         problem.params<MatMulParams>().k <= kDeepestExactSum && is_single(at.left_zero) &&
         is_single(at.right_zero) && is_single(at.left_scale) && is_single(at.right_scale) &&
         !QuantizedInputs::At(problem.inputs, at.real_bias).present();
}

void Arrange(Problem& problem) {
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
    .create = Create<BatchProductKernel>,
};

}  // namespace tenon::simd
