// MatMul and Gemm by a constant matrix.
#include <memory>
#include <vector>

#include "core/kernels/simd/product/algorithms.h"
#include "core/kernels/simd/product/product.h"
#include "core/kernels/simd/product/weight_packers.h"
#include "core/ops/nn/matmul.h"

namespace tenon::simd {
namespace {

constexpr size_t kB = 1;
constexpr size_t kC = 2;

int64_t ColumnsOf(const Constants& constants) {
  return constants.inputs[kB].shape[constants.op.Flag("transB") ? 0 : 1];
}

bool Accepts(const Constants& constants) {
  const Operator& op = constants.op;
  const View& b = constants.inputs[kB];
  if (b.dtype != DType::kF32 || b.rank() != 2 || b.empty() || constants.IsVariable(kC) ||
      op.Flag("transA"))
    return false;
  if (op.Has("alpha") && (op.Float("alpha") != 1 || op.Float("beta") != 1)) return false;
  if (constants.inputs.size() <= kC || !constants.inputs[kC].present()) return true;
  const View& c = constants.inputs[kC];
  return c.dtype == DType::kF32 && c.rank() > 0 && c.count() == ColumnsOf(constants) &&
         c.shape.back() == c.count();
}

template <Variant kVariant>
absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const View b = constants.op.Flag("transB")
                     ? View{constants.inputs[kB].Permuted({1, 0}), constants.inputs[kB].data}
                     : constants.inputs[kB];
  MatrixSource source =
      MatrixSource::Strided(b.as<float>(), b.shape[0], b.strides[0], b.shape[1], b.strides[1]);
  if (constants.inputs.size() > kC) source.bias = constants.inputs[kC].as<float>();
  auto packed = std::make_shared<PackedProduct>();
  TENON_ASSIGN_OR_RETURN(packed->matrix,
                         PackedMatrix::Pack(source, allocator, MicrokernelOf(kVariant)));
  return packed;
}

template <Variant kVariant>
constexpr Packer kPacker = {Accepts, Pack<kVariant>,
                            [](const Constants&) { return IsPreferred(kVariant); },
                            [](const Operator& op) { return Dims{op.Int("transB")}; }};

Layout ProductOf(const Problem& problem) {
  return Layout::Dense(DType::kF32, problem.params<MatMulParams>().ProductShape());
}

void Arrange(Problem& problem) {
  View& a = problem.inputs[0];
  a.strides = Layout::Dense(a.dtype, a.shape).strides;
  ArrangeResult(problem, ProductOf(problem), problem.params<MatMulParams>().n);
}

class GemmKernel : public ProductKernel {
 public:
  explicit GemmKernel(const KernelResources& resources)
      : matrix_(PackedProduct::Of(resources)), threads_(resources.threads.count()) {}

 private:
  Plan PrepareProduct(const Problem& problem) override {
    const auto& params = problem.params<MatMulParams>();
    product_ = Product({&matrix_, 1}, params.batch.product() * params.m, threads_);
    return {ProductOf(problem), params.n, params.activation, product_.workspace_bytes()};
  }

  void RunProduct(const KernelArgs& args, const Destination& destination) override {
    product_.Run(ConstRows{args.inputs[0].as<float>(), matrix_.depth()}, destination,
                 args.workspace, args.threads);
  }

  const PackedMatrix& matrix_;
  int threads_;
  Product product_;
};

constexpr Algorithm kAnyVariant = {
    .operators = {"MatMul", "Gemm", "FusedMatMul"},
    .attributes = kReproducible,
    .arrange = Arrange,
    .create = Create<GemmKernel>,
};

}  // namespace

constexpr Packer kMatrixPacker = kPacker<Variant::kDefault>;

constexpr Algorithm kGemm = Named("simd.gemm", kAnyVariant, kMatrixPacker);
constexpr Algorithm kGemmSecondTile =
    Named("simd.gemm_second_tile", kAnyVariant, kPacker<Variant::kSecondTile>);
constexpr Algorithm kGemmBf16 = Named("simd.gemm_bf16", kAnyVariant, kPacker<Variant::kBf16>);

}  // namespace tenon::simd
