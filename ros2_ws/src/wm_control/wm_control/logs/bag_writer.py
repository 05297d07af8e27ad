"""Writes a run as a standard rosbag2 in MCAP, such that a crash loses only the last moment."""

import contextlib
from collections import Counter
from pathlib import Path

import msgspec
import yaml
from mcap.writer import Writer

from wm_control.errors import Fault, InputError
from wm_control.logs import cdr
from wm_control.logs.records import Event, RunInfo, Sample
from wm_control.logs.stencil import joint_stencil
from wm_control.logs.wire import COMMANDS, EVENTS, JOINT_STATE, RUN_INFO, STATES, STRING, Layout
from wm_control.settings import naming

TYPES = {STATES: JOINT_STATE, COMMANDS: JOINT_STATE, EVENTS: STRING, RUN_INFO: STRING}
FLUSH_INTERVAL = 400_000_000  # ns


def check_unused(folder: Path) -> None:
    with naming(folder):
        if folder.exists() and any(folder.iterdir()):
            raise InputError("It exists already, and a log is never overwritten. Name a new one.")


class BagWriter:
    """rosbags' own writer keeps everything in memory until it closes, so this uses mcap's."""

    def __init__(self, folder: Path, info: RunInfo) -> None:
        check_unused(folder)
        self._path = folder / "log_0.mcap"
        with naming(folder):
            folder.mkdir(parents=True, exist_ok=True)
            self._file = self._path.open("xb")
        self._states = joint_stencil(Layout.of_states(info.system))
        self._commands = joint_stencil(Layout.of_commands(info.system))
        self._writer = Writer(self._file)
        self._writer.start(profile="ros2")
        self._channels = _register_channels(self._writer)
        self._counts: Counter[str] = Counter()
        self._info, self._first, self._last, self._flushed = info, 0, 0, 0
        self.flush()

    def write(self, record: Sample | Event) -> None:
        if isinstance(record, Event):
            self._write_json(EVENTS, record.stamp, record)
        else:
            stamp, observation, action = record
            self.write_serialized(STATES, stamp, self._states.write(stamp, observation.tolist()))
            self.write_serialized(COMMANDS, stamp, self._commands.write(stamp, action.tolist()))

    def write_serialized(self, topic: str, stamp: int, message: bytes) -> None:
        if not self._first:  # Now there is a time on the plant's clock to give the run's info.
            self._first = stamp
            self._write_json(RUN_INFO, stamp, self._info)
        self._counts[topic] += 1
        self._last = max(self._last, stamp)
        self._first = min(self._first, stamp)
        try:
            self._writer.add_message(self._channels[topic], stamp, message, stamp)
        except OSError as error:
            raise self._failure(error) from error
        if TYPES[topic] == STRING or stamp - self._flushed >= FLUSH_INTERVAL:
            self.flush()

    def flush(self) -> None:
        self._flushed = self._last
        try:
            self._writer.flush()
        except OSError as error:
            raise self._failure(error) from error

    def close(self) -> None:
        if self._file.closed:
            return
        try:
            self._writer.finish()
            self._file.close()
            self._path.with_name("metadata.yaml").write_text(yaml.safe_dump(self._metadata()))
        except OSError as error:
            raise self._failure(error) from error

    def _failure(self, error: OSError) -> Fault:
        with contextlib.suppress(OSError):
            self._file.close()
        return Fault(f"{self._path}: {error.strerror}. The log so far is kept; make room for more.")

    def _write_json(self, topic: str, stamp: int, record: msgspec.Struct) -> None:
        message = cdr.new(STRING, msgspec.json.encode(record).decode())
        self.write_serialized(topic, stamp, cdr.serialize(message))

    def _metadata(self) -> dict:
        topics = [
            {
                "message_count": self._counts[topic],
                "topic_metadata": {
                    "name": f"/{topic}",
                    "type": kind,
                    "serialization_format": "cdr",
                    "offered_qos_profiles": "",
                    "type_description_hash": cdr.typestore().hash_rihs01(kind),
                },
            }
            for topic, kind in TYPES.items()
        ]

        def extent() -> dict:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": self._last - self._first},
                "message_count": self._counts.total(),
            }

        return {
            "rosbag2_bagfile_information": {
                "version": 8,
                "storage_identifier": "mcap",
                "ros_distro": "jazzy",
                "compression_format": "",
                "compression_mode": "",
                "custom_data": None,
                "relative_file_paths": [self._path.name],
                "files": [{"path": self._path.name, **extent()}],
                "topics_with_message_count": topics,
                **extent(),
            }
        }


def _register_channels(writer: Writer) -> dict[str, int]:
    schemas = {}
    for kind in (JOINT_STATE, STRING):
        definition, _ = cdr.typestore().generate_msgdef(kind, ros_version=2)
        schemas[kind] = writer.register_schema(kind, "ros2msg", definition.encode())
    qos = {"offered_qos_profiles": ""}
    return {
        topic: writer.register_channel(f"/{topic}", "cdr", schemas[kind], qos)
        for topic, kind in TYPES.items()
    }
