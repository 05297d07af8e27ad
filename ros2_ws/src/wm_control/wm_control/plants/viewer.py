"""A twin in MuJoCo's viewer."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from wm_control.errors import InputError
from wm_sim.twin import Twin

FRAME = 1 / 30  # s


@contextmanager
def viewing(twin: Twin | None) -> Iterator[Callable[[], None]]:
    """Gives a function to call each period. With no twin, it does nothing."""
    if twin is None:
        yield lambda: None
        return
    if sys.platform == "linux" and not {"DISPLAY", "WAYLAND_DISPLAY"} & os.environ.keys():
        raise InputError("--view needs a display, and DISPLAY is not set.")
    import mujoco.viewer  # It loads OpenGL.

    no_panels = {"show_left_ui": False, "show_right_ui": False}
    with mujoco.viewer.launch_passive(twin.model, twin.data, **no_panels) as viewer:
        shown = 0.0

        def show() -> None:
            nonlocal shown
            if time.monotonic() - shown >= FRAME and viewer.is_running():
                shown = time.monotonic()
                viewer.sync()

        yield show
    time.sleep(0.3)  # Its thread closes the window, and crashes if the process ends first.
