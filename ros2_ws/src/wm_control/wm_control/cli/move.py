"""The commands that move a robot: log, control and compare."""

import sys
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

import click

from wm_control.cli import options
from wm_control.errors import InputError
from wm_control.run import Run

if TYPE_CHECKING:
    from wm_control.cli.runner import Outcome, Venue

goal_options = options.together(
    options.text(
        "--goal", "GOAL", "Such as swing_up, park:1.0, reach:X,Y,Z or my_goals.py:function."
    ),
    options.text("--follow", "FILE", "A CSV of time and joints or x, y, z; or a LeRobot dataset."),
    click.option("--episode", default=0, metavar="N", help="Of the dataset to follow."),
    options.dataset,
    options.duration,
    click.option(
        "--budget",
        type=options.POSITIVE,
        metavar="MS",
        help="For each plan. Default: half the period.",
    ),
    options.text("--system", "FILE", "A YAML file whose limits replace those in the model."),
    options.seed,
    options.as_json,
)


def _split(given: dict[str, Any]) -> tuple[Run, "Venue"]:
    from wm_control.cli.runner import Venue

    venue = Venue(**{field.name: given.pop(field.name) for field in fields(Venue)})
    given["confirmed"] = given.pop("yes")
    return Run(**{name: value for name, value in given.items() if value is not None}), venue


def must_finish(outcome: "Outcome") -> "Outcome":
    """For a run that something else is to follow."""
    if outcome.status or outcome.interrupted:
        sys.exit(outcome.status or 1)
    return outcome


@click.command()
@click.argument("system")
@click.option("--out", required=True, metavar="DIR", help="A new folder for the log.")
@options.duration
@click.option("--episodes", type=click.IntRange(min=1), metavar="N", help="In place of a duration.")
@options.seed
@options.venue
def log(**given: Any) -> None:
    """Log bounded random motion, by default for 120 s.

    SYSTEM is so101, pendulum, cartpole or a YAML file.
    """
    from wm_control.cli.runner import execute
    from wm_control.logs.health import assess
    from wm_control.logs.reading import read_log

    run, venue = _split(given)
    if not run.out or (run.duration and run.episodes):
        raise InputError("Give --out a folder, and at most one of --duration and --episodes.")
    outcome = execute(run, venue)
    logged_here = not outcome.status and venue.side != "planner"
    if logged_here and (episodes := read_log(run.out, run.system)):
        print(assess(episodes))
    sys.exit(outcome.status)


@click.command()
@click.argument("model")
@goal_options
@options.text("--out", "DIR", "A new folder, to log the run.")
@options.text("--report", "FILE.html", "Show the tracking error and the plan times.")
@options.venue
def control(as_json: bool, **given: Any) -> None:
    """Run MPC in a model."""
    import msgspec

    from wm_control.cli.runner import execute

    outcome = execute(*_split(given))
    if outcome.summary:
        print(msgspec.json.encode(outcome.summary).decode() if as_json else outcome.summary)
    sys.exit(outcome.status)


@click.command()
@click.argument("model")
@goal_options
@options.venue
def compare(as_json: bool, **given: Any) -> None:
    """Follow one path twice: sent straight to the servos, then under MPC."""
    run, venue = _split(given)
    compare_runs(run, venue, venue, as_json=as_json)


def compare_runs(run: Run, venue: "Venue", baseline: "Venue", *, as_json: bool = False) -> None:
    import msgspec

    from wm_control.cli.runner import execute

    unplanned = replace(run, baseline=True, view=run.view and not baseline.fast)
    direct = must_finish(execute(unplanned, baseline)).summary
    planned = must_finish(execute(replace(run, confirmed=True), venue)).summary
    if not (direct and planned and direct.tracking_error and planned.tracking_error):
        raise InputError("The run ended before the path began. Give it a longer --duration.")
    ratio = direct.tracking_error / planned.tracking_error
    if as_json:
        print(msgspec.json.encode({"direct": direct, "mpc": planned, "ratio": ratio}).decode())
    else:
        print(
            f"{planned}\n"
            f"\nRMS tracking error, straight to the servos: {direct.tracking_error * 1e3:.1f} mrad"
            f"\nRMS tracking error, under MPC:              {planned.tracking_error * 1e3:.1f} mrad"
            f"\nMPC's error is {ratio:.1f} times smaller."
        )
