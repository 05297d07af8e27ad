"""The messages in a rosbag2: finished or not, with or without its metadata.yaml."""

import re
import struct
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import apsw
import zstandard
from mcap.exceptions import McapError
from mcap.reader import NonSeekingReader
from rosbags.rosbag2 import Reader, ReaderError

from wm_control.errors import InputError
from wm_control.logs import cdr
from wm_control.logs.episode import check_size
from wm_control.logs.wire import ARRAY, JOINT_STATE, STRING, TRAJECTORY

KINDS = (JOINT_STATE, TRAJECTORY, ARRAY, STRING)
MCAP_MAGIC = b"\x89MCAP0\r\n"  # at both ends of a finished file
DAMAGE = (McapError, struct.error, ValueError, zstandard.ZstdError)


class Message(NamedTuple):
    topic: str
    kind: str
    received: int  # ns
    raw: bytes

    @property
    def content(self) -> Any:
        return cdr.deserialize(self.raw, self.kind)


def storage_files(path: Path) -> list[Path]:
    """In recording order, in which `_10` follows `_9`."""
    files = path.iterdir() if path.is_dir() else [path]
    found = [file for file in files if re.search(r"\.(mcap|db3)(\.zstd)?$", file.name)]
    return sorted(found, key=lambda file: re.sub(r"\d+", lambda n: n[0].zfill(20), file.name))


def read_messages(path: Path) -> Iterator[Message]:
    """All the messages of the KINDS."""
    files = storage_files(path)
    unfinished = [file for file in files if file.suffix == ".mcap" and not _is_finished(file)]
    described = not unfinished and (path / "metadata.yaml").is_file()
    try:
        for part in [path] if described else files:
            yield from _salvage(part) if part in unfinished else _read(part)
    except (ReaderError, apsw.Error, zstandard.ZstdError) as error:
        raise InputError(f"This bag is damaged ({str(error)[:160].rstrip('.')}).") from error


def _is_finished(file: Path) -> bool:
    with file.open("rb") as stream:
        start = stream.read(len(MCAP_MAGIC))
        if start != MCAP_MAGIC:
            raise InputError(f"{file.name} is {'not an MCAP file' if start else 'empty'}.")
        stream.seek(max(len(start), file.stat().st_size - len(MCAP_MAGIC)))
        return stream.read() == MCAP_MAGIC


def _read(path: Path) -> Iterator[Message]:
    with Reader(path) as reader:
        if connections := [c for c in reader.connections if c.msgtype in KINDS]:
            check_size(max(connection.msgcount for connection in connections))
            for connection, received, raw in reader.messages(connections):
                yield Message(connection.topic, connection.msgtype, received, raw)


def _salvage(file: Path) -> Iterator[Message]:
    """Everything up to the point where the recorder died or the copy ended."""
    count = 0
    with file.open("rb") as stream:
        reader = NonSeekingReader(stream, validate_crcs=True)
        try:
            for schema, channel, message in reader.iter_messages(log_time_order=False):
                count += 1
                check_size(count // 2)  # A frame is a state and a command.
                if schema and schema.name in KINDS:
                    yield Message(channel.topic, schema.name, message.log_time, message.data)
        except InputError:
            raise
        except DAMAGE as error:
            if not count:
                raise InputError(f"{file.name} is cut short before its first message.") from error
    warnings.warn(
        f"{file}: It is cut short; read the {count} messages before the cut.", stacklevel=2
    )
