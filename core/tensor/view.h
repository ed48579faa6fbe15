// A tensor that does not own its memory.
#ifndef TENON_CORE_TENSOR_VIEW_H_
#define TENON_CORE_TENSOR_VIEW_H_

#include <cstddef>
#include <cstdint>
#include <vector>

#include "core/tensor/layout.h"

namespace tenon {

struct View : Layout {
  const Layout& layout() const { return *this; }

  template <typename T>
  T* as() const {
    return static_cast<T*>(data);
  }

  // The element at index zero. Null where only the layout is known, and maybe when empty.
  void* data = nullptr;
  // Readable bytes after the highest element, up to kSpareBytes.
  size_t spare_bytes = 0;
};

// Whether the ranges of bytes that they span meet.
bool MayOverlap(const View& a, const View& b);

// Copies in row-major order between layouts of the same dtype and count. Plain and slow, for
// constants and bookkeeping; tensors in a run are copied by algorithms.
void CopyElements(const View& source, const View& destination);

// The elements in row-major order, converted as by Cast.
std::vector<int64_t> ToIntegers(const View& view);
std::vector<double> ToDoubles(const View& view);

// The indices [begin, begin + length) of an axis, and one index with the axis removed.
View SliceOf(const View& view, int axis, int64_t begin, int64_t length);
View PlaneOf(const View& view, int axis, int64_t index);

}  // namespace tenon

#endif  // TENON_CORE_TENSOR_VIEW_H_
