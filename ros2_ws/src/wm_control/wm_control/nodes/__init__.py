"""Thin ROS 2 adapters. Nothing else imports rclpy."""

import os
import signal

LAUNCHED = "WM_CONTROL_LAUNCHED"  # set for a node by whatever started it

if LAUNCHED in os.environ:  # A node that is stopped while it is still importing just ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
