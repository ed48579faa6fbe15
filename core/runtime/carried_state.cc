#include "core/runtime/carried_state.h"

#include <algorithm>
#include <utility>

#include "core/ops/nn/group_query_attention.h"
#include "core/runtime/ports.h"
#include "core/select/copy.h"

namespace tenon {
namespace {

using Kind = StateRoute::Kind;

// The port knows nothing of a cache that is held wider.
absl::Status CheckAsDeclared(const Port& port, View view) {
  view.dtype = port.dtype;
  return CheckAgainstPort(port, view, nullptr);
}

}  // namespace

CarriedState::CarriedState(const Model& model, std::span<const StatePair> pairs, int64_t capacity)
    : model_(model),
      program_(model.program()),
      allocator_(model.context()->allocator()),
      routes_(program_, pairs),
      capacity_(capacity),
      is_input_(program_.graph.inputs.size()),
      is_output_(program_.graph.outputs.size()),
      held_(pairs.size()) {
  for (const StatePair& pair : pairs) is_input_[pair.input] = is_output_[pair.output] = true;
}

absl::StatusOr<std::unique_ptr<CarriedState>> CarriedState::Create(const Model& model,
                                                                   std::span<const StatePair> pairs,
                                                                   int64_t capacity) {
  if (capacity < 0 || capacity > INT32_MAX)
    return InvalidError("the capacity must be from 0 to ", INT32_MAX, ", got ", capacity);
  std::unique_ptr<CarriedState> state(new CarriedState(model, pairs, capacity));
  for (size_t i = 0; capacity == 0 && i < pairs.size(); ++i) {
    if (state->TakesCapacity(i))
      return InvalidError("state '", state->InputOf(i).name,
                          "' is a cache, so it needs a capacity");
  }
  return state;
}

bool CarriedState::TakesCapacity(size_t index) const {
  const StateRoute& route = routes_.routes[index];
  return route.grows() ||
         (route.kind == Kind::kFixed && (*InputOf(index).shape)[route.axis] == Port::kFree);
}

int64_t CarriedState::length() const {
  int64_t longest = 0;
  for (size_t i = 0; i < held_.size(); ++i) {
    const StateRoute& route = routes_.routes[i];
    if (route.grows() && held_[i].view.present())
      longest = std::max(longest, held_[i].view.shape[route.axis]);
  }
  return longest;
}

void CarriedState::Reset() {
  for (Held& held : held_) held.view = View();
}

absl::Status CarriedState::Truncate(int64_t kept) {
  for (size_t i = 0; i < held_.size(); ++i) {
    if (routes_.routes[i].kind != Kind::kRecurrent || (kept == length() && kept != 0)) continue;
    return UnsupportedError("state '", InputOf(i).name,
                            "' is not kept by position, so it can be reset but not cut back");
  }
  if (kept < 0 || kept > length())
    return InvalidError("the state has ", length(), " positions, and cannot be cut to ", kept);
  for (size_t i = 0; i < held_.size(); ++i) {
    const StateRoute& route = routes_.routes[i];
    View& view = held_[i].view;
    if (!route.grows() || !view.present()) continue;
    view.shape[route.axis] = std::min(view.shape[route.axis], kept);
    if (kept == 0) view = View();
  }
  return absl::OkStatus();
}

absl::StatusOr<size_t> CarriedState::Find(std::string_view name) const {
  for (size_t i = 0; i < held_.size(); ++i) {
    if (InputOf(i).name == name) return i;
  }
  return NotFoundError("'", name, "' is no input that is kept as state, such as '", InputOf(0).name,
                       "'");
}

absl::StatusOr<View> CarriedState::Get(std::string_view name) const {
  TENON_ASSIGN_OR_RETURN(const size_t route, Find(name));
  if (held_[route].view.present()) return held_[route].view;
  return InvalidError("state '", name, "' has no value until it is set or a run makes one");
}

absl::Status CarriedState::Set(std::string_view name, const View& value) {
  TENON_ASSIGN_OR_RETURN(const size_t route, Find(name));
  const Port& port = InputOf(route);
  TENON_RETURN_IF_ERROR(value.dtype == routes_.routes[route].dtype
                            ? CheckAsDeclared(port, value)
                            : CheckAgainstPort(port, value, nullptr));
  TENON_ASSIGN_OR_RETURN(const Layout layout, LayoutFor(route, value.shape));
  Held& held = held_[route];
  // The value may be the state itself, and the copy may fail.
  Buffer buffer;
  TENON_RETURN_IF_ERROR(buffer.Reserve(allocator_, RoomFor(route, layout)));
  const View view = {layout, buffer.data(), kSpareBytes};
  if (!view.empty()) TENON_RETURN_IF_ERROR(CopyOnce(value, view, allocator_));
  held.current = std::move(buffer);
  held.view = view;
  return absl::OkStatus();
}

absl::Status CarriedState::CheckCapacity(size_t route, int64_t length) const {
  if (length <= capacity_) return absl::OkStatus();
  return LimitError("state '", InputOf(route).name, "' would have ", length,
                    " positions, but its capacity is ", capacity_);
}

absl::StatusOr<Layout> CarriedState::LayoutFor(size_t index, const Dims& shape) const {
  const StateRoute& route = routes_.routes[index];
  if (!route.grows() || shape.contains(0)) return Layout::Dense(route.dtype, shape);
  TENON_RETURN_IF_ERROR(CheckAsDeclared(InputOf(index), {Layout::Dense(route.dtype, shape)}));
  TENON_RETURN_IF_ERROR(CheckCapacity(index, shape[route.axis]));
  Dims whole = shape;
  whole[route.axis] = capacity_;
  TENON_RETURN_IF_ERROR(Within("the state at its capacity", CheckShape(whole)));
  return Layout{route.dtype, shape, Layout::Dense(route.dtype, whole).strides};
}

absl::StatusOr<Layout> CarriedState::LayoutFor(const Carry& carry, const Layout& result) const {
  if (result.empty()) return Layout::Dense(result.dtype, result.shape);
  if (const DType dtype = routes_.routes[carry.route].dtype; result.dtype != dtype)
    return InvalidError("state '", InputOf(carry.route).name, "' is ", dtype, ", but would become ",
                        result.dtype);
  return LayoutFor(carry.route, result.shape);
}

ByteCount CarriedState::RoomFor(size_t index, const Layout& layout) const {
  const StateRoute& route = routes_.routes[index];
  if (!route.grows() || layout.empty()) return layout.bytes();
  return layout.bytes() / layout.shape[route.axis] * capacity_;
}

// That of an input whose dimension has the same name, or else the first length of the first input.
int64_t CarriedState::BatchFor(const Port& port, size_t axis, std::span<const View> inputs) const {
  const std::string_view name =
      axis < port.symbols.size() ? port.symbols[axis] : std::string_view();
  std::optional<int64_t> first;
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (is_input_[i] || inputs[i].rank() == 0) continue;
    first = first.value_or(inputs[i].shape[0]);
    const std::vector<std::string>& symbols = program_.graph.inputs[i].symbols;
    const auto named = std::ranges::find(symbols, name) - symbols.begin();
    if (!name.empty() && named < std::min<int64_t>(std::ssize(symbols), inputs[i].rank()))
      return inputs[i].shape[named];
  }
  return first.value_or(1);
}

