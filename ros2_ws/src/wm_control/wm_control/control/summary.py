"""How a control run went, kept in a fixed amount of memory."""

import math

import msgspec
import numpy as np

from wm_control.arrays import Array

SHORTEST, RATIO, BINS = 1e-5, 1.02, 700  # Plan times from 10 µs to 10 s, to within 2 %.
PERCENTILES = {"p50": 0.5, "p99": 0.99, "max": 1.0}


class Summary(msgspec.Struct):
    goal: str
    periods: int
    plan_ms: dict[str, float]  # p50, p99, max
    budget_ms: float | None
    missed_deadlines: int  # periods in which the plant had no plan from the state before
    skipped_periods: int  # in which the plant itself was late, or could not read the arm
    guard_corrections: int
    prediction_error: float | None  # RMS, `prediction_steps` ahead
    prediction_unit: str
    prediction_steps: int
    held_out_error: float | None  # the same, in the model's table
    tracking_error: float | None  # RMS
    worst_tracking_error: float | None
    tracking_unit: str
    payload: float  # kg more than the model was trained with, as adaptation has it

    def __str__(self) -> str:
        times = ", ".join(f"{name} {value:.2f}" for name, value in self.plan_ms.items())
        budget = f" (budget {self.budget_ms:g})" if self.budget_ms else ""
        lines = [
            f"{self.goal}: {self.periods} periods, {self.missed_deadlines} missed deadlines, "
            f"{self.skipped_periods} skipped, {self.guard_corrections} corrected by the guard",
            f"Plan time, ms: {times}{budget}",
        ]
        if self.prediction_error is not None:
            table = f" (held out: {self.held_out_error * 1e3:.3g})" if self.held_out_error else ""
            error = f"{self.prediction_error * 1e3:.3g} m{self.prediction_unit} RMS{table}"
            lines.append(f"Prediction error {self.prediction_steps} steps ahead: {error}")
        if self.tracking_error is not None and self.worst_tracking_error is not None:
            rms, worst = self.tracking_error * 1e3, self.worst_tracking_error * 1e3
            unit = f"m{self.tracking_unit}"
            lines.append(f"Tracking error: {rms:.1f} {unit} RMS, {worst:.1f} at worst")
        return "\n".join(lines)


class Durations:
    """A histogram, with logarithmic bins."""

    def __init__(self) -> None:
        self.edges = SHORTEST * RATIO ** np.arange(BINS + 1)  # s
        self.counts = np.zeros(BINS, int)

    def __len__(self) -> int:
        return int(self.counts.sum())

    def add(self, seconds: float) -> None:
        place = int(math.log(max(seconds / SHORTEST, 1), RATIO))
        self.counts[min(place, BINS - 1)] += 1

    def percentiles_ms(self) -> dict[str, float]:
        """Each is the upper edge of its bin."""
        totals = self.counts.cumsum()
        places = totals.searchsorted(totals[-1] * np.array(list(PERCENTILES.values())))
        return dict(zip(PERCENTILES, (1e3 * self.edges[1 + places]).round(3).tolist(), strict=True))


class Errors:
    def __init__(self) -> None:
        self._squares, self._count = 0.0, 0
        self.worst: float | None = None

    def add(self, errors: Array) -> None:
        for error in errors.tolist():
            self._squares += error * error
            self.worst = max(self.worst or 0.0, abs(error))
        self._count += len(errors)

    @property
    def rms(self) -> float | None:
        return math.sqrt(self._squares / self._count) if self._count else None
