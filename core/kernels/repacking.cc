#include "core/kernels/repacking.h"

#include <utility>
#include <vector>

#include "core/base/interrupt.h"
#include "core/kernels/function_kernel.h"

namespace tenon {
namespace {

// The operands as a packer sees them, had the weights been constant.
class WeightsAsConstants {
 public:
  WeightsAsConstants(const Problem& problem, std::span<const View> inputs)
      : op_(*problem.op), views_(inputs.size()) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i].present()) continue;
      if (op_.def().input(i).Is(kWeight)) {
        views_[i] = {Layout::Dense(inputs[i].dtype, inputs[i].shape), inputs[i].data};
      } else {
        variable_ |= uint64_t{1} << i;
      }
    }
  }

  Constants constants() const { return {op_, views_, variable_}; }

 private:
  const Operator& op_;
  std::vector<View> views_;
  uint64_t variable_ = 0;
};

class RepackingKernel : public Kernel {
 public:
  RepackingKernel(const Algorithm& packed, KernelResources resources)
      : algorithm_(packed), resources_(std::move(resources)) {}

  // The other kernel's workspace is known only once there are weights, so this one owns it.
  absl::StatusOr<ByteCount> Prepare(const Problem& /*problem*/) override { return 0; }

  absl::Status Run(const KernelArgs& args) override {
    TENON_ASSIGN_OR_RETURN(
        const PackedWeightsPtr packed,
        algorithm_.packer->pack(WeightsAsConstants(args.problem, args.inputs).constants(),
                                resources_.allocator));
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    const KernelResources resources = {packed.get(), resources_.allocator, resources_.threads};
    const std::unique_ptr<Kernel> kernel = MakeKernel(algorithm_, resources);
    TENON_ASSIGN_OR_RETURN(const ByteCount bytes, kernel->Prepare(args.problem));
    TENON_RETURN_IF_ERROR(CheckInterrupt());
    TENON_RETURN_IF_ERROR(workspace_.Reserve(resources_.allocator, bytes));
    return kernel->Run({args.problem, args.inputs, args.outputs, workspace_.data(), args.threads});
  }

 private:
  const Algorithm& algorithm_;
  KernelResources resources_;
  Buffer workspace_;
};

}  // namespace

bool CanRepack(const Algorithm& packed, const Problem& problem) {
  return packed.packer->accepts(WeightsAsConstants(problem, problem.inputs).constants());
}

void ArrangeForRepacking(const Algorithm& packed, Problem& problem) {
  packed.arrange(problem);
  for (size_t i = 0; i < problem.inputs.size(); ++i) {
    View& input = problem.inputs[i];
    if (problem.op->def().input(i).Is(kWeight))
      input.strides = Layout::Dense(input.dtype, input.shape).strides;
  }
}

std::unique_ptr<Kernel> CreateRepacking(const Algorithm& packed, const KernelResources& resources) {
  return std::make_unique<RepackingKernel>(packed, resources);
}

}  // namespace tenon
