#include "core/select/context.h"

#include <mutex>
#include <vector>

#include "core/base/lasting.h"
#include "core/base/os/cores.h"
#include "core/base/os/cpu.h"

namespace tenon {

Context::Context(const ContextOptions& options)
    : allocator_(std::make_shared<Allocator>(options.allocator, options.memory_limit)),
      pool_(options.threads == 0 ? AvailableCores() : options.threads,
            options.pin_threads ? AllowedCores() : std::vector<int>()),
      policy_(options.policy),
      tuning_cache_(
          options.tuning_cache,
          options.warn ? options.warn : [](const std::string& /*message*/) {}) {}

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
  struct Shared {
    std::mutex mutex;
    ContextPtr context;
  };
  static Shared& shared = MakeLasting<Shared>();
  const std::scoped_lock lock(shared.mutex);
  if (shared.context == nullptr) {
    TENON_ASSIGN_OR_RETURN(shared.context, Create());
  }
  return shared.context;
}

bool Context::NeedsWeightsKept(const Policy& policy) const {
  return policy.workspace_limit.has_value() ||
         (!policy.reproducible && (policy.autotune || tuning_cache_.has_file()));
}

}  // namespace tenon
