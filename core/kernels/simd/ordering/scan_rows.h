// The two searches that take most of the time of TopK and NonMaxSuppression.
#ifndef TENON_CORE_KERNELS_SIMD_ORDERING_SCAN_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_ORDERING_SCAN_ROWS_H_

#include <cstdint>

namespace tenon::simd {

// The first of values[begin, end) that is above the limit, or if not `above` below it, or else
// `end`. A NaN on either side counts as beyond.
int64_t FindBeyond(const float* values, int64_t begin, int64_t end, float limit, bool above);

struct Box {
  double low[2];
  double high[2];
  double area;
};

// Boxes, with each member in an array of its own.
struct BoxList {
  static constexpr int64_t kMembers = 5;
  static constexpr int64_t kPadding = 8;  // The capacity is a multiple of it.

  void Append(const Box& box) {
    const double members[kMembers] = {box.low[0], box.low[1], box.high[0], box.high[1], box.area};
    // A box is repeated to fill its vector, so that no lane needs a mask.
    const int64_t end = count % kPadding == 0 ? count + kPadding : count + 1;
    for (int64_t member = 0; member < kMembers; ++member) {
      for (int64_t i = count; i < end; ++i) data[member * capacity + i] = members[member];
    }
    ++count;
  }

  double* data;
  int64_t capacity;
  int64_t count = 0;
};

// Whether the box's intersection over union with any in the list, rounded to f32, is above a limit.
bool OverlapsAny(const Box& box, const BoxList& list, float limit);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ORDERING_SCAN_ROWS_H_
