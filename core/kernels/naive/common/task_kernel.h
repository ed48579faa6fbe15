// For naive kernels that carry a row or a state in f64: each task gets a slice of the workspace.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_TASK_KERNEL_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_TASK_KERNEL_H_

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/base/arithmetic.h"
#include "core/kernels/algorithm.h"
#include "core/kernels/naive/common/stopping.h"

namespace tenon::naive {

// A kernel made of independent tasks. `Task` is constructed from the KernelArgs and has:
//
//   static int64_t ScratchSize(const Problem&)          in doubles
//   absl::Status Begin() const                          checks data, and does what no task does
//   Dims shape() const                                  an index for each task
//   void Run(const Dims& index, std::span<double>) const
template <typename Task>
class TaskKernel : public Kernel {
 public:
  explicit TaskKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    size_ = Task::ScratchSize(problem);
    const int64_t total = SaturatingMul(size_, threads_);
    if (total > kMaxElements)
      return LimitError("the workspace is above the limit of ", kMaxElementsText, " elements");
    return total * sizeof(double);
  }

  absl::Status Run(const KernelArgs& args) override {
    const Task task(args);
    TENON_RETURN_IF_ERROR(task.Begin());
    const Dims shape = task.shape();
    args.threads.ParallelRanges(shape.product(), 1, [&](int64_t begin, int64_t end, int thread) {
      const std::span scratch(reinterpret_cast<double*>(args.workspace) + thread * size_, size_);
      for (int64_t i = begin; i < end && !ShouldStop(); ++i) task.Run(IndexAt(shape, i), scratch);
    });
    return absl::OkStatus();
  }

 private:
  int64_t threads_;
  int64_t size_ = 0;
};

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_TASK_KERNEL_H_
