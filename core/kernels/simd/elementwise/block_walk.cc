#include "core/kernels/simd/elementwise/block_walk.h"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/base/arithmetic.h"

namespace tenon::simd {
namespace {

constexpr int64_t kElementsPerThread = 1 << 13;
constexpr int64_t kVectorBytes = 64;
// The least columns of a transposed block, so that it writes whole cache lines.
constexpr int64_t kTileColumns = 64;

int64_t ByteStride(const Layout& operand, int64_t axis, int rank) {
  axis -= rank - operand.rank();
  if (axis < 0 || operand.shape[axis] == 1) return 0;
  return operand.strides[axis] * static_cast<int64_t>(SizeOf(operand.dtype));
}

}  // namespace

void BlockWalk::MergeAxes(std::span<const Layout* const> layouts) {
  const Layout& output = *layouts[0];
  shape_ = {};
  operands_.assign(layouts.size(), {});
  for (size_t i = 0; i < layouts.size(); ++i)
    operands_[i].size = static_cast<int64_t>(SizeOf(layouts[i]->dtype));
  for (const int64_t axis : output.StrideOrder()) {
    const int64_t length = output.shape[axis];
    if (length == 1) continue;
    bool merges = !shape_.empty();
    for (size_t i = 0; merges && i < layouts.size(); ++i)
      merges = operands_[i].strides.back() == ByteStride(*layouts[i], axis, output.rank()) * length;
    if (!merges) shape_.push_back(1);
    shape_.back() *= length;
    for (size_t i = 0; i < layouts.size(); ++i) {
      if (!merges) operands_[i].strides.push_back(0);
      operands_[i].strides.back() = ByteStride(*layouts[i], axis, output.rank());
    }
  }
  while (shape_.size() < 2) {
    for (Walked& operand : operands_) operand.strides.insert(0, shape_.empty() ? operand.size : 0);
    shape_.insert(0, 1);
  }
}

bool BlockWalk::ChooseRowAxis() {
  int64_t chosen = row_axis();
  if (shape_[chosen] * shape_.back() < kTileColumns)
    chosen = std::max_element(shape_.begin(), shape_.end() - 1) - shape_.begin();
  bool transposes = false;
  for (const Walked& operand : operands_) {
    const int64_t* dense = std::ranges::find(operand.strides, operand.size);
    if (operand.strides.back() == 0 || dense >= operand.strides.end() - 1) continue;
    chosen = dense - operand.strides.begin();
    transposes = true;
  }
  std::swap(shape_[chosen], shape_[row_axis()]);
  for (Walked& operand : operands_) std::swap(operand.strides[chosen], operand.strides[row_axis()]);
  return transposes;
}

bool BlockWalk::NeedsBuffer(const Walked& operand, int64_t widest) const {
  const int64_t stride = operand.strides.back();
  if (stride != operand.size && (stride != 0 || &operand == operands_.data())) return true;
  if (shape_[row_axis()] == 1 || operand.row_stride() == stride * shape_.back()) return false;
  // Short rows are joined into one. That costs nothing where the same row repeats, as a vector by
  // channel does, since its buffer is filled only once.
  return shape_.back() * widest < (operand.row_stride() == 0 ? 4 : 1) * kVectorBytes;
}

void BlockWalk::Prepare(const Routine& routine, std::span<const Layout* const> layouts) {
  MergeAxes(layouts);
  const bool transposes = ChooseRowAxis();
  int buffers = routine.buffers;
  for (Walked& operand : operands_) {
    if (NeedsBuffer(operand, routine.widest)) operand.buffer = buffers++;
  }
  const int64_t capacity = Buffers::Capacity(buffers, routine.widest);
  const int64_t rows = shape_[row_axis()];
  buffer_bytes_ = capacity * routine.widest;
  block_columns_ = std::min(shape_.back(), capacity);
  if (transposes) {
    block_columns_ = std::min(block_columns_,
                              std::max<int64_t>(capacity / rows / kTileColumns, 1) * kTileColumns);
  }
  block_rows_ = std::min(rows, capacity / block_columns_);
  grid_ = shape_;
  grid_[row_axis()] = CeilDiv(rows, block_rows_);
  grid_.back() = CeilDiv(shape_.back(), block_columns_);
}

bool BlockWalk::Visit(const Routine& routine, std::span<const void* const> data, int64_t begin,
                      int64_t end) const {
  // What a buffer holds.
  struct Content {
    bool operator==(const Content&) const = default;

    const std::byte* source;
    int64_t rows;
    int64_t columns;
  };
  Buffers scratch;
  Operand operands[Routine::kMostPlaces];
  Content contents[Routine::kMostPlaces];
  std::fill_n(contents, operands_.size(), Content{});
  for (Dims index = IndexAt(grid_, begin); begin < end; ++begin, NextIndex(grid_, index)) {
    const int64_t row = index[row_axis()] * block_rows_;
    const int64_t column = index.back() * block_columns_;
    const int64_t rows = std::min(block_rows_, shape_[row_axis()] - row);
    const int64_t columns = std::min(block_columns_, shape_.back() - column);
    const auto in_memory = [&](size_t i) {
      const Walked& operand = operands_[i];
      std::byte* origin = Operand::Of(data[i], 0).data;
      for (int axis = 0; axis < row_axis(); ++axis) origin += index[axis] * operand.strides[axis];
      return Operand{origin, operand.row_stride(), operand.strides.back()}.At(row, column);
    };
    for (size_t i = 0; i < operands_.size(); ++i) {
      const Walked& operand = operands_[i];
      const Operand source = operands[i] = in_memory(i);
      if (operand.buffer == kDirect) continue;
      operands[i] =
          Operand::Dense(scratch.bytes + operand.buffer * buffer_bytes_, columns, operand.size);
      const Content wanted = {source.data, rows, columns};
      if (i != 0 && std::exchange(contents[i], wanted) != wanted)
        CopyBlock(source, operands[i], rows, columns, operand.size);
    }
    if (!routine.Run(operands, rows, columns, scratch, buffer_bytes_)) return false;
    if (operands_[0].buffer != kDirect)
      CopyBlock(operands[0], in_memory(0), rows, columns, operands_[0].size);
  }
  return true;
}

bool BlockWalk::Run(const Routine& routine, std::span<const void* const> data,
                    const Threads& threads) const {
  std::atomic<bool> sound = true;
  threads.ParallelRanges(grid_.product(), kElementsPerThread / (block_rows_ * block_columns_),
                         [&](int64_t begin, int64_t end, int /*thread*/) {
                           if (!Visit(routine, data, begin, end)) sound = false;
                         });
  return sound;
}

}  // namespace tenon::simd
