#include "core/select/copy.h"

#include <cstring>
#include <utility>

#include "core/base/interrupt.h"
#include "core/kernels/function_kernel.h"
#include "core/ops/catalog.h"
#include "core/select/table.h"

namespace tenon {
namespace {

constexpr int64_t kGrainBytes = 1 << 20;

absl::StatusOr<Operator> CopyOperator(DType from, DType to) {
  if (from == to) return MakeOperator("Identity");
  const Attribute target{"to", static_cast<int64_t>(to)};
  return MakeOperator("Cast", {&target, 1});
}

}  // namespace

absl::Status Copy::Prepare(const Layout& from, const Layout& to, const KernelResources& resources) {
  if (op_ == nullptr || from.dtype != from_.dtype || to.dtype != to_.dtype) {
    TENON_ASSIGN_OR_RETURN(Operator op, CopyOperator(from.dtype, to.dtype));
    op_ = std::make_unique<Operator>(std::move(op));
  }
  from_ = {from};
  to_ = {to};
  threads_ = resources.threads;
  if (to.empty()) return absl::OkStatus();
  TENON_RETURN_IF_ERROR(problem_.Resolve(*op_, {&from_, 1}, 1));
  problem_.outputs[0] = to;
  for (const Algorithm* algorithm : AlgorithmsFor(op_->def())) {
    if (algorithm->arrange != nullptr || algorithm->overread != 0) continue;
    if (algorithm->applies != nullptr && !algorithm->applies(problem_)) continue;
    kernel_ = MakeKernel(*algorithm, resources);
    TENON_ASSIGN_OR_RETURN(const size_t bytes, kernel_->Prepare(problem_));
    return bytes == 0 ? absl::OkStatus() : workspace_.Reserve(resources.allocator, bytes);
  }
  return InternalError("no algorithm copies ", from, " to ", to);
}

absl::Status Copy::Run(const void* from, void* to) {
  if (to_.empty()) return absl::OkStatus();
  from_.data = const_cast<void*>(from);
  to_.data = to;
  TENON_RETURN_IF_ERROR(
      kernel_->Run({problem_, {&from_, 1}, {&to_, 1}, workspace_.data(), threads_}));
  return CheckInterrupt();
}

absl::Status CopyOnce(const View& from, const View& to, const AllocatorPtr& allocator) {
  Copy copy;
  TENON_RETURN_IF_ERROR(copy.Prepare(from, to, {.allocator = allocator}));
  return copy.Run(from.data, to.data);
}

absl::Status CopyBytes(const std::byte* from, std::byte* to, size_t size) {
  Threads().ParallelRanges(
      static_cast<int64_t>(size), kGrainBytes,
      [&](int64_t begin, int64_t end, int) { std::memcpy(to + begin, from + begin, end - begin); });
  return CheckInterrupt();
}

absl::Status ZeroBytes(std::byte* to, size_t size) {
  Threads().ParallelRanges(
      static_cast<int64_t>(size), kGrainBytes,
      [&](int64_t begin, int64_t end, int) { std::memset(to + begin, 0, end - begin); });
  return CheckInterrupt();
}

}  // namespace tenon
