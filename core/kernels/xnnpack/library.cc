#include "core/kernels/xnnpack/library.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <new>
#include <utility>

namespace tenon::xnnpack {
namespace {

// XNNPACK has one allocator for the process, so the caller's is found through the thread.
class CallScope {
 public:
  explicit CallScope(const AllocatorPtr& allocator)
      : allocator_(allocator), outer_(std::exchange(current(), this)) {}
  ~CallScope() { current() = outer_; }
  CallScope(const CallScope&) = delete;
  CallScope& operator=(const CallScope&) = delete;

  static CallScope*& current() {
    static thread_local CallScope* scope = nullptr;
    return scope;
  }

  Buffer Allocate(size_t size) {
    absl::StatusOr<Buffer> buffer = Buffer::Allocate(allocator_, size);
    failure_.Update(buffer.status());
    return buffer.ok() ? *std::move(buffer) : Buffer();
  }

  const absl::Status& failure() const { return failure_; }

 private:
  const AllocatorPtr& allocator_;
  CallScope* outer_;  // A user's allocator may itself call Tenon.
  absl::Status failure_;
};

// Each block follows the Buffer that owns it, so any thread can free it to the right allocator.
constexpr size_t kHeaderBytes = kAlignment;
static_assert(sizeof(Buffer) <= kHeaderBytes);

Buffer& OwnerOf(void* block) {
  return *std::launder(reinterpret_cast<Buffer*>(static_cast<std::byte*>(block) - kHeaderBytes));
}

void* Allocate(void* /*context*/, size_t size) {
  Buffer buffer = AllocateInCall(std::min<size_t>(size, PTRDIFF_MAX) + kHeaderBytes);
  std::byte* header = buffer.data();
  if (header == nullptr) return nullptr;
  new (header) Buffer(std::move(buffer));
  return header + kHeaderBytes;
}

void* AllocateAligned(void* context, size_t alignment, size_t size) {
  return alignment <= kAlignment ? Allocate(context, size) : nullptr;
}

void Deallocate(void* /*context*/, void* block) {
  if (block == nullptr) return;
  const Buffer owner = std::move(OwnerOf(block));
  std::destroy_at(&OwnerOf(block));
}

void* Reallocate(void* context, void* block, size_t size) {
  void* moved = Allocate(context, size);
  if (moved == nullptr || block == nullptr) return moved;
  std::memcpy(moved, block, std::min(size, OwnerOf(block).size() - kHeaderBytes));
  Deallocate(context, block);
  return moved;
}

absl::Status ToStatus(xnn_status code) {
  switch (code) {
    case xnn_status_success:
      return absl::OkStatus();
    case xnn_status_out_of_memory:
      return OutOfMemoryError("XNNPACK ran out of memory");
    case xnn_status_unsupported_hardware:
      return UnsupportedError("XNNPACK does not support this CPU");
    default:
      return InternalError("XNNPACK failed with status ", static_cast<int>(code));
  }
}

}  // namespace

Buffer AllocateInCall(size_t size) {
  CallScope* scope = CallScope::current();
  return scope != nullptr ? scope->Allocate(size) : Buffer();
}

absl::Status Call(const AllocatorPtr& allocator, absl::FunctionRef<xnn_status()> call) {
  static constexpr xnn_allocator kForwarder = {nullptr,    Allocate,        Reallocate,
                                               Deallocate, AllocateAligned, Deallocate};
  static const xnn_status initialized = xnn_initialize(&kForwarder);
  TENON_RETURN_IF_ERROR(ToStatus(initialized));
  CallScope scope(allocator);  // NOLINT(misc-const-correctness): callbacks change it.
  const xnn_status code = call();
  TENON_RETURN_IF_ERROR(scope.failure());
  return ToStatus(code);
}

absl::StatusOr<OperatorPtr> CreateOperator(
    const AllocatorPtr& allocator, absl::FunctionRef<xnn_status(xnn_operator_t* op)> create) {
  xnn_operator_t created = nullptr;
  const absl::Status status = Call(allocator, [&] { return create(&created); });
  OperatorPtr op(created);
  TENON_RETURN_IF_ERROR(status);
  return op;
}

absl::Status RunAfterSetup(xnn_status setup, const OperatorPtr& op, pthreadpool& pool) {
  return ToStatus(setup == xnn_status_success ? xnn_run_operator(op.get(), &pool) : setup);
}

}  // namespace tenon::xnnpack
