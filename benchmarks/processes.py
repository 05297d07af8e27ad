"""`wm` and its nodes as processes."""

import subprocess
import sys
import time

import psutil


def start(*words):
    command = [sys.executable, "-m", "wm_control.cli", *map(str, words)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stdin=subprocess.PIPE, text=True)


def node(run, name):
    while run.poll() is None:
        for child in psutil.Process(run.pid).children():
            if f"wm_control.nodes.{name}" in child.cmdline():
                return child
        time.sleep(0.05)
    raise RuntimeError(f"wm ended before its {name} node began")
