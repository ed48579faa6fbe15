#include "core/tensor/dtype.h"

#include <cmath>
#include <limits>

#include "core/tensor/dispatch.h"
#include "core/tensor/element.h"
#include "gtest/gtest.h"

namespace tenon {
namespace {

template <typename T>
inline constexpr DType kDTypeOf = DType::kUndefined;

#define TENON_DECLARE_DTYPE_OF(name, type) \
  template <>                              \
  inline constexpr DType kDTypeOf<type> = DType::name;
TENON_FOR_EACH_DTYPE(TENON_DECLARE_DTYPE_OF)
#undef TENON_DECLARE_DTYPE_OF

TEST(DispatchDType, GivesEachDTypeItsElementType) {
  for (const DType dtype : kPlainDTypes.members()) {
    DType seen = DType::kUndefined;
    const auto record = [&]<typename T>() {
      seen = kDTypeOf<T>;
      EXPECT_EQ(sizeof(T), SizeOf(dtype));
      return absl::OkStatus();
    };
    EXPECT_TRUE(DispatchDType(dtype, record).ok());
    EXPECT_EQ(seen, dtype);
    EXPECT_EQ(DTypeFromName(DTypeName(dtype)), dtype);
  }
}

TEST(DispatchDType, TellsUnknownFromUnsupported) {
  const auto body = []<typename T>() { return absl::OkStatus(); };
  EXPECT_EQ(DispatchDType(static_cast<DType>(99), body), InvalidError("unknown dtype 99"));
  EXPECT_EQ(DispatchDType(static_cast<DType>(14), body),
            UnsupportedError("dtype complex64 is not supported"));
  EXPECT_EQ(DispatchDType<kIndices>(DType::kF32, body),
            UnsupportedError("dtype f32 is not supported here, only i32, i64"));
}

template <typename T>
T FromBits(uint32_t bits) {
  T value{};
  value.bits = static_cast<uint16_t>(bits);
  return value;
}

template <typename T>
void ExpectRoundsToNearestEven(uint32_t infinity) {
  for (uint32_t bits = 0; bits + 1 < infinity; ++bits) {
    const auto low = static_cast<double>(FromBits<T>(bits));
    const auto high = static_cast<double>(FromBits<T>(bits + 1));
    const double tie = (low + high) / 2;
    ASSERT_EQ(T(low).bits, bits);
    ASSERT_EQ(T(-low).bits, bits | 0x8000);
    ASSERT_EQ(T(std::nextafter(tie, low)).bits, bits);
    ASSERT_EQ(T(tie).bits, bits + bits % 2);
    ASSERT_EQ(T(std::nextafter(tie, high)).bits, bits + 1);
  }
  EXPECT_EQ(T(1e300).bits, infinity);
  EXPECT_EQ(T(1e-300).bits, 0);
  EXPECT_TRUE(std::isinf(static_cast<double>(FromBits<T>(infinity))));
  EXPECT_TRUE(std::isnan(static_cast<double>(T(std::nan("")))));
}

TEST(SmallFloat, RoundsToNearestEven) {
  ExpectRoundsToNearestEven<Float16>(0x7c00);
  ExpectRoundsToNearestEven<BFloat16>(0x7f80);
  EXPECT_EQ(Float16(1.0).bits, 0x3c00);
  EXPECT_EQ(Float16(0x1p-24).bits, 1);
  EXPECT_EQ(Float16(65519.9).bits, 0x7bff);
  EXPECT_EQ(Float16(65520.0).bits, 0x7c00);
  EXPECT_EQ(BFloat16(-2.5).bits, 0xc020);
}

TEST(ConvertElement, TruncatesAndSaturates) {
  EXPECT_EQ(ConvertElement<int8_t>(-3.9), -3);
  EXPECT_EQ(ConvertElement<uint8_t>(-3.9), 0);
  EXPECT_EQ(ConvertElement<int32_t>(3e9F), INT32_MAX);
  EXPECT_EQ(ConvertElement<uint64_t>(0x1p64), UINT64_MAX);
  EXPECT_EQ(ConvertElement<int64_t>(std::nan("")), 0);
  EXPECT_EQ(ConvertElement<uint8_t>(int64_t{257}), 1);
}

}  // namespace
}  // namespace tenon
