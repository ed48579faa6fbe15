#include "core/formats/tflite/reader.h"

#include <algorithm>
#include <set>
#include <utility>

#include "core/formats/tflite/subgraph.h"
#include "core/graph/ir/builder.h"

namespace tenon::tflite {
namespace {

class Importer {
 public:
  explicit Importer(Reading& reading)
      : reading_(reading), main_(reading.model.subgraphs[0]), emitter_(reading, graph_, "") {}

  Graph Import(std::span<const std::string> wanted) && {
    std::vector<Operand> arguments;
    arguments.reserve(main_.inputs.size());
    for (const int32_t index : main_.inputs) arguments.push_back(AddInput(index));
    AddInitialisedVariables();
    AddVariableTensors();
    Scope scope = Translate(emitter_, main_, arguments, variables_);
    std::vector<Operand> results = ResultsOf(scope);
    for (size_t i = 0; i < results.size(); ++i)
      AddOutput(main_.outputs[i], scope.tensors[main_.outputs[i]]);
    for (size_t i = 0; i < variable_names_.size(); ++i)
      graph_.variables[i].next = variables_[variable_names_[i]].Stored(emitter_);
    NameInnerTensors(scope, wanted);
    GraphBuilder builder(std::move(graph_));
    for (const auto& [reason, noun, name] : reading_.unsupported)
      builder.AddUnsupported(reason, noun, name);
    return OrStop(std::move(builder).Build());
  }

 private:
  // The format allows a name to be empty, or to stand twice.
  std::string UniqueName(std::string name, const char* noun, std::set<std::string>& taken) {
    if (name.empty()) name = noun;
    while (!taken.insert(name).second) absl::StrAppend(&name, "#", taken.size());
    return name;
  }

  Port PortOf(const TensorEntry& tensor, std::string name, const char* noun) {
    reading_.source.CountMessages(1 + name.size() / Source::kMessageBytes);
    Port port = {.name = std::move(name), .dtype = tensor.dtype, .shape = tensor.signature};
    std::string lack = tensor.unsupported;
    if (tensor.is_complex) lack = "dtype complex64 is not supported";
    if (tensor.is_packed) lack = "dtype int4 is not supported";
    if (!lack.empty()) reading_.unsupported.push_back({lack, noun, port.name});
    if (tensor.quantization.scales.size() == 1) {
      port.scale = static_cast<float>(tensor.quantization.scales[0]);
      port.zero_point = static_cast<int32_t>(tensor.quantization.zero_points[0]);
    }
    return port;
  }

  // A value has one name, so a second takes a copy.
  ValueId Named(ValueId value, const std::string& name) {
    if (graph_.values[value].name == name) return value;
    if (!named_.insert(value).second) {
      value = Emitter(reading_, graph_, name).Emit("Identity", {value});
      named_.insert(value);
    }
    graph_.values[value].name = name;
    return value;
  }

  Operand AddInput(int32_t index) {
    const TensorEntry& tensor = main_.tensors[index];
    Port port = PortOf(tensor, UniqueName(tensor.name, "input", names_), "input");
    OrStop(Within(absl::StrCat("input '", port.name, "'"), CheckDeclaredShape(tensor.signature)));
    port.value = Named(emitter_.NewValue(), port.name);
    return {tensor, graph_.inputs.emplace_back(std::move(port)).value};
  }

  void AddOutput(int32_t index, Operand& operand) {
    const TensorEntry& tensor = main_.tensors[index];
    Emitter emitter(reading_, graph_, tensor.name);
    const ValueId value = tensor.is_handle ? emitter.NewValue() : operand.Stored(emitter);
    // It may be an input, and then has that name.
    const bool has_name = graph_.values[value].name == tensor.name &&
                          std::ranges::count(graph_.outputs, value, &Port::value) == 0;
    Port port = PortOf(tensor, has_name ? tensor.name : UniqueName(tensor.name, "output", names_),
                       "output");
    if (tensor.shape.empty()) port.shape.reset();
    port.value = Named(value, port.name);
    graph_.outputs.push_back(std::move(port));
  }

