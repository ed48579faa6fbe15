// A Kernel for an algorithm that needs a workspace, but no state.
#ifndef TENON_CORE_KERNELS_NAIVE_SCRATCH_KERNEL_H_
#define TENON_CORE_KERNELS_NAIVE_SCRATCH_KERNEL_H_

#include <cstddef>
#include <memory>

#include "core/kernels/algorithm.h"

namespace tenon::naive {

template <size_t (*kWorkspaceBytes)(const Problem&), RunFunction kRun>
std::unique_ptr<Kernel> WithScratch(const KernelResources& /*resources*/) {
  class ScratchKernel : public Kernel {
    absl::StatusOr<size_t> Prepare(const Problem& problem) override {
      return kWorkspaceBytes(problem);
    }
    absl::Status Run(const KernelArgs& args) override { return kRun(args); }
  };
  return std::make_unique<ScratchKernel>();
}

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_SCRATCH_KERNEL_H_
