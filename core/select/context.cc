#include "core/select/context.h"

#include "core/base/cpu.h"

namespace tenon {

Context::Context(const ContextOptions& options)
    : allocator_(std::make_shared<Allocator>(options.allocator, options.memory_limit)),
      pool_(options.threads == 0 ? AvailableCores() : options.threads),
      policy_(options.policy),
      tuning_cache_(options.tuning_cache, [&](const std::string& message) {
        if (options.warn) options.warn(message);
      }) {}

absl::StatusOr<ContextPtr> Context::Create(const ContextOptions& options) {
  TENON_RETURN_IF_ERROR(CheckIsaSetting());
  TENON_RETURN_IF_ERROR(options.policy.Validate());
  if (options.threads < 0)
    return InvalidError("threads must not be negative, got ", options.threads);
  if ((options.allocator.allocate == nullptr) != (options.allocator.deallocate == nullptr)) {
    return InvalidError("an allocator needs both allocate and deallocate");
  }
  return ContextPtr(new Context(options));
}

absl::StatusOr<ContextPtr> Context::Default() {
  static const absl::StatusOr<ContextPtr> context = Create();
  return context;
}

bool Context::NeedsWeightsKept(const Policy& policy) const {
  return policy.workspace_limit.has_value() ||
         (!policy.reproducible && (policy.profile || tuning_cache_.has_file()));
}

}  // namespace tenon
