// Resize along one or two axes, with a kernel for picking pixels and one for filtering them.
#include "core/ops/image/resize.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "core/base/counted.h"
#include "core/kernels/simd/common/finite_rows.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/halve_rows.h"
#include "core/kernels/simd/image/pick_rows.h"
#include "core/kernels/simd/image/plane_stack.h"
#include "core/kernels/simd/image/resampler.h"
#include "core/tensor/element.h"

namespace tenon::simd {
namespace {

// With neighbours standing in, where fewer than two change.
Dims ResizedAxes(const Problem& problem) {
  const auto& params = problem.params<ResizeParams>();
  const int rank = problem.outputs[0].rank();
  Dims axes;
  for (int axis = 0; axis < rank; ++axis) {
    if (!params.axes[axis].IsUnchanged()) axes.push_back(axis);
  }
  if (axes.empty() && rank > 0) axes.push_back(rank - 1);
  if (axes.size() == 1) {
    const int64_t next = axes[0] + 1 < rank ? axes[0] + 1 : axes[0] - 1;
    axes.insert(next < axes[0] ? 0 : 1, next);
  }
  return axes;
}

bool IsPlanar(const Problem& problem) {
  const Dims axes = ResizedAxes(problem);
  if (axes.size() != 2) return false;
  const Layout& in = problem.inputs[0];
  const Layout& out = problem.outputs[0];
  for (const int64_t axis : axes) {
    if (axis == PlaneStack::kNone) continue;
    const AxisFilter& filter = problem.params<ResizeParams>().axes[axis];
    if (std::max(filter.length, filter.source_length) > kMaxTableLength) return false;
    if (filter.Extrapolates(0) || filter.Extrapolates(filter.length - 1)) return false;
  }
  // No row can be longer than a sample, which also keeps the batch size out of the answer.
  const int first = axes.contains(0) ? 0 : 1;
  return std::max(in.shape.slice(first).product(), out.shape.slice(first).product()) < kMaxSample;
}

bool Picks(const Problem& problem) {
  return problem.params<ResizeParams>().kind == FilterKind::kNearest && IsPlanar(problem);
}

bool Filters(const Problem& problem) {
  // f32 is too coarse to round 16-bit codes twice and stay within one.
  if (problem.params<ResizeParams>().round_passes && SizeOf(problem.outputs[0].dtype) != 1)
    return false;
  return problem.params<ResizeParams>().kind != FilterKind::kNearest &&
         kBlendDTypes.contains(problem.outputs[0].dtype) && IsPlanar(problem);
}

void Arrange(Problem& problem) {
  Layout& in = problem.inputs[0];
  Layout& out = problem.outputs[0];
  // A batch that is not outermost may be part of each row, which could then outgrow 32 bits.
  if (std::max(in.count(), out.count()) >= kMaxSample && in.StrideOrder()[0] != 0) {
    in = Layout::Dense(in.dtype, in.shape);
    out = Layout::Dense(out.dtype, out.shape);
  }
  const Dims axes = ResizedAxes(problem);
  PlaneStack::Arrange(in, out, static_cast<int>(axes[0]), static_cast<int>(axes[1]),
                      problem.params<ResizeParams>().round_passes);
}

struct Geometry {
  static Geometry Of(const Problem& problem) {
    const auto& params = problem.params<ResizeParams>();
    const Dims axes = ResizedAxes(problem);
    const PlaneStack stack =
        PlaneStack::Of(problem.inputs[0], problem.outputs[0], static_cast<int>(axes[0]),
                       static_cast<int>(axes[1]), params.round_passes)
            .value_or(PlaneStack());
    return {stack,
            stack.rows == PlaneStack::kNone ? AxisFilter::Unchanged(1) : params.axes[stack.rows],
            params.axes[stack.columns]};
  }

  PlaneStack stack;
  AxisFilter y;
  AxisFilter x;
};

CountedVector<int32_t> NearestPixels(const AxisFilter& filter) {
  CountedVector<int32_t> pixels(filter.length);
  for (int64_t i = 0; i < filter.length; ++i)
    pixels[i] = static_cast<int32_t>(filter.NearestPixel(i));
  return pixels;
}

class PickKernel : public Kernel {
 public:
  explicit PickKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto [stack, y, x] = Geometry::Of(problem);
    stack_ = stack;
    rows_ = NearestPixels(y);
    picker_ =
        ColumnPicker::Of(NearestPixels(x), x.source_length,
                         stack.channels * static_cast<int64_t>(SizeOf(problem.outputs[0].dtype)));
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    stack_.ForEachBand(args, picker_.bytes, [&](const Band& band) {
      for (int64_t y = band.begin; y < band.end; ++y) {
        if (y > band.begin && rows_[y] == rows_[y - 1]) {
          std::memcpy(band.Row(y), band.Row(y - 1), picker_.bytes);
        } else {
          picker_.pick(picker_, band.SourceRow(rows_[y]), band.Row(y));
        }
      }
    });
    return absl::OkStatus();
  }

