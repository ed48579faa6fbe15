// Dilate and Erode. The columns of a structuring element grow taller toward its middle, so each
// height's extreme is that of the one before and a few more rows. Shifted copies of those are then
// combined across.
#include "core/ops/image/morphology.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/kernels/simd/common/scratch.h"
#include "core/kernels/simd/image/algorithms.h"
#include "core/kernels/simd/image/mask_rows.h"
#include "core/kernels/simd/image/plane_stack.h"

namespace tenon::simd {
namespace {

void Arrange(Problem& problem) {
  const int rows = RowAxis(problem.params<MorphologyParams>().format);
  PlaneStack::Arrange(problem.inputs[0], problem.outputs[0], rows, rows + 1, true);
}

// Offsets from the output's row, both included.
struct Height {
  bool operator==(const Height&) const = default;

  int64_t top = 0;
  int64_t bottom = 0;
};

class MorphologyKernel : public Kernel {
 public:
  explicit MorphologyKernel(const KernelResources& resources)
      : threads_(resources.threads.count()) {}

  absl::StatusOr<ByteCount> Prepare(const Problem& problem) override {
    const auto& params = problem.params<MorphologyParams>();
    const Layout& image = problem.inputs[0];
    const int rows = RowAxis(params.format);
    stack_ = PlaneStack::Of(image, problem.outputs[0], rows, rows + 1, true).value_or(PlaneStack());
    extreme_ = MaskRows::Get().extreme(image.dtype, params.dilates);
    neutral_ = params.dilates ? 0 : 0xff;
    height_ = image.shape[rows];
    count_ = image.shape[rows + 1] * stack_.channels;
    const int64_t pixel_bytes = stack_.channels * static_cast<int64_t>(SizeOf(image.dtype));
    const MorphologyParams::Row& middle = params.element[params.element.size() / 2];
    margin_ = RoundUp<int64_t>(-middle.first_x * pixel_bytes, kAlignment);
    pitch_ = RoundUp<int64_t>(image.shape[rows + 1] * pixel_bytes, kAlignment) + 2 * margin_;
    heights_.clear();
    shifts_.clear();
    for (int64_t distance = -middle.first_x; distance >= 0; --distance) {
      Height height;
      for (const MorphologyParams::Row& row : params.element) {
        if (row.first_x <= -distance)
          height = {std::min(height.top, row.y), std::max(height.bottom, row.y)};
      }
      if (heights_.empty() || height != heights_.back()) heights_.push_back(height);
      const int64_t line = (std::ssize(heights_) - 1) * pitch_ + margin_;
      shifts_.push_back(line - distance * pixel_bytes);
      if (distance > 0 && distance <= middle.last_x)
        shifts_.push_back(line + distance * pixel_bytes);
    }
    taps_ = std::ssize(params.element) + std::ssize(shifts_);
    scratch_ = {};
    lines_ = scratch_.Add<uint8_t>(std::ssize(heights_) * pitch_);
    down_ = scratch_.Add<const void*>(std::ssize(params.element) + 1);
    across_ = scratch_.Add<const void*>(std::ssize(shifts_));
    return scratch_.bytes() * threads_;
  }

  absl::Status Run(const KernelArgs& args) override {
    stack_.ForEachBand(args, count_ * taps_ / 4, [&](const Band& band) {
      std::byte* scratch = args.workspace + band.thread * scratch_.bytes();
      uint8_t* lines = lines_.In(scratch);
      std::memset(lines, neutral_, heights_.size() * pitch_);
      const void** across = across_.In(scratch);
      for (size_t i = 0; i < shifts_.size(); ++i) across[i] = lines + shifts_[i];
      for (int64_t y = band.begin; y < band.end; ++y) {
        CombineDown(band, y, down_.In(scratch), lines + margin_);
        extreme_(across, std::ssize(shifts_), count_, band.Row(y));
      }
    });
    return absl::OkStatus();
  }

 private:
  void CombineDown(const Band& band, int64_t y, const void** rows, uint8_t* line) const {
    Height done = {y, y};
    rows[0] = band.SourceRow(y);
    for (const Height& height : heights_) {
      int64_t taps = 1;
      while (done.top > std::max<int64_t>(y + height.top, 0))
        rows[taps++] = band.SourceRow(--done.top);
      while (done.bottom < std::min(y + height.bottom, height_ - 1))
        rows[taps++] = band.SourceRow(++done.bottom);
      extreme_(rows, taps, count_, line);
      rows[0] = line;
      line += pitch_;
    }
  }

  size_t threads_;
  PlaneStack stack_;
  ExtremeRows extreme_ = nullptr;
  uint8_t neutral_ = 0;  // Each byte of a pixel that never wins.
  int64_t height_ = 0;
  int64_t count_ = 0;  // Elements of a row.
  int64_t taps_ = 0;
  int64_t margin_ = 0;  // Bytes on each side of a line.
  int64_t pitch_ = 0;
  std::vector<Height> heights_;  // A line of the scratch for each.
  std::vector<int64_t> shifts_;  // Where each column of the element reads the lines.
  ScratchLayout scratch_;
  ScratchSlot<uint8_t> lines_;
  ScratchSlot<const void*> down_;
  ScratchSlot<const void*> across_;
};

}  // namespace

constexpr Algorithm kMorphology = {.name = "simd.morphology",
                                   .operators = {"Dilate", "Erode"},
                                   .attributes = kReproducible,
                                   .arrange = Arrange,
                                   .create = Create<MorphologyKernel>};

}  // namespace tenon::simd
