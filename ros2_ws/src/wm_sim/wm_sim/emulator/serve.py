"""The emulator's process: a pseudo-terminal, in real time, taking faults on standard input."""

import contextlib
import heapq
import itertools
import os
import select
import sys
import time
import tty
from collections.abc import Callable

from wm_sim.emulator.bench import Bench
from wm_sim.emulator.faults import inject

IDLE = 0.004  # s between steps of the twin, while the bus is quiet


def serve(
    bench: Bench, opened: Callable[[str], None], each_step: Callable[[], None] = lambda: None
) -> None:
    """Calls `opened` with the port's path, and runs until interrupted."""
    bench.advance_to(bench.time + 0.1)  # So that the readings show any fault that it starts with.
    master, slave = os.openpty()  # Holding the slave open lets clients come and go.
    tty.setraw(slave)
    os.set_blocking(master, False)
    opened(os.ttyname(slave))
    # Reading a terminal from the background would stop this process.
    background = False
    with contextlib.suppress(OSError):  # It is no terminal of ours.
        background = os.tcgetpgrp(0) != os.getpgrp()
    sources, typed = [master] if background else [master, 0], b""
    outbox: list[tuple[float, int, bytes]] = []
    order, started = itertools.count(), time.monotonic() - bench.time
    while True:
        wait = min(max(outbox[0][0] - time.monotonic(), 0), IDLE) if outbox else IDLE
        readable = select.select(sources, [], [], wait)[0]
        now = time.monotonic()
        if not outbox or master in readable:
            bench.advance_to(now - started)
            each_step()
        if master in readable:
            for delay, data in bench.wire.receive(os.read(master, 4096)):
                heapq.heappush(outbox, (now + delay, next(order), data))
        while outbox and outbox[0][0] <= time.monotonic():
            if select.select([], [master], [], 0)[1]:  # Otherwise nobody is reading.
                os.write(master, outbox[0][2])
            heapq.heappop(outbox)
        if 0 in readable:
            if not (more := os.read(0, 4096)):
                sources.remove(0)
            *lines, typed = (typed + more).split(b"\n")
            for line in lines:
                try:
                    print(inject(bench, line.decode(errors="replace")), flush=True)
                except ValueError as error:
                    print(error, file=sys.stderr, flush=True)
        if not bench.plugged_in and master in sources:
            sources.remove(master)
            os.close(master)
            outbox.clear()
