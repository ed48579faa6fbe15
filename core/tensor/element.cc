#include "core/tensor/element.h"

#include <array>
#include <utility>

#include "core/tensor/dispatch.h"
#include "core/tensor/packing.h"
#include "core/tensor/storage_float.h"

namespace tenon {
namespace {

template <typename Wide, DType kDType>
Wide LoadStored(const void* data, int64_t offset) {
  const size_t width = BitsOf(kDType);
  const uint8_t bits = kPacked.contains(kDType) ? LoadPacked(data, offset, width)
                                                : static_cast<const uint8_t*>(data)[offset];
  if (kStorageFloats.contains(kDType)) return ConvertElement<Wide>(StorageFloatValue(kDType, bits));
  const int sign = kSignedPacked.contains(kDType) ? 1 << (width - 1) : 0;
  return static_cast<Wide>((bits ^ sign) - sign);
}

// The packed integers wrap even from floats, as ONNX's test cases expect.
template <typename Wide, DType kDType>
void StoreStored(void* data, int64_t offset, Wide value) {
  const int64_t bits = kStorageFloats.contains(kDType)
                           ? StorageFloatBits(kDType, static_cast<double>(value))
                           : ConvertElement<int64_t>(value);
  if (kPacked.contains(kDType)) return StorePacked(data, offset, BitsOf(kDType), bits);
  static_cast<uint8_t*>(data)[offset] = bits;
}

// The storage dtypes are numbered without a gap.
template <typename Wide>
std::pair<ElementLoader<Wide>, ElementStorer<Wide>> StoredAccessors(DType dtype) {
  constexpr int kFirst = static_cast<int>(DType::kF8E4M3FN);
  constexpr int kCount = static_cast<int>(DType::kF6E3M2) - kFirst + 1;
  static constexpr auto kAccessors = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    return std::array{std::pair{&LoadStored<Wide, DType{kFirst + kIndex}>,
                                &StoreStored<Wide, DType{kFirst + kIndex}>}...};
  }(std::make_integer_sequence<int, kCount>());
  return kAccessors[static_cast<int>(dtype) - kFirst];
}

}  // namespace

template <typename Wide>
ElementLoader<Wide> LoaderFor(DType dtype) {
  ElementLoader<Wide> loader = nullptr;
  if (!kAllDTypes.contains(dtype)) return loader;
  if (!kPlainDTypes.contains(dtype)) return StoredAccessors<Wide>(dtype).first;
  DispatchDType(dtype, [&]<typename T>() {
    loader = [](const void* data, int64_t offset) {
      if constexpr (std::is_same_v<T, bool>) {
        // A caller's bool may hold any byte.
        return static_cast<Wide>(static_cast<const uint8_t*>(data)[offset] != 0);
      } else {
        return ConvertElement<Wide>(static_cast<const T*>(data)[offset]);
      }
    };
    return absl::OkStatus();
  }).IgnoreError();
  return loader;
}

template <typename Wide>
ElementStorer<Wide> StorerFor(DType dtype) {
  ElementStorer<Wide> storer = nullptr;
  if (!kAllDTypes.contains(dtype)) return storer;
  if (!kPlainDTypes.contains(dtype)) return StoredAccessors<Wide>(dtype).second;
  DispatchDType(dtype, [&]<typename T>() {
    storer = [](void* data, int64_t offset, Wide value) {
      static_cast<T*>(data)[offset] = ConvertElement<T>(value);
    };
    return absl::OkStatus();
  }).IgnoreError();
  return storer;
}

template ElementLoader<double> LoaderFor(DType);
template ElementLoader<int64_t> LoaderFor(DType);
template ElementLoader<uint64_t> LoaderFor(DType);
template ElementStorer<double> StorerFor(DType);
template ElementStorer<int64_t> StorerFor(DType);
template ElementStorer<uint64_t> StorerFor(DType);

}  // namespace tenon
