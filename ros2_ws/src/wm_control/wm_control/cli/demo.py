"""The whole job on a twin: log, train, validate, control."""

from pathlib import Path

import click

from wm_control.cli import options
from wm_control.cli.move import compare_runs, must_finish
from wm_control.run import LOG_SECONDS, Run

LIVE_SECONDS = 10.0  # of logging over ROS
PATH_SECONDS = 12.0
EPISODES = 400  # for a system that has them


@click.command()
@click.argument("system", default="so101")
@options.flag("--fast", about="With no clock and no ROS.")
@options.flag("--view", about="Show the twin in MuJoCo's viewer.")
def demo(system: str, fast: bool, view: bool) -> None:
    """Log a twin, learn it, validate the model, and control the twin with it."""
    from wm_control.cli.runner import Venue, execute
    from wm_control.logs.health import assess
    from wm_control.logs.reading import read_log
    from wm_control.nodes.graph import new_folder
    from wm_control.nodes.processes import has_ros
    from wm_control.system import load_system
    from wm_control.training.train import train

    def heading(text: str) -> None:
        click.secho(f"\n{text}", bold=True)

    if not (fast or has_ros()):
        print(f"ROS 2 is not installed, so this runs with {'--direct' if view else '--fast'}.")
        fast = not view
    described, folder, venue = load_system(system), Path(new_folder("demo")), Venue(fast=fast)
    logs, model_file = folder / "logs", folder / "model.safetensors"

    heading(f"1. Log {described.name} in random motion: {LIVE_SECONDS:g} s live, the rest --fast")
    live = Run(system, out=str(logs / "live"), duration=LIVE_SECONDS, view=view)
    must_finish(execute(live, venue))
    seconds, episodes = (LOG_SECONDS - LIVE_SECONDS, 0) if described.is_arm else (0, EPISODES)
    rest = Run(system, out=str(logs / "fast"), duration=seconds, episodes=episodes, seed=1)
    must_finish(execute(rest, Venue(fast=True)))
    print(assess(log := read_log(logs, described)))

    heading("2. Train a model, and validate it on what was held out")
    model = train(log, progress=True)
    model.save(model_file)
    print(f"{model.table}\nSaved {model_file}")

    if described.is_arm:
        heading("3. Follow a new path: straight to the servos with --fast, then live under MPC")
        run = Run(model=str(model_file), duration=PATH_SECONDS, view=view)
        compare_runs(run, venue, Venue(fast=True))
    else:
        heading(f"3. Control it: {described.planner.goal}")
        print(must_finish(execute(Run(model=str(model_file), view=view), venue)).summary)
