// The Kernel of an operator that is written as passes over blocks of fibers.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_FIBER_KERNEL_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_FIBER_KERNEL_H_

#include "core/kernels/algorithm.h"
#include "core/kernels/simd/reduce/fiber_block.h"

namespace tenon::simd {

class FiberKernel : public Kernel {
 public:
  explicit FiberKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) final {
    plan_ = Fibers(Describe(problem), threads_);
    return plan_.scratch_bytes * threads_;
  }

  absl::Status Run(const KernelArgs& args) final {
    FiberBlock::ForEach(plan_, Locate(args), args.workspace, args.threads,
                        [this](FiberBlock& block) { Compute(block); });
    return absl::OkStatus();
  }

 private:
  // It also keeps what Compute needs to know of the problem.
  virtual FiberSpec Describe(const Problem& problem) = 0;
  virtual FiberAddresses Locate(const KernelArgs& args) const {
    return {args.inputs[0].data, args.outputs[0].data};
  }
  virtual void Compute(FiberBlock& block) const = 0;

  int threads_;
  Fibers plan_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_FIBER_KERNEL_H_
