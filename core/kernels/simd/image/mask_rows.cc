#include "core/kernels/simd/image/mask_rows.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "core/kernels/simd/common/dispatch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/kernels/simd/image/mask_rows.cc"
#include "hwy/foreach_target.h"  // IWYU pragma: keep

// These must follow foreach_target.h.
#include "core/kernels/simd/common/pixels-inl.h"
#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace tenon::simd::HWY_NAMESPACE {
namespace {

// Calls `convert(from, to)` for each kBytes elements. The last overlap those before them.
template <typename T, typename Convert>
HWY_INLINE void ForEachBlock(const T* row, int64_t count, uint8_t* out, const Convert& convert) {
  if (count < kBytes) {
    T padded[kBytes] = {};
    uint8_t result[kBytes];
    std::memcpy(padded, row, count * sizeof(T));
    convert(padded, result);
    std::memcpy(out, result, count);
    return;
  }
#pragma GCC unroll 2
  for (int64_t i = 0; i < count - kBytes; i += kBytes) convert(row + i, out + i);
  convert(row + count - kBytes, out + count - kBytes);
}

void ThresholdBytes(const ThresholdParams& params, const uint8_t* row, int64_t count,
                    uint8_t* out) {
  const hn::RebindToSigned<Bytes> d;
  const auto limit = hn::Set(
      d, static_cast<int8_t>(static_cast<int>(std::clamp(params.threshold, 0.0F, 255.0F)) - 128));
  const uint8_t low = params.threshold < 0 ? params.above : params.otherwise;
  const auto otherwise = hn::Set(Bytes(), low);
  const auto change = hn::Set(Bytes(), low ^ params.above);
  ForEachBlock(row, count, out, [=](const uint8_t* from, uint8_t* to) HWY_ATTR {
    const auto centred = hn::Xor(hn::BitCast(d, hn::LoadU(Bytes(), from)), hn::Set(d, -128));
    const auto above = hn::BitCast(Bytes(), hn::VecFromMask(d, hn::Gt(centred, limit)));
    hn::StoreU(hn::Xor(otherwise, hn::And(above, change)), Bytes(), to);
  });
}

void ThresholdFloats(const ThresholdParams& params, const float* row, int64_t count, uint8_t* out) {
  const hn::Repartition<float, Bytes> floats;
  const hn::Repartition<int16_t, Bytes> shorts;
  const auto limit = hn::Set(floats, params.threshold);
  const auto otherwise = hn::Set(Bytes(), params.otherwise);
  const auto change = hn::Set(Bytes(), params.otherwise ^ params.above);
  ForEachBlock(row, count, out, [=](const float* from, uint8_t* to) HWY_ATTR {
    const auto quarter = [&](int64_t i) HWY_ATTR {
      const auto is_above = hn::Gt(hn::LoadU(floats, from + i * kBytes / 4), limit);
      return hn::BitCast(hn::Repartition<int32_t, Bytes>(), hn::VecFromMask(floats, is_above));
    };
    const auto above = hn::OrderedDemote2To(hn::RebindToSigned<Bytes>(),
                                            hn::OrderedDemote2To(shorts, quarter(0), quarter(1)),
                                            hn::OrderedDemote2To(shorts, quarter(2), quarter(3)));
    hn::StoreU(hn::Xor(otherwise, hn::And(hn::BitCast(Bytes(), above), change)), Bytes(), to);
  });
}

constexpr int kVectors = 4;  // In a block of an extreme.

// The last block overlaps the one before it. With kTaps, the rows stay in registers.
template <typename T, bool kLargest, int kTaps>
HWY_INLINE void ExtremeOfBlocks(const void* const* rows, int64_t taps, int64_t count, T* out) {
  const hn::ScalableTag<T> d;
  constexpr int64_t kLanes = hn::MaxLanes(d);
  const void* own_rows[kTaps + 1];
  if constexpr (kTaps != 0) {
    std::copy_n(rows, kTaps, own_rows);
    rows = own_rows;
    taps = kTaps;
  }
  const auto row = [&](int64_t tap) { return static_cast<const T*>(rows[tap]); };
  for (int64_t next = 0; next < count; next += kVectors * kLanes) {
    const int64_t i = std::min(next, count - kVectors * kLanes);
    hn::Vec<decltype(d)> best[kVectors];
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) best[v] = hn::LoadU(d, row(0) + i + v * kLanes);
#pragma GCC unroll 2
    for (int64_t tap = 1; tap < taps; ++tap) {
#pragma GCC unroll 4
      for (int v = 0; v < kVectors; ++v) {
        const auto values = hn::LoadU(d, row(tap) + i + v * kLanes);
        best[v] = kLargest ? hn::Max(best[v], values) : hn::Min(best[v], values);
      }
    }
#pragma GCC unroll 4
    for (int v = 0; v < kVectors; ++v) hn::StoreU(best[v], d, out + i + v * kLanes);
  }
}

