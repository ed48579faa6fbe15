// 3x3 filters, packed for Winograd's products and for the direct sums that stand in for them beside
// an outlier. Output channels come in slabs. Places and taps are numbered row by row.
#ifndef TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_FILTERS_H_
#define TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_FILTERS_H_

#include <cstdint>

#include "core/base/counted.h"
#include "core/kernels/algorithm.h"
#include "core/kernels/simd/conv/winograd_rows.h"
#include "core/kernels/simd/product/panels.h"

namespace tenon::simd {

class WinogradFilters : public PackedWeights {
 public:
  static constexpr int64_t kMaxSlab = 64;
  // Keeps rows that are read together out of each other's cache sets.
  static constexpr int64_t kSkew = 16;

  // The output channels that a task takes: a slab, or some of its panels.
  struct Strip {
    int64_t channel() const { return slab + begin; }

    int64_t slab;  // Its first output channel.
    int64_t begin;
    int64_t columns;
  };

  static constexpr int64_t Places(int m) { return int64_t{m + 2} * (m + 2); }

  // For tiles of m = 2 or 4 outputs a side. The filters are transformed now.
  static absl::StatusOr<PackedWeightsPtr> PackTransformed(int m, const Constants& constants,
                                                          const AllocatorPtr& allocator);
  // For m = 4, with the same bits. Each run transforms the filters again, in registers. That pays
  // where tiles are so few that fetching four times the weights would take longer.
  static absl::StatusOr<PackedWeightsPtr> PackLazy(const Constants& constants,
                                                   const AllocatorPtr& allocator);

  int m() const { return m_; }
  int64_t places() const { return Places(m_); }
  int64_t channels() const { return channels_; }
  int64_t slab_width() const { return slab_width_; }
  int64_t panel_width() const { return microkernel_.panel_width; }

  // A pixel of padding.
  const float* zeros() const { return head_.data(); }
  // Each input channel's RMS weight, over the largest. All are NaN if any weight is not finite.
  const float* gains() const { return zeros() + padded_channels_; }
  const float* bias() const { return gains() + padded_channels_; }

  // A block is best a multiple of this.
  virtual int64_t TilesAtOnce() const = 0;
  // How `Multiply` wants a block of so many tiles.
  virtual TileLayout LayoutFor(int64_t tiles) const = 0;
  // `sums` has a row for each place, and that has kMaxSlab floats for each tile.
  virtual void Multiply(const Strip& strip, const float* inputs, const TileLayout& layout,
                        int64_t tiles, Rows sums) const = 0;
  // It may lie in `scratch`, which has TapScratchFloats().
  virtual Panels Tap(int64_t slab, int tap, float* scratch) const = 0;
  virtual int64_t TapScratchFloats() const { return 0; }

 protected:
  WinogradFilters(int m, int64_t slab_width, const Constants& constants);

  // Of the slab's weights for one place or tap, in no memory yet.
  Panels LayoutOf(int64_t slab) const;
  int64_t lanes() const { return microkernel_.lanes; }
  int64_t padded_columns() const { return padded_columns_; }

 private:
  void MeasureGains(const View& weights);

  const Microkernel& microkernel_;
  int m_;
  int64_t slab_width_;
  int64_t channels_;
  int64_t padded_channels_;
  int64_t padded_columns_;
  CountedVector<float> head_;  // The zeros, the gains and the bias.
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_CONV_WINOGRAD_FILTERS_H_
