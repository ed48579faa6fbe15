// Vector loops that sum or compare along an axis. Sums are kept in f64, so that they neither drift
// on a long axis nor cancel under a large mean. Their order depends on the axis's length alone.
#ifndef TENON_CORE_KERNELS_SIMD_REDUCE_REDUCE_ROWS_H_
#define TENON_CORE_KERNELS_SIMD_REDUCE_REDUCE_ROWS_H_

#include <cstdint>

namespace tenon::simd {

struct Reducer {
  static constexpr int64_t kMaxColumns = 256;

  double (*row)(const float* values, int64_t count);
  // One result for each of up to kMaxColumns adjacent columns, whose rows are `stride` apart.
  // `results` must have room for kMaxColumns.
  void (*columns)(const float* values, int64_t rows, int64_t stride, int64_t count,
                  double* results);
};

struct Moments {
  double mean = 0;
  double inverse_deviation = 0;
};

struct Range {
  float low = 0;
  float high = 0;
};

struct ReduceRows {
  Reducer sum;
  Reducer min;
  Reducer max;
  Range (*range_with_zero)(const float* values, int64_t count);  // Both are NaN if a value is.
  void (*softmax)(const float* input, float* output, int64_t count);
  void (*log_softmax)(const float* input, float* output, int64_t count);
  // The bias may be null.
  Moments (*normalize)(const float* input, const float* scale, const float* bias, float epsilon,
                       float* output, int64_t count);
};

// For the best instruction set that is allowed.
const ReduceRows& BestReduceRows();

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_REDUCE_REDUCE_ROWS_H_
