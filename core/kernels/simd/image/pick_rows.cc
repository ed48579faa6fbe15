#include "core/kernels/simd/image/pick_rows.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <utility>

#include "core/kernels/simd/common/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/pick_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/pixels-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

template <int kWindows>
void Shuffle(const ColumnPicker& picker, const uint8_t* in, uint8_t* out) {
  const hn::Full128<uint8_t> d;
  const int64_t windows = kWindows != 0 ? kWindows : picker.windows;
  const int64_t last = picker.bytes - ColumnPicker::kChunk;
  const int32_t* offsets = picker.offsets.data();
  const ColumnPicker::Mask* masks = picker.masks.data();
  const auto chunk = [&]() HWY_ATTR {
    auto bytes = hn::Zero(d);
#pragma GCC unroll 4
    for (int64_t i = 0; i < windows; ++i) {
      bytes =
          hn::Or(bytes, PickBytes(hn::LoadU(d, in + *offsets++), hn::LoadU(d, masks++->data())));
    }
    return bytes;
  };
#pragma GCC unroll 2
  for (int64_t at = 0; at < last; at += ColumnPicker::kChunk) hn::StoreU(chunk(), d, out + at);
  hn::StoreU(chunk(), d, out + last);
}

template <int kSize>
void CopyRuns(const ColumnPicker& picker, const uint8_t* in, uint8_t* out) {
  const int64_t size = kSize != 0 ? kSize : picker.run_bytes;
  const int64_t width = std::ssize(picker.offsets);
  const int32_t* offsets = picker.offsets.data();
  int64_t x = 0;
  if constexpr (kSize % 3 == 0 && kSize != 0) {
    // One wider move is cheaper. Offsets only rise or only fall, so any without room are at an end.
    constexpr int kWide = kSize / 3 * 4;
    const auto has_room = [&](int64_t i) { return offsets[i] + kWide <= picker.source_bytes; };
    for (; x < width && !has_room(x); ++x) std::memcpy(out + x * kSize, in + offsets[x], kSize);
    int64_t wide_end = width - 1;
    while (wide_end > x && !has_room(wide_end - 1)) --wide_end;
#pragma GCC unroll 4
    for (; x < wide_end; ++x) std::memcpy(out + x * kSize, in + offsets[x], kWide);
  }
#pragma GCC unroll 4
  for (; x < width; ++x) std::memcpy(out + x * size, in + offsets[x], size);
}

void ChoosePick(ColumnPicker* picker) {
  constexpr std::array kShuffles = {Shuffle<0>, Shuffle<1>, Shuffle<2>, Shuffle<3>, Shuffle<4>};
  const int64_t size = picker->run_bytes;
  picker->pick = CopyRuns<0>;
  if (size == 1) picker->pick = CopyRuns<1>;
  if (size == 2) picker->pick = CopyRuns<2>;
  if (size == 3) picker->pick = CopyRuns<3>;
  if (size == 4) picker->pick = CopyRuns<4>;
  if (size == 6) picker->pick = CopyRuns<6>;
  if (size == 8) picker->pick = CopyRuns<8>;
  if (size == 12) picker->pick = CopyRuns<12>;
  if (size == 16) picker->pick = CopyRuns<16>;
  if (size == 24) picker->pick = CopyRuns<24>;
  if (picker->windows != 0) picker->pick = kShuffles[picker->windows <= 4 ? picker->windows : 0];
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

namespace {

HWY_EXPORT(ChoosePick);

constexpr int kChunk = ColumnPicker::kChunk;

// Where in the source each byte of a chunk is, until a window takes it.
using WantedBytes = std::array<int64_t, kChunk>;
constexpr int64_t kTaken = std::numeric_limits<int64_t>::max();

// Gives the offset of the window that holds the lowest wanted byte, and the mask that shuffles it.
int32_t TakeWindow(WantedBytes& wanted, int64_t source_bytes, ColumnPicker::Mask& mask) {
  const int64_t offset = std::min(std::ranges::min(wanted), source_bytes - kChunk);
  for (int i = 0; i < kChunk; ++i) {
    const bool inside = wanted[i] < offset + kChunk;
    mask[i] = inside ? static_cast<uint8_t>(wanted[i] - offset) : 0x80;
    if (inside) wanted[i] = kTaken;
  }
  return static_cast<int32_t>(offset);
}

// Fills the tables with `picker.windows` for each chunk. False if that is too few.
bool PlanWindows(const CountedVector<int32_t>& starts, ColumnPicker& picker) {
  picker.offsets.clear();
  picker.masks.clear();
  for (int64_t next = 0; next < picker.bytes; next += kChunk) {
    const int64_t start = std::min(next, picker.bytes - kChunk);
    WantedBytes wanted{};
    for (int i = 0; i < kChunk; ++i) {
      const auto [x, byte] = std::div(start + i, picker.run_bytes);
      wanted[i] = starts[x] + byte;
    }
    for (int64_t window = 0; window < picker.windows; ++window) {
      picker.offsets.push_back(
          TakeWindow(wanted, picker.source_bytes, picker.masks.emplace_back()));
    }
    if (std::ranges::min(wanted) != kTaken) return false;
  }
  return true;
}

}  // namespace

ColumnPicker ColumnPicker::Of(const CountedVector<int32_t>& columns, int64_t source_width,
                              int64_t pixel_bytes, int64_t run) {
  ColumnPicker picker = {.run_bytes = run * pixel_bytes,
                         .source_bytes = source_width * pixel_bytes,
                         .bytes = std::ssize(columns) * run * pixel_bytes};
  CountedVector<int32_t> starts = columns;
  for (int32_t& start : starts) start *= static_cast<int32_t>(pixel_bytes);
  // A window costs about as much as copying a run and a third.
  const int64_t most =
      std::min(picker.bytes, picker.source_bytes) < kChunk ? 0 : 12 / picker.run_bytes;
  picker.windows = 1;
  while (picker.windows <= most && !PlanWindows(starts, picker)) ++picker.windows;
  if (picker.windows > most) {
    picker.windows = 0;
    picker.offsets = std::move(starts);
  }
  TENON_DISPATCH(ChoosePick)(&picker);
  return picker;
}

}  // namespace tenon::simd
#endif
