#include "capi/internal/thread_text.h"

#include <list>
#include <mutex>
#include <new>

#include "core/base/lasting.h"
#include "core/base/os/thread.h"

namespace tenon::capi {
namespace {

// A thread_local with a destructor would keep a plug-in from being unloaded while the thread lives.
class ThreadTexts {
 public:
  ThreadText& OfThisThread() {
    if (void* known = slot_.Get()) return static_cast<Entry*>(known)->text;
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_.emplace_front(Entry{.owner = this});
    entry.place = entries_.begin();
    if (slot_.Set(&entry)) return entry.text;
    entries_.pop_front();
    throw std::bad_alloc();
  }

 private:
  struct Entry {
    ThreadTexts* owner;
    std::list<Entry>::iterator place;
    ThreadText text;
  };

  static void ForgetAtThreadExit(void* known) {
    const Entry& entry = *static_cast<Entry*>(known);
    const std::scoped_lock lock(entry.owner->mutex_);
    entry.owner->entries_.erase(entry.place);
  }

  std::mutex mutex_;
  std::list<Entry> entries_;
  ThreadSlot slot_{ForgetAtThreadExit};  // Last, as its destructor may use the others.
};

}  // namespace

ThreadText& TextOfThisThread() {
  static ThreadTexts& texts = MakeLasting<ThreadTexts>();
  return texts.OfThisThread();
}

}  // namespace tenon::capi
