#include "tenon/context.h"

#include <memory>
#include <string>
#include <utility>

#include "capi/internal/boundary.h"
#include "capi/internal/handles.h"
#include "capi/internal/structs.h"

namespace tenon::capi {
namespace {

absl::StatusOr<ContextPtr> CreateContext(const tenon_context_options& given,
                                         std::shared_ptr<void> owner) {
  ContextOptions options{.threads = given.threads,
                         .pin_threads = given.pin_threads != 0,
                         .memory_limit = given.memory_limit};
  if (const tenon_allocator* allocator = given.allocator) {
    options.allocator = {allocator->allocate, allocator->deallocate, allocator->user_data};
  }
  options.allocator.owner = std::move(owner);
  TENON_ASSIGN_OR_RETURN(const auto policy, ReadPolicy(given.policy));
  options.policy = policy.value_or(Policy());
  if (given.tuning_cache != nullptr) options.tuning_cache = given.tuning_cache;
  if (given.log != nullptr) {
    options.warn = [log = given.log, user_data = given.log_user_data](const std::string& message) {
      log(user_data, TENON_LOG_WARNING, message.c_str());
    };
  }
  return Context::Create(options);
}

}  // namespace

extern "C" TENON_API tenon_status tenon_context_create(const tenon_context_options* options,
                                                       tenon_context** context) {
  if (context != nullptr) *context = nullptr;
  return Call([&]() -> absl::Status {
    tenon_context_options given{};
    const absl::Status read = ReadSizedBytes(options, &given, sizeof(given));
    // The allocator outlives everything else of a context, so it holds the caller's data.
    std::shared_ptr<void> owner;
    if (given.release != nullptr) owner.reset(given.release_user_data, given.release);
    TENON_RETURN_IF_ERROR(read);
    TENON_REQUIRE(context);
    TENON_ASSIGN_OR_RETURN(ContextPtr created, CreateContext(given, std::move(owner)));
    *context = new tenon_context{std::move(created)};
    return absl::OkStatus();
  });
}

extern "C" TENON_API void tenon_context_release(tenon_context* context) { delete context; }

extern "C" TENON_API tenon_status tenon_context_describe(const tenon_context* context,
                                                         tenon_context_info* info) {
  return Call([&]() -> absl::Status {
    TENON_ASSIGN_OR_RETURN(const ContextPtr shared, ContextOf(context));
    return WriteSized<tenon_context_info>({.threads = shared->threads().count(),
                                           .bytes_in_use = shared->allocator()->bytes_in_use(),
                                           .peak_bytes = shared->allocator()->peak_bytes()},
                                          info);
  });
}

}  // namespace tenon::capi
