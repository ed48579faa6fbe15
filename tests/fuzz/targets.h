// What each fuzzer does with an input. A refusal is returned. A fault of Tenon's own, such as an
// internal error or memory that is not given back, aborts.
#ifndef TENON_TESTS_FUZZ_TARGETS_H_
#define TENON_TESTS_FUZZ_TARGETS_H_

#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "core/select/context.h"

namespace tenon::test {

// Loads, plans and runs an ONNX model.
absl::Status FuzzModel(std::string_view bytes);

// Runs one operator, in the form of operator_text.h, on each backend.
absl::Status FuzzOperator(std::string_view text);

// Opens a tuning cache, and runs a model under it.
void FuzzCache(std::string_view text);
// What tuning that model writes.
std::string TunedCache();

inline void Require(bool holds, std::string_view fault) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", std::string(fault).c_str());
  std::abort();
}

// With little memory, so that most runs are quick.
inline absl::Status InSmallContext(Backend backend,
                                   absl::FunctionRef<absl::Status(const ContextPtr&)> body) {
  const ContextPtr context =
      Context::Create({.threads = 1, .memory_limit = 2 << 20, .policy = {.backend = backend}})
          .value();
  absl::Status status = body(context);
  Require(!absl::IsInternal(status), status.message());
  Require(context->allocator()->bytes_in_use() == 0, "memory was not given back");
  return status;
}

}  // namespace tenon::test

#endif  // TENON_TESTS_FUZZ_TARGETS_H_