// A variable has its first value, and the rest zeros. The first free dimension is the batch if it
// is one of the first two, and the rest are 0.
absl::Status CarriedState::Initialize(size_t index, std::span<const View> inputs) {
  const StateRoute& route = routes_.routes[index];
  const Port& port = InputOf(index);
  if (!port.shape)
    return InvalidError("state '", port.name, "' has no declared shape, so it must be set");
  Dims shape = *port.shape;
  bool has_batch = false;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != Port::kFree) continue;
    const bool is_batch = axis < 2 && !has_batch && !(route.grows() && axis == route.axis);
    shape[axis] = is_batch ? BatchFor(port, axis, inputs) : 0;
    has_batch |= is_batch;
  }
  if (route.kind == Kind::kFixed && TakesCapacity(index)) shape[route.axis] = capacity_;
  TENON_RETURN_IF_ERROR(CheckShape(shape));
  const Layout layout = Layout::Dense(route.dtype, shape);
  Held& held = held_[index];
  TENON_RETURN_IF_ERROR(held.current.Reserve(allocator_, layout.bytes()));
  const View view = {layout, held.current.data(), kSpareBytes};
  if (route.input >= model_.visible_inputs().size() && !view.empty()) {
    TENON_RETURN_IF_ERROR(CopyOnce(model_.default_input(route.input), view, allocator_));
  } else {
    TENON_RETURN_IF_ERROR(ZeroBytes(held.current.data(), layout.bytes()));
  }
  held.view = view;
  held.is_tentative = true;
  return absl::OkStatus();
}

