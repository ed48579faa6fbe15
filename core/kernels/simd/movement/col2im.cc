// Col2Im. A thread clears a channel's image, and adds the row of each tap to it, line by line.
#include <algorithm>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/combine.h"
#include "core/kernels/simd/movement/strided_copy.h"
#include "core/ops/nn/conv.h"
#include "core/tensor/dispatch.h"

namespace tenon::simd {
namespace {

constexpr DTypeSet kDTypes = kIndices | DTypeSet{DType::kF32, DType::kF64};

// The patches on an axis whose tap lies within the image.
struct Reach {
  Reach(const Window& window, int axis, int64_t tap) {
    const int64_t origin = window.Source(axis, 0, tap);
    const auto patches_before = [&](int64_t pixel) {
      return std::min(CeilDiv(std::max<int64_t>(pixel - origin, 0), window.strides[axis]),
                      window.output[axis]);
    };
    first = patches_before(0);
    count = patches_before(window.input[axis]) - first;
  }

  int64_t first;
  int64_t count;
};

template <typename T>
void AddTap(const Window& window, const Dims& tap, const T* patches, Layout from, T* image,
            Layout to) {
  for (int axis = 0; axis < window.rank(); ++axis) {
    const Reach reach(window, axis, tap[axis]);
    if (reach.count == 0) return;
    patches += reach.first * from.strides[axis];
    image += window.Source(axis, reach.first, tap[axis]) * to.strides[axis];
    from.shape[axis] = to.shape[axis] = reach.count;
    if (reach.count > 1) to.strides[axis] *= window.strides[axis];
  }
  const StridedLoop loop = StridedLoop::Over(std::array{from, to});
  const int64_t from_step = loop.inner_strides()[0];
  const int64_t to_step = loop.inner_strides()[1];
  Threads().ParallelRanges(from.count(), 1 << 18, [&](int64_t begin, int64_t end, int /*thread*/) {
    loop.ForEachRun(begin, end, [=](const StridedLoop::Offsets& at, int64_t length) {
      const T* terms = patches + at[0];
      T* sums = image + at[1];
      if (from_step == 1 && to_step == 1)
        return CombineRun<ScatterReduction::kAdd>(terms, sums, length);
      for (int64_t i = 0; i < length; ++i)
        sums[i * to_step] =
            Combined<ScatterReduction::kAdd>(sums[i * to_step], terms[i * from_step]);
    });
  });
}

absl::Status RunCol2Im(const KernelArgs& args) {
  const Window& window = args.problem.params<ConvParams>().window;
  const int64_t pixels = window.input.product();
  const int64_t patches = window.output.product();
  const int64_t taps = window.kernel.product();
  const Layout from = Layout::Dense(DType::kU8, window.output);  // So that strides count elements.
  const Layout to = Layout::Dense(DType::kU8, window.input);
  return DispatchDType<kDTypes>(args.inputs[0].dtype, [&]<typename T>() {
    const auto run = [&](int64_t begin, int64_t end, int /*thread*/) {
      InterruptPoller poller;
      for (int64_t channel = begin; channel < end; ++channel) {
        T* image = args.outputs[0].as<T>() + channel * pixels;
        Threads().ParallelRanges(pixels, 1 << 18, [&](int64_t first, int64_t last, int /*thread*/) {
          std::fill(image + first, image + last, 0);
        });
        Dims tap = Dims::Filled(window.rank(), 0);
        for (int64_t row = 0; row < taps && patches != 0; ++row, NextIndex(window.kernel, tap)) {
          if (poller.Interrupted(patches)) return;
          AddTap(window, tap, args.inputs[0].as<T>() + (channel * taps + row) * patches, from,
                 image, to);
        }
      }
    };
    args.threads.ParallelRanges(args.outputs[0].count() / pixels,
                                (1 << 14) / (pixels + taps * patches), run);
    return absl::OkStatus();
  });
}

}  // namespace

constexpr Algorithm kCol2Im = {
    .name = "simd.scatter",
    .operators = {"Col2Im"},
    .attributes = kReproducible,
    .applies = [](const Problem& problem) { return kDTypes.contains(problem.inputs[0].dtype); },
    .arrange = ArrangeDense,
    .run = RunCol2Im,
};

}  // namespace tenon::simd
