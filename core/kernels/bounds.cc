#include "core/kernels/bounds.h"

#include "absl/functional/function_ref.h"
#include "core/base/interrupt.h"
#include "core/tensor/element.h"

namespace tenon {
namespace {

// Gives the error for the first value outside [least, most], in row-major order.
absl::Status CheckRange(const View& values, int64_t least, int64_t most,
                        absl::FunctionRef<absl::Status(int64_t value, const Dims& place)> error) {
  if (!values.present() || values.empty()) return absl::OkStatus();
  const ElementLoader<int64_t> load = LoaderFor<int64_t>(values.dtype);
  Dims index = Dims::Filled(values.rank(), 0);
  InterruptPoller poller;
  if (values.IsDense()) {
    const int64_t count = values.count();
    int64_t sound = 0;
    const auto skip_sound = [&](const auto* data) {
      for (; sound < count && data[sound] >= least && data[sound] <= most; ++sound) {
        if (sound % (1 << 20) == (1 << 20) - 1 && Interrupted()) return;
      }
    };
    if (values.dtype == DType::kI64) skip_sound(values.as<int64_t>());
    if (values.dtype == DType::kU8) skip_sound(values.as<uint8_t>());
    if (sound == count) return absl::OkStatus();
    index = IndexAt(values.shape, sound);
  }
  do {
    if (poller.Interrupted()) return CheckInterrupt();
    const int64_t value = load(values.data, values.OffsetOf(index));
    if (value < least || value > most) return error(value, index);
  } while (NextIndex(values.shape, index));
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckValues(const KernelArgs& args, size_t input, int64_t least, int64_t most) {
  return CheckRange(args.inputs[input], least, most, [&](int64_t value, const Dims& place) {
    return InvalidError("input '", args.problem.op->def().input(input).name,
                        "' must hold values from ", least, " to ", most, ", got ", value, " at ",
                        place);
  });
}

absl::Status CheckIndices(const View& indices, const Dims& data, int axis) {
  const int64_t length = data[axis];
  return CheckRange(indices, -length, length - 1, [&](int64_t index, const Dims& place) {
    return InvalidError("index ", index, " at ", place, " is out of range for axis ", axis,
                        " of length ", length);
  });
}

absl::Status CheckIndexTuples(const View& indices, const Dims& data, int first_axis) {
  View column = indices;
  column.shape.back() = 1;
  const int64_t step = indices.strides.back() * static_cast<int64_t>(SizeOf(indices.dtype));
  for (int i = 0; i < indices.shape.back() && !indices.empty(); ++i) {
    column.data = indices.as<std::byte>() + i * step;
    TENON_RETURN_IF_ERROR(CheckIndices(column, data, first_axis + i));
  }
  return absl::OkStatus();
}

absl::Status CheckRegionImages(const View& regions, int64_t batch) {
  const ElementLoader<double> load = LoaderFor<double>(regions.dtype);
  for (int64_t region = 0; region < regions.shape[0]; ++region) {
    const double image = load(regions.data, region * regions.strides[0]);
    if (image >= 0 && image < static_cast<double>(batch)) continue;
    return InvalidError("region ", region, " names image ", image, " of a batch of ", batch);
  }
  return absl::OkStatus();
}

absl::Status CheckSequenceLengths(const View& lengths, int64_t most) {
  return CheckRange(lengths, 0, most, [&](int64_t length, const Dims& place) {
    return InvalidError("sequence ", place[0], " must have a length from 0 to ", most, ", got ",
                        length);
  });
}

}  // namespace tenon
