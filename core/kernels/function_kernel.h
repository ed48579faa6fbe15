// Kernels for algorithms that keep no state.
#ifndef TENON_CORE_KERNELS_FUNCTION_KERNEL_H_
#define TENON_CORE_KERNELS_FUNCTION_KERNEL_H_

#include <cstddef>
#include <memory>

#include "core/kernels/algorithm.h"

namespace tenon {

class FunctionKernel : public Kernel {
 public:
  using WorkspaceBytes = ByteCount (*)(const Problem& problem);

  explicit FunctionKernel(RunFunction run, WorkspaceBytes workspace_bytes = nullptr)
      : run_(run), workspace_bytes_(workspace_bytes) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    return workspace_bytes_ != nullptr ? workspace_bytes_(problem) : 0;
  }
  absl::Status Run(const KernelArgs& args) override { return run_(args); }

 private:
  RunFunction run_;
  WorkspaceBytes workspace_bytes_;
};

// An Algorithm's `create`, for a function that needs a workspace.
template <FunctionKernel::WorkspaceBytes kWorkspaceBytes, RunFunction kRun>
std::unique_ptr<Kernel> WithScratch(const KernelResources& /*resources*/) {
  return std::make_unique<FunctionKernel>(kRun, kWorkspaceBytes);
}

// One way to call an algorithm, whether it has a Kernel or just a function.
inline std::unique_ptr<Kernel> MakeKernel(const Algorithm& algorithm,
                                          const KernelResources& resources) {
  if (algorithm.create != nullptr) return algorithm.create(resources);
  return std::make_unique<FunctionKernel>(algorithm.run);
}

}  // namespace tenon

#endif  // TENON_CORE_KERNELS_FUNCTION_KERNEL_H_
