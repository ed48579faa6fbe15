// Dilate and Erode. The columns of a structuring element grow taller toward its middle, so each
// height's extreme is that of the one before and a few more rows. Shifted copies of those are then
// combined across. Neighbouring outputs share most of a large rectangle, so it is taken in groups
// of rows and of columns, and its cost grows with the square root of its side.
#include "core/ops/image/morphology.h"

#include <algorithm>
#include <cmath>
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

// Both rows are included.
struct Height {
  bool operator==(const Height&) const = default;

  int64_t top = 0;
  int64_t bottom = 0;
};

// A line that holds the extreme of some rows of the image.
struct Extreme {
  Height rows;
  const void* line;
};

// How many of the pixels along a side of the element to take at once.
int64_t GroupOf(int64_t side) {
  constexpr int64_t kShortest = 8;  // Below it, one more pass costs more than it saves.
  return side < kShortest ? 1 : static_cast<int64_t>(std::sqrt(side + 1));
}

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
    group_rows_ = GroupOf(heights_[0].bottom - heights_[0].top + 1);
    GroupColumns(middle, pixel_bytes);
    taps_ = std::ssize(params.element) + std::ssize(shifts_);
    scratch_ = {};
    lines_ = scratch_.Add<uint8_t>((std::ssize(heights_) + 1) * pitch_);
    shared_ = scratch_.Add<uint8_t>(pitch_);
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
      for (int64_t y = band.begin; y < band.end; y += group_rows_)
        WriteRows(band, y, std::min(y + group_rows_, band.end) - 1, scratch);
    });
    return absl::OkStatus();
  }

 private:
  // Where nearly every column has the shortest height, as in a rectangle or a cross, they are read
  // from one more line, whose pixels each stand for a group of columns.
  void GroupColumns(const MorphologyParams::Row& middle, int64_t pixel_bytes) {
    const auto is_shortest = [&](int64_t shift) { return shift < pitch_; };
    const int64_t width = middle.last_x - middle.first_x + 1;
    const int64_t group = GroupOf(width);
    group_columns_ = 0;
    if (group == 1 || std::ranges::count_if(shifts_, is_shortest) < width - 1) return;
    std::erase_if(shifts_, is_shortest);
    for (int64_t x = 0; x < width; x += group)
      shifts_.push_back(std::ssize(heights_) * pitch_ + std::min(x, width - group) * pixel_bytes);
    for (int64_t x = 0; x < group; ++x)
      shifts_.push_back(margin_ + (middle.first_x + x) * pixel_bytes);
    group_columns_ = group;
    grouped_count_ = count_ + (width - group) * stack_.channels;
  }

  // The extreme of `part` and of the image's other rows up to `wanted`, in `line`.
  Extreme Extend(const Band& band, Extreme part, Height wanted, uint8_t* line,
                 std::byte* scratch) const {
    const void** rows = down_.In(scratch);
    int64_t taps = 0;
    rows[taps++] = part.line;
    Height done = part.rows;
    while (done.top > std::max<int64_t>(wanted.top, 0)) rows[taps++] = band.SourceRow(--done.top);
    while (done.bottom < std::min(wanted.bottom, height_ - 1))
      rows[taps++] = band.SourceRow(++done.bottom);
    extreme_(rows, taps, count_, line);
    return {done, line};
  }

  void WriteRows(const Band& band, int64_t first, int64_t last, std::byte* scratch) const {
    Extreme shared = {{first, first}, band.SourceRow(first)};
    if (last > first) {
      const Height of_all = {last + heights_[0].top, first + heights_[0].bottom};
      shared = Extend(band, shared, of_all, shared_.In(scratch), scratch);
    }
    const void** across = across_.In(scratch);
    const int64_t columns = std::ssize(shifts_) - group_columns_;
    for (int64_t y = first; y <= last; ++y) {
      Extreme part = shared;
      uint8_t* line = lines_.In(scratch);
      for (const Height& height : heights_) {
        part = Extend(band, part, {y + height.top, y + height.bottom}, line + margin_, scratch);
        line += pitch_;
      }
      if (group_columns_ > 0) extreme_(across + columns, group_columns_, grouped_count_, line);
      extreme_(across, columns, count_, band.Row(y));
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
  int64_t group_rows_ = 1;
  int64_t group_columns_ = 0;    // 0 if they are not grouped.
  int64_t grouped_count_ = 0;    // Elements of the line of groups.
  std::vector<Height> heights_;  // As offsets from the output's row.
  // Where the output reads the lines, and then where the line of groups does.
  std::vector<int64_t> shifts_;
  ScratchLayout scratch_;
  ScratchSlot<uint8_t> lines_;  // One for each height, and then the line of groups.
  ScratchSlot<uint8_t> shared_;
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
