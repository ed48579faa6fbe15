// Cuts attention into tasks for the kernel that suits it. Every view is f32, and (batch, heads,
// rows, columns) in any strides. Keys and values may have fewer heads than queries.
#ifndef TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_DRIVER_H_
#define TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_DRIVER_H_

#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "core/base/thread_pool.h"
#include "core/kernels/simd/attention/attention_panel.h"
#include "core/ops/nn/attention.h"

namespace tenon::simd {

struct AttentionOperands {
  // What one sample of the batch has.
  struct Sample {
    int64_t queries = 0;  // Those after them give zeros.
    int64_t keys = 0;
    int64_t position = 0;    // Of the first query, among the keys.
    int64_t mask_start = 0;  // The mask's column for the first key.
  };

  View q;
  View k;
  View v;
  View mask;  // Bool, f32 or absent.
  View result;
  Strided<const float> sinks;  // A row for each head. May be null.
  AttentionPanel settings;
  int64_t keys_before = kUnboundedKeys;
  int64_t keys_after = kUnboundedKeys;
  absl::FunctionRef<Sample(int64_t sample)> sample;
};

class AttentionDriver {
 public:
  // Returns the workspace's size, which is a multiple of kAlignment.
  ByteCount Prepare(const Layout& q, const Layout& k, const Layout& v, int threads);
  void Run(const AttentionOperands& all, std::byte* workspace, const Threads& threads) const;

 private:
  void RunPanels(const AttentionOperands& all, const Dims& task, float* scratch) const;
  void Stream(const AttentionOperands& all, float* workspace, const Threads& threads) const;

  bool streams_ = false;
  bool copies_ = false;
  int64_t width_ = 0;
  int64_t task_queries_ = 0;
  int64_t panel_floats_ = 0;
  int64_t thread_floats_ = 0;
  int64_t shared_floats_ = 0;
};

}  // namespace tenon::simd

#endif  // TENON_CORE_KERNELS_SIMD_ATTENTION_ATTENTION_DRIVER_H_
