// How naive kernels reach elements: by index, through any strides, and in a type wide enough for
// every dtype of its kind, so that a kernel is compiled three times at most.
#ifndef TENON_CORE_KERNELS_NAIVE_COMMON_ELEMENTS_H_
#define TENON_CORE_KERNELS_NAIVE_COMMON_ELEMENTS_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "absl/functional/function_ref.h"
#include "core/base/thread_pool.h"
#include "core/kernels/algorithm.h"
#include "core/kernels/naive/common/stopping.h"
#include "core/tensor/element.h"
#include "core/tensor/packing.h"
#include "core/tensor/storage_float.h"
#include "core/tensor/view.h"

namespace tenon::naive {

// Wide is double, int64_t or uint64_t. Values are converted as by Cast.
template <typename Wide>
class Elements {
 public:
  explicit Elements(const View& view)
      : view_(view), load_(LoaderFor<Wide>(view.dtype)), store_(StorerFor<Wide>(view.dtype)) {}

  const View& view() const { return view_; }

  Wide Get(const Dims& index) const { return Load(view_.OffsetOf(index)); }
  void Set(const Dims& index, Wide value) const { Store(view_.OffsetOf(index), value); }
  // For an optional input.
  Wide GetOr(const Dims& index, Wide absent) const { return view_.present() ? Get(index) : absent; }

  Wide Load(int64_t offset) const { return load_(view_.data, offset); }
  void Store(int64_t offset, Wide value) const { store_(view_.data, offset, value); }

  // What a value would be after a Store and a Load.
  Wide Representable(Wide value) const {
    alignas(uint64_t) std::byte element[sizeof(uint64_t)];
    store_(element, 0, value);
    return load_(element, 0);
  }

 private:
  View view_;
  ElementLoader<Wide> load_;
  ElementStorer<Wide> store_;
};

using Reals = Elements<double>;
using Integers = Elements<int64_t>;

// Calls `body`, a `[&]<typename Wide>()`, with the wide type that holds all of the dtype's values.
template <typename Body>
auto WithWideType(DType dtype, const Body& body) {
  if (kAllFloats.contains(dtype)) return body.template operator()<double>();
  if ((kSignedIntegers | kSignedPacked).contains(dtype)) return body.template operator()<int64_t>();
  return body.template operator()<uint64_t>();
}

// The type to add and multiply in. Integers go unsigned, where wrapping is defined.
template <typename Wide>
using Wrapping = std::conditional_t<std::is_integral_v<Wide>, uint64_t, Wide>;

// Whether integer data can be scaled by these attributes without leaving the integers.
bool AreWhole(std::initializer_list<float> factors);
// A whole factor, for wrapping arithmetic.
inline uint64_t WholeFactor(float factor) { return ConvertElement<int64_t>(factor); }

using IndexVisitor = absl::FunctionRef<void(const Dims& index)>;

// In row-major order. An empty shape has no index, and a scalar has one. Both end early once
// ShouldStop().
void ForEachIndex(const Dims& shape, IndexVisitor visit);
// In any order, and from several threads at once.
void ForEachIndex(const Threads& threads, const Dims& shape, IndexVisitor visit);

// Those that may write to it at once: packed elements share bytes.
inline Threads WritersOf(const View& output, const Threads& threads) {
  return kPacked.contains(output.dtype) ? Threads() : threads;
}

// `offset` is in elements from the view's origin.
View Reframed(const View& view, const Layout& layout, int64_t offset = 0);
View Broadcast(const View& view, const Dims& shape);

// The elements that agree with `index` on all axes but `axes`. The others have length 1.
View Fiber(const View& view, const Dims& axes, Dims index);
// The shape with those axes at length 1: an index for each fiber.
Dims Collapsed(Dims shape, const Dims& axes);

// Copies the bits of one element between views of the same dtype.
void CopyElement(const View& from, const Dims& from_index, const View& to, const Dims& to_index);
// Copies in row-major order between views of the same dtype and count.
void CopyAll(const View& from, const View& to);
// For an output of kStorageFloats whose operator says how to round.
void StoreStorageFloat(const View& view, const Dims& index, double value, NarrowRounding rounding);
// Sets every element to the single one of `value`, or to zero if that is absent.
void Fill(const View& view, const View& value);

// An absent view if the output was not asked for.
inline View OptionalOutput(const KernelArgs& args, size_t output) {
  return output < args.outputs.size() ? args.outputs[output] : View();
}

}  // namespace tenon::naive

#endif  // TENON_CORE_KERNELS_NAIVE_COMMON_ELEMENTS_H_
