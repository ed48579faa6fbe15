// Tile, as a copy in which each axis has another before it, of its repeats and of stride 0.
#include <utility>

#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

absl::Status RunTile(const KernelArgs& args) {
  const View& x = args.inputs[0];
  const View& y = args.outputs[0];
  // One copy takes the innermost axes that fit its rank, and a loop the rest.
  Layout from{x.dtype};
  Layout to{x.dtype};
  Layout outer_from;
  Layout outer_to;
  const auto add = [&](int64_t length, int64_t from_stride, int64_t to_stride) {
    if (length == 1) return;
    const bool fits = to.rank() < kMaxRank;
    for (auto [layout, stride] : {std::pair{fits ? &from : &outer_from, from_stride},
                                  std::pair{fits ? &to : &outer_to, to_stride}}) {
      layout->shape.insert(0, length);
      layout->strides.insert(0, stride);
    }
  };
  for (int axis = x.rank() - 1; axis >= 0; --axis) {
    add(x.shape[axis], x.strides[axis], y.strides[axis]);
    add(y.shape[axis] / x.shape[axis], 0, y.strides[axis] * x.shape[axis]);
  }
  const StridedCopy copy(from, to);
  const auto size = static_cast<int64_t>(SizeOf(x.dtype));
  args.threads.ParallelRanges(outer_to.count(), 1, [&](int64_t begin, int64_t end, int /*thread*/) {
    for (int64_t position = begin; position < end; ++position) {
      const Dims index = IndexAt(outer_to.shape, position);
      copy.Run(x.as<std::byte>() + outer_from.OffsetOf(index) * size,
               y.as<std::byte>() + outer_to.OffsetOf(index) * size, args.threads);
    }
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kTile = {
    .name = "simd.copy",
    .operators = {"Tile"},
    .attributes = kReproducible,
    .run = RunTile,
};

}  // namespace tenon::simd
