// What models and ops share: threads, memory, the default policy and the tuning cache.
#ifndef TENON_CORE_SELECT_CONTEXT_H_
#define TENON_CORE_SELECT_CONTEXT_H_

#include <memory>
#include <string>

#include "core/base/allocator.h"
#include "core/base/thread_pool.h"
#include "core/ops/operator_set.h"
#include "core/select/policy.h"
#include "core/select/tuning_cache.h"

namespace tenon {

struct ContextOptions {
  int threads = 0;  // 0: the cores that this process may use.
  bool pin_threads = false;
  Allocator::Hooks allocator;
  size_t memory_limit = 0;
  Policy policy;
  std::string tuning_cache;
  TuningCache::Warn warn;
};

class Context;
using ContextPtr = std::shared_ptr<Context>;

// Thread-safe.
class Context {
 public:
  static absl::StatusOr<ContextPtr> Create(const ContextOptions& options = {});

  // Shared by all who bring none, so that they do not each start threads.
  static absl::StatusOr<ContextPtr> Default();

  const AllocatorPtr& allocator() const { return allocator_; }
  const Policy& policy() const { return policy_; }
  TuningCache& tuning_cache() { return tuning_cache_; }
  OperatorSet& operators() { return operators_; }

  // 0 means all of them.
  Threads threads(int count = 0) { return {&pool_, count}; }

  // Whether loading under this policy must keep weights for algorithms that are chosen later.
  bool NeedsWeightsKept(const Policy& policy) const;

 private:
  explicit Context(const ContextOptions& options);

  AllocatorPtr allocator_;
  ThreadPool pool_;
  Policy policy_;
  TuningCache tuning_cache_;
  OperatorSet operators_;
};

}  // namespace tenon

#endif  // TENON_CORE_SELECT_CONTEXT_H_
