"""The `wm` command. Each subcommand imports what it needs itself, so that `wm --help` is quick."""

import os
from typing import Any

import click

from wm_control.cli import arm, demo, learn, move
from wm_control.exits import plain_errors
from wm_control.garbage import collect_rarely


class _Commands(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        with plain_errors():
            return super().invoke(ctx)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Learn a robot's dynamics from its logs, and run MPC in that model.

    Exit status: 0 done, 1 failed or stopped by a fault, 2 input refused.
    """
    # Our products are small. More threads only spin, and take the plant's core.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    collect_rarely()


for _command in (
    demo.demo,
    move.log,
    learn.inspect,
    learn.train,
    learn.validate,
    move.control,
    move.compare,
    learn.fit_twin,
    arm.doctor,
    arm.park,
    arm.release,
    arm.emulate,
):
    main.add_command(_command)
