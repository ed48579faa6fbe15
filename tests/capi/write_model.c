// Writes a small model to the scratch folder, for the examples to load.

#include "tests/capi/harness.h"

int main(void) {
  const bytes model = chain_model((const char* const[]){"Relu"}, 1);
  write_file("model.onnx", model.data, model.size);
  return 0;
}
