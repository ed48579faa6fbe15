// For a library that holds its own libstdc++, which would leave its reserve for exceptions behind
// each time that the library is unloaded.

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
namespace __gnu_cxx {
void __freeres() noexcept;
}  // namespace __gnu_cxx
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace {

// After every other destructor.
[[gnu::destructor(101)]] void FreeRuntime() { __gnu_cxx::__freeres(); }

}  // namespace
