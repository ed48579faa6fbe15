// The thread's floating-point control state. Results must not depend on what the host program set,
// nor on which thread did the work, so every entry point sets it and the pool hands it to workers.
#ifndef TENON_CORE_BASE_FLOAT_MODE_H_
#define TENON_CORE_BASE_FLOAT_MODE_H_

#include <cstdint>

namespace tenon {

class FloatMode {
 public:
  static FloatMode Current();
  // Both round to nearest and trap on nothing.
  static FloatMode Standard();
  static FloatMode FlushDenormals();

  void Apply() const;
  bool operator==(const FloatMode&) const = default;

 private:
  explicit FloatMode(uint64_t bits) : bits_(bits) {}
  uint64_t bits_;
};

class ScopedFloatMode {
 public:
  explicit ScopedFloatMode(FloatMode mode) : changed_(mode != saved_) {
    if (changed_) mode.Apply();
  }
  ~ScopedFloatMode() {
    if (changed_) saved_.Apply();
  }
  ScopedFloatMode(const ScopedFloatMode&) = delete;
  ScopedFloatMode& operator=(const ScopedFloatMode&) = delete;

 private:
  FloatMode saved_ = FloatMode::Current();
  bool changed_;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_FLOAT_MODE_H_
