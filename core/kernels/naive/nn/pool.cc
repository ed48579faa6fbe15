#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include "core/kernels/naive/common/elements.h"
#include "core/kernels/naive/common/families.h"
#include "core/kernels/naive/common/taps.h"
#include "core/ops/nn/pool.h"

namespace tenon::naive {
namespace {

int64_t PlaneOffset(const View& x, const Dims& index) {
  return index[0] * x.strides[0] + index[1] * x.strides[1];
}

// Strides that turn an index of the input into the number that Indices holds for it.
Layout Numbering(const PoolParams& params, const Dims& shape) {
  Dims order = {0, 1};
  for (int axis = 2; axis < shape.size(); ++axis) {
    order.insert(params.column_major_indices ? 2 : axis, axis);
  }
  return Layout::InOrder(DType::kI64, shape, order);
}

// A window that holds only padding gives the dtype's lowest value, at index -1. The first NaN wins.
absl::Status RunMaxPool(const KernelArgs& args) {
  const auto& params = args.problem.params<PoolParams>();
  const Reals x(args.inputs[0]);
  const Reals y(args.outputs[0]);
  const Integers indices(OptionalOutput(args, 1));
  const View numbering = {Numbering(params, x.view().shape)};
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    double largest = -std::numeric_limits<double>::infinity();
    int64_t number = -1;
    ForEachTap(params.window, index, [&](const Dims& /*tap*/, const Dims& source) {
      const double value = x.Load(PlaneOffset(x.view(), index) + x.view().OffsetOf(source));
      if (number >= 0 && (value <= largest || std::isnan(largest))) return;
      largest = value;
      number = PlaneOffset(numbering, index) + numbering.OffsetOf(source);
    });
    y.Set(index, largest);
    if (indices.view().present()) indices.Set(index, number);
  });
  return absl::OkStatus();
}

// The taps on the input or its padding, but not those that ceil_mode takes past that.
double TapsWithPadding(const Window& window, const Dims& index) {
  double count = 1;
  for (int axis = 0; axis < window.rank(); ++axis) {
    const int64_t end = window.input[axis] + window.pads_end[axis];
    count *= static_cast<double>(TapsBefore(window, axis, index[2 + axis], end));
  }
  return count;
}

// A window that holds only padding gives 0.
absl::Status RunAveragePool(const KernelArgs& args) {
  const auto& params = args.problem.params<PoolParams>();
  const Reals x(args.inputs[0]);
  const Reals y(args.outputs[0]);
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    double sum = 0;
    double count = 0;
    ForEachTap(params.window, index, [&](const Dims& /*tap*/, const Dims& source) {
      sum += x.Load(PlaneOffset(x.view(), index) + x.view().OffsetOf(source));
      ++count;
    });
    if (params.count_include_pad) count = TapsWithPadding(params.window, index);
    y.Set(index, count > 0 ? sum / count : 0);
  });
  return absl::OkStatus();
}

// The powers are of fractions of the largest finite magnitude, so that none overflows.
absl::Status RunLpPool(const KernelArgs& args) {
  const auto& params = args.problem.params<PoolParams>();
  const Reals x(args.inputs[0]);
  const Reals y(args.outputs[0]);
  const auto p = static_cast<double>(params.p);
  ForEachIndex(args.threads, y.view().shape, [&](const Dims& index) {
    const auto magnitude = [&](const Dims& source) {
      return std::abs(x.Load(PlaneOffset(x.view(), index) + x.view().OffsetOf(source)));
    };
    double largest = std::numeric_limits<double>::min();
    ForEachTap(params.window, index, [&](const Dims& /*tap*/, const Dims& source) {
      if (std::isfinite(magnitude(source))) largest = std::max(largest, magnitude(source));
    });
    double sum = 0;
    ForEachTap(params.window, index, [&](const Dims& /*tap*/, const Dims& source) {
      sum += std::pow(magnitude(source) / largest, p);
    });
    y.Set(index, largest * std::pow(sum, 1 / p));
  });
  return absl::OkStatus();
}

constexpr Algorithm kPoolAlgorithms[] = {
    {.name = kName,
     .operators = {"LpPool", "GlobalLpPool"},
     .attributes = kAttributes,
     .run = RunLpPool},
    {.name = kName,
     .operators = {"MaxPool", "GlobalMaxPool"},
     .attributes = kAttributes,
     .run = RunMaxPool},
    {.name = kName,
     .operators = {"AveragePool", "GlobalAveragePool"},
     .attributes = kAttributes,
     .run = RunAveragePool},
};

}  // namespace

std::span<const Algorithm> PoolAlgorithms() { return kPoolAlgorithms; }

}  // namespace tenon::naive
