"""What this machine can do, asked of the kernel and not of papiary. As a program, it exits with the
status of a skipped test if the machine cannot count."""

import ctypes
import os
import platform
import struct
import sys

PERF_EVENT_OPEN = {"x86_64": 298, "aarch64": 241, "ppc64le": 319}


def counts_page_faults() -> bool:
    software, page_faults, user_mode_only = 1, 2, 0b110_0000
    event = struct.pack("IIQ24xQ16x", software, 64, page_faults, user_mode_only)
    numbers = map(ctypes.c_long, (0, -1, -1, 0))
    descriptor = ctypes.CDLL(None).syscall(PERF_EVENT_OPEN[platform.machine()], event, *numbers)
    if descriptor >= 0:
        os.close(descriptor)
    return descriptor >= 0


if __name__ == "__main__" and not counts_page_faults():
    print("SKIPPED: perf_event is not allowed")
    sys.exit(77)
