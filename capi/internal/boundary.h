// What every C function does on the way in and out: no exception escapes, the error is kept for
// tenon_last_error, and the caller's floating-point mode does not reach the library.
#ifndef TENON_CAPI_INTERNAL_BOUNDARY_H_
#define TENON_CAPI_INTERNAL_BOUNDARY_H_

#include <cstddef>
#include <span>
#include <string_view>
#include <utility>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "tenon/status.h"

namespace tenon::capi {

tenon_status Call(absl::FunctionRef<absl::Status()> body) noexcept;

const char* LastError();
// What a user's callback returned.
absl::Status StatusOf(tenon_status code, std::string_view message);

// For a call that makes a handle. `make` returns what the handle holds.
template <typename Handle, typename Make>
tenon_status CallCreating(Handle** handle, const Make& make) {
  return Call([&]() -> absl::Status {
    if (handle == nullptr) return InvalidError("the pointer to receive the handle is NULL");
    *handle = nullptr;
    TENON_ASSIGN_OR_RETURN(auto contents, make());
    *handle = new Handle{std::move(contents)};
    return absl::OkStatus();
  });
}

#define TENON_REQUIRE(pointer)                                                   \
  do {                                                                           \
    if ((pointer) == nullptr) return ::tenon::InvalidError(#pointer " is NULL"); \
  } while (false)

// A C array, which may be NULL only if it is empty.
template <typename T>
absl::StatusOr<std::span<T>> Array(std::string_view name, T* data, size_t count) {
  if (data == nullptr && count != 0)
    return InvalidError(name, " is NULL, but its count is ", count);
  return std::span<T>(data, count);
}

// For a view of a whole literal or std::string, which therefore ends in NUL.
inline const char* CString(std::string_view whole) {
  return whole.empty() ? "" : whole.data();  // NOLINT(bugprone-suspicious-stringview-data-usage)
}

absl::Status CheckIndex(std::string_view noun, size_t index, size_t count);

absl::Status ReadSizedBytes(const void* given, void* ours, size_t our_size);
absl::Status WriteSizedBytes(const void* ours, size_t our_size, void* given);

// A caller's struct that starts with `struct_size`. Fields that it lacks are zero, as all are for
// NULL.
template <typename Struct>
absl::StatusOr<Struct> ReadSized(const Struct* given) {
  Struct ours{};
  TENON_RETURN_IF_ERROR(ReadSizedBytes(given, &ours, sizeof(ours)));
  return ours;
}

// Fills the fields that the caller's struct has.
template <typename Struct>
absl::Status WriteSized(const Struct& ours, Struct* given) {
  return WriteSizedBytes(&ours, sizeof(ours), given);
}

}  // namespace tenon::capi

#endif  // TENON_CAPI_INTERNAL_BOUNDARY_H_
