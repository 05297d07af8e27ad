"""A model: its dynamics, what it was learned from and how good it is, in one safetensors file."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name

import msgspec
import numpy as np
import safetensors.numpy

from wm_control.arrays import Array
from wm_control.errors import InputError
from wm_control.models.dynamics import Dynamics, Tensors
from wm_control.models.kinds import KINDS
from wm_control.models.polynomial import Polynomial
from wm_control.models.table import Table
from wm_control.robots.origin import Origin
from wm_control.settings import naming
from wm_control.system import System

FORMAT_VERSION = 1
LARGEST_FILE = 256 * 1024**2  # bytes
BATCH = 256  # rollouts at a time, so that the layers stay in cache


class _Header(msgspec.Struct):
    kind: str
    system: System
    origin: Origin
    table: Table | None


@dataclass(frozen=True, eq=False)
class Model:
    kind: str
    dynamics: Dynamics
    linear: Dynamics | None = None  # the baseline, fitted to the same logs
    origin: Origin = field(default_factory=Origin)
    table: Table | None = None  # on held-out data
    seen: Array = field(default_factory=lambda: np.zeros(0, np.uint64))  # training frames' hashes

    @property
    def system(self) -> System:
        return self.dynamics.system

    @property
    def period(self) -> float:
        return self.system.period

    @property
    def history(self) -> int:
        return self.dynamics.history

    def predict(self, observations: Array, actions: Array) -> Array:
        """(..., H, n_obs) from observations (..., T, n_obs) and actions (..., T - 1 + H, n_act).

        Any T ≥ `history` will do, and leading axes broadcast.
        """
        observations, actions = np.asarray(observations, float), np.asarray(actions, float)
        n_obs, n_act = len(self.system.observations), len(self.system.actions)
        if not (
            min(observations.ndim, actions.ndim) >= 2
            and (observations.shape[-1], actions.shape[-1]) == (n_obs, n_act)
            and self.history <= observations.shape[-2] <= actions.shape[-2]
        ):
            raise InputError(
                f"Expected observations (..., T, {n_obs}) with T ≥ {self.history} and actions "
                f"(..., T - 1 + H, {n_act}), but got {observations.shape} and {actions.shape}."
            )
        batch = np.broadcast_shapes(observations.shape[:-2], actions.shape[:-2])
        past, plans = (
            np.broadcast_to(x, batch + x.shape[-2:]).reshape(-1, *x.shape[-2:]).transpose(1, 2, 0)
            for x in (observations, actions)
        )
        future = np.empty((past.shape[2], len(plans) - len(past) + 1, n_obs))
        for k in range(0, len(future), BATCH):
            outputs = self.dynamics.rollout(past[..., k : k + BATCH], plans[..., k : k + BATCH])
            future[k : k + BATCH] = outputs[:, :n_obs].transpose(2, 0, 1)
        return future.reshape(*batch, *future.shape[1:])

    def save(self, path: Path | str) -> None:
        """Atomically: a reader finds the old file or the new one, never a part."""
        path, tensors = Path(path), {"seen": self.seen}
        for prefix, dynamics in (("model", self.dynamics), ("linear", self.linear)):
            for name, tensor in dynamics.tensors.items() if dynamics else ():
                tensors[f"{prefix}/{name}"] = np.ascontiguousarray(tensor)
        header = msgspec.json.encode(_Header(self.kind, self.system, self.origin, self.table))
        metadata = {
            "format_version": str(FORMAT_VERSION),
            "wm_control": header.decode(),
            "sha256": _digest(header.decode(), tensors),
        }
        check_writable(path)
        partial = path.with_name(f".{path.name}.{os.getpid()}")
        with naming(path):
            try:
                with partial.open("wb") as file:
                    file.write(safetensors.numpy.save(tensors, metadata))
                    file.flush()
                    os.fsync(file.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)


def check_writable(path: Path) -> None:
    """A model may replace a model, but never a log that was named by mistake."""
    with naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.exists():
            with path.open("rb") as file:
                if file.read(9)[8:] not in (b"{", b""):
                    raise InputError("It exists and is not a model. Name another file.")


def load_model(path: Path | str) -> Model:
    path = Path(path)
    with naming(path):
        size = path.stat().st_size
        if path.is_dir() or not 0 < size <= LARGEST_FILE:
            what = "a folder" if path.is_dir() else "over 256 MB" if size else "empty"
            raise InputError(f"It is {what}, not a model file. Make one with `wm train`.")
        try:
            with safetensors.safe_open(path, "numpy") as file:
                metadata = file.metadata() or {}
                tensors = {name: file.get_tensor(name) for name in list(file.keys())}
        except (safetensors.SafetensorError, TypeError) as error:
            raise InputError(f"It is cut short, or not a model file ({error}).") from error
        if "wm_control" not in metadata:
            raise InputError("It is not a wm_control model. Make one with `wm train`.")
        if (version := metadata.get("format_version")) != str(FORMAT_VERSION):
            raise InputError(f"Its format is version {version}. Upgrade wm_control.")
        # Compiled code does not check bounds, and a flipped bit in a weight would move an arm.
        if metadata.get("sha256") != _digest(metadata["wm_control"], tensors):
            raise InputError("It is damaged: its checksum is wrong. Copy or train it again.")
        try:
            header = msgspec.json.decode(metadata["wm_control"], type=_Header)
            kind = resolve_name(KINDS[header.kind].dynamics)
        except (msgspec.MsgspecError, KeyError) as error:
            raise InputError(f"It needs a newer wm_control ({error}).") from error

    def under(prefix: str) -> Tensors:
        return {n.removeprefix(prefix): t for n, t in tensors.items() if n.startswith(prefix)}

    linear = Polynomial(header.system, under("linear/")) if under("linear/") else None
    dynamics = kind(header.system, under("model/"))
    return Model(header.kind, dynamics, linear, header.origin, header.table, tensors["seen"])


def _digest(header: str, tensors: Tensors) -> str:
    digest = hashlib.sha256(header.encode())
    for name, tensor in sorted(tensors.items()):
        digest.update(f"{name} {tensor.dtype.name} {tensor.shape}".encode() + tensor.tobytes())
    return digest.hexdigest()
