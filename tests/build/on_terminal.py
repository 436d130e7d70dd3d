"""Runs a command on a terminal of 33 by 111, and prints the screen and then its status.

Control-C is typed once the command has printed "interrupt me".
"""
import os
import pty
import signal
import subprocess
import sys

pid, terminal = pty.fork()
if pid == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    subprocess.check_call(["stty", "rows", "33", "cols", "111"])
    os.execvp(sys.argv[1], sys.argv[1:])

screen = b""
try:
    while chunk := os.read(terminal, 4096):
        screen += chunk
        if screen.endswith(b"interrupt me\r\n"):
            os.write(terminal, b"\x03")
except OSError:
    pass  # the terminal was closed
sys.stdout.buffer.write(screen + b"status %d\n" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
