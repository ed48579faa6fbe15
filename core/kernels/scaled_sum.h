// Sums of f64 values that overflow although their mean does not.
#ifndef TENON_CORE_KERNELS_SCALED_SUM_H_
#define TENON_CORE_KERNELS_SCALED_SUM_H_

namespace tenon {

// Holds a sum scaled down, as long double is no wider than double on some systems. A power of two
// rounds only values that are far too small to count in such a sum.
class ScaledSum {
 public:
  void Add(double value) { scaled_ += value * 0x1p-64; }
  double Mean(double count) const { return scaled_ / count * 0x1p64; }

 private:
  double scaled_ = 0;
};

}  // namespace tenon

#endif  // TENON_CORE_KERNELS_SCALED_SUM_H_
