// A separable filter as two blends for each row: of the source's rows, and then of shifted copies of the
// result, which has the border's pixels at both ends.
#include "core/ops/image/blur.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/base/counted.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/blend_rows.h"
#include "core/kernels/simd/image/border.h"
#include "core/kernels/simd/image/plane_stack.h"

namespace tenon::simd {
namespace {

// The pixel that stands at a position on or beyond an axis, or -1 for a constant border's.
int64_t BorderIndex(int64_t position, int64_t length, Border border) {
  if (position >= 0 && position < length) return position;
  return border == Border::kConstant ? -1 : Fold(position, length, border);
}

// A weight that underflowed to 0 would turn an infinity into NaN.
CountedVector<float> Narrowed(std::span<const double> weights) {
  CountedVector<float> narrow(weights.size());
  std::ranges::transform(weights, narrow.begin(), [](double weight) {
    return weight == 0 ? 0 : static_cast<float>(std::copysign(std::max(std::abs(weight), 0x1p-60), weight));
  });
  return narrow;
}

bool Applies(const Problem& problem) { return kBlendDTypes.contains(problem.inputs[0].dtype) && kBlendDTypes.contains(problem.outputs[0].dtype); }

void Arrange(Problem& problem) {
  const int rows = RowAxis(problem.params<BlurParams>().format);
  PlaneStack::Arrange(problem.inputs[0], problem.outputs[0], rows, rows + 1, false);
}

class BlurKernel : public Kernel {
 public:
  explicit BlurKernel(const KernelResources& resources) : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<BlurParams>();
    const Layout& image = problem.inputs[0];
    const int rows = RowAxis(params.format);
    stack_ =
        PlaneStack::Of(image, problem.outputs[0], rows, rows + 1, false).value_or(PlaneStack());
    y_weights_ = Narrowed(params.y_weights);
    x_weights_ = Narrowed(params.x_weights);
    if (stack_.rows != rows) std::swap(y_weights_, x_weights_);
    border_ = params.border;
    height_ = image.shape[stack_.rows];
    width_ = image.shape[stack_.columns];
    to_floats_ = BlendToFloats(image.dtype);
    from_floats_ = BlendFromFloats(problem.outputs[0].dtype);
    scratch_ = {};
    margin_ =
        RoundUp<int64_t>(std::ssize(x_weights_) / 2 * stack_.channels, kAlignment / sizeof(float));
    row_ = scratch_.Add<float>(width_ * stack_.channels + 2 * margin_);
    rows_ = scratch_.Add<const void*>(std::ssize(y_weights_));
    weights_ = scratch_.Add<float>(std::ssize(y_weights_));
    shifts_ = scratch_.Add<const void*>(std::ssize(x_weights_));
    return scratch_.bytes() * threads_;
  }

  absl::Status Run(const KernelArgs& args) override {
    const int64_t count = width_ * stack_.channels;
    const int64_t taps = std::ssize(x_weights_);
    stack_.ForEachBand(args, count * (taps + std::ssize(y_weights_)), [&](const Band& band) {
      std::byte* scratch = args.workspace + band.thread * scratch_.bytes();
      float* row = row_.In(scratch) + margin_;
      const void** shifts = shifts_.In(scratch);
      for (int64_t tap = 0; tap < taps; ++tap)
        shifts[tap] = row + (tap - taps / 2) * stack_.channels;
      for (int64_t y = band.begin; y < band.end; ++y) {
        BlendDown(band, y, scratch, row);
        for (int64_t distance = 1; distance <= taps / 2; ++distance) {
          FillBorder(row, -distance);
          FillBorder(row, width_ - 1 + distance);
        }
        from_floats_(shifts, x_weights_.data(), taps, count, band.Row(y));
      }
    });
    return absl::OkStatus();
  }

 private:
  void BlendDown(const Band& band, int64_t y, std::byte* scratch, float* row) const {
    const void** rows = rows_.In(scratch);
    float* weights = weights_.In(scratch);
    int64_t used = 0;
    int64_t position = y - std::ssize(y_weights_) / 2;
    for (const float weight : y_weights_) {
      const int64_t source = BorderIndex(position++, height_, border_);
      if (source < 0) continue;
      rows[used] = band.SourceRow(source);
      weights[used++] = weight;
    }
    to_floats_(rows, weights, used, width_ * stack_.channels, row);
  }

  void FillBorder(float* row, int64_t x) const {
    const int64_t source = BorderIndex(x, width_, border_);
    const int64_t channels = stack_.channels;
    for (int64_t c = 0; c < channels; ++c) {
      row[x * channels + c] = source < 0 ? 0 : row[source * channels + c];
    }
  }

  size_t threads_;
  PlaneStack stack_;
  CountedVector<float> y_weights_;
  CountedVector<float> x_weights_;
  Border border_ = Border::kReflect101;
  int64_t height_ = 0;
  int64_t width_ = 0;
  int64_t margin_ = 0;  // Floats on each side of the row.
  BlendRows to_floats_ = nullptr;
  BlendRows from_floats_ = nullptr;
  ScratchLayout scratch_;
  ScratchSlot<float> row_;
  ScratchSlot<const void*> rows_;
  ScratchSlot<float> weights_;
  ScratchSlot<const void*> shifts_;
};

}  // namespace

constexpr Algorithm kGaussianBlur = {.name = "simd.gaussian_blur",
                                     .operators = {"GaussianBlur"},
                                     .attributes = kReproducible,
                                     .applies = Applies,
                                     .arrange = Arrange,
                                     .create = Create<BlurKernel>};

constexpr Algorithm kSeparableFilter = {.name = "simd.separable_filter",
                                     .operators = {"SeparableFilter"},
                                     .attributes = kReproducible,
                                     .applies = Applies,
                                     .arrange = Arrange,
                                     .create = Create<BlurKernel>};

}  // namespace tenon::simd
