"""Thin ROS 2 adapters. Nothing else imports rclpy."""

import os
import signal

from wm_control.garbage import collect_rarely

LAUNCHED = "WM_CONTROL_LAUNCHED"  # set for a node by whatever started it

if LAUNCHED in os.environ:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Stopped while it is importing, a node just ends.
    collect_rarely()
