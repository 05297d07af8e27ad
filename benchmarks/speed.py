"""Every speed target in one table: `python benchmarks/speed.py [--minutes N] [PART...]`.

Peers take turns with us on one core. Run it on a machine that is doing nothing else.
"""

import common

import click

import commands
import decisions
import growth
import realtime

PARTS = {
    "same": decisions.same_settings,
    "defaults": decisions.defaults,
    "budget": decisions.budget,
    "training": commands.training,
    "commands": commands.commands,
    "nodes": realtime.nodes,
    "growth": growth.ten_times,
}


@click.command(help=__doc__)
@click.argument("parts", nargs=-1, type=click.Choice(list(PARTS)))
@click.option("--minutes", default=30.0, show_default=True, help="Of the run over ROS at 100 Hz.")
def main(parts, minutes):
    rows = []
    for name in parts or PARTS:
        click.echo(f"Timing: {name}", err=True)
        rows += PARTS[name](minutes) if name == "nodes" else PARTS[name]()
    header = ["", "Ours: median (p99)", "Peer", "Result", "Target", "Met"]
    cells = [[*row[:-1], {True: "yes", False: "NO", None: ""}[row.met]] for row in rows]
    common.show("Speed", header, cells)


if __name__ == "__main__":
    main()
