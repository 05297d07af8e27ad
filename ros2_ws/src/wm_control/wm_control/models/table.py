"""The H-step table: how far open-loop predictions are from what happened."""

import msgspec

MODEL, STILL, LINEAR, AT_GOAL = "model", "nothing moves", "linear", "at its goal"


class Errors(msgspec.Struct, frozen=True):
    """Of absolute errors, in the channel's own unit."""

    mean: float | None  # None where a rollout diverged
    median: float | None
    rms: float | None


class Score(msgspec.Struct, frozen=True):
    position: Errors
    velocity: Errors


class Row(msgspec.Struct, frozen=True):
    steps: int
    seconds: float
    overall: dict[str, Score]  # by predictor, over the scored channels
    joints: dict[str, dict[str, Score]]  # by channel, then by predictor
    within_two_spreads: float | None = None  # of an ensemble's errors; 0.95 if it is calibrated


class Crashes(msgspec.Struct, frozen=True):
    count: int
    recall: float  # share of failures foreseen one step ahead
    false_alarms: int  # frames wrongly called a failure one step ahead
    timing: float  # median error in the step of a fall, open loop from a horizon before it


class Table(msgspec.Struct, frozen=True):
    period: float  # s
    units: dict[str, str]  # of each position
    unit: str  # of the overall figures
    windows: int
    tolerance: float
    trusted_horizon: int  # steps for which the RMS error stays within the tolerance
    rows: list[Row]
    rms: dict[str, list[float | None]]  # overall position error at each step, by predictor
    crashes: Crashes | None = None
    trained_on: list[str] = []  # the logs that were part of the training data

    def rmse(self, seconds: float, predictor: str = MODEL) -> float:
        """The overall position error this far ahead, or at the table's end if that is sooner."""
        curve = self.rms[predictor]
        error = curve[min(max(round(seconds / self.period), 1), len(curve)) - 1]
        return float("inf") if error is None else error

    def __str__(self) -> str:
        baselines = [name for name in self.rms if name != MODEL]
        statistics = f"{'mean':>9}{'median':>9}{'RMS':>9}"
        lines = [
            f"Open-loop error from {self.windows} starts, in m{self.unit} and m{self.unit}/s",
            f"{'':14}{'position':>27}{'velocity':>27}    position RMS of",
            f"{'steps':>6}{'s':>8}{statistics * 2}" + "".join(f"{b:>15}" for b in baselines),
        ]

        def line(label: str, scores: dict[str, Score]) -> str:
            ours = scores[MODEL]
            own = [e for x in (ours.position, ours.velocity) for e in (x.mean, x.median, x.rms)]
            others = (f"{milli(scores[name].position.rms):>15}" for name in baselines)
            return label + "".join(f"{milli(error):>9}" for error in own) + "".join(others)

        lines += [line(f"{row.steps:6}{row.seconds:8.2f}", row.overall) for row in self.rows]
        if len(self.units) > 1:
            row = min(self.rows, key=lambda row: abs(row.seconds - 0.5))
            lines.append(f"By joint at {row.seconds:.2f} s, in thousandths of each one's unit")
            lines += [line(f"{name:14.14}", scores) for name, scores in row.joints.items()]
        if self.rows[0].within_two_spreads is not None:
            shares = ", ".join(f"{r.within_two_spreads:.0%} at {r.steps}" for r in self.rows)
            lines.append(f"Errors within two spreads (95% is calibrated): {shares}")
        if crashes := self.crashes:
            lines.append(
                f"Crashes: {crashes.recall:.0%} of {crashes.count} foreseen, {crashes.false_alarms}"
                f" false alarms, a fall's time off by {crashes.timing:g} steps (median)"
            )
        at_least = "at least " if self.trusted_horizon == len(self.rms[MODEL]) else ""
        lines.append(
            f"Trusted horizon: {at_least}{self.trusted_horizon} steps, "
            f"{self.trusted_horizon * self.period:.2f} s "
            f"(RMS within {self.tolerance:g} {self.unit})"
        )
        if self.trained_on:
            lines.append(f"NOT HELD OUT: part of the training data: {', '.join(self.trained_on)}")
        return "\n".join(lines)


def milli(error: float | None) -> str:
    """In thousandths, to three figures."""
    if error is None:
        return "diverged"
    return f"{error * 1e3:.0f}" if 1 <= error < 1e3 else f"{error * 1e3:.3g}"
