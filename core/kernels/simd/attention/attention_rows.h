// Attention for one panel of queries, which lie across the lanes. Keys pass by in blocks, under a
// running maximum and sum, so only one block of scores exists at a time.
#ifndef TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_ROWS_H_

#include <cstdint>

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
  int64_t queries = 0;  // Up to a panel's width.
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
  float scale = 1;
  float softcap = 0;
  int64_t first_sees = INT64_MAX / 2;  // How many keys query 0 sees. Each next one sees one more.
  int64_t first_key = INT64_MIN / 2;   // The first that query 0 sees, which moves on likewise.
  // As in the Attention operator: a hidden key adds nothing whatever it holds.
  bool hides_fully = false;
  bool zero_if_hidden = false;
  float* scratch = nullptr;  // A panel's width times key_size + value_size + kKeyBlock.

  static constexpr int64_t kKeyBlock = 96;
};

int64_t AttentionPanelWidth();
void Attend(const AttentionPanel& panel);

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_ROWS_H_
