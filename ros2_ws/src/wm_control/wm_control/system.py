"""A system: its channels, units, limits and period. The shipped YAML files explain each key."""

from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
from msgspec import Meta, field

from wm_control.arrays import Array, wrap
from wm_control.errors import InputError, unknown
from wm_control.settings import Settings, convert, merge, read_yaml

CONFIG = Path(__file__).parent / "config"
SHIPPED = ("so101", "pendulum", "cartpole")
TICK = 2 * np.pi / 4096  # rad, a servo's resolution
PERIOD_TOLERANCE = 0.02  # Periods this close, relatively, are equal.

Number = Annotated[float, Meta(ge=-1e9, le=1e9)]  # The bounds also refuse NaN.
Positive = Annotated[float, Meta(gt=0, le=1e9)]
NonNegative = Annotated[float, Meta(ge=0, le=1e9)]
Count = Annotated[int, Meta(ge=1, le=100_000)]
Register = Annotated[int, Meta(ge=0, le=254)]
Point = tuple[Number, Number, Number]
Sphere = tuple[Number, Number, Number, Positive]  # centre, radius


class Channel(Settings, frozen=True):
    unit: str = "rad"
    range: tuple[Number, Number] | None = None

    def __post_init__(self) -> None:
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("a range must run from low to high")


class Observation(Channel, frozen=True):
    wraps: bool = False
    rate_of: str | None = None
    scored: bool = True
    affects_dynamics: bool = True
    fails_beyond: Positive | None = None


class Action(Channel, frozen=True):
    goal_of: str | None = None
    gripper: bool = False
    choices: tuple[Number, ...] = ()


class Box(Settings, frozen=True):
    low: Point
    high: Point

    def __post_init__(self) -> None:
        if any(low >= high for low, high in zip(self.low, self.high, strict=True)):
            raise ValueError("each coordinate of `low` must be below that of `high`")


class Link(Settings, frozen=True):
    origin: Point
    axis: Point
    mass: NonNegative
    centre: Point
    spheres: list[Sphere]


class Geometry(Settings, frozen=True):
    links: dict[str, Link] = field(default_factory=dict)
    base: list[Sphere] = field(default_factory=list)
    tip: Point = (0.0, 0.0, 0.0)
    camera: list[Sphere] = field(default_factory=list)


class Limits(Settings, frozen=True):
    speed: Positive = 2.0
    tip_speed: Positive = 0.8
    transit_speed: Positive = 0.8
    lead: Positive = 0.35
    margin: NonNegative = 0.1
    largest_payload: NonNegative = 0.2
    table: Number = 0.0
    table_clearance: NonNegative = 0.02
    clearance: NonNegative = 0.005
    workspace: Box = Box((-1e3, -1e3, -1e3), (1e3, 1e3, 1e3))
    keep_out: list[Box] = field(default_factory=list)
    wrist_camera: bool = True


class Poses(Settings, frozen=True):
    rest: list[Number]
    ready: list[Number]


class Servo(Settings, frozen=True):
    """What a model of an arm depends on, besides the arm itself."""

    p: Annotated[int, Meta(ge=1, le=254)] = 16
    i: Register = 0
    d: Register = 32
    acceleration: Annotated[int, Meta(ge=1, le=254)] = 254
    speed: Annotated[float, Meta(gt=0.1, le=5)] = 2.5
    torque: Positive = 1.7

    @property
    def ramp_acceleration(self) -> float:
        """In rad/s². The register counts hundreds of ticks/s²."""
        return self.acceleration * 100 * TICK


class Response(Settings, frozen=True):
    """How a joint is expected to follow its goal, before any model exists."""

    damping: Positive = 0.6
    stiffness: Positive = 6.0


class Exploration(Settings, frozen=True):
    steps: Count = 500
    hold: Count = 1
    speed: Positive = 1.6
    tip: Box | None = None
    zero_error: NonNegative = 0.0


class Learning(Settings, frozen=True):
    kind: str | None = None
    degree: Annotated[int, Meta(ge=1, le=12)] = 3
    history: Count = 1


class Validation(Settings, frozen=True):
    horizon: Positive = 1.0
    context: NonNegative = 0.0
    stride: Count = 5


class Planning(Settings, frozen=True):
    goal: str | None = None
    optimizer: str | None = None
    horizon: Positive = 0.2
    samples: Count = 128
    iterations: Count = 1
    knots: Count = 4
    noise: Positive = 0.05


