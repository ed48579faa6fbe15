#include "core/base/lasting.h"

#include <atomic>
#include <cstdlib>

namespace tenon {
namespace {

std::atomic<LastingObject*> latest = nullptr;
std::atomic<bool> exiting = false;

// Exit and unloading both call this and the atexit handler, but only unloading calls this first.
[[gnu::destructor]] void DestroyIfUnloading() {
  if (!exiting) LastingObject::DestroyAll();
}

}  // namespace

void LastingObject::KeepUntilUnloaded(std::unique_ptr<LastingObject> object) {
  // Without the handler, exit could not be told from unloading, and nothing may be destroyed.
  [[maybe_unused]] static const bool watching = [] {
    if (std::atexit([] { exiting = true; }) != 0) exiting = true;
    return true;
  }();
  LastingObject* kept = object.release();
  kept->earlier_ = latest.load();
  while (!latest.compare_exchange_weak(kept->earlier_, kept)) {
  }
}

void LastingObject::DestroyAll() {
  for (LastingObject* object = latest.exchange(nullptr); object != nullptr;) {
    delete std::exchange(object, object->earlier_);
  }
}

}  // namespace tenon
