// 3x3 filters, packed for Winograd's products and for the direct sums that stand in for them beside
// an outlier. Output channels come in slabs, each of which has panels for every place or tap.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_FILTERS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_FILTERS_H_

#include <cstdint>

#include "core/kernels/algorithm.h"
#include "core/kernels/simd/product/panels.h"

namespace tenon::simd {

class WinogradFilters : public PackedWeights {
 public:
  static constexpr int64_t kSlab = 64;
  // Keeps rows that are read together out of each other's cache sets.
  static constexpr int64_t kSkew = 16;

  static constexpr int64_t Places(int m) { return int64_t{m + 2} * (m + 2); }

  // For tiles of m = 2 or 4 outputs a side.
  static absl::StatusOr<PackedWeightsPtr> Pack(int m, const Constants& constants,
                                               const AllocatorPtr& allocator);

  int m() const { return m_; }
  int64_t places() const { return Places(m_); }
  int64_t channels() const { return channels_; }

  // A pixel of padding.
  const float* zeros() const { return At(0); }
  // Each input channel's RMS weight, over the largest. All are NaN if any weight is not finite.
  const float* gains() const { return At(padded_channels_); }
  const float* bias() const { return At(2 * padded_channels_); }
  // `slab` is its first output channel. Places and taps are numbered row by row.
  Panels Place(int64_t slab, int64_t place) const {
    return PanelsAt(slab, PlaceOffset(slab, place));
  }
  Panels Tap(int64_t slab, int tap) const { return PanelsAt(slab, TapOffset(slab, tap)); }

 private:
  float* At(int64_t offset) const { return reinterpret_cast<float*>(values_.data()) + offset; }
  Panels PanelsAt(int64_t slab, int64_t offset) const;
  // Of a slab's panels for one place or tap.
  int64_t PanelsSize(int64_t slab) const;
  int64_t PlaceOffset(int64_t slab, int64_t place) const;
  int64_t TapOffset(int64_t slab, int tap) const;
  void PackGains(const View& weights);
  // `taps` is scratch.
  void PackPanel(const View& weights, int64_t slab, int64_t k, int64_t column, Rows taps);
  absl::Status PackPanels(const View& weights);

  const Microkernel* microkernel_ = nullptr;
  int m_ = 0;
  int64_t channels_ = 0;
  int64_t padded_channels_ = 0;
  int64_t padded_columns_ = 0;
  Buffer values_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_FILTERS_H_
