"""The kinds of model. They are named and not imported, since torch takes seconds to load."""

from typing import NamedTuple


class Kind(NamedTuple):
    dynamics: str  # a Dynamics
    fit: str  # a function from a Job to that Dynamics' tensors


KINDS = {
    "servo": Kind("wm_control.models.servo:ServoNet", "wm_control.training.servo:fit"),
    "sparse": Kind("wm_control.models.polynomial:Polynomial", "wm_control.training.sparse:fit"),
    "poly": Kind("wm_control.models.polynomial:Polynomial", "wm_control.training.polynomial:fit"),
    "mlp": Kind("wm_control.models.mlp:Mlp", "wm_control.training.mlp:fit"),
    "ensemble": Kind("wm_control.models.ensemble:Ensemble", "wm_control.training.mlp:fit_ensemble"),
    "gru": Kind("wm_control.models.gru:Gru", "wm_control.training.gru:fit"),
}
