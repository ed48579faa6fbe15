#include "core/formats/tflite/constant_reader.h"

#include <algorithm>
#include <cstring>
#include <vector>

#include "core/formats/common/pieces.h"

namespace tenon::tflite {
namespace {

enum SparsityField { kTraversalOrder, kBlockMap, kLevels };
enum LevelField { kFormat, kDenseLength, kSegmentsType, kSegments, kIndicesType, kIndices };

absl::Status Damaged() { return InvalidError("its sparse form is damaged"); }

// Of i32, u16 or u8.
class IndexList {
 public:
  IndexList(const Table& level, int type_field, int field) {
    constexpr size_t kSizes[] = {0, sizeof(int32_t), sizeof(uint16_t), sizeof(uint8_t)};
    const size_t type = level.Byte(type_field);
    if (type == 0 || type >= std::size(kSizes)) return;
    size_ = kSizes[type];
    bytes_ = level.Child(field).LoadedBytes(0, size_);
  }

  int64_t operator[](int64_t index) const {
    if (static_cast<uint64_t>(index) >= bytes_.size() / size_) throw Stopped(Damaged());
    uint32_t value = 0;
    std::memcpy(&value, &bytes_[index * size_], size_);
    return value;
  }

 private:
  std::string_view bytes_;
  size_t size_ = 1;
};

// One loop of the nest that visits the stored elements: over an axis, its blocks or one block.
struct Level {
  int64_t length;
  int64_t stride;
  bool is_sparse;
  IndexList segments;
  IndexList indices;
};

absl::StatusOr<std::vector<Level>> ReadLevels(const Table& sparsity, const Layout& dense) {
  const std::vector<int32_t> order = sparsity.List<int32_t>(kTraversalOrder);
  const std::vector<int32_t> blocked = sparsity.List<int32_t>(kBlockMap);
  const std::vector<Table> tables = sparsity.Children(kLevels);
  const int64_t count = dense.rank() + std::ssize(blocked);
  if (std::ssize(blocked) > dense.rank() || std::ssize(order) != count ||
      std::ssize(tables) != count)
    return Damaged();
  std::vector<int64_t> lengths(dense.shape.begin(), dense.shape.end());
  std::vector<int64_t> strides(dense.strides.begin(), dense.strides.end());
  for (int64_t i = 0; i < count; ++i) {
    const auto level = std::ranges::find(order, i);
    if (level == order.end()) return Damaged();
    if (i < dense.rank()) continue;
    const int32_t axis = blocked[i - dense.rank()];
    const int64_t block = tables[level - order.begin()].Int(kDenseLength);
    if (axis < 0 || axis >= dense.rank() || block < 1 || lengths[axis] % block != 0)
      return Damaged();
    lengths.push_back(block);
    strides.push_back(strides[axis]);
    lengths[axis] /= block;
    strides[axis] *= block;
  }
  std::vector<Level> levels;
  levels.reserve(count);
  for (int64_t i = 0; i < count; ++i) {
    levels.push_back({lengths[order[i]], strides[order[i]], tables[i].Flag(kFormat),
                      IndexList(tables[i], kSegmentsType, kSegments),
                      IndexList(tables[i], kIndicesType, kIndices)});
  }
  return levels;
}

struct Scatter {
  // `position` counts the stored entries of the level above.
  void Visit(std::span<const Level> levels, int64_t position, int64_t offset) const {
    budget.Poll();
    if (levels.empty()) {
      const size_t size = SizeOf(dense.dtype);
      if (position >= stored.shape[0]) throw Stopped(Damaged());
      std::memcpy(dense.as<std::byte>() + offset * size, stored.as<std::byte>() + position * size,
                  size);
      return;
    }
    const Level& level = levels.front();
    const int64_t first = level.is_sparse ? level.segments[position] : position * level.length;
    const int64_t end = level.is_sparse ? level.segments[position + 1] : first + level.length;
    if (end - first > level.length || first > dense.count()) throw Stopped(Damaged());
    for (int64_t entry = first; entry < end; ++entry) {
      const int64_t index = level.is_sparse ? level.indices[entry] : entry - first;
      if (index >= level.length) throw Stopped(Damaged());
      Visit(levels.subspan(1), entry, offset + index * level.stride);
    }
  }

  const View& stored;
  const View& dense;
  Budget& budget;
};

}  // namespace

absl::StatusOr<Tensor> ConstantReader::ReadElements(const TensorEntry& entry,
                                                    const Dims& shape) const {
  const Layout layout = Layout::Dense(entry.is_packed ? DType::kI4 : entry.dtype, shape);
  // Writers may pad a buffer.
  if (entry.data.size() < layout.bytes())
    return InvalidError(layout, " needs ", layout.bytes(), " bytes, but has ", entry.data.size());
  TENON_ASSIGN_OR_RETURN(Tensor tensor,
                         Tensor::Allocate(allocator_, Layout::Dense(entry.dtype, shape)));
  auto* const bytes = tensor.view().as<int8_t>();
  const std::string_view data = entry.data.substr(0, layout.bytes());
  source_.Defer(data);
  TENON_RETURN_IF_ERROR(source_.Copy(data, bytes));
  // From the end, as a byte becomes two.
  for (int64_t i = entry.is_packed ? layout.count() : 0; i-- > 0;)
    bytes[i] = static_cast<int8_t>(static_cast<int8_t>(bytes[i / 2] * (i % 2 == 0 ? 16 : 1)) >> 4);
  for (int64_t i = entry.dtype == DType::kBool ? layout.count() : 0; i-- > 0;)
    bytes[i] = bytes[i] != 0 ? 1 : 0;
  return tensor;
}

absl::StatusOr<Tensor> ConstantReader::ReadSparse(const TensorEntry& entry) {
  const Layout layout = Layout::Dense(entry.dtype, entry.shape);
  TENON_RETURN_IF_ERROR(CountSparseBytes(layout, sparse_bytes_));
  TENON_ASSIGN_OR_RETURN(Tensor dense, Tensor::Allocate(allocator_, layout));
  if (layout.empty()) return dense;
  TENON_ASSIGN_OR_RETURN(const std::vector<Level> levels, ReadLevels(entry.sparsity, layout));
  const size_t count =
      entry.is_packed ? 2 * entry.data.size() : entry.data.size() / SizeOf(entry.dtype);
  TENON_ASSIGN_OR_RETURN(const Tensor stored, ReadElements(entry, {static_cast<int64_t>(count)}));
  TENON_RETURN_IF_ERROR(InPieces(layout.bytes(), [&](size_t start, size_t size) {
    std::memset(dense.view().as<std::byte>() + start, 0, size);
    return absl::OkStatus();
  }));
  Scatter{stored.view(), dense.view(), source_.budget()}.Visit(levels, 0, 0);
  return dense;
}

Tensor ConstantReader::Read(const TensorEntry& entry) {
  absl::StatusOr<Tensor> tensor = Tensor();
  if (absl::Status status = CheckShape(entry.shape); !status.ok()) {
    tensor = status;
  } else {
    tensor = entry.sparsity.present() ? ReadSparse(entry) : ReadElements(entry, entry.shape);
  }
  if (!tensor.ok())
    throw Stopped(Within(absl::StrCat("tensor '", entry.name, "'"), tensor.status()));
  return *std::move(tensor);
}

}  // namespace tenon::tflite
