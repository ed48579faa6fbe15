#ifdef _WIN32

#include <process.h>
#include <windows.h>

#include <new>

#include "core/base/os/thread.h"

namespace tenon {

int64_t ProcessId() { return GetCurrentProcessId(); }

bool WorkerThread::Start(void (*main)(void*), void* argument) {
  main_ = main;
  argument_ = argument;
  const auto enter = [](void* self) -> unsigned {
    const WorkerThread& thread = *static_cast<WorkerThread*>(self);
    thread.main_(thread.argument_);
    return 0;
  };
  // A DLL cannot wait for its threads while it is being unloaded, so from now on it stays.
  HMODULE module = nullptr;
  GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                     reinterpret_cast<LPCWSTR>(&ProcessId), &module);
  handle_ =
      _beginthreadex(nullptr, kStackBytes, enter, this, STACK_SIZE_PARAM_IS_A_RESERVATION, nullptr);
  return handle_ != 0;
}

void WorkerThread::Pin(int core) const {
  SetThreadAffinityMask(reinterpret_cast<HANDLE>(handle_), DWORD_PTR{1} << core);
}

void WorkerThread::Join() const {
  WaitForSingleObject(reinterpret_cast<HANDLE>(handle_), INFINITE);
  CloseHandle(reinterpret_cast<HANDLE>(handle_));
}

ThreadSlot::ThreadSlot(void (*at_thread_exit)(void*)) : key_(FlsAlloc(at_thread_exit)) {
  if (key_ == FLS_OUT_OF_INDEXES) throw std::bad_alloc();
}

ThreadSlot::~ThreadSlot() { FlsFree(key_); }

void* ThreadSlot::Get() const { return FlsGetValue(key_); }

bool ThreadSlot::Set(void* value) const { return FlsSetValue(key_, value); }

}  // namespace tenon

#endif
