#include "core/select/draw.h"

#include <random>

namespace tenon {

absl::StatusOr<uint64_t> NextDraw(const BoundOp& op, uint64_t& count) {
  if (!op.op().def().Is(kRandom)) return 0;
  const uint64_t draw = count++;
  if (op.op().Has("seed") || op.policy().reproducible) return draw;
  // Afresh each time, so that a forked child does not repeat its parent.
  std::random_device device;
  return std::uniform_int_distribution<uint64_t>()(device);
}

}  // namespace tenon
