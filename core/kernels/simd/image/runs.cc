#include "core/kernels/simd/image/runs.h"

#include <algorithm>
#include <numeric>

#include "core/base/interrupt.h"
#include "core/kernels/simd/image/mask_rows.h"

namespace tenon::simd {
namespace {

int64_t MostEdges(const ImageLayout& image) { return image.height * (image.width + 3) + 4; }

}  // namespace

ByteCount Runs::WorkspaceBytes(const ImageLayout& image) {
  return (image.height + 3 + 2 * MostEdges(image)) * sizeof(int32_t);
}

Runs::Runs(const uint8_t* mask, const ImageLayout& image, std::byte* workspace)
    : height_(image.height),
      firsts_(reinterpret_cast<int32_t*>(workspace)),
      edges_(firsts_ + image.height + 3),
      parents_(edges_ + MostEdges(image)) {
  const auto width = static_cast<int32_t>(image.width);
  const MaskRows& kernels = MaskRows::Get();
  InterruptPoller poller;
  int32_t* next = edges_;
  firsts_[0] = 0;
  for (int64_t y = -1; y <= height_ && !poller.Interrupted(width / 16 + 1); ++y) {
    *next++ = -1;
    if (y >= 0 && y < height_ && width > 0)
      next = kernels.find_runs(mask + y * image.row_stride, width, next);
    *next++ = width + 1;
    firsts_[y + 2] = static_cast<int32_t>(next - edges_);
    std::iota(parents_ + First(y), parents_ + First(y + 1), First(y));
  }
}

int32_t Runs::Root(int32_t run) const {
  while (parents_[run] != run) run = parents_[run] = parents_[parents_[run]];
  return run;
}

void Runs::Join(int32_t parity, int32_t reach) {
  if (Interrupted()) return;
  InterruptPoller poller;
  for (int64_t y = 0; y <= height_ && !poller.Interrupted(First(y + 1) - First(y)); ++y) {
    int32_t above = First(y - 1) + parity;
    int32_t here = First(y) + parity;
    const int32_t above_end = First(y) - 1;
    const int32_t here_end = First(y + 1) - 1;
    while (above < above_end && here < here_end) {
      if (Begin(above) < End(here) + reach && Begin(here) < End(above) + reach) {
        const auto [earlier, later] = std::minmax({Root(above), Root(here)});
        parents_[later] = earlier;
      }
      (End(above) < End(here) ? above : here) += 2;
    }
  }
}

}  // namespace tenon::simd
