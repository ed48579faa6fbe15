// Unique, by a radix sort. Slices are sorted by each of their elements in turn, the last first.
#include <algorithm>
#include <cstring>
#include <span>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/fitting.h"
#include "core/kernels/function_kernel.h"
#include "core/kernels/simd/ordering/algorithms.h"
#include "core/kernels/simd/ordering/keys.h"
#include "core/kernels/simd/ordering/sort.h"
#include "core/ops/tensor/ordering.h"

namespace tenon::simd {
namespace {

constexpr int64_t kGrain = 1 << 14;

// A dense input as (outer, count, inner), where `count` runs over the slices.
struct Slices {
  static Slices Of(const Problem& problem) {
    const Dims& shape = problem.inputs[0].shape;
    const int axis = problem.params<AxisParams>().axis;
    if (axis < 0) return {1, shape.product(), 1};
    return {shape.slice(0, axis).product(), shape[axis], shape.slice(axis + 1).product()};
  }

  int64_t width() const { return outer * inner; }
  // One element of each slice.
  Fiber Column(const View& x, int64_t column) const {
    const int64_t offset = column / inner * count * inner + column % inner;
    return {x.as<std::byte>() + offset * SizeOf(x.dtype), inner, false};
  }

  int64_t outer;
  int64_t count;
  int64_t inner;
};

// The sorted slices, their groups, and room to sort either.
ByteCount ListBytes(const Problem& problem) {
  return 3 * Slices::Of(problem).count * sizeof(Ranked);
}

// Each item's key ends as that of its slice's first element.
void SortSlices(const KernelArgs& args, const Slices& slices, std::span<Ranked> sorted,
                Ranked* spare) {
  const KeyReader reader = KeyReader::For(args.inputs[0].dtype);
  for (int64_t i = 0; i < slices.count; ++i) sorted[i] = {0, i};
  InterruptPoller poller;
  for (int64_t column = slices.width() - 1; column >= 0 && !poller.Interrupted(slices.count);
       --column) {
    const Fiber fiber = slices.Column(args.inputs[0], column);
    args.threads.ParallelRanges(slices.count, kGrain, [&](int64_t begin, int64_t end, int) {
      reader.read(fiber, sorted.subspan(begin, end - begin));
    });
    SortByKey(sorted, spare);
  }
}

// A group of equals has its first occurrence as its key, and its start in `sorted` as its index.
// Each key in `sorted` becomes the number of its group.
std::span<Ranked> FindGroups(const View& x, const Slices& slices, std::span<Ranked> sorted,
                             Ranked* groups) {
  const KeyReader reader = KeyReader::For(x.dtype);
  InterruptPoller poller;
  const auto equal = [&](const Ranked& a, const Ranked& b) {
    bool same = a.key == b.key;
    for (int64_t column = 1; same && column < slices.width() && !poller.Interrupted(); ++column) {
      const Fiber fiber = slices.Column(x, column);
      same = reader.key(fiber, a.index) == reader.key(fiber, b.index);
    }
    return same;
  };
  size_t count = 0;
  Ranked previous = {};
  for (int64_t i = 0; i < slices.count && !poller.Interrupted(); ++i) {
    if (i == 0 || !equal(previous, sorted[i]))
      groups[count++] = {static_cast<uint64_t>(sorted[i].index), i};
    previous = sorted[i];
    sorted[i].key = count;
  }
  return {groups, count};
}

absl::Status RunUnique(const KernelArgs& args) {
  const View& x = args.inputs[0];
  const Slices slices = Slices::Of(args.problem);
  const std::span sorted(reinterpret_cast<Ranked*>(args.workspace), slices.count);
  Ranked* const spare = sorted.data() + slices.count;
  SortSlices(args, slices, sorted, spare);
  const std::span<Ranked> groups = FindGroups(x, slices, sorted, spare + slices.count);
  if (!args.problem.op->Flag("sorted")) SortByKey(groups, spare);
  TENON_RETURN_IF_ERROR(CheckInterrupt());

  const int64_t count = std::ssize(groups);
  for (size_t i = 0; i < args.outputs.size(); ++i) {
    View& output = args.outputs[i];
    if (i != 2)
      output.shape[i == 0 ? std::max(args.problem.params<AxisParams>().axis, 0) : 0] = count;
    static_cast<Layout&>(output) = Layout::Dense(output.dtype, output.shape);
  }
  const auto set = [&](size_t output, int64_t index, int64_t value) {
    if (output < args.outputs.size()) args.outputs[output].as<int64_t>()[index] = value;
  };
  const size_t bytes = slices.inner * SizeOf(x.dtype);
  args.threads.ParallelRanges(count, kGrain, [&](int64_t begin, int64_t end, int) {
    InterruptPoller poller;
    for (int64_t group = begin; group < end && !poller.Interrupted(slices.width() + 1); ++group) {
      const int64_t start = groups[group].index;
      const int64_t first = sorted[start].index;
      for (int64_t row = 0; bytes > 0 && row < slices.outer; ++row) {
        std::memcpy(args.outputs[0].as<std::byte>() + (row * count + group) * bytes,
                    x.as<std::byte>() + (row * slices.count + first) * bytes, bytes);
      }
      int64_t i = start;
      for (; i < slices.count && sorted[i].key == sorted[start].key; ++i)
        set(2, sorted[i].index, group);
      set(1, group, first);
      set(3, group, i - start);
    }
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kUnique = {.name = "simd.unique",
                               .operators = {"Unique"},
                               .attributes = kReproducible,
                               .arrange = ArrangeDense,
                               .create = WithScratch<ListBytes, RunUnique>};

}  // namespace tenon::simd
