#include "core/tensor/element.h"

#include "core/tensor/dispatch.h"

namespace tenon {

template <typename Wide>
ElementLoader<Wide> LoaderFor(DType dtype) {
  ElementLoader<Wide> loader = nullptr;
  if (dtype == DType::kUndefined) return loader;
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
  if (dtype == DType::kUndefined) return storer;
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
