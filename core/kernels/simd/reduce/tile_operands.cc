// Gives a tile of an operand where it lies, or else copies it through the thread's scratch.
#include <cstdint>
#include <cstring>

#include "core/kernels/simd/movement/plane_copy.h"
#include "core/kernels/simd/reduce/fiber_block.h"
#include "core/tensor/dispatch.h"

namespace tenon::simd {
namespace {

// The step counts bytes. The compiler vectorises the loop of fixed length, whose sources
// can alias nothing.
template <typename From, typename To>
void WidenRow(const std::byte* from, int64_t step, To* __restrict to, int64_t count) {
  constexpr int64_t kChunk = 16;
  int64_t i = 0;
  for (; step == sizeof(From) && i + kChunk <= count; i += kChunk) {
    From chunk[kChunk];
    std::memcpy(chunk, from + i * step, sizeof(chunk));
    for (int64_t j = 0; j < kChunk; ++j) to[i + j] = static_cast<To>(chunk[j]);
  }
  for (; i < count; ++i) to[i] = static_cast<To>(*reinterpret_cast<const From*>(from + i * step));
}

template <DTypeSet kSources, typename To>
void Widen(DType dtype, const std::byte* from, int64_t stride, int64_t step, const FiberTile& to) {
  DispatchDType<kSources>(dtype == DType::kBool ? DType::kU8 : dtype, [&]<typename From>() {
    for (int64_t row = 0; row < to.rows; ++row)
      WidenRow<From>(from + row * stride, step, to.Row<To>(row), to.columns);
    return absl::OkStatus();
  }).IgnoreError();
}

}  // namespace

std::byte* TileOperands::Address(FiberOperand operand) const {
  return static_cast<std::byte*>(addresses_[operand]) + offsets_[operand];
}

FiberTile TileOperands::InBuffer(ScratchSlot<std::byte> buffer) const {
  FiberTile tile = extent_;
  tile.data = buffer.In(scratch_);
  tile.stride = tile.columns;
  return tile;
}

FiberTile TileOperands::Locate(FiberOperand operand) const {
  if (plan_.staged[operand]) return InBuffer(plan_.buffers[operand]);
  FiberTile tile = extent_;
  if (plan_.dtypes[operand] == DType::kUndefined) return tile;
  const int64_t stride = plan_.row_strides()[operand];
  tile.data = Address(operand);
  tile.stride = plan_.lanes == DType::kF32 || plan_.lanes == DType::kI32 ? stride / 4 : stride / 8;
  tile.repeats = plan_.steps()[operand] == 0;
  return tile;
}

void TileOperands::Stage(FiberOperand operand) const {
  using enum DType;
  const FiberTile to = InBuffer(plan_.buffers[operand]);
  const int64_t stride = plan_.row_strides()[operand];
  const int64_t step = plan_.steps()[operand];
  const DType dtype = plan_.dtypes[operand];
  if (dtype == plan_.lanes) {
    const auto size = static_cast<int64_t>(SizeOf(dtype));
    CopyPlane(Address(operand), static_cast<std::byte*>(to.data),
              {to.rows, stride, to.stride * size}, {to.columns, step, size}, size);
  } else if (plan_.lanes == kI32) {
    Widen<DTypeSet{kU8, kI8, kU16, kI16}, int32_t>(dtype, Address(operand), stride, step, to);
  } else if (plan_.lanes == kI64) {
    Widen<DTypeSet{kU32, kI32}, int64_t>(dtype, Address(operand), stride, step, to);
  } else {
    Widen<DTypeSet{kU32, kI32, kI64}, double>(dtype, Address(operand), stride, step, to);
  }
}

void TileOperands::Flush() const {
  const auto size = static_cast<int64_t>(SizeOf(plan_.lanes));
  CopyPlane(plan_.buffers[kY].In(scratch_), Address(kY), {extent_.columns, size, plan_.steps()[kY]},
            {extent_.rows, extent_.columns * size, plan_.row_strides()[kY]}, size);
}

FiberTile TileOperands::Read(FiberOperand operand) {
  if (plan_.staged[operand] && (held_ >> operand) % 2 == 0) Stage(operand);
  held_ |= 1U << operand;
  return Locate(operand);
}

FiberTile TileOperands::Draft() {
  drafted_ = true;
  held_ |= 1U << kY;
  return Locate(kY);
}

FiberTile TileOperands::Output() {
  finished_ = true;
  return Draft();
}

}  // namespace tenon::simd
