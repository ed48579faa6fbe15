// Short ways to write a graph, run it, and compare it with passes on and off.
#ifndef TENON_TESTS_CORE_GRAPH_TEST_GRAPH_H_
#define TENON_TESTS_CORE_GRAPH_TEST_GRAPH_H_

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <source_location>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/graph/ir/builder.h"

namespace tenon::test {

using Names = std::vector<std::string>;
using Ints = std::vector<int64_t>;
using Doubles = std::vector<double>;

// Both fail the test by throwing.
void Must(const absl::Status& status);
template <typename T>
T Must(absl::StatusOr<T> result) {
  Must(result.status());
  return *std::move(result);
}

void ExpectError(const absl::Status& status, absl::StatusCode code, std::string_view message);
inline void ExpectInvalid(const absl::Status& status, std::string_view message) {
  ExpectError(status, absl::StatusCode::kInvalidArgument, message);
}

const AllocatorPtr& Heap();
Tensor Values(const Dims& shape, const Doubles& values, DType dtype = DType::kF32);
Tensor Random(const Dims& shape, double low = -2, double high = 2, DType dtype = DType::kF32);

// Inputs and outputs are in the graph's order.
absl::StatusOr<std::vector<Tensor>> RunGraph(const Graph& graph, const std::vector<Tensor>& inputs,
                                             bool passes = false);
Graph Optimized(Graph graph, bool keep_originals = false);
// Each node's Label, with spaces between. It is in braces if the node runs an elementwise program,
// which tells that from a pattern of the same nodes.
std::string Labels(const Graph& graph);

// Every method that adds a value gives its name.
class TestGraph {
 public:
  // The declared shape is free unless `fixed`.
  std::string Input(const Tensor& sample, bool fixed = false);
  std::string Input(const Tensor& sample, std::initializer_list<int64_t> declared);
  std::string Constant(const Tensor& tensor);
  std::string Scalar(double value) { return Constant(Values({}, {value})); }
  std::string Integers(const Doubles& values);
  std::string Op(std::string_view op, const Names& inputs,
                 const std::vector<Attribute>& attributes = {});
  GraphBuilder& builder() { return builder_; }

  Graph Build(const Names& outputs) const;
  // Expects the nodes that the passes leave, and the same results on the samples as without them.
  void Expect(const Names& outputs, std::string_view labels,
              std::source_location caller = std::source_location::current()) const;

 private:
  std::string NewName() const;
  std::string AddInput(const Tensor& sample, const std::optional<Dims>& shape);

  GraphBuilder builder_;
  std::vector<Tensor> samples_;
};

}  // namespace tenon::test

#endif  // TENON_TESTS_CORE_GRAPH_TEST_GRAPH_H_
