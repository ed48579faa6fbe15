#include "core/kernels/naive/common/elements.h"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstring>

namespace tenon::naive {
namespace {

std::byte* AddressAt(const View& view, int64_t offset) {
  return view.as<std::byte>() + offset * static_cast<int64_t>(SizeOf(view.dtype));
}

void VisitRange(const Dims& shape, int64_t begin, int64_t end, IndexVisitor visit) {
  Dims index = IndexAt(shape, begin);
  for (int64_t position = begin; position < end && !ShouldStop(); ++position) {
    visit(index);
    NextIndex(shape, index);
  }
}

}  // namespace

bool AreWhole(std::initializer_list<float> factors) {
  return std::ranges::all_of(factors, [](float factor) {
    return std::abs(factor) < 0x1p63F && factor == std::trunc(factor);
  });
}

void ForEachIndex(const Dims& shape, IndexVisitor visit) {
  VisitRange(shape, 0, shape.product(), visit);
}

void ForEachIndex(const Threads& threads, const Dims& shape, IndexVisitor visit) {
  constexpr int64_t kGrain = 64;
  threads.ParallelRanges(shape.product(), kGrain, [&](int64_t begin, int64_t end, int /*thread*/) {
    VisitRange(shape, begin, end, visit);
  });
}

View Reframed(const View& view, const Layout& layout, int64_t offset) {
  return {layout, view.empty() || layout.empty() ? view.data : AddressAt(view, offset)};
}

View Broadcast(const View& view, const Dims& shape) {
  return Reframed(view, view.BroadcastTo(shape));
}

View Fiber(const View& view, const Dims& axes, Dims index) {
  Layout fiber = view;
  for (int axis = 0; axis < view.rank(); ++axis) {
    if (axes.contains(axis)) {
      index[axis] = 0;
    } else {
      fiber.shape[axis] = 1;
    }
  }
  return Reframed(view, fiber, view.OffsetOf(index));
}

Dims Collapsed(Dims shape, const Dims& axes) {
  for (const int64_t axis : axes) shape[axis] = 1;
  return shape;
}

void CopyElement(const View& from, const Dims& from_index, const View& to, const Dims& to_index) {
  if (kPacked.contains(to.dtype)) {
    const size_t width = BitsOf(to.dtype);
    return StorePacked(to.data, to.OffsetOf(to_index), width,
                       LoadPacked(from.data, from.OffsetOf(from_index), width));
  }
  std::memcpy(AddressAt(to, to.OffsetOf(to_index)), AddressAt(from, from.OffsetOf(from_index)),
              SizeOf(to.dtype));
}

void CopyAll(const View& from, const View& to) {
  // Dense ones go in pieces of whole bytes.
  constexpr int64_t kPiece = 1 << 16;
  if (!from.IsDense() || !to.IsDense()) {
    Dims target = Dims::Filled(to.rank(), 0);
    return ForEachIndex(from.shape, [&](const Dims& index) {
      CopyElement(from, index, to, target);
      NextIndex(to.shape, target);
    });
  }
  for (int64_t first = 0; first < from.count(); first += kPiece) {
    const Layout piece = Layout::Dense(from.dtype, {std::min(kPiece, from.count() - first)});
    if (ShouldStop(piece.count())) return;
    const size_t skipped = first * BitsOf(from.dtype) / 8;
    CopyElements({piece, from.as<std::byte>() + skipped}, {piece, to.as<std::byte>() + skipped});
  }
}

void StoreStorageFloat(const View& view, const Dims& index, double value, NarrowRounding rounding) {
  uint8_t bits = StorageFloatBits(view.dtype, value, rounding);
  CopyElement({{view.dtype}, &bits}, {}, view, index);
}

void Fill(const View& view, const View& value) {
  uint64_t zero = 0;
  const Layout scalar = Layout::Dense(view.dtype, {});
  CopyAll({scalar.BroadcastTo(view.shape), value.present() ? value.data : &zero}, view);
}

}  // namespace tenon::naive
