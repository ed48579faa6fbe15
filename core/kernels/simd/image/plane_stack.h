// An input and an output of any rank, seen as stacks of planes whose rows are packed pixels. That
// is the same work for NCHW, NHWC and padded rows, and serves Resize and the filters.
#ifndef TENON_CORE_KERNELS_SIMD_IMAGE_PLANE_STACK_H_
#define TENON_CORE_KERNELS_SIMD_IMAGE_PLANE_STACK_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/functional/function_ref.h"
#include "core/kernels/algorithm.h"
#include "core/ops/image/image.h"

namespace tenon::simd {

// A thread's share of one plane.
struct Band {
  const uint8_t* SourceRow(int64_t y) const { return source + y * source_pitch; }
  uint8_t* Row(int64_t y) const { return target + y * pitch; }

  const uint8_t* source;
  uint8_t* target;
  int64_t source_pitch;  // In bytes.
  int64_t pitch;
  int64_t begin;  // Output rows.
  int64_t end;
  int thread;
};

struct PlaneStack {
  static constexpr int kNone = -1;

  // Only the two axes named may differ in length. Whichever of them is packed becomes the columns,
  // unless `ordered`. Empty if neither is.
  static std::optional<PlaneStack> Of(const Layout& in, const Layout& out, int rows, int columns,
                                      bool ordered);
  // Makes Of succeed, for rows < columns.
  static void Arrange(Layout& in, Layout& out, int rows, int columns, bool ordered);

  // `row_cost` is roughly the elements that an output row reads and writes.
  void ForEachBand(const KernelArgs& args, int64_t row_cost,
                   absl::FunctionRef<void(const Band& band)> task) const;

  int rows = kNone;  // Axes. Without rows, each plane has one.
  int columns = kNone;
  int64_t channels = 1;
  Dims planes;  // The shape, with 1 for each axis within a plane.
};

// That of the height, in NHWC or NCHW.
inline int RowAxis(ImageFormat format) { return format == ImageFormat::kNchw ? 2 : 1; }

// The fewest rows that are worth a thread.
int64_t RowGrain(int64_t row_cost);

// Makes an (N, height, width, channels) layout dense, unless each of its rows is already.
void PackRows(Layout& image);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_IMAGE_PLANE_STACK_H_
