#include "capi/internal/boundary.h"

#include <algorithm>
#include <cstring>
#include <exception>
#include <new>
#include <stdexcept>
#include <string>
#include <utility>

#include "capi/internal/thread_text.h"
#include "core/base/counted.h"
#include "core/base/float_mode.h"
#include "core/base/interrupt.h"

namespace tenon::capi {
namespace {

// No struct will grow this large; such a size comes from one that was not initialised.
constexpr size_t kLargestStruct = 4096;

thread_local const char* last_error = "";

constexpr std::pair<tenon_status, absl::StatusCode> kCodes[] = {
    {TENON_OK, absl::StatusCode::kOk},
    {TENON_INVALID, absl::StatusCode::kInvalidArgument},
    {TENON_UNSUPPORTED, absl::StatusCode::kUnimplemented},
    {TENON_NOT_FOUND, absl::StatusCode::kNotFound},
    {TENON_OUT_OF_MEMORY, absl::StatusCode::kResourceExhausted},
    {TENON_LIMIT_EXCEEDED, absl::StatusCode::kOutOfRange},
    {TENON_CANCELLED, absl::StatusCode::kCancelled},
    {TENON_IO_ERROR, absl::StatusCode::kUnavailable},
    {TENON_DEADLINE_EXCEEDED, absl::StatusCode::kDeadlineExceeded},
};

tenon_status CodeOf(const absl::Status& status) {
  for (const auto& [ours, theirs] : kCodes) {
    if (theirs == status.code()) return ours;
  }
  return TENON_INTERNAL;
}

tenon_status Fail(tenon_status code, std::string_view message) noexcept {
  try {
    last_error = (TextOfThisThread().error = message).c_str();
  } catch (const std::bad_alloc&) {
    last_error = "out of memory";
  }
  return code;
}

absl::StatusOr<size_t> StructSize(const void* given) {
  const size_t size = *static_cast<const size_t*>(given);
  if (size >= sizeof(size_t) && size <= kLargestStruct) return size;
  return InvalidError("struct_size is ", size, "; initialise the struct with TENON_INIT");
}

}  // namespace

tenon_status Call(absl::FunctionRef<absl::Status()> body) noexcept {
  const ScopedFloatMode mode(FloatMode::Standard());
  // This may be a call from a user's callback, which is no part of the load or run around it.
  const ScopedInterrupt interrupt(nullptr);
  const ScopedAllocator allocator(nullptr);
  try {
    const absl::Status status = body();
    return status.ok() ? TENON_OK : Fail(CodeOf(status), status.message());
  } catch (const std::bad_alloc&) {
    return Fail(TENON_OUT_OF_MEMORY, "out of memory");
  } catch (const std::length_error&) {
    return Fail(TENON_OUT_OF_MEMORY, "out of memory");
  } catch (const std::exception& error) {
    return Fail(TENON_INTERNAL, error.what());
  } catch (...) {
    return Fail(TENON_INTERNAL, "a callback threw an exception");
  }
}

const char* LastError() { return last_error; }

absl::Status StatusOf(tenon_status code, std::string_view message) {
  for (const auto& [ours, theirs] : kCodes) {
    if (ours == code) return {theirs, message};
  }
  return InternalError(message);
}

absl::Status CheckIndex(std::string_view noun, size_t index, size_t count) {
  if (index < count) return absl::OkStatus();
  return InvalidError(noun, " ", index, " is out of range; there are ", count);
}

absl::Status ReadSizedBytes(const void* given, void* ours, size_t our_size) {
  if (given == nullptr) return absl::OkStatus();
  TENON_ASSIGN_OR_RETURN(const size_t size, StructSize(given));
  const size_t shared = std::min(size, our_size);
  std::memcpy(ours, given, shared);
  const auto* bytes = static_cast<const char*>(given);
  if (std::any_of(bytes + shared, bytes + size, [](char byte) { return byte != 0; })) {
    return UnsupportedError("an option is set that is newer than this library");
  }
  return absl::OkStatus();
}

absl::Status WriteSizedBytes(const void* ours, size_t our_size, void* given) {
  if (given == nullptr) return InvalidError("info is NULL");
  TENON_ASSIGN_OR_RETURN(const size_t size, StructSize(given));
  std::memcpy(given, ours, std::min(size, our_size));
  *static_cast<size_t*>(given) = std::min(size, our_size);
  return absl::OkStatus();
}

}  // namespace tenon::capi
