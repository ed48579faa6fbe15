// Objects that last as long as the library: its tables and the default context.
//
// They are destroyed when a plug-in that holds Tenon is unloaded, so that nothing stays behind.
// They are not destroyed at exit, when other threads may still be using them.
#ifndef TENON_CORE_BASE_LASTING_H_
#define TENON_CORE_BASE_LASTING_H_

#include <memory>
#include <type_traits>
#include <utility>

namespace tenon {

class LastingObject {
 public:
  virtual ~LastingObject() = default;

  // Objects are destroyed in the reverse order of these calls.
  static void KeepUntilUnloaded(std::unique_ptr<LastingObject> object);
  static void DestroyAll();

 private:
  LastingObject* earlier_ = nullptr;
};

// Not local to MakeLasting, where Clang 16 would drop the constructor's arguments.
template <typename T>
struct Lasting : LastingObject {
  template <typename... Arguments>
  explicit Lasting(Arguments&&... arguments) : value(std::forward<Arguments>(arguments)...) {}
  T value;
};

// For a function's static reference.
template <typename T, typename... Arguments>
T& MakeLasting(Arguments&&... arguments) {
  auto holder = std::make_unique<Lasting<T>>(std::forward<Arguments>(arguments)...);
  T& value = holder->value;
  LastingObject::KeepUntilUnloaded(std::move(holder));
  return value;
}

// The same, for a table that a function computes.
template <typename Compute>
const auto& LastingResult(const Compute& compute) {
  return MakeLasting<std::invoke_result_t<Compute>>(compute());
}

}  // namespace tenon

#endif  // TENON_CORE_BASE_LASTING_H_
