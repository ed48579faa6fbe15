// How each piece of state gets from its input to its output, also through the branches of an If.
#ifndef TENON_CORE_RUNTIME_STATE_ROUTES_H_
#define TENON_CORE_RUNTIME_STATE_ROUTES_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "core/ops/nn/cache_updates.h"
#include "core/runtime/program.h"
#include "core/runtime/state_pairs.h"

namespace tenon {

struct StateRoute : StatePair {
  enum class Kind {
    kRecurrent,  // Each run makes a new one from the old.
    kSettled,    // One run makes it from other inputs, and later ones leave it: cross-attention's.
    kFixed,      // A cache of one shape, into which the caller's indices say where to write.
    kGrowing,
    kSliding,  // It grows, but its operator must see all the room that there is.
  };

  bool grows() const { return kind == Kind::kGrowing || kind == Kind::kSliding; }

  Kind kind = Kind::kRecurrent;
  int axis = 0;  // Of the rows, for the last three kinds.
  // f32 for a half-precision cache that the model would widen whole on each run.
  DType dtype = DType::kUndefined;
};

// A value that lies in the memory of the state.
struct Carry {
  static constexpr int kNone = -1;

  int route = kNone;
  bool passes = false;      // Its step would only copy or convert, and is a view instead.
  bool in_place = false;    // Its step updates the old state.
  bool overwrites = false;  // That may change rows which are there.
};

struct StateRoutes {
  StateRoutes(const Program& program, std::span<const StatePair> pairs);

  // By ValueId, or empty.
  std::span<const Carry> CarriesOf(const Program& program) const;

  std::vector<StateRoute> routes;
  std::unordered_map<const Program*, std::vector<Carry>> carries;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_STATE_ROUTES_H_
