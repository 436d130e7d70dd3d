"""relay.py socket|terminal COMMAND...: runs it with that kind of sink, and copies out what it sends."""
import errno
import os
import socket
import subprocess
import sys
import tty

if sys.argv[1] == "socket":
    ours, theirs = (end.detach() for end in socket.socketpair())
else:
    ours, theirs = os.openpty()
    tty.setraw(theirs)
environment = dict(os.environ, TSDLC_OUTPUT=f"fd:{theirs}")
child = subprocess.Popen(sys.argv[2:], env=environment, pass_fds=[theirs])
os.close(theirs)
try:
    while data := os.read(ours, 65536):
        sys.stdout.buffer.write(data)
except OSError as error:
    assert error.errno == errno.EIO, error
sys.exit(child.wait())
