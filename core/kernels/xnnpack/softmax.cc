#include "core/ops/nn/softmax.h"

#include "core/kernels/fitting.h"
#include "core/kernels/xnnpack/families.h"
#include "core/kernels/xnnpack/library.h"

namespace tenon::xnnpack {
namespace {

class SoftmaxKernel : public Kernel {
 public:
  explicit SoftmaxKernel(const KernelResources& resources)
      : allocator_(resources.allocator), pool_{resources.threads} {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    if (op_ == nullptr) {
      TENON_ASSIGN_OR_RETURN(op_, CreateOperator(allocator_, [](xnn_operator_t* op) {
                               return xnn_create_softmax_nc_f32(0, op);
                             }));
    }
    const View& input = problem.inputs[0];
    const int64_t length = input.shape[problem.params<SoftmaxParams>().axis];
    TENON_RETURN_IF_ERROR(Call(allocator_, [&] {
      return xnn_reshape_softmax_nc_f32(op_.get(), length, length, length, input.count() / length,
                                        &pool_);
    }));
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    return RunAfterSetup(xnn_setup_softmax_nc_f32(op_.get(), args.inputs[0].as<float>(),
                                                  args.outputs[0].as<float>()),
                         op_, pool_);
  }

 private:
  AllocatorPtr allocator_;
  pthreadpool pool_;
  OperatorPtr op_;
};

}  // namespace

constexpr Algorithm kSoftmax = {
    .name = "xnnpack.softmax",
    .operators = {"Softmax"},
    .attributes = kReproducible,
    .applies = IsF32,
    .arrange = ArrangeSoftmax,
    .overread = kOverread,
    .create = Create<SoftmaxKernel>,
};

}  // namespace tenon::xnnpack
