#include "core/runtime/frame.h"

#include <algorithm>
#include <utility>

#include "core/select/copy.h"

namespace tenon {

Frame::Frame(const Program& program, AllocatorPtr allocator)
    : allocator_(std::move(allocator)),
      input_count_(program.graph.inputs.size()),
      slots_(program.values.size()),
      sequences_(slots_.size()),
      first_value_region_(OutputRegion(program.graph.outputs.size())),
      bases_(first_value_region_ + slots_.size()) {}

bool Frame::Place(ValueId value, const Datum& datum) {
  Slot& slot = slots_[value];
  const bool changed =
      slot.layout != datum.view.layout() || slot.spare_bytes != datum.view.spare_bytes;
  if (changed) slot = {datum.view, datum.view.spare_bytes, OwnRegion(value)};
  MoveRegion(OwnRegion(value), datum.view.data);
  sequences_[value] = datum.sequence;
  return changed;
}

Slot Frame::FixedSlot(const View& view) {
  return {view.layout(), view.spare_bytes, kFixedRegion, reinterpret_cast<intptr_t>(view.data)};
}

absl::Status Frame::GrowArena(size_t size, size_t live_bytes) {
  if (arena_.data() != nullptr && size <= arena_.size()) return absl::OkStatus();
  // A decoder needs a little more at every step, and should not move its arena each time.
  const size_t generous = std::max(size, arena_.size() + arena_.size() / 4);
  if (live_bytes == 0) arena_ = Buffer();
  absl::StatusOr<Buffer> grown = Buffer::Allocate(allocator_, generous);
  if (!grown.ok() && generous > size) grown = Buffer::Allocate(allocator_, size);
  TENON_RETURN_IF_ERROR(Within("the arena", grown.status()));
  TENON_RETURN_IF_ERROR(CopyBytes(arena_.data(), grown->data(), live_bytes));
  arena_ = *std::move(grown);
  MoveRegion(kArenaRegion, arena_.data());
  return absl::OkStatus();
}

}  // namespace tenon
