// Tensors of over 2^31 elements, and models of over 2 GB. They are zeros with a mark near the end,
// so most of an input is never given memory.

#include <sys/mman.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "core/formats/reader.h"
#include "core/ops/catalog.h"
#include "core/runtime/runner.h"
#include "core/select/single_op.h"
#include "core/tensor/element.h"
#include "gtest/gtest.h"
#include "tests/core/onnx/writer.h"

namespace tenon::test {
namespace {

constexpr int64_t kRows = 32800;
constexpr int64_t kColumns = 65536;
constexpr int64_t kCount = kRows * kColumns;
static_assert(kCount > int64_t{1} << 31);

// Zeros, with 7 as the last element.
class Marked {
 public:
  explicit Marked(const Layout& layout) : view_{layout, nullptr, kSpareBytes} {
    view_.data = mmap(nullptr, size(), PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    madvise(view_.data, size(), MADV_HUGEPAGE);
    StorerFor<double>(layout.dtype)(view_.data, layout.count() - 1, 7);
  }
  ~Marked() { munmap(view_.data, size()); }

  const View& view() const { return view_; }

 private:
  size_t size() const { return view_.bytes() + kSpareBytes; }

  View view_;
};

struct LargeCase {
  std::string op;
  Layout input;
  std::vector<Tensor> constants;
  std::vector<Attribute> attributes;
  double last;  // Of the output, which has no other value but 0.
  bool naive = false;
};

std::vector<LargeCase> Cases() {
  const Layout bytes = Layout::Dense(DType::kU8, {kRows, kColumns});
  const Layout floats = Layout::Dense(DType::kF32, {kRows, kColumns});
  const Layout planes = Layout::ChannelsLast(DType::kF32, {1, 16, kRows, kColumns / 16});
  const Layout frames = Layout::Dense(DType::kU8, {16, kRows / 16, kColumns / 4, 4});
  const auto ones = [](const Dims& shape) { return Random(shape, 1, 1); };
  return {
      {"Relu", floats, {}, {}, 7},
      {"Add", floats, {Values({kColumns}, Doubles(kColumns))}, {}, 7},
      {"Cast", bytes, {}, {{"to", int64_t{1}}}, 7},
      {"Transpose", bytes, {}, {}, 7},
      {"Gather", floats, {Values({1}, {-1}, DType::kI64)}, {}, 7},
      {"ReduceSum", floats, {Values({1}, {1}, DType::kI64)}, {}, 7},
      {"ReduceMax", floats, {}, {}, 7},
      {"MatMul", floats, {ones({kColumns, 1})}, {}, 7},
      {"Conv", planes, {ones({1, 16, 2, 2})}, {{"strides", Ints{2, 2}}}, 7},
      {"MaxPool", planes, {}, {{"kernel_shape", Ints{4, 4}}, {"strides", Ints{4, 4}}}, 7},
      {"QuantizeLinear", floats, {Values({}, {0.5})}, {}, 14},
      {"ArgMax", bytes, {}, {{"axis", int64_t{1}}}, kColumns - 1},
      {"ArgMax", bytes, {}, {{"axis", int64_t{1}}}, kColumns - 1, true},
      {"Resize", frames, {Tensor(), Values({4}, {1, 0.5, 0.5, 1})}, {{"mode", "linear"}}, 2},
  };
}

TEST(Large, TensorsOfOver2To31Elements) {
  for (LargeCase& each : Cases()) {
    SCOPED_TRACE(each.op);
    const Marked input(each.input);
    each.constants.insert(each.constants.begin(), Tensor());
    const Policy policy = each.naive ? Policy{.backend = Backend::kNaive} : Policy{};
    const auto op = Must(SingleOp::Create(Must(Context::Default()),
                                          Must(MakeOperator(each.op, each.attributes)),
                                          {.policy = policy, .constants = each.constants}));
    const Tensor output = Must(op->Evaluate({&input.view(), 1}, 1))[0];
    const View y = output.view();
    EXPECT_TRUE(Must(op->Report()).algorithm.starts_with(each.naive ? "naive" : "simd."))
        << Must(op->Report()).algorithm;
    EXPECT_EQ(LoaderFor<double>(y.dtype)(y.data, y.count() - 1), each.last);
    const std::string_view rest(y.as<char>(), y.bytes() - SizeOf(y.dtype));
    const std::string zeros(1 << 20, 0);
    for (size_t at = 0; at < rest.size(); at += zeros.size())
      ASSERT_TRUE(zeros.starts_with(rest.substr(at, zeros.size()))) << "near byte " << at;
  }
}

// Of y = MatMul(x, w), where w has 2.2 GB and ends in 7.
constexpr int64_t kDepth = 16384;
constexpr int64_t kWidth = 34000;
constexpr int64_t kWeightBytes = 4 * kDepth * kWidth;

// The key and length of a field of bytes.
std::string Opening(uint32_t number, int64_t length) {
  std::string field = IntField(number, length);
  field[0] |= 2;
  return field;
}

void WriteWithHole(const std::string& path, const std::string& head, int64_t tail_bytes) {
  std::ofstream file(path, std::ios::binary);
  file << head;
  file.seekp(tail_bytes - 4, std::ios::cur);
  file << RawBytes<float>({7});
}

void ExpectProduct(const std::string& path) {
  const ContextPtr context = Must(Context::Default());
  const auto runner = Must(Runner::Create(
      Must(Model::Create(context, Must(ReadModelFile(path, context->allocator()))))));
  std::filesystem::remove_all(std::filesystem::path(path).parent_path());
  const Tensor x = Random({1, kDepth}, 2, 2);
  const NamedView input = {"x", x.view()};
  Must(runner->Run({&input, 1}));
  Doubles expected(kWidth);
  expected.back() = 14;
  EXPECT_TRUE(ToDoubles(Must(runner->Output("y"))) == expected);
  EXPECT_TRUE(runner->Report(0).algorithm.starts_with("simd."));
}

std::string Product() {
  return InputField("x") + NodeField("MatMul", {"x", "w"}, {"y"}) + OutputField("y");
}

TEST(Large, AModelOfOver2GBInOneFile) {
  std::string head = TensorHead("w", DType::kF32, {kDepth, kWidth}) + Opening(9, kWeightBytes);
  head = Product() + Opening(5, std::ssize(head) + kWeightBytes) + head;
  head = IntField(1, 10) + BytesField(8, IntField(2, 21)) +
         Opening(7, std::ssize(head) + kWeightBytes) + head;
  const std::string path = NewFolder() + "model.onnx";
  WriteWithHole(path, head, kWeightBytes);
  ExpectProduct(path);
}

TEST(Large, ExternalDataPast4GB) {
  constexpr int64_t kOffset = int64_t{5} << 30;
  const auto entry = [](std::string_view key, const std::string& value) {
    return BytesField(13, BytesField(1, key) + BytesField(2, value));
  };
  const std::string folder = NewFolder();
  WriteWithHole(folder + "weights", "", kOffset + kWeightBytes);
  std::ofstream(folder + "model.onnx")
      << ModelBytes(Product() + Initializer(TensorHead("w", DType::kF32, {kDepth, kWidth}) +
                                            IntField(14, 1) + entry("location", "weights") +
                                            entry("offset", absl::StrCat(kOffset))));
  ExpectProduct(folder + "model.onnx");
}

}  // namespace
}  // namespace tenon::test
