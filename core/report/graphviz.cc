#include "core/report/graphviz.h"

#include <vector>

#include "core/report/escape.h"

namespace tenon::report {
namespace {

std::string TwoLines(std::string_view first, std::string_view second) {
  return absl::StrCat(DotString(first), R"( + "\n" + )", DotString(second));
}

// `prefix` keeps the identifiers of each subgraph apart.
void AppendModel(const Model& model, const std::string& prefix, std::string& text) {
  const Program& program = model.program();
  std::vector<std::string> producers(program.graph.values.size());
  size_t count = 0;
  const auto add = [&](std::string_view label, std::string_view shape,
                       std::span<const ValueId> reads) {
    std::string id = absl::StrCat(prefix, "_", count++);
    absl::StrAppend(&text, "  ", id, " [shape=", shape, ", label=", label, "];\n");
    for (const ValueId value : reads) {
      if (value == kNoValue || producers[value].empty()) continue;
      absl::StrAppend(&text, "  ", producers[value], " -> ", id, ";\n");
    }
    return id;
  };
  for (const Port& port : model.inputs())
    producers[port.value] = add(DotString(port.name), "ellipse", {});
  for (const Step& step : program.steps) {
    if (step.fallback_for) continue;
    const std::string id = add(TwoLines(step.label, step.node->name), "box", step.node->inputs);
    for (const ValueId value : step.node->outputs) producers[value] = id;
    for (size_t i = 0; i < step.bodies.size(); ++i) {
      const std::string body = absl::StrCat(id, "_", i);
      absl::StrAppend(&text, "  subgraph cluster_", body, " {\n  label=",
                      DotString(absl::StrCat("subgraph ", i, " of ", step.node->name)), ";\n");
      AppendModel(*step.bodies[i], body, text);
      text += "  }\n";
    }
  }
  for (const Port& port : model.outputs()) add(DotString(port.name), "ellipse", {&port.value, 1});
}

}  // namespace

std::string Graphviz(const Model& model) {
  std::string text = "digraph model {\n";
  AppendModel(model, "n", text);
  return text + "}\n";
}

}  // namespace tenon::report
