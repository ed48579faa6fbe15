#include <cstdint>
#include <string>
#include <vector>

#include "core/formats/reader.h"
#include "gmock/gmock.h"
#include "tests/core/onnx/writer.h"

namespace tenon::test {
namespace {

absl::StatusOr<Tensor> Read(DType dtype, const Ints& dims, const std::string& data) {
  return ReadOnnxTensor(TensorHead("t", dtype, dims) + data, Heap());
}

Doubles Pair(DType dtype, const std::string& data) {
  return ToDoubles(Must(Read(dtype, {2}, data)).view());
}

TEST(ReadTensor, TakesEveryFieldPackedOrNot) {
  const std::string floats = RawBytes<float>({1.5, -2});
  EXPECT_EQ(Pair(DType::kF32, BytesField(9, floats)), (Doubles{1.5, -2}));
  EXPECT_EQ(Pair(DType::kF32, BytesField(4, floats)), (Doubles{1.5, -2}));
  EXPECT_EQ(Pair(DType::kF32, FloatField(4, 1.5) + FloatField(4, -2)), (Doubles{1.5, -2}));
  EXPECT_EQ(Pair(DType::kF64, BytesField(10, RawBytes<double>({0.1, 2}))), (Doubles{0.1, 2}));
  EXPECT_EQ(Pair(DType::kI64, IntField(7, -5) + PackedField(7, {1LL << 40})),
            (Doubles{-5, 0x1p40}));
  for (const DType dtype : {DType::kI8, DType::kI16, DType::kI32}) {
    EXPECT_EQ(Pair(dtype, PackedField(5, {-128, 127})), (Doubles{-128, 127}));
  }
  EXPECT_EQ(Pair(DType::kU8, IntField(5, 255) + IntField(5, 0)), (Doubles{255, 0}));
  EXPECT_EQ(Pair(DType::kU32, PackedField(11, {0xFFFFFFFF, 1})), (Doubles{0xFFFFFFFF, 1}));
  EXPECT_EQ(Pair(DType::kU64, PackedField(11, {INT64_MIN, 1})), (Doubles{0x1p63, 1}));
  EXPECT_EQ(Pair(DType::kF16, PackedField(5, {0x3C00, 0xC000})), (Doubles{1, -2}));
  EXPECT_EQ(Pair(DType::kBF16, PackedField(5, {0x3F80, 0xC000})), (Doubles{1, -2}));
}

TEST(ReadTensor, MakesBoolsZeroOrOne) {
  for (const std::string& data :
       {BytesField(9, RawBytes<uint8_t>({7, 0})), PackedField(5, {256, 0})}) {
    const Tensor tensor = Must(Read(DType::kBool, {2}, data));
    EXPECT_EQ(tensor.view().as<uint8_t>()[0], 1);
    EXPECT_EQ(tensor.view().as<uint8_t>()[1], 0);
  }
}

TEST(ReadTensor, TakesScalarsAndEmptyTensors) {
  EXPECT_EQ(Must(Read(DType::kF32, {}, FloatField(4, 1))).view().shape, Dims{});
  EXPECT_EQ(Must(Read(DType::kI64, {3, 0}, "")).view().shape, (Dims{3, 0}));
}

TEST(ReadTensor, RefusesDataThatDoesNotMatch) {
  ExpectInvalid(Read(DType::kF32, {2}, BytesField(9, "1234567")).status(),
                "8 bytes of data, but has 7");
  ExpectInvalid(Read(DType::kF32, {1LL << 40}, "").status(), "but has 0");
  ExpectInvalid(Read(DType::kI64, {2}, PackedField(7, {1, 2, 3})).status(), "2 values, but has 3");
  ExpectInvalid(Read(DType::kI64, {1}, BytesField(7, "\1\x80")).status(), "a part of one");
  ExpectInvalid(Read(DType::kI64, {1}, BytesField(7, std::string(11, '\x80') + "\1")).status(),
                "damaged");
  ExpectInvalid(Read(DType::kI32, {1}, FloatField(4, 1)).status(), "no field for i32");
  ExpectInvalid(Read(DType::kF32, {2}, FloatField(4, 1) + IntField(7, 1)).status(), "two fields");
  // A field of the wrong wire type is an unknown field.
  ExpectInvalid(Read(DType::kF32, {1}, IntField(4, 1)).status(), "but has 0");
  ExpectInvalid(Read(DType::kF32, {-1}, "").status(), "[-1]");
  EXPECT_FALSE(Read(DType::kF32, {1LL << 32, 1LL << 32}, "").ok());
  ExpectInvalid(ReadOnnxTensor("", Heap()).status(), "is empty");
}

TEST(ReadTensor, TellsUnsupportedFromInvalid) {
  constexpr absl::StatusCode kUnsupported = absl::StatusCode::kUnimplemented;
  ExpectError(Read(static_cast<DType>(8), {1}, BytesField(6, "a")).status(), kUnsupported,
              "string");
  ExpectError(Read(static_cast<DType>(99), {0}, "").status(), kUnsupported, "number 99");
  ExpectError(Read(DType::kF32, Ints(12, 1), FloatField(4, 1)).status(), kUnsupported, "rank 12");
  ExpectInvalid(Read(DType::kUndefined, {0}, "").status(), "dtype 0");
}

absl::StatusOr<Graph> ReadSparse(const Ints& index_dims, const Ints& indices, const Ints& dims) {
  const std::string sparse =
      BytesField(1, FloatTensor("s", {2}, {5, 7})) +
      BytesField(2, TensorHead("", DType::kI64, index_dims) + PackedField(7, indices)) +
      PackedField(3, dims);
  return ReadModelBytes(ModelBytes(BytesField(15, sparse) + OutputField("s")), Heap());
}

TEST(SparseInitializer, BecomesDense) {
  for (const Graph& graph :
       {Must(ReadSparse({2}, {1, 5}, {2, 3})), Must(ReadSparse({2, 2}, {0, 1, 1, 2}, {2, 3}))}) {
    EXPECT_EQ(ToDoubles(graph.values[0].constant.view()), (Doubles{0, 5, 0, 0, 0, 7}));
  }
  ExpectInvalid(ReadSparse({2}, {1, 6}, {2, 3}).status(), "index 6 is outside");
  ExpectInvalid(ReadSparse({2, 2}, {0, 3, 1, 0}, {2, 3}).status(), "index 3 is outside");
  ExpectInvalid(ReadSparse({1}, {1}, {2, 3}).status(), "expected integer indices");
  ExpectError(ReadSparse({2}, {1, 5}, {1LL << 40}).status(), absl::StatusCode::kOutOfRange,
              "the limit of 2 GiB");
}

}  // namespace
}  // namespace tenon::test
