// Matrix products that pack B on each run.
#include <cstdlib>

#include "core/kernels/fitting.h"
#include "core/kernels/xnnpack/batch_product.h"
#include "core/kernels/xnnpack/clamp.h"
#include "core/kernels/xnnpack/families.h"
#include "core/kernels/xnnpack/matmul_common.h"

namespace tenon::xnnpack {
namespace {

// An operand's own batch axes, after as many ones as bring them to the product's rank.
Dims BatchOf(const Layout& operand, const MatMulParams& params) {
  const int own = std::max(operand.rank() - 2, 0);
  Dims batch = Dims::Filled(params.batch.size() - own, 1);
  batch.append(operand.shape.slice(0, own));
  return batch;
}

// XNNPACK packs B from either order, so B keeps the one that it is closer to.
void Arrange(Problem& problem) {
  ArrangeRows(problem);
  View& b = problem.inputs[1];
  const int last = b.rank() - 1;
  const bool column_major = last > 0 && b.shape[last - 1] > 1 && b.shape[last] > 1 &&
                            std::abs(b.strides[last - 1]) < std::abs(b.strides[last]);
  b.strides = DenseMatrices(b, column_major).strides;
}

class BatchMatMulKernel : public Kernel {
 public:
  explicit BatchMatMulKernel(const KernelResources& resources) : product_(resources) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<MatMulParams>();
    const View& b = problem.inputs[1];
    return product_.Reshape({BatchOf(problem.inputs[0], params), BatchOf(b, params), params.m,
                             params.k, params.n, b.IsDense() == params.transpose_b});
  }

  absl::Status Run(const KernelArgs& args) override {
    const auto& params = args.problem.params<MatMulParams>();
    const View& y = args.outputs[0];
    TENON_RETURN_IF_ERROR(product_.Run(args.inputs[0].as<float>(), args.inputs[1].as<float>(),
                                       y.as<float>(), args.workspace));
    FinishProduct(params, params.alpha, args.inputs.size() > 2 ? args.inputs[2] : View(), y,
                  args.threads);
    return absl::OkStatus();
  }

 private:
  BatchProduct product_;
};

}  // namespace

constexpr Algorithm kBatchMatMul = {
    .name = "xnnpack.batch_matmul",
    .operators = {"MatMul", "Gemm", "FusedMatMul"},
    .attributes = kReproducible,
    .applies = IsF32AndAtMostClamped,
    .arrange = Arrange,
    .overread = kOverread,
    .create = Create<BatchMatMulKernel>,
};

}  // namespace tenon::xnnpack
