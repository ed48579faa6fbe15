#include "core/kernels/xnnpack/weights_cache.h"

#include <cstdint>
#include <utility>

#include "core/kernels/xnnpack/library.h"

namespace tenon::xnnpack {
namespace {

// The cache has one entry, so keys mean nothing and the only offset is 0.
using Key = const xnn_weights_cache_look_up_key*;
constexpr size_t kNotFound = SIZE_MAX;

WeightsCache& Self(void* context) { return *static_cast<WeightsCache*>(context); }

}  // namespace

WeightsCache::WeightsCache(std::byte* shared) : shared_(shared) {
  provider_.context = this;
  provider_.look_up = [](void* context, Key) -> size_t {
    return Self(context).shared_ != nullptr ? 0 : kNotFound;
  };
  provider_.reserve_space = [](void* context, size_t size) -> void* {
    Self(context).packed_ = AllocateInCall(size);
    return Self(context).packed_.data();
  };
  provider_.look_up_or_insert = [](void*, Key, void*, size_t) -> size_t { return 0; };
  provider_.is_finalized = [](void*) { return true; };
  provider_.offset_to_addr = [](void* context, size_t) -> void* { return Self(context).shared_; };
  provider_.delete_cache = [](void*) { return xnn_status_success; };
}

Buffer WeightsCache::TakePacked() { return std::move(packed_); }

}  // namespace tenon::xnnpack
