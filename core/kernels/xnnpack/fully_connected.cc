// Products with a constant matrix B, for an A of any rank.
#include "core/base/counted.h"
#include "core/kernels/xnnpack/clamp.h"
#include "core/kernels/xnnpack/convolution.h"
#include "core/kernels/xnnpack/families.h"
#include "core/kernels/xnnpack/matmul_common.h"
#include "core/kernels/xnnpack/transposed_copy.h"

namespace tenon::xnnpack {
namespace {

constexpr size_t kB = 1;
constexpr size_t kC = 2;

// Alpha is folded into the weights. A C that is one constant row is folded in too, along with the
// activation; any other C is added in a second pass.
struct PackedMatrix : PackedWeights {
  PackedFilter weights;
  bool needs_second_pass = false;
  Tensor constant_c;
};

bool Accepts(const Constants& constants) {
  const View& b = constants.inputs[kB];
  return b.dtype == DType::kF32 && b.rank() == 2 && !b.empty() && !HasResidualOrGate(constants) &&
         Filter::CanFuse(Activation::Of(constants.op));
}

// Nothing has been validated, so any other C must be left for the definition to judge.
bool IsBias(const View& c, int64_t columns) {
  return c.dtype == DType::kF32 &&
         (c.count() == 1 || (c.count() == columns && c.shape.back() == columns));
}

float FloatOrOne(const Operator& op, std::string_view name) {
  return op.Has(name) ? op.Float(name) : 1.0F;
}

absl::StatusOr<PackedWeightsPtr> Pack(const Constants& constants, const AllocatorPtr& allocator) {
  const Operator& op = constants.op;
  const View& b = constants.inputs[kB];
  const bool transposed = op.Has("transB") && op.Flag("transB");
  const int64_t k = b.shape[transposed ? 1 : 0];
  const int64_t n = b.shape[transposed ? 0 : 1];
  const float alpha = FloatOrOne(op, "alpha");

  const float* weights = b.as<float>();
  Buffer rearranged;
  if (!transposed || alpha != 1) {
    TENON_RETURN_IF_ERROR(rearranged.Reserve(allocator, b.bytes()));
    auto* target = reinterpret_cast<float*>(rearranged.data());
    if (transposed) {
      std::copy_n(weights, k * n, target);
    } else {
      CopyTransposed(weights, k, n, target);
    }
    for (int64_t i = 0; alpha != 1 && i < k * n; ++i) target[i] *= alpha;
    weights = target;
  }

  auto packed = std::make_shared<PackedMatrix>();
  const View c = constants.inputs.size() > kC ? constants.inputs[kC] : View();
  CountedVector<float> bias(n);
  if (IsBias(c, n)) {
    const float beta = FloatOrOne(op, "beta");
    const int64_t step = c.count() == 1 ? 0 : 1;
    for (int64_t i = 0; beta != 0 && i < n; ++i) bias[i] = beta * c.as<float>()[i * step];
  } else if (c.present()) {
    TENON_ASSIGN_OR_RETURN(packed->constant_c, Tensor::CopyOf(allocator, c));
  }
  packed->needs_second_pass = packed->constant_c.present() || constants.IsVariable(kC);
  const Filter filter = {
      .group_inputs = k,
      .group_outputs = n,
      .activation = packed->needs_second_pass ? Activation() : Activation::Of(op),
  };
  TENON_ASSIGN_OR_RETURN(packed->weights,
                         PackedFilter::Pack(filter, weights, bias.data(), allocator));
  return packed;
}

constexpr Packer kPacker = {Accepts, Pack};

class FullyConnectedKernel : public Kernel {
 public:
  explicit FullyConnectedKernel(const KernelResources& resources)
      : packed_(static_cast<const PackedMatrix&>(*resources.packed)),
        convolution_(packed_.weights, resources) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<MatMulParams>();
    return convolution_.Reshape(PlaneWindow(), params.batch.product() * params.m, 1, 1);
  }

  absl::Status Run(const KernelArgs& args) override {
    const View& y = args.outputs[0];
    TENON_RETURN_IF_ERROR(
        convolution_.Run(args.inputs[0].as<float>(), y.as<float>(), args.workspace));
    if (packed_.needs_second_pass) {
      const View& c = packed_.constant_c.present() ? packed_.constant_c.view() : args.inputs[kC];
      FinishProduct(args.problem.params<MatMulParams>(), 1, c, y, args.threads);
    }
    return absl::OkStatus();
  }

 private:
  const PackedMatrix& packed_;
  Convolution convolution_;
};

}  // namespace

constexpr Algorithm kFullyConnected = {
    .name = "xnnpack.fully_connected",
    .operators = {"MatMul", "Gemm", "FusedMatMul"},
    .attributes = kReproducible,
    .arrange = ArrangeRows,
    .overread = kOverread,
    .packer = &kPacker,
    .create = Create<FullyConnectedKernel>,
};

}  // namespace tenon::xnnpack
