// Errors. Each maker below is one of the C interface's codes; their arguments are concatenated.
#ifndef TENON_CORE_BASE_STATUS_H_
#define TENON_CORE_BASE_STATUS_H_

#include <string_view>
#include <utility>

#include "absl/status/status.h"    // IWYU pragma: export
#include "absl/status/statusor.h"  // IWYU pragma: export
#include "absl/strings/str_cat.h"  // IWYU pragma: export

namespace tenon {

template <absl::StatusCode kCode>
struct ErrorMaker {
  template <typename... Parts>
  [[gnu::cold, gnu::noinline]] absl::Status operator()(const Parts&... parts) const {
    return {kCode, absl::StrCat(parts...)};
  }
};

// NOLINTBEGIN(readability-identifier-naming): they are used as functions.
inline constexpr ErrorMaker<absl::StatusCode::kInvalidArgument> InvalidError;
inline constexpr ErrorMaker<absl::StatusCode::kUnimplemented> UnsupportedError;
inline constexpr ErrorMaker<absl::StatusCode::kNotFound> NotFoundError;
inline constexpr ErrorMaker<absl::StatusCode::kResourceExhausted> OutOfMemoryError;
inline constexpr ErrorMaker<absl::StatusCode::kOutOfRange> LimitError;
inline constexpr ErrorMaker<absl::StatusCode::kCancelled> CancelledError;
inline constexpr ErrorMaker<absl::StatusCode::kInternal> InternalError;
inline constexpr ErrorMaker<absl::StatusCode::kUnavailable> IoError;
// NOLINTEND(readability-identifier-naming)

// Gives "where: message" with the same code. Success passes through.
absl::Status Within(std::string_view where, const absl::Status& status);

}  // namespace tenon

#define TENON_RETURN_IF_ERROR(...)                                       \
  do {                                                                   \
    if (absl::Status tenon_result = (__VA_ARGS__); !tenon_result.ok()) { \
      return tenon_result;                                               \
    }                                                                    \
  } while (false)

#define TENON_JOIN_EXPANDED(a, b) a##b
#define TENON_JOIN(a, b) TENON_JOIN_EXPANDED(a, b)

// NOLINTBEGIN(bugprone-macro-parentheses): `target` may be a declaration.
#define TENON_ASSIGN_OR_RETURN(target, ...)                         \
  auto TENON_JOIN(tenon_result_, __LINE__) = (__VA_ARGS__);         \
  if (!TENON_JOIN(tenon_result_, __LINE__).ok()) {                  \
    return std::move(TENON_JOIN(tenon_result_, __LINE__)).status(); \
  }                                                                 \
  target = *std::move(TENON_JOIN(tenon_result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // TENON_CORE_BASE_STATUS_H_
