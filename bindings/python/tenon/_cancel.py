"""Stopping work in the library: from another thread, or by Ctrl-C.

Python runs a signal's handler only when the main thread is back from the library. But it also
writes the signal's number to a socket at once, so a thread that reads it can cancel the call.
"""

import contextlib
import functools
import os
import signal
import socket
import threading
import weakref
from collections.abc import Callable, Iterator

from tenon._errors import Status
from tenon._library import Handle, call, fail


class Flag:
    """One of the library's cancellers, which cannot be lowered again."""

    def __init__(self, canceller: "Canceller | None") -> None:
        self.handle = Handle.made_by("canceller", "tenon_canceller_create")
        self.was_interrupted = False
        if canceller:
            canceller._attach(self)

    def cancel(self) -> None:
        call("tenon_canceller_cancel", self.handle)


class Canceller:
    """Stops, from any thread, the loads and Runners that were given it. It stays cancelled."""

    def __init__(self) -> None:
        self._flags: weakref.WeakSet[Flag] = weakref.WeakSet()
        self._lock, self._is_cancelled = threading.RLock(), False

    def cancel(self) -> None:
        with self._lock:
            self._is_cancelled = True
            for flag in list(self._flags):
                flag.cancel()

    def _attach(self, flag: Flag) -> None:
        with self._lock:
            self._flags.add(flag)
            if self._is_cancelled:
                flag.cancel()


class _Watcher:
    def __init__(self) -> None:
        self._reader, self._writer = socket.socketpair()
        self._writer.setblocking(False)
        self._flag: Flag | None = None
        self._displaced = -1
        threading.Thread(target=self._listen, name="tenon-ctrl-c", daemon=True).start()

    def _listen(self) -> None:
        while numbers := self._reader.recv(64):
            flag, displaced = self._flag, self._displaced
            if flag and signal.SIGINT in numbers:
                flag.was_interrupted = True
                flag.cancel()
            if displaced != -1:  # Such as asyncio's, which must not miss a signal.
                with contextlib.suppress(OSError):
                    os.write(displaced, numbers)

    def watch(self, flag: Flag, work: Callable[[], int]) -> int:
        ours, outer = self._writer.fileno(), self._flag
        self._flag = flag
        displaced = signal.set_wakeup_fd(ours, warn_on_full_buffer=False)
        try:
            if displaced != ours:
                self._displaced = displaced
            return work()
        finally:
            signal.set_wakeup_fd(displaced)
            self._flag = outer


@functools.cache
def _watcher_of(process: int) -> _Watcher:
    """A forked child has none of its parent's threads."""
    return _Watcher()


def _is_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


def interruptible(current_flag: Callable[[], Flag], work: Callable[[], int]) -> None:
    """Makes a call that heeds the flag. If Ctrl-C's handler raises nothing, it starts again."""
    while True:
        flag = current_flag()
        status = _watcher_of(os.getpid()).watch(flag, work) if _is_main_thread() else work()
        if not status:
            return
        if status != Status.CANCELLED or not flag.was_interrupted:
            fail(status)


@contextlib.contextmanager
def handler_deferred() -> Iterator[None]:
    """For a call with callbacks, inside which ctypes would swallow a KeyboardInterrupt."""
    handler = signal.getsignal(signal.SIGINT)
    if not (_is_main_thread() and callable(handler)):
        yield
        return
    caught = []
    signal.signal(signal.SIGINT, lambda *arguments: caught.append(arguments))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if caught:
            handler(*caught[0])
