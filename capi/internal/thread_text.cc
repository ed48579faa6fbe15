#include "capi/internal/thread_text.h"

#include <pthread.h>

#include <list>
#include <mutex>
#include <new>

#include "core/base/lasting.h"

namespace tenon::capi {
namespace {

// A thread_local with a destructor would keep a plug-in from being unloaded while the thread lives.
class ThreadTexts {
 public:
  ThreadTexts() {
    if (pthread_key_create(&key_, ForgetAtThreadExit) != 0) throw std::bad_alloc();
  }
  ~ThreadTexts() { pthread_key_delete(key_); }

  ThreadText& OfThisThread() {
    if (void* known = pthread_getspecific(key_)) return static_cast<Entry*>(known)->text;
    const std::scoped_lock lock(mutex_);
    Entry& entry = entries_.emplace_front(Entry{.owner = this});
    entry.place = entries_.begin();
    if (pthread_setspecific(key_, &entry) == 0) return entry.text;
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

  pthread_key_t key_{};
  std::mutex mutex_;
  std::list<Entry> entries_;
};

}  // namespace

ThreadText& TextOfThisThread() {
  static ThreadTexts& texts = MakeLasting<ThreadTexts>();
  return texts.OfThisThread();
}

}  // namespace tenon::capi