absl::Status CarriedState::Supply(std::span<View> inputs) {
  for (size_t i = 0; i < held_.size(); ++i) {
    const StateRoute& route = routes_.routes[i];
    if (!held_[i].view.present()) TENON_RETURN_IF_ERROR(Initialize(i, inputs));
    View& input = inputs[route.input] = held_[i].view;
    if (route.kind == Kind::kSliding && !input.empty()) input.shape[route.axis] = capacity_;
    TENON_RETURN_IF_ERROR(CheckAsDeclared(InputOf(i), input));
  }
  return absl::OkStatus();
}

absl::Status CarriedState::SaveRows(size_t index, const Problem& problem,
                                    std::span<const View> inputs) {
  const StateRoute& route = routes_.routes[index];
  const View& cache = held_[index].view;
  const int64_t length = cache.shape[route.axis];
  const int64_t row_bytes = cache.shape.slice(route.axis + 1).product() * SizeOf(cache.dtype);
  const Dims heads = cache.shape.slice(0, route.axis);
  for (int64_t sample = 0; sample < heads[0]; ++sample) {
    const WrittenRows rows = RowsWrittenFor(problem, inputs, sample);
    if (route.kind == Kind::kSliding && rows.first > length) {
      return InvalidError("the attention mask counts ", rows.first,
                          " earlier positions, but state '", InputOf(index).name, "' has ", length);
    }
    // The kernel will refuse what is out of range, before it writes.
    if (rows.first < 0 || rows.count <= 0 || (route.grows() && rows.first >= length)) continue;
    const int64_t first = rows.first % length;
    const int64_t to_end = std::min(rows.count, length - first);
    const int64_t wrapped = route.grows() ? 0 : std::min(rows.count - to_end, first);
    const int64_t count = heads.slice(1).product();
    for (int64_t head = sample * count; head < (sample + 1) * count; ++head) {
      std::byte* start =
          cache.as<std::byte>() + head * (route.grows() ? capacity_ : length) * row_bytes;
      TENON_RETURN_IF_ERROR(undo_.Save(
          {start + first * row_bytes, start + (first + to_end) * row_bytes}, allocator_));
      if (wrapped != 0)
        TENON_RETURN_IF_ERROR(undo_.Save({start, start + wrapped * row_bytes}, allocator_));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::byte*> CarriedState::AddressFor(const Carry& carry, const Layout& layout,
                                                    const Problem& problem,
                                                    std::span<const View> inputs) {
  const StateRoute& route = routes_.routes[carry.route];
  Held& held = held_[carry.route];
  if (route.kind == Kind::kSliding && carry.in_place) {
    held.next_length = problem.params<GroupQueryParams>().total_length;
    TENON_RETURN_IF_ERROR(CheckCapacity(carry.route, *held.next_length));
  }
  if (layout.empty()) return held.current.data();
  // A cache of a fixed shape may be too short, and its operator then makes a longer one.
  if (carry.in_place && !held.view.empty() && (route.grows() || layout.shape == held.view.shape)) {
    if (carry.overwrites) TENON_RETURN_IF_ERROR(SaveRows(carry.route, problem, inputs));
    return held.current.data();
  }
  Buffer& buffer = held.view.empty() ? held.current : held.spare;
  TENON_RETURN_IF_ERROR(
      Within("the state", buffer.Reserve(allocator_, RoomFor(carry.route, layout))));
  return buffer.data();
}

void CarriedState::Commit(const Frame& frame) {
  undo_.Clear();
  for (size_t i = 0; i < held_.size(); ++i) {
    const StateRoute& route = routes_.routes[i];
    Held& held = held_[i];
    // A merged decoder gives empty outputs for the caches that it leaves as they are.
    View next = frame.ViewOf(program_.graph.outputs[route.output].value);
    if (!next.present() || next.empty()) continue;
    if (route.kind == Kind::kSliding && next.data == held.current.data())
      next.shape[route.axis] = held.next_length.value_or(
          held.view.empty() ? next.shape[route.axis] : held.view.shape[route.axis]);
    if (next.data == held.spare.data()) std::swap(held.current, held.spare);
    held.view = next;
    held.is_tentative = false;
  }
  Rollback();
}

void CarriedState::Rollback() {
  undo_.Restore();
  for (Held& held : held_) {
    if (std::exchange(held.is_tentative, false)) held.view = View();
    held.next_length.reset();
  }
}

}  // namespace tenon
