// NonZero. Each part of the input is counted, which tells where its results go, and then listed.
#include <algorithm>
#include <array>
#include <numeric>

#include "core/base/arithmetic.h"
#include "core/base/interrupt.h"
#include "core/kernels/simd/common/strided_loop.h"
#include "core/kernels/simd/movement/algorithms.h"
#include "core/tensor/dispatch.h"

namespace tenon::simd {
namespace {

constexpr DTypeSet kDTypes = kUnsignedIntegers | DTypeSet{DType::kF32, DType::kF64};
constexpr int64_t kChunk = 1024;

// An integer is zero if its bits are.
DType TestedAs(DType dtype) {
  if (kFloats.contains(dtype)) return dtype;
  if (SizeOf(dtype) <= 2) return SizeOf(dtype) == 1 ? DType::kU8 : DType::kU16;
  return SizeOf(dtype) == 4 ? DType::kU32 : DType::kU64;
}

// Both take a run of up to kChunk elements, whose step counts bytes.
template <typename T>
int64_t Count(const std::byte* first, int64_t step, int64_t length) {
  constexpr int64_t kFixed = 64;  // The compiler vectorises a loop of fixed length.
  int count = 0;
  int64_t i = 0;
  for (; step == sizeof(T) && i + kFixed <= length; i += kFixed) {
    for (int64_t j = 0; j < kFixed; ++j) count += reinterpret_cast<const T*>(first)[i + j] != 0;
  }
  for (; i < length; ++i) count += *reinterpret_cast<const T*>(first + i * step) != 0;
  return count;
}

template <typename T>
int64_t List(const std::byte* first, int64_t step, int64_t length, int32_t* found) {
  int64_t count = 0;
#pragma GCC unroll 4
  for (int32_t i = 0; i < length; ++i) {
    found[count] = i;
    count += *reinterpret_cast<const T*>(first + i * step) != 0;
  }
  return count;
}

// Writes the indices of row-major positions, which must ascend, into the output's columns.
class IndexWriter {
 public:
  IndexWriter(const Dims& shape, const View& output, int64_t column)
      : shape_(shape), next_(output.as<int64_t>() + column), pitch_(output.shape[1]) {}

  void Write(int64_t start, const int32_t* found, int64_t count) {
    const int last = shape_.size() - 1;
    for (int64_t i = 0; i < count;) {
      MoveToLineOf(start + found[i]);
      const int64_t first = i;
      const int64_t shift = start - line_start_;
      const int64_t end = shape_[last] - shift;
      int64_t* const columns = next_ + last * pitch_;
      for (; i < count && found[i] < end; ++i) columns[i] = found[i] + shift;
      for (int axis = 0; axis < last; ++axis)
        std::fill_n(next_ + axis * pitch_ + first, i - first, index_[axis]);
    }
    next_ += count;
  }

 private:
  void MoveToLineOf(int64_t position) {
    const int64_t past = position - line_start_;
    if (past < shape_.back()) return;
    if (past < 2 * shape_.back()) {
      index_.back() = shape_.back() - 1;
      NextIndex(shape_, index_);
      line_start_ += shape_.back();
    } else {
      index_ = IndexAt(shape_, position);
      line_start_ = position - index_.back();
    }
  }

  const Dims& shape_;
  Dims index_ = Dims::Filled(shape_.size(), 0);
  int64_t line_start_ = 0;
  int64_t* next_;
  int64_t pitch_;
};

absl::Status RunNonZero(const KernelArgs& args) {
  const View& x = args.inputs[0];
  auto count = Count<uint8_t>;
  auto list = List<uint8_t>;
  TENON_RETURN_IF_ERROR(DispatchDType<kDTypes>(TestedAs(x.dtype), [&]<typename T>() {
    count = Count<T>;
    list = List<T>;
    return absl::OkStatus();
  }));
  // The first operand's offsets are row-major positions.
  const StridedLoop loop =
      StridedLoop::Over(std::array<Layout, 2>{Layout::Dense(DType::kU8, x.shape), x});
  const int64_t step = loop.inner_strides()[1];
  constexpr int64_t kMostParts = 64;
  const int64_t part_size = std::max(CeilDiv(x.count(), kMostParts), 32 * kChunk);
  const int64_t parts = CeilDiv(x.count(), part_size);
  const auto for_each_chunk = [&](int64_t part, const auto& visit) {
    const int64_t start = part * part_size;
    const auto walk = [&](int64_t begin, int64_t end, int /*thread*/) {
      loop.ForEachRun(start + begin, start + end, [&](const StridedLoop::Offsets& at, int64_t run) {
        for (int64_t i = 0; i < run; i += kChunk)
          visit(at[0] + i, x.as<std::byte>() + at[1] + i * step, std::min(kChunk, run - i));
      });
    };
    Threads().ParallelRanges(std::min(part_size, x.count() - start), 64 * kChunk, walk);
  };

  std::array<int64_t, kMostParts + 1> columns{};
  args.threads.ParallelFor(parts, [&](int64_t part, int /*thread*/) {
    int64_t total = 0;
    for_each_chunk(part, [&](int64_t /*position*/, const std::byte* first, int64_t length) {
      total += count(first, step, length);
    });
    columns[part + 1] = total;
  });
  std::partial_sum(columns.begin(), columns.end(), columns.begin());
  View& y = args.outputs[0];
  static_cast<Layout&>(y) = Layout::Dense(DType::kI64, {x.rank(), columns.back()});
  TENON_RETURN_IF_ERROR(CheckInterrupt());
  args.threads.ParallelFor(y.empty() ? 0 : parts, [&](int64_t part, int /*thread*/) {
    IndexWriter writer(x.shape, y, columns[part]);
    std::array<int32_t, kChunk> found;  // NOLINT(*-member-init): written first.
    for_each_chunk(part, [&](int64_t position, const std::byte* first, int64_t length) {
      writer.Write(position, found.data(), list(first, step, length, found.data()));
    });
  });
  return absl::OkStatus();
}

}  // namespace

constexpr Algorithm kNonZero = {
    .name = "simd.nonzero",
    .operators = {"NonZero"},
    .attributes = kReproducible,
    .applies =
        [](const Problem& problem) { return !kHalfFloats.contains(problem.inputs[0].dtype); },
    .run = RunNonZero,
};

}  // namespace tenon::simd
