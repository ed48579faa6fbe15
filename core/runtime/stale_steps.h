// The steps that a change of some shapes has reached. From token to token those are few: the ones
// that see the length of a cache.
#ifndef TENON_CORE_RUNTIME_STALE_STEPS_H_
#define TENON_CORE_RUNTIME_STALE_STEPS_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/runtime/program.h"

namespace tenon {

class StaleSteps {
 public:
  explicit StaleSteps(const Program& program);

  void MarkReadersOf(ValueId value);
  // Those that borrow this step's Operation.
  void MarkBorrowersOf(size_t step);
  // Those whose shapes come from computed values, which may have changed unseen.
  void MarkDataDriven(const Stretch& stretch);

  // The first in [begin, end), which is then no longer stale.
  std::optional<size_t> Take(size_t begin, size_t end);
  // After a step is planned. `owner` has the Operation that it uses, and may be itself.
  void Planned(size_t step, size_t owner);

 private:
  struct Sharing {
    uint32_t owner = 0;
    uint32_t next_alike = 0;  // 0 if there is none.
    bool lends = false;
  };

  std::vector<std::vector<uint32_t>> readers_;  // By value.
  std::vector<uint32_t> data_driven_;
  std::vector<Sharing> sharing_;
  std::vector<uint8_t> is_stale_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_STALE_STEPS_H_
