// Files that are missing, damaged or of another kind, and large ones that are read in parts.
#include <memory>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/base/os/file.h"
#include "core/formats/reader.h"
#include "gmock/gmock.h"
#include "tests/core/onnx/writer.h"

namespace tenon::test {
namespace {

class ModelFile : public testing::Test {
 protected:
  absl::StatusOr<Graph> Read(const std::string& bytes) {
    Must(ReplaceFile(path, bytes));
    return ReadModelFile(path, Heap());
  }

  std::string path = NewFolder() + "model.onnx";
  std::string model = ModelBytes(
      NodeField("Clip", {"x"}, {"a"}, FloatAttribute("min", 1)) +
          NodeField("Squeeze", {"w"}, {"b"}, IntsAttribute("axes", {0})) +
          NodeField("Add", {"a", "b"}, {"y"}) + Initializer(FloatTensor("w", {1, 2}, {1, 2})) +
          Initializer(TensorHead("i", DType::kI64, {2}) + PackedField(7, {300, -1})) +
          InputField("x", DType::kF32, BytesField(2, BytesField(1, IntField(1, 2)))) +
          OutputField("y"),
      9);
};

TEST_F(ModelFile, SaysWhyItCannotBeRead) {
  ExpectError(ReadModelFile(path, Heap()).status(), absl::StatusCode::kNotFound, path);
  ExpectInvalid(ReadModelFile(NewFolder(), Heap()).status(), "is a folder");
  ExpectInvalid(Read("").status(), path + "' is empty");
  ExpectInvalid(Read("Dear reader,\n").status(), path + "' is not an ONNX model");
  ExpectInvalid(Read(model.substr(0, 40)).status(), path + "' (40 bytes) is cut off");
  ExpectInvalid(Read(model.substr(0, 2)).status(), "it has no graph");
  ExpectInvalid(Read(model.substr(0, model.size() - 4)).status(), "it has no opset");
  const std::string other_opset = BytesField(8, BytesField(1, "com.example") + IntField(2, 1));
  ExpectInvalid(Read(model.substr(0, model.size() - 4) + other_opset).status(),
                "no opset for ONNX");
}

TEST_F(ModelFile, NamesOtherFormats) {
  using std::string_literals::operator""s;
  for (const auto& [bytes, name] : {
           std::pair{"version https://git-lfs.github.com/spec/v1\noid sha256:00\n"s,
                     "Git LFS pointer"},
           {"\0\0PK\3\4\x14\0"s, "MediaPipe .task bundle"},
           {"\x08\0\0\0\0\0\0\0{\"a\":{}}"s, ".safetensors"},
           {"PK\3\4\0\0\x08\x08"s, "PyTorch checkpoint"},
           {"\x80\2\x8a\nl"s, "pickle"},
       }) {
    ExpectInvalid(Read(bytes).status(), name);
  }
}

TEST_F(ModelFile, IsRefusedWhereverItIsCut) {
  Must(Read(model));
  for (size_t size = 1; size < model.size(); ++size) {
    SCOPED_TRACE(size);
    ExpectInvalid(Read(model.substr(0, size)).status(), "cut off");
    const std::vector<char> exact(model.data(), model.data() + size);
    ExpectInvalid(ReadModelBytes({exact.data(), size}, Heap()).status(), "cut off");
  }
}

TEST_F(ModelFile, LoadsOrGivesAReasonWhicheverBitIsFlipped) {
  size_t refused = 0;
  for (size_t bit = 0; bit < 8 * model.size(); ++bit) {
    std::string damaged = model;
    damaged[bit / 8] = static_cast<char>(damaged[bit / 8] ^ (1 << (bit % 8)));
    const absl::Status status = ReadModelBytes(damaged, Heap()).status();
    if (status.ok()) continue;
    ++refused;
    EXPECT_TRUE(status.message().starts_with("the model in memory")) << status;
    EXPECT_FALSE(absl::IsInternal(status)) << status;
  }
  EXPECT_GT(refused, model.size());
}

TEST_F(ModelFile, ReadsTensorsOfEverySizeAndWhatLiesBetweenThem) {
  std::string fields;
  std::vector<Doubles> expected;
  for (const int64_t count : {1, 4095, 4096, 4097, 3, 100000, 2}) {
    std::vector<float> values(count);
    std::iota(values.begin(), values.end(), static_cast<float>(count));
    const Ints integers(values.begin(), values.end());
    for (const auto& [dtype, data] : {std::pair{DType::kF32, BytesField(9, RawBytes(values))},
                                      {DType::kF32, BytesField(4, RawBytes(values))},
                                      {DType::kI64, PackedField(7, integers)}}) {
      fields += Initializer(data + TensorHead(absl::StrCat(expected.size()), dtype, {count}));
      expected.emplace_back(values.begin(), values.end());
    }
    fields += BytesField(10, std::string(count, 'd'));  // Documentation, which is skipped.
  }
  const std::string long_name(40000, 'n');
  const Graph graph = Must(Read(ModelBytes(fields + InputField(long_name) + OutputField("0"))));
  Must(ReplaceFile(path, ""));
  EXPECT_TRUE(graph.inputs.at(0).name == long_name);
  for (size_t i = 0; i < expected.size(); ++i) {
    EXPECT_EQ(graph.values[i].name, absl::StrCat(i));
    EXPECT_EQ(ToDoubles(graph.values[i].constant.view()), expected[i]);
  }
}

TEST_F(ModelFile, KeepsToTheMemoryLimit) {
  const auto allocator = std::make_shared<Allocator>(Allocator::Hooks{}, 100);
  const absl::Status status = ReadModelBytes(model, allocator).status();
  EXPECT_THAT(std::string(status.message()), testing::HasSubstr("limit"));
  EXPECT_EQ(allocator->bytes_in_use(), 0U);
}

}  // namespace
}  // namespace tenon::test
