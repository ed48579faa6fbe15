#include "tests/bench/kernel_cases.h"

#include "absl/strings/str_cat.h"

namespace tenon::bench {
namespace {

using Ints = std::vector<int64_t>;

CheckInput Variable(const Dims& shape, DType dtype = DType::kF32) {
  return {Layout::Dense(dtype, shape)};
}

CheckInput Weights(const Dims& shape) {
  return {.layout = Layout::Dense(DType::kF32, shape), .constant = true};
}

double Product(const Dims& factors) { return static_cast<double>(factors.product()); }

KernelCase MatMul(int64_t m, int64_t k, int64_t n) {
  return {.op = "MatMul",
          .size = absl::StrCat(m, "x", k, "x", n),
          .inputs = {Variable({m, k}), Weights({k, n})},
          .multiplications = Product({m, k, n})};
}

// Large weights cost more, where two of them could saturate a byte instruction.
KernelCase MatMulInteger(int64_t m, int64_t k, int64_t n, int largest) {
  return {.op = "MatMulInteger",
          .size = absl::StrCat(m, "x", k, "x", n, "/weights:", largest),
          .inputs = {Variable({m, k}, DType::kU8),
                     {.layout = Layout::Dense(DType::kI8, {k, n}),
                      .generator = Generator::Uniform(-largest, largest),
                      .constant = true}},
          .multiplications = Product({m, k, n})};
}

KernelCase Conv(int64_t side, int64_t from, int64_t to, int64_t kernel, int64_t stride = 1,
                int64_t group = 1) {
  return {
      .op = "Conv",
      .size = absl::StrCat(side, "x", side, "x", from, "/to:", to, "/kernel:", kernel,
                           "/stride:", stride, "/group:", group),
      .attributes = {{"pads", Ints(4, kernel / 2)}, {"strides", Ints(2, stride)}, {"group", group}},
      .inputs = {{Layout::ChannelsLast(DType::kF32, {1, from, side, side})},
                 Weights({to, from / group, kernel, kernel})},
      .multiplications = Product({side / stride, side / stride, to, from / group, kernel, kernel})};
}

KernelCase Attention(int64_t heads, int64_t tokens, int64_t width) {
  const CheckInput operand = Variable({1, heads, tokens, width});
  return {.op = "Attention",
          .size = absl::StrCat(heads, "x", tokens, "x", width),
          .inputs = {operand, operand, operand},
          .multiplications = Product({2, heads, tokens, tokens, width})};
}

}  // namespace

std::vector<KernelCase> KernelCases() {
  return {
      MatMul(1, 768, 3072),
      MatMul(16, 384, 1536),
      MatMul(128, 384, 1536),
      MatMul(197, 3072, 768),
      MatMul(1024, 1024, 1024),
      MatMulInteger(128, 384, 1536, 64),
      MatMulInteger(128, 384, 1536, 127),
      Conv(224, 3, 64, 7, 2),
      Conv(56, 64, 64, 3),
      Conv(28, 128, 128, 3),
      Conv(14, 256, 256, 3),
      Conv(7, 512, 512, 3),
      Conv(14, 1024, 256, 1),
      Conv(56, 144, 144, 3, 1, 144),
      Conv(14, 672, 672, 5, 1, 672),
      Attention(12, 197, 64),
      Attention(12, 512, 32),
      {"Softmax", "1536x128", {}, {Variable({1536, 128})}},
      {"LayerNormalization", "197x768", {}, {Variable({197, 768}), Weights({768}), Weights({768})}},
      {"Gelu", "197x3072", {}, {Variable({197, 3072})}},
  };
}

}  // namespace tenon::bench
