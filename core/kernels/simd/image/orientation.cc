// Copies that mirror or turn an image, a whole pixel at a time. They are recognised by their
// strides, so this also serves where a flipped or turned view is copied for its next reader.
#include <algorithm>
#include <cstdlib>
#include <optional>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/plane_stack.h"
#include "core/kernels/simd/image/shuffle_rows.h"

namespace tenon::simd {
namespace {

constexpr int64_t kMaxPixelBytes = 16;

struct Reorientation {
  static std::optional<Reorientation> Of(const Problem& problem);

  Alias source;
  int64_t pixel = 1;  // Elements that are contiguous on both sides.
  int columns = -1;   // The axis along which the output's pixels are.
  int rows = -1;      // In a turn, the source's. In a mirror, the next axis, if there is one.
  bool turns = false;
  Dims outer;  // The shape, with 1 for the axes above.
};

std::optional<Reorientation> Reorientation::Of(const Problem& problem) {
  const Layout& out = problem.outputs[0];
  const auto alias = problem.op->def().alias;
  Reorientation plan = {alias(problem, 0).value_or(Alias{problem.inputs[0].layout()})};
  const Layout& in = plan.source.layout;
  plan.outer = out.shape;
  const auto take = [&](const Layout& layout, bool either_way) {
    for (int axis = 0; axis < out.rank(); ++axis) {
      const int64_t stride = either_way ? std::abs(layout.strides[axis]) : layout.strides[axis];
      if (plan.outer[axis] == 1 || stride != plan.pixel) continue;
      plan.outer[axis] = 1;
      return axis;
    }
    return -1;
  };
  while ((plan.columns = take(out, false)) >= 0 && in.strides[plan.columns] == plan.pixel) {
    plan.pixel *= out.shape[plan.columns];
  }
  const int64_t bytes = plan.pixel * static_cast<int64_t>(SizeOf(out.dtype));
  if (plan.columns < 0 || bytes > kMaxPixelBytes) return {};
  if (in.strides[plan.columns] == -plan.pixel) {
    for (int axis = 0; axis < out.rank(); ++axis) {
      if (plan.outer[axis] > 1) plan.rows = axis;
    }
    if (plan.rows >= 0) plan.outer[plan.rows] = 1;
    return plan;
  }
  plan.turns = true;
  plan.rows = take(in, true);
  if (plan.rows < 0) return {};
  // A plain transposition of single elements is the general copy's work.
  const bool reversed = in.strides[plan.rows] < 0 || in.strides[plan.columns] < 0;
  return reversed || plan.pixel > 1 ? std::optional(plan) : std::nullopt;
}

class OrientationKernel : public Kernel {
 public:
  explicit OrientationKernel(const KernelResources& /*resources*/) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const std::optional<Reorientation> plan = Reorientation::Of(problem);
    if (!plan) return InternalError("simd.orientation cannot write ", problem.outputs[0]);
    plan_ = *plan;
    element_ = static_cast<int64_t>(SizeOf(problem.outputs[0].dtype));
    size_ = plan_.pixel * element_;
    width_ = problem.outputs[0].shape[plan_.columns];
    if (plan_.turns) {
      transpose_ = TransposeFor(size_);
    } else if (size_ <= 4) {
      shuffle_ =
          PixelShuffle::Of(static_cast<int>(size_), static_cast<int>(size_), {0, 1, 2, 3}, true);
    }
    return 0;
  }

  absl::Status Run(const KernelArgs& args) override {
    const Layout& in = plan_.source.layout;
    const View& out = args.outputs[0];
    const uint8_t* source = args.inputs[0].as<uint8_t>() + plan_.source.offset * element_;
    const int64_t height = plan_.rows < 0 ? 1 : out.shape[plan_.rows];
    const auto copy = [&](int64_t begin, int64_t end, int /*thread*/) {
      Dims index = IndexAt(plan_.outer, begin / height);
      for (int64_t top = begin - begin % height; top < end; top += height) {
        const uint8_t* from = source + in.OffsetOf(index) * element_;
        uint8_t* to = out.as<uint8_t>() + out.OffsetOf(index) * element_;
        const int64_t first = std::max<int64_t>(begin - top, 0);
        const int64_t last = std::min(end - top, height);
        if (plan_.turns) {
          Turn(from, out, to, first, last);
        } else {
          Mirror(from, out, to, first, last);
        }
        NextIndex(plan_.outer, index);
      }
    };
    const int64_t grain = RoundUp<int64_t>(RowGrain(width_ * size_), plan_.turns ? 64 : 1);
    args.threads.ParallelRanges(plan_.outer.product() * height, grain, copy);
    return absl::OkStatus();
  }

 private:
  void Mirror(const uint8_t* from, const Layout& out, uint8_t* to, int64_t begin,
              int64_t end) const {
    const int64_t from_pitch =
        plan_.rows < 0 ? 0 : plan_.source.layout.strides[plan_.rows] * element_;
    const int64_t to_pitch = plan_.rows < 0 ? 0 : out.strides[plan_.rows] * element_;
    from -= (width_ - 1) * size_;
    const PixelRows rows = {from + begin * from_pitch,
                            from_pitch,
                            to + begin * to_pitch,
                            to_pitch,
                            end - begin,
                            width_};
    size_ <= 4 ? shuffle_.Run(rows) : MirrorWidePixels(rows, size_);
  }

  // Output rows are taken in the order in which their pixels lie in the source.
  void Turn(const uint8_t* from, const Layout& out, uint8_t* to, int64_t begin, int64_t end) const {
    const Dims& strides = plan_.source.layout.strides;
    const bool upwards = strides[plan_.rows] < 0;
    const int64_t first = upwards ? end - 1 : begin;
    const int64_t pitch = out.strides[plan_.rows] * element_;
    transpose_({{from + first * strides[plan_.rows] * element_, strides[plan_.columns] * element_,
                 to + first * pitch, upwards ? -pitch : pitch, end - begin, width_},
                size_});
  }

  Reorientation plan_;
  int64_t element_ = 0;
  int64_t size_ = 0;  // Of a pixel, in bytes.
  int64_t width_ = 0;
  TransposePixels transpose_ = nullptr;
  PixelShuffle shuffle_;
};

bool Applies(const Problem& problem) { return Reorientation::Of(problem).has_value(); }

}  // namespace

constexpr Algorithm kOrientation = {.name = "simd.orientation",
                                    .operators = {"Flip", "QuarterTurn", "Identity"},
                                    .attributes = kReproducible | kUsableDependOnShape,
                                    .applies = Applies,
                                    .create = Create<OrientationKernel>};

}  // namespace tenon::simd
