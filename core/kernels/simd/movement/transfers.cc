// The mover's inner loops.
#include "core/kernels/simd/movement/combine.h"
#include "core/kernels/simd/movement/element_copy.h"
#include "core/kernels/simd/movement/mover.h"
#include "core/tensor/dispatch.h"

namespace tenon::simd {
namespace {

// Calls visit(plain element, its place).
template <typename Visit>
void ForEachElement(const Mover::Run run, const Visit visit) {
#pragma GCC unroll 2
  for (int64_t i = 0; i < run.count; ++i)
    visit(run.plain + i * run.plain_step, run.table + i * run.table_step + run.offsets[i]);
}

void PutRun(const Mover::Run& run) {
  WithElementCopy(run.bytes, [&](auto copy) {
    ForEachElement(run, [copy](std::byte* plain, std::byte* place) { copy(place, plain); });
  });
}

template <ScatterReduction kReduction, typename T>
void ReduceRun(const Mover::Run& run) {
  const int64_t width = run.bytes / static_cast<int64_t>(sizeof(T));
  if (width == 1) {
    ForEachElement(run, [](std::byte* plain, std::byte* place) {
      T& held = *reinterpret_cast<T*>(place);
      held = Combined<kReduction>(held, *reinterpret_cast<T*>(plain));
    });
    return;
  }
  for (int64_t i = 0; i < run.count; ++i) {
    CombineRun<kReduction>(reinterpret_cast<T*>(run.plain + i * run.plain_step),
                           reinterpret_cast<T*>(run.table + i * run.table_step + run.offsets[i]),
                           width);
  }
}

}  // namespace

void FetchRun(const Mover::Run& run) {
  WithElementCopy(run.bytes, [&](auto copy) { ForEachElement(run, copy); });
}

Mover::Transfer ScatterTransfer(ScatterReduction reduction, DType dtype) {
  using enum ScatterReduction;
  Mover::Transfer transfer = PutRun;
  if (reduction == kNone) return transfer;
  DispatchDType<kCombinedDTypes>(dtype, [&]<typename T>() {
    if (reduction == kAdd) transfer = ReduceRun<kAdd, T>;
    if (reduction == kMul) transfer = ReduceRun<kMul, T>;
    if (reduction == kMax) transfer = ReduceRun<kMax, T>;
    if (reduction == kMin) transfer = ReduceRun<kMin, T>;
    return absl::OkStatus();
  }).IgnoreError();
  return transfer;
}

}  // namespace tenon::simd
