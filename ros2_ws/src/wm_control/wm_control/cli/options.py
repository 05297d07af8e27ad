"""Options that several commands share."""

from collections.abc import Callable
from functools import reduce

import click

Decorator = Callable[[Callable], Callable]
POSITIVE = click.FloatRange(min=0, min_open=True)


def together(*decorators: Decorator) -> Decorator:
    return lambda function: reduce(lambda f, decorate: decorate(f), reversed(decorators), function)


def text(name: str, metavar: str, about: str) -> Decorator:
    return click.option(name, default="", metavar=metavar, help=about)


def flag(*names: str, about: str) -> Decorator:
    return click.option(*names, is_flag=True, help=about)


seed = click.option(
    "--seed",
    default=0,
    type=click.IntRange(0, 2**31 - 1),
    metavar="N",
    help="For the random numbers.",
)
as_json = flag("--json", "as_json", about="Print JSON.")
yes = flag("--yes", "-y", about="Do not ask before a real arm moves.")
calibration = text("--calibration", "FILE", "LeRobot's calibration of the arm.")
duration = click.option(
    "--duration", type=POSITIVE, metavar="S", help="Seconds, less unfolding and parking."
)
dataset = together(
    text("--units", "UNITS", "Of a log that does not say: radians, degrees, normalized or ticks."),
    text("--arm", "SIDE", "Which of a log's two arms, such as left."),
)
log_options = together(
    dataset,
    calibration,
    text("--state-topic", "TOPIC", "In another recorder's bag."),
    text("--command-topic", "TOPIC", "In another recorder's bag."),
)
real_arm = together(
    click.option("--port", required=True, metavar="DEVICE", help="The arm's serial device."),
    calibration,
    yes,
    click.option(
        "--system", default="so101", metavar="SYSTEM", help="A YAML file with your limits."
    ),
)
venue = together(
    flag("--fast", about="On the twin, with no clock and no ROS."),
    flag(
        "--direct",
        about="In real time in one process, without ROS. The default where ROS is missing.",
    ),
    text("--port", "DEVICE", "A real arm's serial device. Without it, the twin."),
    calibration,
    yes,
    text("--driver", "FILE", "Run on top of the ROS driver that this YAML file describes."),
    flag("--view", about="Show the twin in MuJoCo's viewer."),
    flag("--network", about="Open the run to other hosts."),
    text("--namespace", "NAME", "A ROS namespace to join. By default the run has its own."),
    click.option(
        "--side",
        type=click.Choice(["both", "plant", "planner"]),
        default="both",
        help="Start only this half here.",
    ),
)
