#include "core/select/draw.h"

#include <sys/random.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace tenon {

absl::StatusOr<uint64_t> NextDraw(const BoundOp& op, uint64_t& count) {
  if (!op.op().def().Is(kRandom)) return 0;
  uint64_t draw = count++;
  if (op.op().Has("seed") || op.policy().reproducible) return draw;
  if (TEMP_FAILURE_RETRY(getrandom(&draw, sizeof(draw), 0)) < 0) {
    return IoError("the system gave no random seed: ", std::generic_category().message(errno));
  }
  return draw;
}

}  // namespace tenon
