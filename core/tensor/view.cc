#include "core/tensor/view.h"

#include <cstring>

#include "core/tensor/element.h"
#include "core/tensor/packing.h"

namespace tenon {
namespace {

template <typename Wide>
std::vector<Wide> ToVector(const View& view) {
  std::vector<Wide> values;
  if (!view.present() || view.empty()) return values;
  values.reserve(view.count());
  const ElementLoader<Wide> load = LoaderFor<Wide>(view.dtype);
  Dims index = Dims::Filled(view.rank(), 0);
  do {
    values.push_back(load(view.data, view.OffsetOf(index)));
  } while (NextIndex(view.shape, index));
  return values;
}

}  // namespace

bool MayOverlap(const View& a, const View& b) {
  if (!a.present() || !b.present() || a.empty() || b.empty()) return false;
  const auto a_origin = reinterpret_cast<intptr_t>(a.data);
  const auto b_origin = reinterpret_cast<intptr_t>(b.data);
  const Layout::Extent a_extent = a.extent();
  const Layout::Extent b_extent = b.extent();
  return a_origin + a_extent.begin < b_origin + b_extent.end &&
         b_origin + b_extent.begin < a_origin + a_extent.end;
}

void CopyElements(const View& source, const View& destination) {
  if (source.empty()) return;
  const size_t width = BitsOf(source.dtype);
  if (source.IsDense() && destination.IsDense()) {
    const size_t bits = source.count() * width;
    std::memcpy(destination.data, source.data, bits / 8);
    // The rest of a last byte belongs to whatever follows the destination.
    if (bits % 8 != 0) {
      StorePacked(destination.as<uint8_t>() + bits / 8, 0, bits % 8,
                  source.as<uint8_t>()[bits / 8]);
    }
    return;
  }
  const auto size = static_cast<int64_t>(SizeOf(source.dtype));
  Dims from = Dims::Filled(source.rank(), 0);
  Dims to = Dims::Filled(destination.rank(), 0);
  do {
    if (kPacked.contains(source.dtype)) {
      StorePacked(destination.data, destination.OffsetOf(to), width,
                  LoadPacked(source.data, source.OffsetOf(from), width));
    } else {
      std::memcpy(destination.as<std::byte>() + destination.OffsetOf(to) * size,
                  source.as<std::byte>() + source.OffsetOf(from) * size, size);
    }
    NextIndex(destination.shape, to);
  } while (NextIndex(source.shape, from));
}

std::vector<int64_t> ToIntegers(const View& view) { return ToVector<int64_t>(view); }
std::vector<double> ToDoubles(const View& view) { return ToVector<double>(view); }

View SliceOf(const View& view, int axis, int64_t begin, int64_t length) {
  View slice = view;
  slice.shape[axis] = length;
  if (slice.data != nullptr && !slice.empty()) {
    slice.data = view.as<std::byte>() +
                 begin * view.strides[axis] * static_cast<int64_t>(SizeOf(view.dtype));
  }
  return slice;
}

View PlaneOf(const View& view, int axis, int64_t index) {
  View plane = SliceOf(view, axis, index, 1);
  plane.shape.erase(axis);
  plane.strides.erase(axis);
  return plane;
}

}  // namespace tenon