template <typename T, bool kLargest>
void Extreme(const void* const* rows, int64_t taps, int64_t count, void* out) {
  auto* to = static_cast<T*>(out);
  if (count < kVectors * static_cast<int64_t>(hn::MaxLanes(hn::ScalableTag<T>()))) {
    std::memcpy(to, rows[0], count * sizeof(T));
    for (int64_t tap = 1; tap < taps; ++tap) {
      const auto* row = static_cast<const T*>(rows[tap]);
      for (int64_t i = 0; i < count; ++i)
        to[i] = kLargest ? std::max(to[i], row[i]) : std::min(to[i], row[i]);
    }
    return;
  }
  if (taps == 3) return ExtremeOfBlocks<T, kLargest, 3>(rows, taps, count, to);
  ExtremeOfBlocks<T, kLargest, 0>(rows, taps, count, to);
}

ExtremeRows ChooseExtreme(DType dtype, bool largest) {
  if (dtype == DType::kU8) return largest ? Extreme<uint8_t, true> : Extreme<uint8_t, false>;
  return largest ? Extreme<uint16_t, true> : Extreme<uint16_t, false>;
}

int32_t* FindRuns(const uint8_t* row, int32_t width, int32_t* edges) {
  constexpr int32_t kWord = 64;
  uint64_t before = 0;
  const auto scan = [&](const uint8_t* pixels, int32_t x) HWY_ATTR {
    uint64_t clear = 0;
#pragma GCC unroll 4
    for (int64_t i = 0; i < kWord; i += kBytes) {
      uint64_t bits = 0;
      hn::StoreMaskBits(Bytes(), hn::Eq(hn::LoadU(Bytes(), pixels + i), hn::Zero(Bytes())),
                        reinterpret_cast<uint8_t*>(&bits));
      clear |= bits << i;
    }
    for (uint64_t changes = ~clear ^ (~clear << 1 | before); changes != 0; changes &= changes - 1)
      *edges++ = x + std::countr_zero(changes);
    before = ~clear >> (kWord - 1);
  };
  int32_t x = 0;
  for (; x + kWord <= width; x += kWord) scan(row + x, x);
  uint8_t rest[kWord] = {};
  std::memcpy(rest, row + x, width - x);
  scan(rest, x);
  return edges;
}

void FillLabels(int32_t* labels, int32_t count, int32_t label) {
  const hn::ScalableTag<int32_t> d;
  constexpr int32_t kLanes = hn::MaxLanes(d);
  if (count < kLanes) return hn::StoreN(hn::Set(d, label), d, labels, count);
  for (int32_t i = 0; i < count; i += kLanes)
    hn::StoreU(hn::Set(d, label), d, labels + std::min(i, count - kLanes));
}

}  // namespace
}  // namespace tenon::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tenon::simd {

HWY_EXPORT(ThresholdBytes);
HWY_EXPORT(ThresholdFloats);
HWY_EXPORT(ChooseExtreme);
HWY_EXPORT(FindRuns);
HWY_EXPORT(FillLabels);

const MaskRows& MaskRows::Get() {
  static const MaskRows rows = {TENON_DISPATCH(ThresholdBytes), TENON_DISPATCH(ThresholdFloats),
                                TENON_DISPATCH(ChooseExtreme), TENON_DISPATCH(FindRuns),
                                TENON_DISPATCH(FillLabels)};
  return rows;
}

}  // namespace tenon::simd
#endif
