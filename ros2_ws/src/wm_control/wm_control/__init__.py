"""Learn a robot's dynamics from its logs, see how far they can be trusted, and plan in them."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wm_control.control.controller import Controller as Controller
    from wm_control.errors import Fault as Fault
    from wm_control.errors import InputError as InputError
    from wm_control.logs.episode import Episode as Episode
    from wm_control.logs.reading import read_log as read_log
    from wm_control.models.model import Model as Model
    from wm_control.models.model import load_model as load_model
    from wm_control.system import load_system as load_system
    from wm_control.training.train import train as train
    from wm_control.validation.validate import validate as validate

# Loaded on first use, so that `wm --help` and the launch files start at once.
_HOMES = {
    "Controller": "control.controller",
    "Episode": "logs.episode",
    "Fault": "errors",
    "InputError": "errors",
    "Model": "models.model",
    "load_model": "models.model",
    "load_system": "system",
    "read_log": "logs.reading",
    "train": "training.train",
    "validate": "validation.validate",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
