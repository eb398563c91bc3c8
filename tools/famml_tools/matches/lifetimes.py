"""Ends processes together, so that no game outlives the match that started it.

Run as a program, this is the guard that `tied` starts.
"""

import ctypes
import os
import signal
import struct
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil


def stop_tree(pid: int) -> None:
    """End a process of ours and all that it started."""
    family = []
    with suppress(psutil.Error):
        process = psutil.Process(pid)
        family = [*process.children(recursive=True), process]
    for member in family if pid == os.getpid() else reversed(family):
        with suppress(psutil.Error):
            member.kill()
    if sys.platform != "win32":  # Its orphans too, if it has died already.
        with suppress(OSError):
            os.killpg(pid, signal.SIGKILL)


if sys.platform == "win32":
    import _winapi

    _KERNEL = ctypes.WinDLL("kernel32", use_last_error=True)
    _EXTENDED_LIMITS, _KILL_ON_CLOSE = 9, 0x2000

    def lead() -> None:
        """Let `stop_tree` reach all that this process starts, even after its death."""
        _job_of(os.getpid())

    @contextmanager
    def tied(pid: int) -> Iterator[None]:
        """Should this process die within the block, however suddenly, its child `pid` ends too."""
        job = _job_of(pid)
        try:
            yield
        finally:
            _winapi.CloseHandle(job)

    def _job_of(pid: int) -> int:
        """Windows ends that process and its descendants when this handle closes."""
        job = _KERNEL.CreateJobObjectW(None, None)
        # A JOBOBJECT_EXTENDED_LIMIT_INFORMATION with only its LimitFlags set.
        limits = struct.pack("16xI124x", _KILL_ON_CLOSE)
        if not _KERNEL.SetInformationJobObject(job, _EXTENDED_LIMITS, limits, len(limits)):
            raise ctypes.WinError(ctypes.get_last_error())
        process = _winapi.OpenProcess(_winapi.PROCESS_ALL_ACCESS, False, pid)
        _KERNEL.AssignProcessToJobObject(job, process)  # It fails for one that has ended already.
        _winapi.CloseHandle(process)
        return int(job)

else:

    def lead() -> None:
        """Let `stop_tree` reach all that this process starts, even after its death."""
        os.setsid()

    @contextmanager
    def tied(pid: int) -> Iterator[None]:
        """Should this process die within the block, however suddenly, its child `pid` ends too."""
        with subprocess.Popen(
            [sys.executable, "-P", __file__, str(pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            start_new_session=True,  # Out of the reach of Ctrl-C.
        ) as guard:
            try:
                yield
            finally:
                guard.kill()


if __name__ == "__main__":
    with suppress(psutil.Error):
        guarded = psutil.Process(int(sys.argv[1]))
        sys.stdin.buffer.read()  # It closes when the process that started this one dies.
        if guarded.is_running():  # Or its number may be another's by now.
            stop_tree(guarded.pid)
