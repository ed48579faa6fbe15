// Where each value of one Runner lives. A place is a region and an offset, not an address, so a
// plan outlasts a move of the arena, of the caller's inputs or of the outputs.
#ifndef TENON_CORE_RUNTIME_FRAME_H_
#define TENON_CORE_RUNTIME_FRAME_H_

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/runtime/datum.h"
#include "core/runtime/program.h"

namespace tenon {

struct Slot {
  Layout layout;  // Not present() unless the value is a tensor.
  size_t spare_bytes = kSpareBytes;
  size_t region = 0;
  intptr_t offset = 0;          // In bytes.
  std::optional<size_t> block;  // The arena block that holds it.
};

class Frame {
 public:
  // Offsets in this region are addresses: of constants, and of shape-only values.
  static constexpr size_t kFixedRegion = 0;
  static constexpr size_t kArenaRegion = 1;

  Frame(const Program& program, AllocatorPtr allocator);

  static Slot FixedSlot(const View& view);
  static size_t InputRegion(size_t input) { return kArenaRegion + 1 + input; }
  size_t OutputRegion(size_t output) const { return InputRegion(input_count_) + output; }
  // For a value that lies in neither the arena nor an output.
  size_t OwnRegion(ValueId value) const { return first_value_region_ + value; }

  // For a value whose memory an Interpreter holds. Says whether its layout changed.
  bool Place(ValueId value, const Datum& datum);

  SequencePtr& sequence(ValueId value) { return sequences_[value]; }
  Datum DatumOf(ValueId value) const {
    return slot(value).layout.present() ? Datum{ViewOf(value)} : Datum{{}, sequences_[value]};
  }

  Slot& slot(ValueId value) { return slots_[value]; }
  const Slot& slot(ValueId value) const { return slots_[value]; }

  std::byte* Address(size_t region, intptr_t offset) const {
    return reinterpret_cast<std::byte*>(bases_[region] +
                                        offset);  // NOLINT(performance-no-int-to-ptr)
  }
  std::byte* AddressOf(ValueId value) const {
    return Address(slot(value).region, slot(value).offset);
  }
  View ViewOf(ValueId value) const {
    return {slot(value).layout, AddressOf(value), slot(value).spare_bytes};
  }

  void MoveRegion(size_t region, const void* base) {
    bases_[region] = reinterpret_cast<intptr_t>(base);
  }

  // `live_bytes` at its start are carried over if it has to move.
  absl::Status GrowArena(size_t size, size_t live_bytes);
  size_t arena_bytes() const { return arena_.size(); }

  const AllocatorPtr& allocator() const { return allocator_; }

 private:
  AllocatorPtr allocator_;
  size_t input_count_;
  std::vector<Slot> slots_;
  std::vector<SequencePtr> sequences_;
  size_t first_value_region_;
  std::vector<intptr_t> bases_;
  Buffer arena_;
};

}  // namespace tenon

#endif  // TENON_CORE_RUNTIME_FRAME_H_
