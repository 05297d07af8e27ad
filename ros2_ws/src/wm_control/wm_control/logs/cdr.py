"""ROS messages to and from their bytes, with no ROS."""

import functools
from typing import Any

from rosbags.serde import SerdeError
from rosbags.typesys import Stores, get_typestore
from rosbags.typesys.store import Typestore

from wm_control.errors import InputError


@functools.cache
def typestore() -> Typestore:
    return get_typestore(Stores.ROS2_JAZZY)


def new(kind: str, *values: Any, **fields: Any) -> Any:
    return typestore().types[kind](*values, **fields)


def blank_header() -> Any:
    return new("std_msgs/msg/Header", new("builtin_interfaces/msg/Time", 0, 0), "")


def serialize(message: Any) -> bytes:
    """rclpy's would leave unused bytes at the end, which other readers refuse."""
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


def deserialize(raw: bytes, kind: str) -> Any:
    try:
        return typestore().deserialize_cdr(raw, kind)
    except SerdeError as error:
        raise InputError(f"A message is damaged ({str(error)[:160].rstrip('.')}).") from error
