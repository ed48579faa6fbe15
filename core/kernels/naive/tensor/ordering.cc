#include "core/ops/tensor/ordering.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/kernels/function_kernel.h"
#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/indices.h"
#include "core/kernels/naive/common/sorting.h"

namespace tenon::naive {
namespace {

// A total order, as sorting needs: NaN equals NaN and is above the rest.
template <typename Wide>
int Order(Wide a, Wide b) {
  if (std::isnan(a) || std::isnan(b)) return int{std::isnan(a)} - int{std::isnan(b)};
  return a < b ? -1 : int{a > b};
}

int64_t AxisLength(const Problem& problem) {
  const int axis = problem.params<AxisParams>().axis;
  return axis < 0 ? problem.inputs[0].count() : problem.inputs[0].shape[axis];
}

template <size_t kLists>
ByteCount ListBytes(const Problem& problem) {
  return kLists * AxisLength(problem) * sizeof(int64_t);
}

// One of the workspace's lists, holding 0, 1, 2, ...
std::span<int64_t> List(const KernelArgs& args, int number) {
  const int64_t length = AxisLength(args.problem);
  const std::span<int64_t> list(reinterpret_cast<int64_t*>(args.workspace) + number * length,
                                length);
  for (int64_t i = 0; i < length && !ShouldStop(); ++i) list[i] = i;
  return list;
}

absl::Status RunTopK(const KernelArgs& args) {
  const int axis = args.problem.params<AxisParams>().axis;
  const int direction = args.problem.op->Flag("largest") ? -1 : 1;
  const View& input = args.inputs[0];
  const int64_t k = args.outputs[0].shape[axis];
  const Integers indices(OptionalOutput(args, 1));
  WithWideType(input.dtype, [&]<typename Wide>() {
    const Elements<Wide> x(input);
    ForEachIndex(Collapsed(input.shape, {axis}), [&](const Dims& fiber) {
      const auto at = [&, origin = input.OffsetOf(fiber)](int64_t i) {
        return x.Load(origin + i * input.strides[axis]);
      };
      const std::span<int64_t> order = List(args, 0);
      SortFirst(order, k, [&](int64_t a, int64_t b) { return direction * Order(at(a), at(b)); });
      Dims from = fiber;
      for (Dims to = fiber; to[axis] < k && !ShouldStop(); ++to[axis]) {
        from[axis] = order[to[axis]];
        CopyElement(input, from, args.outputs[0], to);
        if (indices.view().present()) indices.Set(to, from[axis]);
      }
    });
  });
  return absl::OkStatus();
}

// By their first elements that differ, in row-major order.
int CompareSlices(const View& a, const View& b) {
  return WithWideType(a.dtype, [&]<typename Wide>() {
    const Elements<Wide> left(a);
    const Elements<Wide> right(b);
    int order = 0;
    ForEachIndex(a.shape, [&](const Dims& index) {
      if (order == 0) order = Order(left.Get(index), right.Get(index));
    });
    return order;
  });
}

absl::Status RunUnique(const KernelArgs& args) {
  const int axis = args.problem.params<AxisParams>().axis;
  const auto slice = [&](int64_t i) { return SliceOrElement(args.inputs[0], axis, i); };
  const auto compare = [&](int64_t a, int64_t b) { return CompareSlices(slice(a), slice(b)); };
  const std::span<int64_t> sorted = List(args, 0);
  SortFirst(sorted, std::ssize(sorted), compare);

  // Each group of equals is known by where it starts in `sorted`, which holds its first occurrence.
  std::span<int64_t> groups = List(args, 1);
  size_t count = 0;
  for (int64_t i = 0; i < std::ssize(sorted) && !ShouldStop(); ++i) {
    if (i == 0 || compare(sorted[i - 1], sorted[i]) != 0) groups[count++] = i;
  }
  groups = groups.first(count);
  if (!args.problem.op->Flag("sorted")) {
    SortFirst(groups, std::ssize(groups),
              [&](int64_t a, int64_t b) { return Order(sorted[a], sorted[b]); });
  }

  for (size_t i = 0; i < args.outputs.size(); ++i) {
    View& output = args.outputs[i];
    if (i != 2) output.shape[i == 0 ? std::max(axis, 0) : 0] = std::ssize(groups);
    static_cast<Layout&>(output) = Layout::Dense(output.dtype, output.shape);
  }
  const auto set = [&](size_t output, int64_t index, int64_t value) {
    if (output < args.outputs.size()) args.outputs[output].as<int64_t>()[index] = value;
  };
  for (int64_t group = 0; group < std::ssize(groups) && !ShouldStop(); ++group) {
    const int64_t first = sorted[groups[group]];
    CopyAll(slice(first), SliceOrElement(args.outputs[0], axis, group));
    int64_t end = groups[group];
    for (; end < std::ssize(sorted) && !ShouldStop() && compare(first, sorted[end]) == 0; ++end)
      set(2, sorted[end], group);
    set(1, group, first);
    set(3, group, end - groups[group]);
  }
  return absl::OkStatus();
}

constexpr Algorithm kAlgorithms[] = {
    {.name = kName,
     .operators = {"TopK"},
     .attributes = kAttributes,
     .create = WithScratch<ListBytes<1>, RunTopK>},
    {.name = kName,
     .operators = {"Unique"},
     .attributes = kAttributes,
     .create = WithScratch<ListBytes<2>, RunUnique>},
};

}  // namespace

std::span<const Algorithm> OrderingAlgorithms() { return kAlgorithms; }

}  // namespace tenon::naive
