// What a Runner carries from run to run. A cache has the strides of its whole capacity, so it grows
// where it is; any other state takes turns in two buffers. Until Commit, a run changes nothing that
// Rollback cannot put back.
#ifndef TENON_CORE_RUNTIME_CARRIED_STATE_H_
#define TENON_CORE_RUNTIME_CARRIED_STATE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "core/runtime/frame.h"
#include "core/runtime/state_routes.h"
#include "core/runtime/undo_log.h"

namespace tenon {

struct StateOptions {
  std::vector<StateNames> pairs;  // By the usual names, if there are none.
  int64_t capacity = 0;           // The positions that each growing cache has room for.
};

class CarriedState {
 public:
  static absl::StatusOr<std::unique_ptr<CarriedState>> Create(const Model& model,
                                                              std::span<const StatePair> pairs,
                                                              int64_t capacity);

  const StateRoutes& routes() const { return routes_; }
  bool CarriesInput(size_t index) const { return is_input_[index]; }
  bool CarriesOutput(size_t index) const { return is_output_[index]; }
  int64_t capacity() const { return capacity_; }
  // Of the longest cache that grows.
  int64_t length() const;

  void Reset();
  absl::Status Truncate(int64_t length);
  // By the name of the input.
  absl::StatusOr<View> Get(std::string_view name) const;
  absl::Status Set(std::string_view name, const View& value);

  // Fills in its own among a run's inputs, of which the others are bound.
  absl::Status Supply(std::span<View> inputs);
  // For a value that a step is to make, while that is planned and just before it runs.
  absl::StatusOr<Layout> LayoutFor(const Carry& carry, const Layout& result) const;
  absl::StatusOr<std::byte*> AddressFor(const Carry& carry, const Layout& layout,
                                        const Problem& problem, std::span<const View> inputs);
  void Commit(const Frame& frame);
  void Rollback();

 private:
  struct Held {
    View view;  // Not present() while there is no state. It lies in `current` unless it is empty.
    Buffer current;
    Buffer spare;
    bool is_tentative = false;           // It was made for the run in progress.
    std::optional<int64_t> next_length;  // Of a sliding cache, whose shape does not tell.
  };

  CarriedState(const Model& model, std::span<const StatePair> pairs, int64_t capacity);

  const Port& InputOf(size_t route) const {
    return program_.graph.inputs[routes_.routes[route].input];
  }
  bool TakesCapacity(size_t route) const;
  absl::StatusOr<size_t> Find(std::string_view name) const;
  absl::StatusOr<Layout> LayoutFor(size_t route, const Dims& shape) const;
  absl::Status CheckCapacity(size_t route, int64_t length) const;
  ByteCount RoomFor(size_t route, const Layout& layout) const;
  absl::Status Initialize(size_t route, std::span<const View> inputs);
  int64_t BatchFor(const Port& port, size_t axis, std::span<const View> inputs) const;
  absl::Status SaveRows(size_t route, const Problem& problem, std::span<const View> inputs);

  const Model& model_;
  const Program& program_;
  const AllocatorPtr& allocator_;
  StateRoutes routes_;
  int64_t capacity_;
  std::vector<bool> is_input_;
  std::vector<bool> is_output_;
  std::vector<Held> held_;
  UndoLog undo_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_CARRIED_STATE_H_
