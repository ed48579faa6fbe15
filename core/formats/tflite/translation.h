// One operator of the file, while a recipe spells it in Tenon's operators.
#ifndef TENON_CORE_FORMATS_TFLITE_TRANSLATION_H_
#define TENON_CORE_FORMATS_TFLITE_TRANSLATION_H_

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/formats/tflite/operand.h"

namespace tenon::tflite {

// The value that each variable has at some point, by its name.
using Variables = std::map<std::string, Operand>;

// The tensors of one use of a subgraph.
struct Scope {
  const SubgraphEntry& subgraph;
  Variables& variables;
  std::vector<Operand> tensors;
  std::map<int32_t, Operand> imaginary;  // A complex tensor is held as two parts.
};

// The name among the Variables of a tensor that is marked as one.
std::string VariableName(const Reading& reading, const SubgraphEntry& subgraph, int32_t tensor);

enum class Activation { kNone, kRelu, kReluMinusOneToOne, kRelu6, kTanh };

ValueId Activate(Emitter& emitter, ValueId real, Activation activation, DType dtype = DType::kF32);

class Translation;

struct Recipe {
  enum Complex {
    kRefused,
    kByParts,  // It runs once for each part.
    kHandled,
  };

  const char* name;
  void (*write)(Translation& op);
  const char* target = nullptr;  // The operator that a shared `write` is to use.
  Complex complex = kRefused;
};

class Translation : public Emitter {
 public:
  Translation(const Emitter& emitter, Scope& scope, const OperatorEntry& entry,
              const Recipe& recipe, bool imaginary)
      : Emitter(emitter), scope_(scope), entry_(entry), recipe_(recipe), imaginary_(imaginary) {}

  const OperatorEntry& entry() const { return entry_; }
  const Table& options() const { return entry_.options; }
  const char* target() const { return recipe_.target; }
  Variables& variables() const { return scope_.variables; }
  Activation ActivationOption(int field) const;

  size_t input_count() const { return entry_.inputs.size(); }
  size_t output_count() const { return entry_.outputs.size(); }
  bool Has(size_t input) const;
  // These throw if there is no such operand.
  Operand& Input(size_t index);
  Operand& ImaginaryInput(size_t index);
  const TensorEntry& Declared(size_t input) { return Input(input).entry(); }
  const TensorEntry& Output(size_t index = 0) const;
  int Rank(size_t input) { return Declared(input).shape.size(); }

  ValueId Stored(size_t input, const Order& order = {});
  ValueId Real(size_t input, const Order& order = {});
  // Stored as the first output is, so requantised if its scale differs.
  ValueId Recoded(size_t input, const Order& order = {});
  // A scalar in the dtype of Real(0).
  ValueId Number(double value) { return Scalar(value, Input(0).real_dtype()); }
  // The code that stands for 0 in the first input, or kNoValue if that is not quantised.
  ValueId ZeroCode();

  // The values of a short constant.
  std::optional<std::vector<int64_t>> Known(size_t input);
  // For what Tenon takes as an attribute. `what` is such as "an axis".
  std::vector<int64_t> Required(size_t input, std::string_view what);
  int64_t Axis(size_t input);
  // As i64, in its own shape or as a list.
  ValueId Indices(size_t input);
  ValueId List(size_t input);

  // The order in which all the inputs can be broadcast together, and one of them already is.
  Order CommonOrder();

  // Activates, and quantises if that output is.
  ValueId Encode(size_t output, ValueId real, const Order& order, Activation activation);

  void Set(size_t output, Operand operand);
  void SetStored(size_t output, ValueId value, const Order& order = {});
  void SetReal(size_t output, ValueId value, const Order& order = {},
               Activation activation = Activation::kNone);
  void SetImaginary(size_t output, ValueId value);
  // For an input that the operator changes in place.
  void Update(size_t input, ValueId real);

 private:
  Scope& scope_;
  const OperatorEntry& entry_;
  const Recipe& recipe_;
  bool imaginary_;
};

std::span<const Recipe> ControlRecipes();
std::span<const Recipe> DetectionRecipes();
std::span<const Recipe> ElementwiseRecipes();
std::span<const Recipe> ImageRecipes();
std::span<const Recipe> IndexingRecipes();
std::span<const Recipe> MediaPipeRecipes();
std::span<const Recipe> MovementRecipes();
std::span<const Recipe> ProductRecipes();
std::span<const Recipe> RecurrentRecipes();
std::span<const Recipe> ReductionRecipes();
std::span<const Recipe> SignalRecipes();

}  // namespace tenon::tflite

#endif  // TENON_CORE_FORMATS_TFLITE_TRANSLATION_H_
