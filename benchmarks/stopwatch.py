"""Runs a command and writes what it used to a file: `stopwatch.py FILE COMMAND...`.

A process starts with its parent's peak memory, so commands are started from this small one.
"""

import os
import sys
import time

if __name__ == "__main__":
    report, *command = sys.argv[1:]
    began = time.perf_counter()
    _, status, usage = os.wait4(os.posix_spawnp(command[0], command, os.environ), 0)
    wall = time.perf_counter() - began
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    with open(report, "w") as file:
        print(usage.ru_utime + usage.ru_stime, wall, megabytes, file=file)
    sys.exit(os.waitstatus_to_exitcode(status))
