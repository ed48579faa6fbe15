// One number for each axis: a shape, strides, an index or a list of axes.
//
// Planning copies these by the thousand, so they are a plain array. Appending past the capacity is
// safe: the excess is dropped, and what remains has a rank that CheckShape refuses.
#ifndef TENON_CORE_TENSOR_DIMS_H_
#define TENON_CORE_TENSOR_DIMS_H_

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>

#include "core/base/status.h"

namespace tenon {

inline constexpr int kMaxRank = 8;

class Dims {
 public:
  using value_type = int64_t;
  using iterator = int64_t*;
  using const_iterator = const int64_t*;

  Dims() = default;
  Dims(std::initializer_list<int64_t> values) : Dims(std::span(values.begin(), values.size())) {}
  explicit Dims(std::span<const int64_t> values) { append(values); }

  static Dims Filled(int size, int64_t value) {
    Dims dims;
    dims.size_ = std::clamp(size, 0, kCapacity);
    dims.values_.fill(value);
    return dims;
  }

  int size() const { return size_; }
  bool empty() const { return size_ == 0; }
  int64_t& operator[](int64_t axis) { return values_[axis]; }
  int64_t operator[](int64_t axis) const { return values_[axis]; }
  int64_t& back() { return values_[size_ - 1]; }
  int64_t back() const { return values_[size_ - 1]; }
  int64_t* begin() { return values_.data(); }
  int64_t* end() { return begin() + size_; }
  const int64_t* begin() const { return values_.data(); }
  const int64_t* end() const { return begin() + size_; }
  bool contains(int64_t value) const { return std::find(begin(), end(), value) != end(); }

  void push_back(int64_t value) {
    if (size_ < kCapacity) values_[size_++] = value;
  }
  void append(std::span<const int64_t> values) {
    for (const int64_t value : values) push_back(value);
  }
  void insert(int axis, int64_t value);
  void erase(int axis);

  // Axes [first, last), or from `first` to the end.
  Dims slice(int first, int last) const { return Dims(std::span(begin() + first, begin() + last)); }
  Dims slice(int first) const { return slice(first, size_); }

  // Saturates, unless a factor is 0. The product of nothing is 1.
  int64_t product() const;

  bool operator==(const Dims& other) const {
    return std::equal(begin(), end(), other.begin(), other.end());
  }

  // Such as "[1, 3, 224, 224]".
  std::string ToString() const;

  template <typename Sink>
  friend void AbslStringify(Sink& sink, const Dims& dims) {
    sink.Append(dims.ToString());
  }

 private:
  static constexpr int kCapacity = kMaxRank + 1;

  std::array<int64_t, kCapacity> values_{};
  int size_ = 0;
};

// Sums and small multiples of any tensor's sizes stay far from overflow. Where addresses have 32
// bits, a tensor's bytes must fit a size_t too.
inline constexpr int64_t kMaxElements = int64_t{1} << (sizeof(size_t) == 8 ? 44 : 27);
inline constexpr const char* kMaxElementsText = sizeof(size_t) == 8 ? "2^44" : "2^27";

// Refuses a negative dimension, a rank above kMaxRank, and more than kMaxElements (dimensions of 0
// counting as 1).
absl::Status CheckShape(const Dims& shape);

// NumPy's rule.
absl::StatusOr<Dims> BroadcastShapes(const Dims& a, const Dims& b);
bool BroadcastsTo(const Dims& from, const Dims& to);

// Steps an index through a shape in row-major order; false after the last, with the index back at
// zero. For a shape that is not empty: `do { ... } while (NextIndex(shape, index));`.
inline bool NextIndex(const Dims& shape, Dims& index) {
  for (int axis = shape.size() - 1; axis >= 0; --axis) {
    if (++index[axis] < shape[axis]) return true;
    index[axis] = 0;
  }
  return false;
}

// The index of the element at a row-major position.
Dims IndexAt(const Dims& shape, int64_t position);

// 0, 1, ..., rank - 1.
Dims AllAxes(int rank);

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_DIMS_H_
