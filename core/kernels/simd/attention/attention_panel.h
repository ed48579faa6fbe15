// Some queries with their keys and values.
//
// Keys pass by in blocks, which start at multiples of kKeyBlock. Each block gets a peak, a total
// and sums of its own, and those are merged in order. Hidden keys add exact zeros. So a query's
// bits depend neither on the other queries, nor on padding after its keys, nor on which thread or
// which of the two kernels takes a block.
#ifndef TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_PANEL_H_
#define TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_PANEL_H_

#include <algorithm>
#include <cstdint>
#include <limits>

namespace tenon::simd {

template <typename T>
struct Strided {
  T& operator()(int64_t row, int64_t column) const {
    return data[row * row_stride + column * column_stride];
  }

  T* data = nullptr;
  int64_t row_stride = 0;
  int64_t column_stride = 0;
};

struct AttentionPanel {
  static constexpr int64_t kKeyBlock = 96;
  static constexpr float kHidden = -std::numeric_limits<float>::infinity();

  // The keys that a query sees are from the first of these to the second.
  int64_t BeginOf(int64_t query) const { return std::max<int64_t>(first_key + query * step, 0); }
  int64_t EndOf(int64_t query) const { return std::min(first_sees + query * step, keys); }
  float SinkOf(int64_t query) const { return sinks.data != nullptr ? sinks(query, 0) : kHidden; }

  int64_t queries = 0;
  int64_t keys = 0;
  int64_t key_size = 0;
  int64_t value_size = 0;
  // Each has a row for each query or key.
  Strided<const float> q;
  Strided<const float> k;
  Strided<const float> v;
  Strided<float> result;
  // At most one of these two, with a row for each query.
  Strided<const float> added;
  Strided<const uint8_t> visible;
  Strided<const float> sinks;  // One more score for each query, whose value is zero. May be null.
  float scale = 1;
  float softcap = 0;
  int64_t first_sees = INT64_MAX / 2;  // How many keys query 0 sees.
  int64_t first_key = INT64_MIN / 2;   // The first that it sees.
  // How far those move on for each query: 1 for the tokens of a head, and 0 for the heads of a
  // token.
  int64_t step = 1;
  // As in the Attention operator: a hidden key adds nothing whatever it holds.
  bool hides_fully = false;
  bool zero_if_hidden = false;
  float* scratch = nullptr;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_PANEL_H_
