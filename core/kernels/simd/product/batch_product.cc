// Matrix products whose right operand comes at run time. Each task packs a panel of it at a time.
#include <algorithm>
#include <numeric>
#include <utility>

#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/movement/strided_copy.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/epilogue.h"
#include "core/kernels/simd/product/product_grid.h"
#include "core/ops/nn/matmul.h"

namespace tenon::simd {
namespace {

constexpr size_t kB = 1;
constexpr size_t kC = 2;
// Each block of rows packs all the panels again.
constexpr int64_t kMostRows = 384;

// What the sums start from, if anything.
View AddendOf(const Problem& problem, std::span<const View> inputs) {
  return inputs.size() > kC && problem.params<MatMulParams>().beta != 0 ? inputs[kC] : View();
}

bool Applies(const Problem& problem) {
  const auto& params = problem.params<MatMulParams>();
  const View c = AddendOf(problem, problem.inputs);
  return IsF32(problem) && params.k != 0 && params.alpha == 1 &&
         (!c.present() || (params.beta == 1 && c.rank() > 0 && c.shape.back() == params.n));
}

Layout ProductOf(const Problem& problem) {
  return Layout::Dense(DType::kF32, problem.params<MatMulParams>().ProductShape());
}

// The rows of A and of C must be dense. B may have any strides.
void Arrange(Problem& problem) {
  const auto& params = problem.params<MatMulParams>();
  View& a = problem.inputs[0];
  if (params.k != 1 && params.MatrixA(a).strides.back() != 1) {
    Dims order = Dims::Filled(a.rank(), 0);
    std::iota(order.begin(), order.end(), 0);
    if (params.transpose_a) std::swap(order[a.rank() - 2], order[a.rank() - 1]);
    a.strides = Layout::InOrder(a.dtype, a.shape, order).strides;
  }
  if (const View c = AddendOf(problem, problem.inputs); c.present())
    problem.inputs[kC].strides = Layout::Dense(c.dtype, c.shape).strides;
  ArrangeResult(problem, ProductOf(problem));
}

// A stack of matrices, as MatMulParams gives it.
struct Stack {
  int64_t row_stride() const { return layout.strides[layout.rank() - 2]; }
  ConstRows At(const void* data, int64_t matrix) const {
    if (data == nullptr) return {};
    int64_t offset = 0;
    for (int axis = layout.rank() - 3; matrix != 0; matrix /= layout.shape[axis--])
      offset += matrix % layout.shape[axis] * layout.strides[axis];
    return {static_cast<const float*>(data) + offset, row_stride()};
  }

  Layout layout;
};

class BatchProductKernel : public ProductKernel {
 public:
  explicit BatchProductKernel(const KernelResources& resources)
      : microkernel_(FindMicrokernel(WeightFormat::kF32)), threads_(resources.threads.count()) {}

 private:
  Plan PrepareProduct(const Problem& problem) override {
    const auto& params = problem.params<MatMulParams>();
    const View c = AddendOf(problem, problem.inputs);
    a_ = {params.MatrixA(problem.inputs[0])};
    b_ = {params.MatrixB(problem.inputs[kB])};
    if (c.present()) c_ = {params.MatrixC(c)};
    // Matrices that share their right operand are one tall one.
    const bool is_one = problem.inputs[kB].rank() <= 2 && a_.layout.IsDense() && params.m > 0 &&
                        (!c.present() || c.count() == params.n);
    rows_ = is_one ? params.batch.product() * params.m : params.m;
    if (is_one) a_ = {Layout::Dense(DType::kF32, {rows_, params.k})};
    if (is_one && c.present()) c_ = {{DType::kF32, {rows_, params.n}, {0, 1}}};
    panels_ = Panels(microkernel_, params.k, params.n, Panels::BlockDepthFor(params.k));
    grid_ = ProductGrid(is_one ? 1 : params.batch.product(), rows_, panels_, kMostRows, threads_);
    panel_floats_ = panels_.block_depth() * panels_.WidthAt(0);
    return {ProductOf(problem), params.n, params.activation,
            threads_ * panel_floats_ * sizeof(float)};
  }

  void RunProduct(const KernelArgs& args, const Destination& destination) override {
    const void* addend = AddendOf(args.problem, args.inputs).data;
    const int64_t column_stride = b_.layout.strides.back();
    grid_.ForEach(args.threads, [&](const ProductGrid::Cell& cell) {
      float* panel = reinterpret_cast<float*>(args.workspace) + cell.thread * panel_floats_;
      const ConstRows a = a_.At(args.inputs[0].data, cell.matrix).At(cell.row, 0);
      const ConstRows b = b_.At(args.inputs[kB].data, cell.matrix);
      const ConstRows c = c_.At(addend, cell.matrix).At(cell.row, 0);
      InterruptPoller poller;
      for (int64_t k = 0; k < panels_.depth(); k += panels_.block_depth()) {
        const int64_t depth = panels_.DepthAt(k);
        for (int64_t column = cell.begin; column < cell.end; column += microkernel_.panel_width) {
          if (poller.Interrupted(cell.rows * depth)) return;
          const int64_t width = panels_.WidthAt(column);
          const int64_t columns = std::min(width, cell.end - column);
          if (columns < width) std::fill_n(panel, depth * width, 0.0F);
          CopyMatrix(b.At(k, column * column_stride), column_stride, {panel, width}, depth,
                     columns);
          const Destination to = destination.At(cell.matrix * rows_ + cell.row, column);
          panels_.WithOnly(k, column, reinterpret_cast<std::byte*>(panel))
              .MultiplyBlock(to.Operands(a.At(0, k), cell.rows, c.At(0, column)), k, column,
                             column + columns,
                             [&](int64_t, int64_t) { to.Finish(cell.rows, columns); });
        }
      }
    });
  }

  const Microkernel& microkernel_;
  int threads_;
  Stack a_;
  Stack b_;
  Stack c_;
  int64_t rows_ = 0;  // Of each matrix.
  Panels panels_;
  ProductGrid grid_;
  int64_t panel_floats_ = 0;
};

}  // namespace

constexpr Algorithm kBatchMatMul = {
    .name = "simd.batch_matmul",
    .operators = {"MatMul", "Gemm", "FusedMatMul"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = Applies,
    .arrange = Arrange,
    .create = Create<BatchProductKernel>,
};

}  // namespace tenon::simd
