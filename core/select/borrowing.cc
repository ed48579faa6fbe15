#include "core/select/borrowing.h"

#include <cstring>

namespace tenon {

void ValueSnapshot::Take(const View& view) {
  bytes_.resize(view.bytes());
  CopyElements(view, {Layout::Dense(view.dtype, view.shape), bytes_.data()});
}

bool ValueSnapshot::Matches(const View& view) const {
  if (view.bytes() != bytes_.size()) return false;
  if (bytes_.empty()) return true;
  if (view.data == nullptr) return false;
  if (view.IsDense()) return std::memcmp(view.data, bytes_.data(), bytes_.size()) == 0;
  const auto size = static_cast<int64_t>(SizeOf(view.dtype));
  const std::byte* taken = bytes_.data();
  Dims index = Dims::Filled(view.rank(), 0);
  do {
    if (std::memcmp(taken, view.as<std::byte>() + view.OffsetOf(index) * size, size) != 0) {
      return false;
    }
    taken += size;
  } while (NextIndex(view.shape, index));
  return true;
}

absl::Status CheckOverlaps(std::span<const View> inputs, std::span<const View> outputs,
                           OperandName input_name, OperandName output_name, size_t destination) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const View& output = outputs[i];
    if (!output.present()) continue;
    if (output.MayOverlapItself()) {
      return InvalidError("output '", output_name(i), "' overlaps itself: ", output.layout());
    }
    for (size_t j = 0; j < i; ++j) {
      if (MayOverlap(output, outputs[j])) {
        return InvalidError("output '", output_name(i), "' overlaps output '", output_name(j), "'");
      }
    }
    for (size_t j = 0; j < inputs.size(); ++j) {
      const bool in_place = i == 0 && j == destination && inputs[j].data == output.data &&
                            inputs[j].layout() == output.layout();
      if (!in_place && inputs[j].data != nullptr && MayOverlap(output, inputs[j])) {
        return InvalidError("output '", output_name(i), "' overlaps input '", input_name(j), "'");
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace tenon
