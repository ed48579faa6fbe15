#include "tests/limits/long_models.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "core/formats/reader.h"
#include "core/runtime/runner.h"
#include "tests/core/onnx/writer.h"

namespace tenon::test {
namespace {

std::string Ends(const std::string& last) {
  const std::string one = BytesField(1, IntField(1, 1));
  return InputField("x", DType::kF32, BytesField(2, one + one + one + one)) +
         Initializer(FloatTensor("one", {1, 1, 1, 1}, {1})) + NodeField("Abs", {last}, {"y"}) +
         OutputField("y");
}

// Each link makes `to` from `from`, with this many nodes.
std::string Chain(int nodes, int nodes_per_link, std::string first,
                  std::string (*link)(const std::string& from, const std::string& to),
                  bool backwards = false) {
  std::vector<std::string> links;
  for (int i = 0; i < nodes / nodes_per_link; ++i) {
    const std::string to = absl::StrCat("v", i);
    links.push_back(link(std::exchange(first, to), to));
  }
  if (backwards) std::ranges::reverse(links);
  return absl::StrJoin(links, "") + Ends(first);
}

std::string AddOne(const std::string& from, const std::string& to) {
  return NodeField("Add", {from, "one"}, {to});
}

std::string Same(const std::string& from, const std::string& to) {
  return NodeField("Identity", {from}, {to});
}

std::string Layer(const std::string& from, const std::string& to) {
  return NodeField("Conv", {from, "one"}, {to + "c"}) + AddOne(to + "c", to + "a") +
         NodeField("Mul", {to + "a", "one"}, {to + "m"}) + NodeField("Relu", {to + "m"}, {to});
}

std::string OwnShape(const std::string& from, const std::string& to) {
  return NodeField("Shape", {from}, {to + "s"}) + NodeField("Reshape", {from, to + "s"}, {to});
}

// Each NonZero ends a stretch.
std::string DataShaped(const std::string& from, const std::string& to) {
  return NodeField("NonZero", {from}, {to + "n"}) + NodeField("Size", {to + "n"}, {to + "s"}) +
         NodeField("Cast", {to + "s"}, {to + "f"}, IntAttribute("to", 1)) +
         NodeField("Min", {from, to + "f"}, {to});
}

std::string Branch(const std::string& from, const std::string& to) {
  const std::string body = BytesField(6, AddOne(from, "r") + OutputField("r"));
  return NodeField("Cast", {from}, {to + "b"}, IntAttribute("to", 9)) +
         NodeField("If", {to + "b"}, {to},
                   OtherAttribute("then_branch", 5, body) + OtherAttribute("else_branch", 5, body));
}

// All its values are alive at once.
std::string Wide(int nodes) {
  std::string graph;
  Names parts;
  for (int i = 0; i < nodes; ++i) graph += AddOne("x", parts.emplace_back(absl::StrCat("v", i)));
  return graph + NodeField("Concat", parts, {"all"}, IntAttribute("axis", 0)) +
         NodeField("ReduceSum", {"all"}, {"sum"}) + Ends("sum");
}

// A branch that reads as many constants as it has nodes.
std::string Captures(int nodes) {
  std::string constants;
  std::string body;
  std::string last = "x";
  for (int i = 0; i < nodes; ++i) {
    const std::string to = absl::StrCat("v", i);
    constants += Initializer(FloatTensor(to + "c", {}, {1}));
    body += NodeField("Add", {std::exchange(last, to), to + "c"}, {to});
  }
  return constants + NodeField("Cast", {"x"}, {"true"}, IntAttribute("to", 9)) +
         NodeField("If", {"true"}, {"sum"},
                   OtherAttribute("then_branch", 5, BytesField(6, body + OutputField(last))) +
                       OtherAttribute("else_branch", 5, BytesField(6, OutputField("x")))) +
         Ends("sum");
}

constexpr LongModel kModels[] = {
    {"sums", [](int n) { return Chain(n, 1, "x", AddOne); }, [](int n) { return n + 1.0; }},
    {"backwards", [](int n) { return Chain(n, 1, "x", AddOne, true); },
     [](int n) { return n + 1.0; }},
    {"constants", [](int n) { return Chain(n, 1, "one", AddOne); }, [](int n) { return n + 1.0; }},
    {"identities", [](int n) { return Chain(n, 1, "x", Same); }, [](int) { return 1.0; }},
    {"one_conv",
     [](int n) { return NodeField("Conv", {"x", "one"}, {"c"}) + Chain(n, 1, "c", AddOne); },
     [](int n) { return n + 1.0; }},
    {"layers", [](int n) { return Chain(n, 4, "x", Layer); }, [](int n) { return n / 4.0 + 1; }},
    {"reshapes", [](int n) { return Chain(n, 2, "x", OwnShape); }, [](int) { return 1.0; }},
    {"stretches", [](int n) { return Chain(n, 4, "x", DataShaped); }, [](int) { return 1.0; }},
    {"branches", [](int n) { return Chain(n, 4, "x", Branch); }, [](int n) { return n / 4.0 + 1; }},
    {"captures", Captures, [](int n) { return n + 1.0; }},
    {"wide", Wide, [](int n) { return 2.0 * n; }},
};

}  // namespace

std::span<const LongModel> LongModels() { return kModels; }

absl::StatusOr<ModelPtr> Load(std::string_view bytes) {
  TENON_ASSIGN_OR_RETURN(const ContextPtr context, Context::Create({.threads = 1}));
  TENON_ASSIGN_OR_RETURN(Graph graph, ReadModelBytes(bytes, context->allocator()));
  return Model::Create(context, std::move(graph));
}

absl::StatusOr<double> RunOnOne(const ModelPtr& model) {
  TENON_ASSIGN_OR_RETURN(const auto runner, Runner::Create(model));
  const Tensor x = Values({1, 1, 1, 1}, {1});
  const NamedView input = {"x", x.view()};
  TENON_RETURN_IF_ERROR(runner->Run({&input, 1}));
  TENON_ASSIGN_OR_RETURN(const View y, runner->Output("y"));
  return ToDoubles(y).at(0);
}

}  // namespace tenon::test
