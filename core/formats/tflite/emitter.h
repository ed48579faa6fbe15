// Appends nodes and constants to a graph. A failure throws Stopped.
#ifndef TENON_CORE_FORMATS_TFLITE_EMITTER_H_
#define TENON_CORE_FORMATS_TFLITE_EMITTER_H_

#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/formats/tflite/constant_reader.h"
#include "core/graph/ir/graph.h"

namespace tenon::tflite {

// What all the subgraphs of one read share.
struct Reading {
  struct Lack {
    std::string reason;
    const char* noun;
    std::string name;
  };

  const ModelEntry& model;
  Source& source;
  const AllocatorPtr& allocator;
  ConstantReader constants;
  std::vector<Lack> unsupported;
  size_t nodes = 0;
  int depth = 0;
};

// A list that is written in place or built up.
template <typename T>
struct ListOf : std::span<const T> {
  // NOLINTBEGIN(google-explicit-constructor)
  ListOf() = default;
  ListOf(std::initializer_list<T> values) : std::span<const T>(values.begin(), values.size()) {}
  template <std::ranges::contiguous_range Range>
  ListOf(const Range& values) : std::span<const T>(values) {}
  // NOLINTEND(google-explicit-constructor)
};

// An attribute that needs no destructor, which keeps the many calls small.
struct Setting {
  const char* name;
  std::variant<int64_t, float, const char*, std::span<const int64_t>> value;
};

// A bound of Slice that lies beyond any axis.
inline constexpr int64_t kEnd = int64_t{1} << 48;

[[noreturn]] void Invalid(std::string_view message);
// `what` is such as "a shuffled matrix".
[[noreturn]] void Unsupported(std::string_view what);

class Emitter {
 public:
  Emitter(Reading& reading, Graph& graph, std::string name)
      : reading_(&reading), graph_(&graph), name_(std::move(name)) {}

  Reading& reading() const { return *reading_; }
  Graph& graph() const { return *graph_; }
  // That of each node.
  const std::string& name() const { return name_; }

  ValueId NewValue(Tensor constant = {});
  ValueId Emit(std::string_view op, ListOf<ValueId> inputs, ListOf<Setting> settings = {});
  std::vector<ValueId> EmitMany(size_t outputs, std::string_view op, ListOf<ValueId> inputs,
                                ListOf<Setting> settings = {});
  void Append(Node node);

  ValueId Constant(DType dtype, const Dims& shape, ListOf<double> values);
  ValueId Integers(DType dtype, const Dims& shape, ListOf<int64_t> values);
  ValueId Scalar(double value, DType dtype = DType::kF32) { return Constant(dtype, {}, {value}); }
  // These two are i64.
  ValueId Int(int64_t value);
  ValueId Ints(ListOf<int64_t> values);

  ValueId Cast(ValueId value, DType dtype);
  ValueId Concat(ListOf<ValueId> values, int64_t axis);
  ValueId Gather(ValueId value, ValueId indices, int64_t axis);
  ValueId Reshape(ValueId value, ListOf<int64_t> shape);
  ValueId Slice(ValueId value, int64_t axis, int64_t start, int64_t end);
  ValueId Reverse(ValueId value, ListOf<int64_t> axes);
  ValueId Transpose(ValueId value, const Dims& axes);
  // Both do nothing without axes.
  ValueId Squeeze(ValueId value, ListOf<int64_t> axes);
  ValueId Unsqueeze(ValueId value, ListOf<int64_t> axes);
  ValueId Reduce(std::string_view op, ValueId value, ListOf<int64_t> axes, bool keep = true);
  ValueId Clip(ValueId value, double low, double high, DType dtype = DType::kF32);
  ValueId Zeros(ValueId shape, DType dtype = DType::kF32);
  // The lengths of the axes [first, end), as a list.
  ValueId Lengths(ValueId value, int64_t first = 0, int64_t end = kMaxRank);
  // 0, 1, ... up to a length that is a scalar or a list of one.
  ValueId Count(ValueId length);
  // Reshapes the axes [first, end) to the lengths in a list, and keeps the others.
  ValueId Regroup(ValueId value, int64_t first, int64_t end, ValueId lengths);

 private:
  Reading* reading_;
  Graph* graph_;
  std::string name_;
};

}  // namespace tenon::tflite

#endif  // TENON_CORE_FORMATS_TFLITE_EMITTER_H_
