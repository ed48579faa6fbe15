// Translates the operators of one subgraph, and makes the bodies of If, Loop and Scan.
#ifndef TENON_CORE_FORMATS_TFLITE_SUBGRAPH_H_
#define TENON_CORE_FORMATS_TFLITE_SUBGRAPH_H_

#include <cstdint>
#include <span>
#include <vector>

#include "core/formats/tflite/translation.h"

namespace tenon::tflite {

const SubgraphEntry& SubgraphAt(const Reading& reading, int64_t index);

// Appends it to the emitter's graph. An operator that is not supported is listed in the Reading.
Scope Translate(const Emitter& emitter, const SubgraphEntry& subgraph,
                std::span<const Operand> arguments, Variables& variables);
std::vector<Operand> ResultsOf(const Scope& scope);

class Body : public Emitter {
 public:
  explicit Body(const Emitter& outer) : Emitter(outer.reading(), graph_, outer.name()) {}
  Body(const Body&) = delete;
  Body& operator=(const Body&) = delete;

  ValueId AddInput();
  // A value from around it. These come after all the inputs.
  ValueId Capture(ValueId outer);
  Operand Capture(Emitter& outer, Operand& operand);
  void AddOutput(ValueId value);

  // Emits a node with these bodies, which have all captured the same values.
  static std::vector<ValueId> EmitWith(Emitter& outer, ListOf<Body*> bodies, size_t outputs,
                                       std::string_view op, std::vector<ValueId> inputs,
                                       ListOf<Setting> settings = {});

 private:
  Graph graph_;
  std::vector<ValueId> captured_;
};

}  // namespace tenon::tflite

#endif  // TENON_CORE_FORMATS_TFLITE_SUBGRAPH_H_
