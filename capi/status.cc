#include "tenon/status.h"

#include <array>

#include "capi/internal/boundary.h"

const char* tenon_last_error() { return tenon::capi::LastError(); }

const char* tenon_status_name(tenon_status status) {
  constexpr std::array kNames = {
      "ok",        "invalid",  "unsupported", "not found",        "out of memory", "limit exceeded",
      "cancelled", "internal", "I/O error",   "deadline exceeded"};
  return status >= 0 && status < std::ssize(kNames) ? kNames[status] : "unknown";
}
