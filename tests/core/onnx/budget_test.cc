// What a read makes counts against the memory limit, and a cancel stops it wherever it is.
#include <atomic>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/interrupt.h"
#include "core/formats/reader.h"
#include "gmock/gmock.h"
#include "tests/core/onnx/writer.h"

namespace tenon::test {
namespace {

constexpr size_t kMebibyte = 1 << 20;

std::string Chain(int count) {
  std::string graph = InputField("v0");
  for (int i = 0; i < count; ++i) {
    graph += NodeField("Neg", {absl::StrCat("v", i)}, {absl::StrCat("v", i + 1)});
  }
  return ModelBytes(graph + OutputField("v1"));
}

// Each function calls the one before it twice.
std::string Doubling(int depth) {
  std::string model = ModelBytes(InputField("x") + OutputField("y") +
                                 NodeField(absl::StrCat("f", depth), {"x"}, {"y"}));
  for (int i = 1; i <= depth; ++i) {
    const std::string callee = i == 1 ? "Neg" : absl::StrCat("f", i - 1);
    const auto call = [&](const char* from, const char* to) {
      return BytesField(7, BytesField(1, from) + BytesField(2, to) + BytesField(4, callee));
    };
    model += BytesField(25, BytesField(1, absl::StrCat("f", i)) + BytesField(4, "x") +
                                BytesField(5, "y") + call("x", "t") + call("t", "y"));
  }
  return model;
}

std::string Sparse(int64_t count) {
  return ModelBytes(
      BytesField(15, BytesField(1, FloatTensor("y", {0}, {})) + PackedField(3, {count})) +
      OutputField("y"));
}

std::string Dense(int64_t count, uint32_t field) {
  return ModelBytes(
      Initializer(TensorHead("y", DType::kU8, {count}) + BytesField(field, std::string(count, 1))) +
      OutputField("y"));
}

std::string LongAttribute(size_t count) {
  const std::string axes = OtherAttribute("perm", 7, BytesField(8, std::string(count, 1)));
  return ModelBytes(InputField("x") + NodeField("Transpose", {"x"}, {"y"}, axes) +
                    OutputField("y"));
}

// Each is many times larger in memory than in its file, or has large tensors.
std::vector<std::string> LargeModels() {
  return {Chain(20'000),           Doubling(15),
          Sparse(4 * kMebibyte),   Dense(8 * kMebibyte, 9),
          Dense(8 * kMebibyte, 5), LongAttribute(kMebibyte)};
}

TEST(Reading, KeepsToTheMemoryLimit) {
  for (const std::string& model : LargeModels()) {
    const auto allocator = std::make_shared<Allocator>(Allocator::Hooks{}, 4 * kMebibyte);
    ExpectError(ReadModelBytes(model, allocator).status(), absl::StatusCode::kResourceExhausted,
                "limit");
    EXPECT_EQ(allocator->bytes_in_use(), 0U);
    Must(ReadModelBytes(model, Heap()));
  }
}

// Cancels once it has given out more than a number of bytes, which is in the midst of the work.
struct Tripwire {
  static void* Allocate(void* user_data, size_t size, size_t alignment) {
    auto& self = *static_cast<Tripwire*>(user_data);
    (*self.cancelled ? self.bytes_after : self.bytes_before) += size;
    *self.cancelled = self.bytes_before > kMebibyte;
    return std::aligned_alloc(alignment, (size + alignment - 1) / alignment * alignment);
  }
  static void Deallocate(void* /*user_data*/, void* data, size_t /*size*/, size_t /*alignment*/) {
    std::free(data);  // NOLINT(*-no-malloc)
  }

  std::shared_ptr<std::atomic<bool>> cancelled = std::make_shared<std::atomic<bool>>();
  size_t bytes_before = 0;
  size_t bytes_after = 0;
};

TEST(Reading, StopsSoonAfterACancel) {
  for (const std::string& model : LargeModels()) {
    Tripwire wire;
    const auto allocator = std::make_shared<Allocator>(
        Allocator::Hooks{Tripwire::Allocate, Tripwire::Deallocate, &wire}, 0);
    const Interrupt interrupt{.work = "load", .cancelled = wire.cancelled};
    const ScopedInterrupt scope(&interrupt);
    const absl::Status status = ReadModelBytes(model, allocator).status();
    ExpectError(status, absl::StatusCode::kCancelled, "cancelled");
    EXPECT_LT(wire.bytes_after, kMebibyte / 4);
    // A tensor's own loops saw it, and not only what comes after them.
    if (wire.bytes_before > 4 * kMebibyte) {
      EXPECT_THAT(std::string(status.message()), testing::HasSubstr("initializer 'y'"));
    }
  }
}

}  // namespace
}  // namespace tenon::test
