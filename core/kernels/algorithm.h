// The one interface between kernels and the rest. An algorithm is a constexpr value that describes
// itself, and its work is done at three times:
//
//   once for a Model      Packer::pack      weights are rearranged, and shared by all Runners
//   when shapes change    Kernel::Prepare   scratch is sized
//   on every run          Kernel::Run       only computes, and allocates nothing
//
// select/ does the rest for it: copies operands whose strides or spare bytes do not suit, runs an
// f32 algorithm on f16 and bf16 by converting, and skips a problem whose outputs are all empty.
#ifndef TENON_CORE_KERNELS_ALGORITHM_H_
#define TENON_CORE_KERNELS_ALGORITHM_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <span>
#include <string_view>

#include "core/base/allocator.h"
#include "core/base/thread_pool.h"
#include "core/kernels/algorithm_attributes.h"
#include "core/ops/schema/problem.h"

namespace tenon {

// Immutable once made.
class PackedWeights {
 public:
  virtual ~PackedWeights() = default;
};

using PackedWeightsPtr = std::shared_ptr<const PackedWeights>;

// `constants` has an entry for each of the definition's inputs. A constant is dense and has data.
// One that is given at run time has the dtype kUndefined, like an absent one, but is set in
// `variable`. Nothing has been validated yet, because no other shape is known.
struct Constants {
  bool IsVariable(size_t input) const { return ((variable >> input) & 1) != 0; }

  const Operator& op;
  std::span<const View> inputs;
  uint64_t variable = 0;
  // The shape that input 0 has in every run, but for its batch axis, where the model fixes that.
  // Otherwise empty.
  Dims sample_shape;
  // In reproducible mode, whether an algorithm pays must not depend on the CPU.
  bool reproducible = false;
};

struct Packer {
  // Whether these constants can be packed, judged by their layouts: it must not read their data.
  bool (*accepts)(const Constants& constants);
  // Takes in every constant kWeight input. The kernel gets those without data, as their source may
  // be gone.
  absl::StatusOr<PackedWeightsPtr> (*pack)(const Constants& constants,
                                           const AllocatorPtr& allocator);
  // Whether it is likely to beat the algorithms after it, on constants that it accepts. If not, it
  // runs only when forced or tuned. Null: always.
  bool (*pays)(const Constants& constants) = nullptr;
  // The attributes that decide what it makes. With this, a Model's steps that have the same weights
  // share one packed copy.
  Dims (*settings)(const Operator& op) = nullptr;
};

// What a kernel may use. All of it outlives the kernel.
struct KernelResources {
  const PackedWeights* packed = nullptr;
  AllocatorPtr allocator;
  Threads threads;
};

// The layouts are those of the prepared problem; only the addresses change from run to run.
struct KernelArgs {
  const Problem& problem;
  std::span<const View> inputs;
  // They overlap nothing. A kDataDependentShape kernel replaces their layouts by the real ones.
  std::span<View> outputs;
  std::byte* workspace;  // Aligned, with kSpareBytes after it. Holds nothing between runs.
  Threads threads;
  uint64_t draw = 0;  // Which stream of numbers a kRandom operator takes.
};

// One Runner's state for one step. It is prepared again for each new set of layouts.
class Kernel {
 public:
  virtual ~Kernel() = default;
  // Returns the workspace's size in bytes.
  virtual absl::StatusOr<ByteCount> Prepare(const Problem& problem) = 0;
  virtual absl::Status Run(const KernelArgs& args) = 0;
};

using RunFunction = absl::Status (*)(const KernelArgs& args);

struct Algorithm {
  std::string_view name;  // "naive", or the backend, a dot and more: "xnnpack.conv".
  // Not string_views, of which GCC 12 cannot make a constant list.
  std::initializer_list<const char*> operators;
  AlgorithmAttributes attributes = 0;

  // Null: to every problem whose constants the packer, if any, accepts. Without
  // kUsableDependOnShape the answer may depend on dtypes and attributes, but not on shapes or
  // strides; and with a packer it must then be null, because the weights' source may be dropped.
  // Without kAccuracyDependOnBatch it must not depend on the batch size.
  bool (*applies)(const Problem& problem) = nullptr;

  // Rewrites the strides that it cannot take as they are; each such operand must come out compact.
  // The outputs arrive in the strides that the caller has or prefers. Null: any strides will do.
  void (*arrange)(Problem& problem) = nullptr;

  // How far it may read past the last element of an input or output, up to kSpareBytes.
  size_t overread = 0;

  const Packer* packer = nullptr;
  // It is not listed where every weight is constant, as it could only lose to its packed twin.
  bool needs_variable_weights = false;

  // One of these two. `run` is for a kernel that needs no state and no workspace.
  std::unique_ptr<Kernel> (*create)(const KernelResources& resources) = nullptr;
  RunFunction run = nullptr;
};

// A `create` for a Kernel whose constructor takes the resources.
template <typename KernelType>
std::unique_ptr<Kernel> Create(const KernelResources& resources) {
  return std::make_unique<KernelType>(resources);
}

}  // namespace tenon

#endif  // TENON_CORE_KERNELS_ALGORITHM_H_
