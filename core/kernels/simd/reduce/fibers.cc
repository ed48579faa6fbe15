#include "core/kernels/simd/reduce/fibers.h"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "core/base/arithmetic.h"
#include "core/kernels/simd/reduce/fiber_tile.h"

namespace tenon::simd {
namespace {

// Folding the lanes of a shorter run costs more than transposing it.
constexpr int64_t kShortRun = 16;
constexpr int64_t kLongestRow = 1024;
constexpr int64_t kMostSegments = 16;

void Append(Fibers::Axes& axes, const Fibers::Axis& inner) {
  bool merges = !axes.empty();
  for (int i = 0; merges && i < kFiberOperands; ++i)
    merges = axes.back().strides[i] == inner.strides[i] * inner.length;
  if (merges) {
    axes.back() = {axes.back().length * inner.length, inner.strides};
  } else {
    axes.push_back(inner);
  }
}

// Brings the innermost axis that is long enough to the end, if there is one.
void PreferLongAxis(Fibers::Axes& axes, int64_t enough) {
  const auto found = std::find_if(axes.rbegin(), axes.rend(),
                                  [&](const Fibers::Axis& axis) { return axis.length >= enough; });
  if (found != axes.rend()) std::rotate(axes.rbegin(), found, found + 1);
}

int64_t CountOf(const Fibers::Axes& axes) {
  int64_t count = 1;
  for (const Fibers::Axis& axis : axes) count *= axis.length;
  return count;
}

}  // namespace

Fibers::Fibers(const FiberSpec& spec, int threads) : lanes(spec.lanes) {
  for (int i = 0; i < kFiberOperands; ++i) dtypes[i] = spec.operands[i].dtype;
  FindAxes(spec);
  const auto size = static_cast<int64_t>(SizeOf(lanes));
  const bool one_column = (along ? spanned : kept).back().length == 1;
  const auto has_gaps = [&](FiberOperand operand) {
    return !one_column && steps()[operand] != size;
  };
  staged[kX] = dtypes[kX] != lanes || has_gaps(kX);
  staged[kY] = spec.writes_tiles && has_gaps(kY);
  for (const FiberOperand weights : {kScale, kBias})
    staged[weights] = has_gaps(weights) && steps()[weights] != 0;
  CutIntoBlocks(spec, threads);
  LayOutScratch();
}

void Fibers::FindAxes(const FiberSpec& spec) {
  const Layout& x = spec.operands[kX];
  const auto axis_of = [&](int64_t index) {
    Axis axis{x.shape[index]};
    for (int i = 0; i < kFiberOperands; ++i) {
      const Layout& operand = spec.operands[i];
      const int64_t own = index - (x.rank() - operand.rank());
      if (own >= 0 && operand.shape[own] != 1)
        axis.strides[i] = operand.strides[own] * static_cast<int64_t>(SizeOf(operand.dtype));
    }
    return axis;
  };
  // Axis 0 has no say in the direction, or a sample's sums would change with the batch.
  if (x.rank() > 0 && x.shape[0] != 1 && !spec.axes.contains(0)) kept.push_back(axis_of(0));
  int64_t closest_kept = INT64_MAX;
  const Dims order = x.StrideOrder();
  for (const int64_t index : order) {
    if (index == 0 || x.shape[index] == 1 || spec.axes.contains(index)) continue;
    Append(kept, axis_of(index));
    closest_kept = std::abs(kept.back().strides[kX]);
  }
  for (const int64_t index : spec.in_order ? AllAxes(x.rank()) : order) {
    if (x.shape[index] != 1 && spec.axes.contains(index)) Append(spanned, axis_of(index));
  }
  if (kept.empty()) kept.emplace_back();
  if (spanned.empty()) spanned.emplace_back();
  length = CountOf(spanned);

  if (!spec.in_order) PreferLongAxis(spanned, kShortRun);
  along = !spec.across && spec.group == 1 && spanned.back().length >= kShortRun &&
          std::abs(spanned.back().strides[kX]) <= closest_kept;
  // A tiny block would cost more to set up than to compute.
  if (spec.group == 1) PreferLongAxis(kept, CeilDiv<int64_t>(128, std::max<int64_t>(length, 1)));
}

void Fibers::CutIntoBlocks(const FiberSpec& spec, int threads) {
  const int64_t positions = std::max<int64_t>(length, 1);
  const int64_t least_segment = along ? 32 * kLongestRow : kLongestRow;
  segments = spec.in_order ? 1 : std::clamp<int64_t>(positions / least_segment, 1, kMostSegments);
  segment = RoundUp(CeilDiv(positions, segments), least_segment / 32);
  segments = CeilDiv(positions, segment);

  const bool copies = staged[kX] || staged[kY];
  const int64_t run = std::max<int64_t>(spanned.back().length, 1);
  int64_t unit = 1;
  if (along) {
    piece = std::min(run, kLongestRow);
    // A transposing copy wants several rows. Otherwise input and output should both stay cached.
    width = copies ? kTileElements / piece : std::max<int64_t>(kTileElements / 2 / positions, 1);
  } else {
    // Long rows suit the prefetcher, but a block of one tile stays cached between its passes.
    const bool streams = !copies && positions > 32;
    width = streams ? kLongestRow : std::clamp<int64_t>(kTileElements / 2 / positions, 256, 512);
    unit = std::lcm(spec.group, kListPitch);
    if (unit > width) unit = spec.group;
  }
  const int64_t line = kept.back().length;
  const int64_t lines = CountOf(kept) / line;
  int64_t cuts = CeilDiv(line, std::max(width / unit, int64_t{1}) * unit);
  shares_segments = segments > 1 && lines * cuts < threads && line * length >= 1 << 16;
  if (!shares_segments && line * length >= 2 * kTileElements)
    cuts = std::max(cuts, CeilDiv<int64_t>(threads, lines));
  width = std::min(RoundUp(CeilDiv(line, cuts), unit), line);
  blocks = lines * CeilDiv(line, width);
  if (!along) piece = std::min(run, kTileElements / width);
}

void Fibers::LayOutScratch() {
  ScratchLayout layout;
  const int64_t tile_bytes = width * piece * static_cast<int64_t>(SizeOf(lanes));
  for (int i = 0; i < kFiberOperands; ++i)
    buffers[i] = layout.Add<std::byte>(staged[i] ? tile_bytes : 0);
  spare = layout.Add<std::byte>(tile_bytes);
  lists = layout.Add<double>(kMostLists * PitchOf(width));
  partials = layout.Add<double>(2 * PitchOf(width) * (shares_segments ? segments - 1 : 1));
  scratch_bytes = layout.bytes();
}

int64_t Fibers::Advance(const Axes& axes, int64_t position, Offsets& offsets) {
  int64_t innermost = 0;
  for (size_t axis = axes.size(); axis-- > 0 && position != 0;) {
    const int64_t index = axis == 0 ? position : position % axes[axis].length;
    if (axis != 0) position /= axes[axis].length;
    if (axis + 1 == axes.size()) innermost = index;
    for (int i = 0; i < kFiberOperands; ++i) offsets[i] += index * axes[axis].strides[i];
  }
  return innermost;
}

}  // namespace tenon::simd