  void AddVariable(const std::string& name, const TensorEntry& tensor, Tensor initial) {
    Port port = PortOf(tensor, UniqueName(name, "variable", names_), "variable");
    port.shape = initial.view().shape;
    port.value = Named(emitter_.NewValue(), port.name);
    variables_[name] = Operand(tensor, port.value);
    variable_names_.push_back(name);
    graph_.variables.push_back({.input = std::move(port), .initial = std::move(initial)});
  }

  // Those that a CALL_ONCE assigns before the first run.
  void AddInitialisedVariables() {
    Variables assigned;
    Graph scratch;
    for (const OperatorEntry& entry : main_.operators) {
      if (entry.is_custom || entry.name != "CALL_ONCE") continue;
      Translate(Emitter(reading_, scratch, ""), SubgraphAt(reading_, entry.options.Int(0)), {},
                assigned);
    }
    for (const auto& [name, operand] : assigned) {
      if (Tensor initial = operand.Constant(reading_); initial.present()) {
        AddVariable(name, operand.entry(), std::move(initial));
      } else {
        reading_.unsupported.push_back(
            {"a computed first value is not supported", "variable", name});
        variables_[name] = Operand(operand.entry(), emitter_.NewValue());
      }
    }
  }

  // The states of recurrent layers, which start at zero.
  void AddVariableTensors() {
    for (const SubgraphEntry& subgraph : reading_.model.subgraphs) {
      for (int32_t i = 0; i < std::ssize(subgraph.tensors); ++i) {
        const TensorEntry& tensor = subgraph.tensors[i];
        if (!tensor.is_variable || !tensor.unsupported.empty()) continue;
        OrStop(Within(absl::StrCat("tensor '", tensor.name, "'"), CheckShape(tensor.shape)));
        const int64_t zero = tensor.quantization.present() ? tensor.quantization.zero_points[0] : 0;
        const Tensor one =
            OrStop(Tensor::FromIntegers(reading_.allocator, tensor.dtype, {}, {&zero, 1}));
        const View all = {one.view().BroadcastTo(tensor.shape), one.view().data};
        AddVariable(VariableName(reading_, subgraph, i), tensor,
                    OrStop(Tensor::CopyOf(reading_.allocator, all)));
      }
    }
  }

  // Only a value in the file's order of axes takes the file's name.
  void NameInnerTensors(Scope& scope, std::span<const std::string> wanted) {
    for (size_t i = 0; i < main_.tensors.size(); ++i) {
      const TensorEntry& tensor = main_.tensors[i];
      Operand& operand = scope.tensors[i];
      if (!operand.defined() || !tensor.unsupported.empty() || tensor.is_complex) continue;
      Emitter emitter(reading_, graph_, tensor.name);
      const bool is_wanted = std::ranges::count(wanted, tensor.name) != 0;
      const ValueId value = is_wanted ? operand.Stored(emitter) : operand.Existing();
      if (value == kNoValue || tensor.name.empty() || (named_.contains(value) && !is_wanted))
        continue;
      if (names_.insert(tensor.name).second) Named(value, tensor.name);
    }
  }

  Reading& reading_;
  const SubgraphEntry& main_;
  Graph graph_;
  Emitter emitter_;
  Variables variables_;
  std::vector<std::string> variable_names_;  // In the order of Graph::variables.
  std::set<std::string> names_;
  std::set<ValueId> named_;
};

}  // namespace

bool HasSignature(std::string_view start) {
  constexpr size_t kOffset = 4;
  return start.size() > kOffset && start.substr(kOffset).starts_with("TFL3");
}

Graph ReadModel(Source& source, const AllocatorPtr& allocator, const ReadOptions& options) {
  const ModelEntry model = ParseModel(source);
  if (options.metadata != nullptr) *options.metadata = model.metadata;
  Reading reading = {model, source, allocator, ConstantReader(source, allocator)};
  return Importer(reading).Import(options.extra_outputs);
}

}  // namespace tenon::tflite
