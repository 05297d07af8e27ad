"""What one run is asked to do. Plain data, which the launch files import without NumPy."""

from dataclasses import dataclass

LOG_SECONDS = 120.0


@dataclass(frozen=True)
class Run:
    """Each field is also a ROS parameter of every node. Empty and zero mean "not given"."""

    system: str = ""  # with a model: limits and settings to use in place of the model's own
    model: str = ""  # with one the run controls; without, it explores
    out: str = ""  # the folder to log into
    duration: float = 0.0  # s
    episodes: int = 0
    seed: int = 0

    goal: str = ""
    follow: str = ""
    episode: int = 0  # of the LeRobot dataset to follow
    units: str = ""  # of that dataset
    arm: str = ""  # which of its two arms
    budget: float = 0.0  # ms; half the period if not given
    baseline: bool = False  # send the path straight to the servos, for comparison
    summary: str = ""  # a file for the summary as JSON, in place of printing it
    report: str = ""  # a file for an HTML report

    port: str = ""  # a real arm's serial device
    calibration: str = ""
    driver: str = ""  # or a YAML file that describes somebody else's ROS driver
    confirmed: bool = False  # whether the owner has agreed that a real arm moves
    view: bool = False  # show the twin in MuJoCo's viewer

    @property
    def is_real(self) -> bool:
        return bool(self.port or self.driver)
