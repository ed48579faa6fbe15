// What std::thread and thread_local cannot do: choose a stack, a core and a signal mask, outlive a
// fork, and leave a plug-in free to be unloaded.
#ifndef TENON_CORE_BASE_OS_THREAD_H_
#define TENON_CORE_BASE_OS_THREAD_H_

#include <cstddef>
#include <cstdint>

namespace tenon {

// Changes in a forked child, which has none of its parent's threads.
int64_t ProcessId();

// It must stay in place from Start to Join. Its destructor does nothing.
class WorkerThread {
 public:
  // The thread takes none of the host program's signals. False if the system refuses.
  bool Start(void (*main)(void* argument), void* argument);

  // A refusal, as for a core that has since gone offline, leaves the thread free.
  void Pin(int core) const;

  void Join() const;

 private:
  // musl's default of 128 kB is too little.
  static constexpr size_t kStackBytes = 2 << 20;

  void (*main_)(void*) = nullptr;
  void* argument_ = nullptr;
  uintptr_t handle_ = 0;
};

// A pointer of each thread's own, which starts as null. Throws std::bad_alloc.
class ThreadSlot {
 public:
  // `at_thread_exit` gets what a thread has set. Windows also calls it from the destructor.
  explicit ThreadSlot(void (*at_thread_exit)(void* value));
  ~ThreadSlot();
  ThreadSlot(const ThreadSlot&) = delete;
  ThreadSlot& operator=(const ThreadSlot&) = delete;

  void* Get() const;
  // False if there is no memory for it.
  bool Set(void* value) const;

 private:
  uintptr_t key_;
};

}  // namespace tenon

#endif  // TENON_CORE_BASE_OS_THREAD_H_
