#include "core/kernels/simd/ordering/keys.h"

#include <bit>
#include <cmath>
#include <type_traits>

#include "core/base/interrupt.h"
#include "core/kernels/simd/ordering/scan_rows.h"
#include "core/tensor/dispatch.h"

namespace tenon::simd {
namespace {

template <typename T>
uint64_t KeyOf(T value) {
  if constexpr (kIsSmallFloat<T>) {
    constexpr int kInfinity = std::is_same_v<T, Float16> ? 0x7C00 : 0x7F80;
    const auto bits = std::bit_cast<uint16_t>(value);
    const int magnitude = bits & 0x7FFF;
    if (magnitude > kInfinity) return 0xFFFF;
    return 0x8000 + (bits == magnitude ? magnitude : -magnitude);
  } else if constexpr (std::is_floating_point_v<T>) {
    using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;
    constexpr int kSignBit = 8 * sizeof(T) - 1;
    if (std::isnan(value)) return ~Bits{0};
    const auto bits = std::bit_cast<Bits>(value + 0);  // Adding 0 makes -0 positive.
    return bits ^ ((Bits{0} - (bits >> kSignBit)) | Bits{1} << kSignBit);
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<std::make_unsigned_t<T>>(value) ^ uint64_t { 1 } << (8 * sizeof(T) - 1);
  } else {
    return value;
  }
}

template <typename T>
uint64_t Key(const Fiber& fiber, int64_t index) {
  const uint64_t key = KeyOf(static_cast<const T*>(fiber.data)[index * fiber.stride]);
  return fiber.descending ? ~key : key;
}

template <typename T>
void Read(const Fiber& fiber, std::span<Ranked> items) {
  InterruptPoller poller;
  for (Ranked& item : items) {
    if (poller.Interrupted()) return;
    item.key = Key<T>(fiber, item.index);
  }
}

template <typename T>
Ranked FindBelow(const Fiber& fiber, int64_t begin, int64_t end, const Ranked& limit) {
  for (; begin < end; ++begin) {
    if constexpr (std::is_same_v<T, float>) {
      const auto* values = static_cast<const float*>(fiber.data);
      if (fiber.stride == 1)
        begin = FindBeyond(values, begin, end, values[limit.index], fiber.descending);
      if (begin == end) break;
    }
    if (const uint64_t key = Key<T>(fiber, begin); key < limit.key) return {key, begin};
  }
  return {0, end};
}

}  // namespace

KeyReader KeyReader::For(DType dtype) {
  KeyReader reader = {};
  DispatchDType(dtype, [&]<typename T>() {
    reader = {Key<T>, Read<T>, FindBelow<T>};
    return absl::OkStatus();
  }).IgnoreError();
  return reader;
}

}  // namespace tenon::simd
