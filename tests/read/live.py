"""Traces that a running or a killed writer still holds in its rings, and a terminal."""
import pty
import signal
import time
from traces import *


def start_writer():
    return subprocess.Popen(["./live"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True,
                            bufsize=1, env={**os.environ, "TSDLC_OUTPUT": "trace"})


def trace_more(writer, count):
    print(count, file=writer.stdin)
    return int(writer.stdout.readline())


def follow_rings():
    writer = start_writer()
    with open("out", "w") as out:
        follower = subprocess.Popen([TSDLC, "print", "--follow", "trace"], stdout=out,
                                    stderr=subprocess.PIPE, text=True)
    try:
        for count in (2, 10, 200000, 4, 50000):
            total = trace_more(writer, count)
            for _ in range(600):
                if Path("out").read_text().count("\n") >= total:
                    break
                time.sleep(0.1)
            equal(numbers(Path("out").read_text()), list(range(total)))
    finally:
        writer.stdin.close()
        writer.wait()
        follower.send_signal(signal.SIGTERM)
    equal((follower.wait(60), follower.stderr.read()), (0, ""))
    equal(Path("out").read_text(), tsdlc("print", "trace").stdout)


def recover_rings():
    writer = start_writer()
    total = trace_more(writer, 60000)
    writer.stdin.close()
    writer.wait()
    tsdlc("recover", "trace", "-o", "out")
    equal(list(Path("out").rglob(".*")), [])
    done = run("babeltrace2", "out")
    equal((numbers(done), done.stderr), (list(range(total)), ""))


def recover_side_files():
    """Only the side file knows how often an 8-bit clock wrapped between two events."""
    writer = start_writer()
    for _ in range(3):
        trace_more(writer, 2)
        time.sleep(0.01)
    writer.stdin.close()
    writer.wait()
    tsdlc("recover", "trace", "-o", "out")
    text = tsdlc("print", "out", "--clock-seconds").stdout
    equal(text, tsdlc("print", "trace", "--clock-seconds").stdout)
    times = [int(t.replace(".", "")) for t in re.findall(r"^\[(.*?)\]", text, re.M)]
    equal(numbers(text), list(range(6)))
    assert times[-1] - times[0] >= 20_000_000, times


def progress():
    """The output is not taken for a while, which makes the work long."""
    write("t", metadata(), s=packets(20000))
    screen, terminal = pty.openpty()
    process = subprocess.Popen([TSDLC, "print", "t", "--threads", "1"], stdout=subprocess.PIPE,
                               stderr=terminal)
    process.stdout.read(3 << 20)
    time.sleep(1.2)
    process.stdout.read()
    equal(process.wait(), 0)
    shown = os.read(screen, 4096).decode()
    assert re.search(r"\rreading: \d+%", shown) and shown.endswith("\r\033[K"), shown


main(globals())
