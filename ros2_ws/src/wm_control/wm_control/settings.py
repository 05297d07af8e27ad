"""Users' settings files, turned into typed and checked structures."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import yaml

from wm_control.errors import InputError, unknown

LARGEST_FILE = 1_000_000  # bytes
T = TypeVar("T")


class Settings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    pass


class _Loader(yaml.SafeLoader):
    """Keys in any letter case. PyYAML itself would let a repeated key silently undo the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [str(key.value).lower() for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if keys[index] in keys[:index]:
                raise yaml.MarkedYAMLError(None, None, f"{key.value!r} is repeated", key.start_mark)
        return {str(k).lower(): v for k, v in super().construct_mapping(node, deep).items()}


@contextmanager
def naming(path: Path | str) -> Iterator[None]:
    """Refuse input by its name, whatever goes wrong with it in this block."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}. Check the path.") from error
    except InputError as error:
        if str(error).startswith(str(path)):
            raise
        raise type(error)(f"{path}: {error}") from error


def read_small(path: Path) -> bytes:
    with naming(path), path.open("rb") as file:
        content = file.read(LARGEST_FILE + 1)
        if len(content) > LARGEST_FILE:
            raise InputError("Larger than 1 MB, so not a settings file.")
        if not content.strip():
            raise InputError("The file is empty.")
    return content


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        data = yaml.load(read_small(path), _Loader)
    except (yaml.YAMLError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or "this is not UTF-8 text"
        where = f" at line {mark.line + 1}" if mark else ""
        raise InputError(f"{path}: Not valid YAML{where}: {problem}.") from error
    if not isinstance(data, dict):
        raise InputError(f"{path}: Expected lines of `key: value`.")
    return data


def merge(base: Any, changes: Any) -> Any:
    """Mappings merge key by key; anything else is replaced."""
    if isinstance(base, dict) and isinstance(changes, dict):
        return base | {key: merge(base.get(key), value) for key, value in changes.items()}
    return changes


def convert(data: Any, kind: type[T], source: Path | str) -> T:
    try:
        # Not strict, because YAML 1.1 reads `1e-3` as text.
        return msgspec.convert(data, kind, strict=False)
    except msgspec.ValidationError as error:
        message = str(error).replace("`$.", "`")
        if key := re.search(r"unknown field `(.*?)`", message):
            structs = msgspec.json.schema(kind)["$defs"].values()
            peers = [s["properties"] for s in structs if key[1] not in s["properties"]]
            advice = unknown("key", key[1], sorted({name for names in peers for name in names}))
            message = f"{str(advice).split(' Choose')[0]}{message[key.end() :]}"
            if key[1].isdigit():
                message += ". Write decimals with a point, not a comma."
        raise InputError(f"{source}: {message}") from error
