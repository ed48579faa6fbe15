// A separable filter as two blends for each row: of the source's rows, and then of shifted copies
// of the result, which has the border's pixels at both ends.
#include "core/ops/image/blur.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>
#include <span>

#include "core/base/counted.h"
#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/binomial_rows.h"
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
    return weight == 0
               ? 0
               : static_cast<float>(std::copysign(std::max(std::abs(weight), 0x1p-60), weight));
  });
  return narrow;
}

// Whether it is a short mean whose weights are sixteenths.
bool IsBinomial(std::span<const double> weights) {
  const auto is_whole = [](double weight) {
    return weight >= 0 && std::floor(16 * weight) == 16 * weight;
  };
  return std::ssize(weights) <= kMostBinomialTaps && std::ranges::all_of(weights, is_whole) &&
         std::accumulate(weights.begin(), weights.end(), 0.0) == 1;
}

bool Applies(const Problem& problem) {
  return kBlendDTypes.contains(problem.inputs[0].dtype) &&
         kBlendDTypes.contains(problem.outputs[0].dtype);
}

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
    const DType out = problem.outputs[0].dtype;
    const bool binomial = image.dtype == DType::kU8 && out == DType::kU8 &&
                          width_ * stack_.channels >= kMinBinomialCount &&
                          IsBinomial(params.y_weights) && IsBinomial(params.x_weights);
    down_ = binomial ? BlendToSums() : BlendToFloats(image.dtype);
    across_ = binomial ? BlendFromSums() : BlendFromFloats(out);
    pixel_bytes_ = stack_.channels * (binomial ? 2 : 4);
    for (CountedVector<float>* weights : {&y_weights_, &x_weights_}) {
      for (float& weight : *weights) weight *= binomial ? 16 : 1;
    }
    scratch_ = {};
    margin_ = RoundUp<int64_t>(std::ssize(x_weights_) / 2 * pixel_bytes_, kAlignment);
    row_ = scratch_.Add<std::byte>(width_ * pixel_bytes_ + 2 * margin_);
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
      std::byte* row = row_.In(scratch) + margin_;
      const void** shifts = shifts_.In(scratch);
      for (int64_t tap = 0; tap < taps; ++tap) shifts[tap] = row + (tap - taps / 2) * pixel_bytes_;
      for (int64_t y = band.begin; y < band.end; ++y) {
        BlendDown(band, y, scratch, row);
        for (int64_t distance = 1; distance <= taps / 2; ++distance) {
          FillBorder(row, -distance);
          FillBorder(row, width_ - 1 + distance);
        }
        across_(shifts, x_weights_.data(), taps, count, band.Row(y));
      }
    });
    return absl::OkStatus();
  }

 private:
  void BlendDown(const Band& band, int64_t y, std::byte* scratch, std::byte* row) const {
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
    down_(rows, weights, used, width_ * stack_.channels, row);
  }

  void FillBorder(std::byte* row, int64_t x) const {
    const int64_t source = BorderIndex(x, width_, border_);
    if (source < 0) {
      std::memset(row + x * pixel_bytes_, 0, pixel_bytes_);
    } else {
      std::memcpy(row + x * pixel_bytes_, row + source * pixel_bytes_, pixel_bytes_);
    }
  }

  size_t threads_;
  PlaneStack stack_;
  CountedVector<float> y_weights_;
  CountedVector<float> x_weights_;
  Border border_ = Border::kReflect101;
  int64_t height_ = 0;
  int64_t width_ = 0;
  int64_t pixel_bytes_ = 0;  // Between the two blends.
  int64_t margin_ = 0;       // Bytes on each side of that row.
  BlendRows down_ = nullptr;
  BlendRows across_ = nullptr;
  ScratchLayout scratch_;
  ScratchSlot<std::byte> row_;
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