class System(Settings, frozen=True, dict=True):
    name: str
    period: Annotated[float, Meta(ge=0.001, le=10)]
    observations: dict[str, Observation]
    actions: dict[str, Action]
    robot: Literal["so101", "pendulum", "cartpole"] | None = None
    delay: Literal[0, 1] = 1
    tolerance: Positive = 0.02
    limits: Limits = Limits()
    poses: Poses | None = None
    geometry: Geometry = Geometry()
    servo: Servo = Servo()
    response: Response = Response()
    exploration: Exploration = Exploration()
    model: Learning = Learning()
    validation: Validation = Validation()
    planner: Planning = Planning()
    twin: dict[str, Number | list[Number]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        names = list(self.observations)
        if not (names and self.actions) or set(names) & set(self.actions):
            raise ValueError("it needs observations and actions, with different names")
        if not any(o.scored and not o.rate_of for o in self.observations.values()):
            raise ValueError("at least one observation must be a scored position")
        for observation in self.observations.values():
            if observation.rate_of and observation.rate_of not in names:
                raise unknown("observation", observation.rate_of, names)
        for name, action in self.actions.items():
            if not (action.range or action.choices):
                raise ValueError(f"the action {name!r} needs a `range` or `choices`")
        if self.is_arm and [action.goal_of for action in self.actions.values()] != names:
            raise ValueError("an arm needs one `goal_of` action for each observation, in order")
        if self.geometry.links and list(self.geometry.links) != names:
            raise ValueError("`geometry.links` needs one link for each joint, in order")
        if self.poses and not len(self.poses.rest) == len(self.poses.ready) == len(names):
            raise ValueError(f"each of `poses` needs {len(names)} angles")
        if (self.bounds[0] >= self.bounds[1]).any():
            raise ValueError("an action's range lies outside its joint's, less `limits.margin`")

    @cached_property
    def is_arm(self) -> bool:
        """Whether the actions are position goals, one a joint."""
        return any(action.goal_of for action in self.actions.values())

    @cached_property
    def bounds(self) -> Array:
        """The lowest and highest value of each action, (2, n_act)."""
        bounds = []
        for action in self.actions.values():
            low, high = action.range or (min(action.choices), max(action.choices))
            if action.goal_of and (travel := self.observations[action.goal_of].range):
                margin = 0 if action.gripper else self.limits.margin  # A gripper must close.
                low, high = max(low, travel[0] + margin), min(high, travel[1] - margin)
            bounds.append((low, high))
        return np.array(bounds).T.copy()

    @cached_property
    def choices(self) -> dict[int, Array]:
        """The values of each action that takes only a few, by its index."""
        actions = enumerate(self.actions.values())
        return {j: np.array(action.choices, float) for j, action in actions if action.choices}

    @cached_property
    def ready(self) -> Array:
        """An arm's ready pose, or else the middle of the actions' ranges."""
        return np.clip(self.poses.ready, *self.bounds) if self.poses else self.bounds.mean(axis=0)

    @cached_property
    def grippers(self) -> Array:
        """Which actions are grippers, (n_act,) bool."""
        return np.array([action.gripper for action in self.actions.values()])

    @cached_property
    def wraps(self) -> Array:
        return np.array([observation.wraps for observation in self.observations.values()])

    @cached_property
    def failure_limits(self) -> Array:
        """The size of each observation past which an episode has failed; infinite for none."""
        return np.array([o.fails_beyond or np.inf for o in self.observations.values()])

    @cached_property
    def can_fail(self) -> bool:
        return bool(np.isfinite(self.failure_limits).any())

    @cached_property
    def positions(self) -> list[int]:
        """The observations that are not the rate of another."""
        return [i for i, o in enumerate(self.observations.values()) if not o.rate_of]

    @cached_property
    def scored(self) -> list[int]:
        """The positions that headline errors are taken over."""
        channels = list(self.observations.values())
        return [i for i in self.positions if channels[i].scored]

    def difference(self, a: Array, b: Array) -> Array:
        """a - b for observations (..., n_obs), the short way round where they wrap."""
        return np.where(self.wraps, wrap(a - b), a - b) if self.wraps.any() else a - b

    def steps(self, seconds: float) -> int:
        return round(seconds / self.period)

    def replace(self, **changes: Any) -> "System":
        """A copy with changes, which are merged in as a YAML file's would be."""
        return convert(merge(msgspec.to_builtins(self), changes), System, self.name)


def same_period(a: float, b: float) -> bool:
    return abs(a - b) <= PERIOD_TOLERANCE * max(a, b)


def load_system(system: "str | Path | System") -> System:
    """A shipped system by name, or a YAML file, which may say `extends: <shipped system>`."""
    if isinstance(system, System):
        return system
    path = CONFIG / f"{system}.yaml" if system in SHIPPED else Path(system)
    if not path.suffix and not path.exists():
        raise InputError(f"{unknown('system', str(system), SHIPPED)} A YAML file will do too.")
    data = read_yaml(path)
    if base := data.pop("extends", None):
        if base not in SHIPPED:
            raise InputError(f"{path}: {unknown('system', str(base), SHIPPED)}")
        data = merge(read_yaml(CONFIG / f"{base}.yaml"), data)
    return convert(data, System, path)
