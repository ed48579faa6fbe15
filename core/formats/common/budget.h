// What a read may cost. A few bytes of a file can stand for much memory and time, so whatever grows
// with the file is counted against the allocator's limit, and looks for a cancel as it goes.
#ifndef TENON_CORE_FORMATS_COMMON_BUDGET_H_
#define TENON_CORE_FORMATS_COMMON_BUDGET_H_

#include <cstddef>
#include <exception>
#include <stdexcept>
#include <utility>

#include "core/base/counted.h"
#include "core/base/interrupt.h"
#include "core/tensor/layout.h"

namespace tenon {

// Thrown at one of the reader's own limits. The text follows the model's name.
struct PastLimit : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Thrown where no status can be returned, as when the allocator refuses or the load is cancelled.
struct Stopped : std::exception {
  explicit Stopped(absl::Status cause) : status(std::move(cause)) {}
  absl::Status status;
};

inline void OrStop(absl::Status status) {
  if (!status.ok()) throw Stopped(std::move(status));
}

template <typename T>
T OrStop(absl::StatusOr<T> result) {
  OrStop(result.status());
  return *std::move(result);
}

// Adds a sparse tensor's size when it is dense to the total of its model, which has a limit.
absl::Status CountSparseBytes(const Layout& dense, size_t& total);

class Budget {
 public:
  explicit Budget(AllocatorPtr allocator) : allocator_(std::move(allocator)) {}

  // Counts bytes of the C++ heap until the read ends. Both throw Stopped.
  void Spend(size_t bytes);
  // For a turn of a loop that keeps no memory.
  void Poll();

 private:
  void Look(size_t work);

  AllocatorPtr allocator_;
  Reservation reservation_;
  InterruptPoller poller_;
};

}  // namespace tenon

#endif  // TENON_CORE_FORMATS_COMMON_BUDGET_H_
