"""Whether a model has earned the right to move a real arm."""

from wm_control.errors import InputError
from wm_control.logs.records import RunInfo
from wm_control.models.model import Model
from wm_control.models.table import AT_GOAL, STILL
from wm_control.system import same_period

VOLTAGE_TOLERANCE = 0.15  # relative. Stiffness is proportional to the supply.
CURE = "Log this arm (`wm log so101 --port ...`), then run `wm train LOG --from MODEL`."


def check_model_for_arm(model: Model, info: RunInfo, name: str) -> None:
    if info.origin.source != "twin" and (objection := _objection(model, info)):
        raise InputError(f"{name}: This model may not move this arm: {objection}.\n{CURE}")


def _objection(model: Model, info: RunInfo) -> str | None:
    logged, arm, table = model.origin, info.origin, model.table
    if logged.source != arm.source or table is None:
        what = "the twin" if logged.source == "twin" else "logs that are not known to be of it"
        return f"its held-out table comes from {what}"
    if logged.calibration != arm.calibration:
        return "it was logged on another arm, or under another calibration"
    if logged.servo != arm.servo:
        return f"it was logged with {logged.servo}, but this run has {arm.servo}"
    if logged.voltage and arm.voltage and abs(logged.voltage / arm.voltage - 1) > VOLTAGE_TOLERANCE:
        return f"it was logged at {logged.voltage:.1f} V, but the supply gives {arm.voltage:.1f} V"
    if not same_period(model.period, info.system.period):
        return f"its period is {model.period * 1e3:.1f} ms, not {info.system.period * 1e3:.1f} ms"
    seconds = info.system.planner.horizon
    for baseline in (STILL, AT_GOAL):
        if (ours := table.rmse(seconds)) >= (theirs := table.rmse(seconds, baseline)):
            return (
                f"its held-out error at {seconds:g} s, {ours * 1e3:.1f} mrad, is no better than "
                f"the {theirs * 1e3:.1f} of '{baseline}'"
            )
    if table.trusted_horizon < 2:
        return f"its held-out error passes {table.tolerance:g} rad within two steps"
    return None
