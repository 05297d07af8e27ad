"""The commands that work on logs: inspect, train, validate and fit-twin."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from wm_control.cli import options
from wm_control.errors import InputError
from wm_control.models.kinds import KINDS

if TYPE_CHECKING:
    from wm_control.logs.episode import Episode

logs_argument = click.argument("logs", nargs=-1, required=True, metavar="LOG...")
system_option = options.text(
    "--system", "SYSTEM", "so101, pendulum, cartpole or a YAML file. Default: the logs'."
)
COUNT = click.IntRange(min=1)


def _read(logs: tuple[str, ...], system: Any, given: dict[str, str]) -> list["Episode"]:
    from wm_control.logs.reading import read_log

    episodes: list[Episode] = []
    for log in logs:
        its_own = read_log(log, system, **{name: value or None for name, value in given.items()})
        if not its_own:
            raise InputError(
                f"{log}: It holds no episode: it ended before the motion began. Log again."
            )
        episodes, system = episodes + its_own, its_own[0].system
    return episodes


@click.command()
@logs_argument
@system_option
@options.log_options
def inspect(logs: tuple[str, ...], system: str, **given: str) -> None:
    """Show the rate, gaps, coverage and lag of logs, and whether they can teach dynamics."""
    from wm_control.logs.health import check_health

    print(check_health(_read(logs, system, given)))


@click.command()
@logs_argument
@system_option
@click.option("--out", required=True, metavar="MODEL", help="The model file to write.")
@options.text("--kind", "KIND", f"{', '.join(KINDS)}. Default: the best for the system.")
@click.option("--degree", type=COUNT, metavar="N", help="Of a polynomial.")
@click.option("--from", "start", metavar="MODEL", help="A model to continue from.")
@click.option("--steps", type=COUNT, metavar="N", help="Of a network's optimiser.")
@click.option(
    "--rollout",
    type=COUNT,
    metavar="N",
    help="Steps of its own predictions that a network's loss covers.",
)
@options.seed
@options.log_options
def train(logs: tuple[str, ...], system: str, out: str, start: str | None, **given: Any) -> None:
    """Fit a model to logs, and print its table on the part that was held out."""
    from wm_control.models.model import check_writable, load_model
    from wm_control.training.train import train

    settings = {name: given.pop(name) for name in ("degree", "steps", "rollout", "seed")}
    kind, earlier = given.pop("kind") or None, load_model(start) if start else None
    # A shipped robot's logs describe themselves, and their limits are newer than the model's.
    described = earlier.system if earlier and not earlier.system.robot else None
    episodes = _read(logs, system or described, given)
    check_writable(Path(out))
    model = train(episodes, kind=kind, start=earlier, progress=True, **settings)
    model.save(out)
    print(f"{model.table}\nSaved {out}")


@click.command()
@click.argument("model_file", metavar="MODEL")
@logs_argument
@options.as_json
@options.text("--report", "FILE.html", "Also write the table as a page of pictures.")
@click.option(
    "--horizon",
    type=click.IntRange(1, 2000),
    metavar="N",
    help="Steps ahead. Default: the system's.",
)
@options.log_options
def validate(
    model_file: str,
    logs: tuple[str, ...],
    as_json: bool,
    report: str,
    horizon: int | None,
    **given: str,
) -> None:
    """Print a model's open-loop error on logs, by horizon, beside the baselines'."""
    import msgspec

    from wm_control.models.model import load_model
    from wm_control.validation.validate import validate

    model = load_model(model_file)
    episodes = _read(logs, model.system, given)
    table = validate(model, episodes, horizon)
    print(msgspec.json.encode(table).decode() if as_json else table)
    if report:
        from wm_control.validation.report import write_model_report

        write_model_report(Path(report), model, episodes, table)


@click.command("fit-twin")
@logs_argument
@click.option(
    "--out", required=True, metavar="FILE.yaml", help="A new system file, with the fitted twin."
)
@click.option(
    "--kit", type=click.Choice(["5", "7.4", "12"]), default="7.4", help="The supply, in V."
)
@options.seed
@options.log_options
def fit_twin(logs: tuple[str, ...], out: str, kit: str, seed: int, **given: str) -> None:
    """Fit the SO-101 twin's physical parameters to logs of an arm."""
    import yaml

    from wm_control.settings import naming
    from wm_control.training.twin import fit_twin

    if Path(out).exists():
        raise InputError(f"{out}: It exists already. Name a new file.")
    fitted, before, after = fit_twin(_read(logs, "so101", given), float(kit), seed, progress=True)
    text = yaml.safe_dump({"extends": "so101", "twin": fitted}, sort_keys=False)
    with naming(out):
        Path(out).write_text(text)
    print(f"{text}\nHeld-out RMS error at 0.5 s: {after * 1e3:.1f} mrad, from {before * 1e3:.1f}")
