#include <sys/stat.h>
#include <unistd.h>

#include <string>
#include <string_view>

#include "core/base/os/file.h"
#include "core/formats/reader.h"
#include "gmock/gmock.h"
#include "tests/core/onnx/writer.h"

namespace tenon::test {
namespace {

std::string Entry(std::string_view key, std::string_view value) {
  return BytesField(13, BytesField(1, key) + BytesField(2, value));
}

std::string ModelWith(const std::string& location, const std::string& entries = "") {
  return ModelBytes(Initializer(TensorHead("w", DType::kF32, {2}) + Entry("location", location) +
                                entries + IntField(14, 1)) +
                    OutputField("w"));
}

class ExternalData : public testing::Test {
 protected:
  ExternalData() {
    for (const char* folder : {"model", "model/sub", "model_other", "blobs"}) {
      EXPECT_EQ(mkdir((root + folder).c_str(), 0700), 0);
    }
    for (const char* file : {"model/data", "model/sub/data", "model_other/data", "blobs/2"}) {
      Must(ReplaceFile(root + file, RawBytes<float>({1, 2, 3, 4})));
    }
  }

  void Link(const char* target, const char* name) {
    ASSERT_EQ(symlink(target, (root + name).c_str()), 0);
  }

  absl::StatusOr<Doubles> Load(const char* model) {
    TENON_ASSIGN_OR_RETURN(const Graph graph, ReadModelFile(root + model, Heap()));
    return ToDoubles(graph.values[0].constant.view());
  }

  absl::StatusOr<Doubles> Read(const std::string& location, const std::string& entries = "") {
    Must(ReplaceFile(root + "model/m.onnx", ModelWith(location, entries)));
    return Load("model/m.onnx");
  }

  std::string root = NewFolder();
};

TEST_F(ExternalData, IsReadAtItsOffset) {
  EXPECT_EQ(Must(Read("data")), (Doubles{1, 2}));
  EXPECT_EQ(Must(Read("./sub/data", Entry("offset", "8") + Entry("length", "8"))), (Doubles{3, 4}));
  EXPECT_EQ(Must(Read("data", Entry("length", "0"))), (Doubles{1, 2}));
  EXPECT_EQ(Must(Read("sub/../data", Entry("offset", "4"))), (Doubles{2, 3}));
}

TEST_F(ExternalData, MustAllBeThere) {
  ExpectError(Read("absent").status(), absl::StatusCode::kNotFound, "external data 'absent'");
  ExpectInvalid(Read("data", Entry("offset", "9")).status(), "8 bytes at offset 9, but it has 16");
  ExpectInvalid(Read("data", Entry("offset", "18446744073709551615")).status(), "cut off");
  ExpectInvalid(Read("data", Entry("offset", "-1")).status(), "got '-1'");
  ExpectInvalid(Read("data", Entry("length", "12")).status(), "length of 8 bytes, got 12");
  ExpectInvalid(Read("").status(), "no location");
  ExpectInvalid(ReadModelBytes(ModelWith("data"), Heap()).status(), "by its path");
}

TEST_F(ExternalData, StaysInTheModelsFolder) {
  ExpectInvalid(Read(root + "model/data").status(), "must be relative");
  ExpectInvalid(Read("../model_other/data").status(), "leaves the model's folder");
  ExpectInvalid(Read("sub//../../model/data").status(), "leaves the model's folder");
  ExpectInvalid(Read(std::string("data\0x", 6)).status(), "not text");
  Link("../model_other/data", "model/file_link");
  Link("../model_other", "model/folder_link");
  Link("sub/data", "model/inner_link");
  ExpectInvalid(Read("file_link").status(), "a link that leaves");
  ExpectInvalid(Read("folder_link/data").status(), "a link that leaves");
  EXPECT_EQ(Must(Read("inner_link")), (Doubles{1, 2}));
}

TEST_F(ExternalData, StaysInAFolderThatTheCallerNames) {
  Link("../model/data", "model_other/link");
  const std::string in_memory = RawBytes<float>({7, 8});
  const auto read = [&](const char* location) -> absl::StatusOr<Doubles> {
    const auto resolve = [&](const std::string& wanted) -> absl::StatusOr<std::string_view> {
      if (wanted == "held") return in_memory;
      return NotFoundError("it is not held");
    };
    TENON_ASSIGN_OR_RETURN(
        const Graph graph,
        ReadModelBytes(ModelWith(location), Heap(),
                       {.resolver = resolve, .data_folder = root + "model_other"}));
    return ToDoubles(graph.values[0].constant.view());
  };
  EXPECT_EQ(Must(read("data")), (Doubles{1, 2}));
  EXPECT_EQ(Must(read("held")), (Doubles{7, 8}));
  ExpectInvalid(read("link").status(), "a link that leaves");
}

TEST_F(ExternalData, IsARegularFile) {
  ASSERT_EQ(mkfifo((root + "model/pipe").c_str(), 0600), 0);
  ExpectInvalid(Read("pipe").status(), "not a regular file");
  ExpectInvalid(Read("sub").status(), "not a regular file");
}

TEST_F(ExternalData, FollowsTheLinksOfAHuggingFaceCache) {
  Link("../../blobs/1", "model/sub/m.onnx");
  Link("../../blobs/2", "model/sub/m.onnx_data");
  Must(ReplaceFile(root + "blobs/1", ModelWith("m.onnx_data")));
  EXPECT_EQ(Must(Load("model/sub/m.onnx")), (Doubles{1, 2}));

  Link("../../model_other/data", "model/sub/elsewhere");
  Must(ReplaceFile(root + "blobs/1", ModelWith("elsewhere")));
  ExpectInvalid(Load("model/sub/m.onnx").status(), "a link that leaves");
}

}  // namespace
}  // namespace tenon::test
