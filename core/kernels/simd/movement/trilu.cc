// Trilu. Each row is a run that is copied and a run of zeros.
#include <algorithm>

#include "core/kernels/bounds.h"
#include "core/kernels/simd/movement/algorithms.h"
#include "core/kernels/simd/movement/strided_copy.h"

namespace tenon::simd {
namespace {

absl::Status RunTrilu(const KernelArgs& args) {
  const View& x = args.inputs[0];
  const View& y = args.outputs[0];
  const auto size = static_cast<int64_t>(SizeOf(x.dtype));
  const int64_t rows = x.shape[x.rank() - 2];
  const int64_t columns = x.shape.back();
  const bool upper = args.problem.op->Flag("upper");
  const int64_t k = args.inputs[1].present() ? IndexIn(args.inputs[1], 0) : 0;
  // The first column of row 0 that is on the right of the cut.
  const int64_t cut = std::clamp(k, -rows - 1, columns) + (upper ? 0 : 1);
  const int64_t from_step = x.strides.back() * size;
  const int64_t to_step = y.strides.back() * size;
  const uint64_t zero = 0;
  const auto run = [&](int64_t begin, int64_t end, int /*thread*/) {
    Dims index = IndexAt(x.shape, begin);
    while (begin < end) {
      const int64_t length = std::min(columns - index.back(), end - begin);
      const int64_t left = std::clamp<int64_t>(cut + index[x.rank() - 2] - index.back(), 0, length);
      const std::byte* from = x.as<std::byte>() + x.OffsetOf(index) * size;
      std::byte* to = y.as<std::byte>() + y.OffsetOf(index) * size;
      const auto write = [&](bool kept, int64_t first, int64_t count) {
        CopyRun(kept ? from + first * from_step : reinterpret_cast<const std::byte*>(&zero),
                kept ? from_step : 0, to + first * to_step, to_step, count, size);
      };
      if (left != 0) write(!upper, 0, left);
      if (left != length) write(upper, left, length - left);
      begin += length;
      index.back() = columns - 1;
      NextIndex(x.shape, index);
    }
  };
  args.threads.ParallelRanges(x.count(), kMovedBytesPerThread / size, run);
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kTrilu = {
    .name = "simd.copy",
    .operators = {"Trilu"},
    .attributes = kReproducible,
    .run = RunTrilu,
};

}  // namespace tenon::simd
