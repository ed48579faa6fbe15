// What a value holds at run time: nearly always a tensor, but maybe a sequence, or nothing.
#ifndef TENON_CORE_RUNTIME_DATUM_H_
#define TENON_CORE_RUNTIME_DATUM_H_

#include <memory>
#include <string_view>

#include "core/base/counted.h"
#include "core/tensor/tensor.h"

namespace tenon {

// Never changed once it is shared, so sequences share their tensors freely.
struct Sequence {
  DType dtype = DType::kUndefined;  // May be unknown while it is empty.
  CountedVector<Tensor> elements;
};

using SequencePtr = std::shared_ptr<const Sequence>;

struct Datum {
  bool absent() const { return !view.present() && sequence == nullptr; }
  std::string_view KindName() const {
    return view.present() ? "a tensor" : absent() ? "nothing" : "a sequence";
  }

  View view;  // Borrowed.
  SequencePtr sequence;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_DATUM_H_
