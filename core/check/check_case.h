// What the checker is asked to check.
#ifndef TENON_CORE_CHECK_CHECK_CASE_H_
#define TENON_CORE_CHECK_CHECK_CASE_H_

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "core/check/fenced_tensor.h"
#include "core/check/generator.h"
#include "core/check/limits.h"
#include "core/select/policy.h"

namespace tenon {

enum class Specials {
  kNone,
  kDefined,  // Zeros, ones, infinities and NaN; and extremes, unless the operator sums.
};

struct CheckInput {
  Layout layout;  // Not present() for an input that is left out.
  Generator generator;
  Specials specials = Specials::kNone;
  bool constant = false;  // Known ahead, so that weights can be packed. It is made dense.
  bool batched = false;   // Axis 0 counts samples, as it then does in every output.
};

// Numbered as in the C interface.
enum class ReferenceMode {
  kSame,        // Naive runs on the same layouts and dtypes.
  kContiguous,  // On dense copies.
  kF32,         // On dense copies with f32 for f16 and bf16. Its outputs are converted back.
};

enum class Stability {
  kUnchecked,
  kAsClaimed,  // The same bits wherever the algorithm's attributes promise them.
  kRepeats,    // And from run to run whatever they say, as the default mode promises.
};

struct CheckCase {
  Operator op;
  std::vector<CheckInput> inputs;
  std::vector<Layout> outputs = {Layout()};  // The algorithm chooses one that is not present().
  uint64_t seed = 0;

  const Algorithm* algorithm = nullptr;  // Need not be in the table. Null: the policy's choice.
  Policy policy;
  int threads = 1;  // Of the context's; 0 for all.

  ReferenceMode reference = ReferenceMode::kSame;
  std::optional<Limits> limits;  // Replace the defaults of every output.
  Stability stability = Stability::kUnchecked;

  // For each input and output. Without spare bytes, an algorithm that over-reads runs on copies.
  Fence fence;
  // The spare bytes are the algorithm's `overread` instead, so a guard page holds it to that.
  bool spare_only_overread = false;
  bool in_place = false;  // Output 0 is the very memory of the kDestination input, if there is one.

  // Other shapes for the inputs, with the constants' as they were. After the first run, the same
  // kernel is prepared and checked for these, and then for the first ones again.
  std::vector<Dims> other_shapes;

  // Edits the generated inputs, as to keep a divisor from 0.
  std::function<void(std::span<const View> inputs)> constrain;
  // Sees every run's operands, naive's too.
  std::function<void(const Algorithm& algorithm, std::span<const View> inputs,
                     std::span<const View> outputs)>
      before_run;
};

}  // namespace tenon

#endif  // TENON_CORE_CHECK_CHECK_CASE_H_
