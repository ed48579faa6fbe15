// Matrix products whose right operand comes at run time.
#include <numeric>
#include <utility>

#include "core/kernels/fitting.h"
#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/epilogue.h"
#include "core/kernels/simd/product/stack_product.h"
#include "core/kernels/simd/product/wide_rows.h"
#include "core/ops/nn/matmul.h"

namespace tenon::simd {
namespace {

constexpr size_t kB = 1;
constexpr size_t kC = 2;

// What the sums start from, if anything.
View AddendOf(const Problem& problem, std::span<const View> inputs) {
  return inputs.size() > kC && problem.params<MatMulParams>().beta != 0 ? inputs[kC] : View();
}

bool IsPlainSum(const Problem& problem) {
  const auto& params = problem.params<MatMulParams>();
  const View c = AddendOf(problem, problem.inputs);
  return params.k != 0 && params.alpha == 1 &&
         (!c.present() || (params.beta == 1 && c.rank() > 0 && c.shape.back() == params.n));
}

bool Applies(const Problem& problem) { return IsF32(problem) && IsPlainSum(problem); }

bool AppliesWide(const Problem& problem) {
  return kWideProductDTypes.contains(problem.inputs[0].dtype) && IsPlainSum(problem);
}

Layout ProductOf(const Problem& problem) {
  return Layout::Dense(problem.inputs[0].dtype, problem.params<MatMulParams>().ProductShape());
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

StackProduct PlanProduct(const Problem& problem, int threads) {
  const auto& params = problem.params<MatMulParams>();
  const View c = AddendOf(problem, problem.inputs);
  return {params.MatrixA(problem.inputs[0]), params.MatrixB(problem.inputs[kB]),
          c.present() ? params.MatrixC(c) : Layout(), threads};
}

StackProduct::Operands OperandsOf(const KernelArgs& args) {
  return {args.inputs[0].data, args.inputs[kB].data, AddendOf(args.problem, args.inputs).data};
}

class BatchProductKernel : public ProductKernel {
 public:
  explicit BatchProductKernel(const KernelResources& resources)
      : threads_(resources.threads.count()) {}

 private:
  Plan PrepareProduct(const Problem& problem) override {
    const auto& params = problem.params<MatMulParams>();
    product_ = PlanProduct(problem, threads_);
    return {ProductOf(problem), params.n, params.activation, product_.workspace_bytes()};
  }

  void RunProduct(const KernelArgs& args, const Destination& destination) override {
    product_.Run(OperandsOf(args), destination, args.workspace, args.threads);
  }

  int threads_;
  StackProduct product_;
};

class WideProductKernel : public Kernel {
 public:
  explicit WideProductKernel(const KernelResources& resources)
      : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    product_ = PlanProduct(problem, threads_);
    return product_.workspace_bytes();
  }

  absl::Status Run(const KernelArgs& args) override {
    product_.Run(OperandsOf(args), args.outputs[0].data, args.workspace, args.threads);
    return absl::OkStatus();
  }

 private:
  int threads_;
  StackProduct product_;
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

constexpr Algorithm kWideMatMul = {
    .name = "simd.wide_matmul",
    .operators = {"MatMul", "Gemm"},
    .attributes = kReproducible | kUsableDependOnShape,
    .applies = AppliesWide,
    .arrange = Arrange,
    .create = Create<WideProductKernel>,
};

}  // namespace tenon::simd