 private:
  PlaneStack stack_;
  CountedVector<int32_t> rows_;
  ColumnPicker picker_;
};

bool Halves(const FilterTable& table) {
  int32_t first = -2;
  return std::ranges::all_of(table.entries, [&](const FilterTable::Entry& entry) {
    return entry.first == (first += 2) && entry.count == 2 && table.weights[entry.weights] == 0.5F;
  });
}

FilterTable TableOf(const AxisFilter& filter, const ResizeParams& params) {
  FilterTable table = FilterTable::Of(filter);
  if (table.IsCopy()) return table;
  for (float& weight : table.weights) weight = static_cast<float>(weight * params.tie_breaker);
  return table;
}

Resampler::Order OrderOf(const ResizeParams& params) {
  using enum Resampler::Order;
  if (!params.round_passes) return kCheapest;
  return params.rows_first ? kRowsFirstRounded : kColumnsFirstRounded;
}

class FilterKernel : public Kernel {
 public:
  explicit FilterKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto [stack, y, x] = Geometry::Of(problem);
    const DType dtype = problem.outputs[0].dtype;
    const bool rounds = problem.params<ResizeParams>().round_passes;
    FilterTable rows = TableOf(y, problem.params<ResizeParams>());
    const FilterTable columns = TableOf(x, problem.params<ResizeParams>());
    const bool halves = dtype == DType::kU8 && !rounds && x.length >= kMinHalvedWidth &&
                        Halves(rows) && Halves(columns);
    stack_ = stack;
    width_ = x.length;
    row_cost_ = (x.source_length * rows.most_taps + x.length * columns.most_taps) * stack.channels;
    halve_ = halves ? HalveRowsFor(stack.channels) : nullptr;
    are_finite_ = FiniteTestFor(dtype);
    if (are_finite_ != nullptr) {
      rows_ = rows;
      columns_ = columns;
    }
    scratch_ = {};
    resampler_ = {
        std::move(rows), columns, stack.channels, dtype, OrderOf(problem.params<ResizeParams>()),
        scratch_};
    return scratch_.bytes() * threads_;
  }

  absl::Status Run(const KernelArgs& args) override {
    stack_.ForEachBand(args, row_cost_, [&](const Band& band) {
      std::byte* scratch = args.workspace + band.thread * scratch_.bytes();
      const auto source = [&](int64_t y) { return band.SourceRow(y); };
      resampler_.Start(scratch);
      for (int64_t y = band.begin; y < band.end; ++y) {
        if (halve_ != nullptr) {
          halve_(source(2 * y), source(2 * y + 1), width_, band.Row(y));
        } else {
          resampler_.WriteRow(source, y, scratch, band.Row(y));
        }
        if (are_finite_ != nullptr && !are_finite_(band.Row(y), width_ * stack_.channels))
          RedoNaNs(band, y, args.outputs[0].dtype);
      }
    });
    return absl::OkStatus();
  }

 private:
  // Without the taps of weight 0, with which the vectors are filled up.
  void RedoNaNs(const Band& band, int64_t y, DType dtype) const {
    const ElementLoader<double> load = LoaderFor<double>(dtype);
    const ElementStorer<double> store = StorerFor<double>(dtype);
    const int64_t channels = stack_.channels;
    for (int64_t i = 0; i < width_ * channels; ++i) {
      if (!std::isnan(load(band.Row(y), i))) continue;
      const auto blend_row = [&](int64_t row) {
        return columns_.Blend(i / channels, [&](int64_t column) {
          return load(band.SourceRow(row), column * channels + i % channels);
        });
      };
      store(band.Row(y), i, rows_.Blend(y, blend_row));
    }
  }

  size_t threads_;
  PlaneStack stack_;
  int64_t width_ = 0;
  int64_t row_cost_ = 0;
  HalveRows halve_ = nullptr;
  ScratchLayout scratch_;
  Resampler resampler_;
  // These three are for floats alone.
  FiniteTest are_finite_ = nullptr;
  FilterTable rows_;
  FilterTable columns_;
};

}  // namespace

constexpr Algorithm kResizeNearest = {.name = "simd.resize_nearest",
                                      .operators = {"Resize"},
                                      .attributes = kReproducible | kUsableDependOnShape,
                                      .applies = Picks,
                                      .arrange = Arrange,
                                      .create = Create<PickKernel>};
constexpr Algorithm kResize = {.name = "simd.resize",
                               .operators = {"Resize"},
                               .attributes = kReproducible | kUsableDependOnShape,
                               .applies = Filters,
                               .arrange = Arrange,
                               .create = Create<FilterKernel>};

}  // namespace tenon::simd
