// TopK. One scan keeps the best so far, and skips whatever is no better than the worst of those.
// A few are kept in order by insertion; more gather in a list that is sorted and cut when it fills.
#include <algorithm>
#include <cstring>
#include <span>
#include <utility>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/ordering/algorithms.h"
#include "core/kernels/simd/ordering/keys.h"
#include "core/kernels/simd/ordering/sort.h"
#include "core/ops/tensor/ordering.h"

namespace tenon::simd {
namespace {

constexpr int64_t kScanPiece = 1 << 16;  // Between looks at the interrupt.

class TopKKernel : public Kernel {
 public:
  explicit TopKKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    axis_ = problem.params<AxisParams>().axis;
    fibers_ = problem.inputs[0].shape;
    length_ = std::exchange(fibers_[axis_], 1);
    k_ = problem.outputs[0].shape[axis_];
    capacity_ = k_ <= kMostInserted ? k_ : std::min(3 * k_, length_);
    largest_ = problem.op->Flag("largest");
    reader_ = KeyReader::For(problem.inputs[0].dtype);
    share_ = RoundUp(2 * capacity_ * sizeof(Ranked), kAlignment);
    return threads_ * share_;
  }

  absl::Status Run(const KernelArgs& args) override {
    const View& x = args.inputs[0];
    const auto size = static_cast<int64_t>(SizeOf(x.dtype));
    const auto fibers = [&](int64_t begin, int64_t end, int thread) {
      auto* best = reinterpret_cast<Ranked*>(args.workspace + thread * share_);
      InterruptPoller poller;
      Dims index = IndexAt(fibers_, begin);
      for (int64_t i = begin; i < end && !poller.Interrupted(k_); ++i, NextIndex(fibers_, index)) {
        const Fiber fiber = {x.as<std::byte>() + x.OffsetOf(index) * size, x.strides[axis_],
                             largest_};
        Select(fiber, best, poller);
        Write(args, index, fiber, best, size);
      }
    };
    args.threads.ParallelRanges(fibers_.product(), CeilDiv<int64_t>(1 << 14, length_), fibers);
    return absl::OkStatus();
  }

 private:
  // Equals stay in the order of the scan, so the first of them wins.
  void Select(const Fiber& fiber, Ranked* best, InterruptPoller& poller) const {
    for (int64_t i = 0; i < capacity_; ++i) best[i].index = i;
    reader_.read(fiber, std::span(best, capacity_));
    SortByKey(std::span(best, capacity_), best + capacity_);
    int64_t count = k_;
    for (int64_t next = capacity_; next < length_;) {
      const int64_t end = std::min(next + kScanPiece, length_);
      const Ranked found = reader_.find_below(fiber, next, end, best[k_ - 1]);
      if (poller.Interrupted(found.index - next + 1)) return;
      next = std::min(found.index + 1, end);
      if (found.index == end) continue;
      if (capacity_ == k_) {
        Insert(found, best, k_ - 1);
        continue;
      }
      best[count++] = found;
      if (count == capacity_)
        SortByKey(std::span(best, std::exchange(count, k_)), best + capacity_);
    }
    if (count > k_) SortByKey(std::span(best, count), best + capacity_);
  }

  void Write(const KernelArgs& args, const Dims& index, const Fiber& fiber, const Ranked* best,
             int64_t size) const {
    const View& values = args.outputs[0];
    std::byte* to = values.as<std::byte>() + values.OffsetOf(index) * size;
    const auto* from = static_cast<const std::byte*>(fiber.data);
    for (int64_t i = 0; i < k_; ++i)
      std::memcpy(to + i * values.strides[axis_] * size, from + best[i].index * fiber.stride * size,
                  size);
    if (args.outputs.size() < 2) return;
    const View& indices = args.outputs[1];
    int64_t* places = indices.as<int64_t>() + indices.OffsetOf(index);
    for (int64_t i = 0; i < k_; ++i) places[i * indices.strides[axis_]] = best[i].index;
  }

  size_t threads_;
  int axis_ = 0;
  Dims fibers_;
  int64_t length_ = 0;
  int64_t k_ = 0;
  int64_t capacity_ = 0;
  bool largest_ = false;
  KeyReader reader_ = {};
  size_t share_ = 0;  // Of the workspace, for each thread.
};

}  // namespace

constexpr Algorithm kTopK = {.name = "simd.top_k",
                             .operators = {"TopK"},
                             .attributes = kReproducible,
                             .create = Create<TopKKernel>};

}  // namespace tenon::simd
