// JoinMap: two planes become one of pairs.
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

absl::Status RunJoinMap(const KernelArgs& args) {
  const View& map = args.outputs[0];
  const Layout points = {map.dtype, map.shape.slice(0, 3), map.strides.slice(0, 3)};
  for (int plane = 0; plane < 2; ++plane) {
    StridedCopy(args.inputs[plane].BroadcastTo(points.shape), points, 0, plane * map.strides[3])
        .Run(args.inputs[plane].data, map.data, args.threads);
  }
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kJoinMap = {
    .name = "simd.concat",
    .operators = {"JoinMap"},
    .attributes = kReproducible,
    .run = RunJoinMap,
};

}  // namespace tenon::simd
