// Shows XNNPACK one layer's packed weights, so that the operators of all Runners share one copy.
// Its own cache cannot do that: it finds weights by packing them again, which needs their source.
#ifndef TENON_CORE_KERNELS_XNNPACK_WEIGHTS_CACHE_H_
#define TENON_CORE_KERNELS_XNNPACK_WEIGHTS_CACHE_H_

#include <xnnpack.h>

#include "core/base/allocator.h"

namespace tenon::xnnpack {

// Must outlive the operators made with it. They must be made within a Call.
class WeightsCache {
 public:
  // The operator that is created next packs into the cache.
  WeightsCache() : WeightsCache(nullptr) {}
  // Operators use these weights. One that packs regardless, as a depthwise convolution does, packs
  // into a buffer that nothing reads.
  explicit WeightsCache(std::byte* shared);
  WeightsCache(const WeightsCache&) = delete;
  WeightsCache& operator=(const WeightsCache&) = delete;

  xnn_weights_cache_t provider() { return &provider_; }

  // What the last creation packed, if anything.
  Buffer TakePacked();

 private:
  std::byte* shared_;
  Buffer packed_;
  xnn_weights_cache_provider provider_{};
};

}  // namespace tenon::xnnpack

#endif  // TENON_CORE_KERNELS_XNNPACK_WEIGHTS_CACHE_H_
