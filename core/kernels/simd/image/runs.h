// A mask as runs of set and of clear pixels, which are joined into regions by union-find. A ring of
// clear pixels lies around the mask, so run 0 is the outside, and clear runs have even numbers.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_RUNS_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_RUNS_H_

#include <cstddef>
#include <cstdint>

#include "core/base/allocator.h"
#include "core/ops/image/image.h"

namespace tenon::simd {

class Runs {
 public:
  static ByteCount WorkspaceBytes(const ImageLayout& image);

  // Each row of the mask is dense. Every run starts as a region of its own.
  Runs(const uint8_t* mask, const ImageLayout& image, std::byte* workspace);

  // An interrupt ends these, and the constructor, with the runs unfit for use.
  void JoinSet(bool at_corners) { Join(1, at_corners ? 1 : 0); }
  void JoinClear() { Join(0, 0); }

  // The runs of a row, from -1 to the height, are those from First(y) to before First(y + 1) - 1.
  int32_t First(int64_t y) const { return firsts_[y + 1]; }
  int32_t Begin(int32_t run) const { return edges_[run]; }
  int32_t End(int32_t run) const { return edges_[run + 1]; }
  // An earlier run of the same region, or else the run itself.
  int32_t& Parent(int32_t run) const { return parents_[run]; }
  // The region's first run.
  int32_t Root(int32_t run) const;

 private:
  void Join(int32_t parity, int32_t reach);

  int64_t height_;
  int32_t* firsts_;
  int32_t* edges_;
  int32_t* parents_;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_RUNS_H_
