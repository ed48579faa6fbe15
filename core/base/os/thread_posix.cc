#ifndef _WIN32

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <bit>
#include <csignal>
#include <new>

#include "core/base/os/thread.h"

namespace tenon {

int64_t ProcessId() { return getpid(); }

bool WorkerThread::Start(void (*main)(void*), void* argument) {
  main_ = main;
  argument_ = argument;
  const auto enter = [](void* self) -> void* {
    const WorkerThread& thread = *static_cast<WorkerThread*>(self);
    thread.main_(thread.argument_);
    return nullptr;
  };
  pthread_attr_t attributes;
  if (pthread_attr_init(&attributes) != 0) return false;
  size_t stack_bytes = 0;
  pthread_attr_getstacksize(&attributes, &stack_bytes);
  if (stack_bytes < kStackBytes) pthread_attr_setstacksize(&attributes, kStackBytes);

  // A thread starts with its creator's mask.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&all, fault);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pthread_t thread{};
  const bool started = pthread_create(&thread, &attributes, enter, this) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  pthread_attr_destroy(&attributes);
  handle_ = std::bit_cast<uintptr_t>(thread);
#ifdef __linux__
  if (started) pthread_setname_np(thread, "tenon");
#endif
  return started;
}

void WorkerThread::Pin([[maybe_unused]] int core) const {
#if defined(__linux__) && !defined(__ANDROID__)
  cpu_set_t mask;
  CPU_ZERO(&mask);
  CPU_SET(core, &mask);
  pthread_setaffinity_np(std::bit_cast<pthread_t>(handle_), sizeof(mask), &mask);
#endif
}

void WorkerThread::Join() const { pthread_join(std::bit_cast<pthread_t>(handle_), nullptr); }

ThreadSlot::ThreadSlot(void (*at_thread_exit)(void*)) {
  pthread_key_t key{};
  if (pthread_key_create(&key, at_thread_exit) != 0) throw std::bad_alloc();
  key_ = key;
}

ThreadSlot::~ThreadSlot() { pthread_key_delete(key_); }

void* ThreadSlot::Get() const { return pthread_getspecific(key_); }

bool ThreadSlot::Set(void* value) const { return pthread_setspecific(key_, value) == 0; }

}  // namespace tenon

#endif
