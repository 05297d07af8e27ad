"""SOAP (Vyas et al., arXiv 2409.11321): Adam in the eigenbases of each weight's gradients.

Inputs such as successive steps are strongly correlated, and plain Adam is slow to tell them apart.
"""

from collections.abc import Iterable
from typing import Any

import torch

MOMENTUM, AVERAGING = 0.9, 0.98
REFRESH, WARM_UP = 20, 30  # steps between eigendecompositions; steps over which the rate rises


class Soap(torch.optim.Optimizer):
    """For parameters that are batches of matrices."""

    def __init__(self, parameters: Iterable[torch.Tensor], rate: float, decay: float) -> None:
        super().__init__(parameters, {"lr": rate, "decay": decay})
        self._steps = 0

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        self._steps += 1
        (group,), steps = self.param_groups, self._steps
        rate = group["lr"] * min(1, steps / WARM_UP)
        for weight in group["params"]:
            gradient, state = weight.grad, self.state[weight]
            rows, columns = gradient @ gradient.mT, gradient.mT @ gradient
            if not state:
                state.update(rows=rows, columns=columns)
                state.update(mean=torch.zeros_like(weight), square=torch.zeros_like(weight))
            state["rows"].lerp_(rows, 1 - AVERAGING)
            state["columns"].lerp_(columns, 1 - AVERAGING)
            if steps % REFRESH == 1:
                state["bases"] = _eigenvectors(state["rows"]), _eigenvectors(state["columns"])
            left, right = state["bases"]
            state["mean"].lerp_(gradient, 1 - MOMENTUM)
            state["square"].lerp_((left.mT @ gradient @ right).square(), 1 - AVERAGING)
            mean = left.mT @ state["mean"] @ right / (1 - MOMENTUM**steps)
            size = (state["square"] / (1 - AVERAGING**steps)).sqrt() + 1e-12
            # The clamp covers the steps just after the bases change, when `size` is stale.
            change = left @ (mean / size).clamp(-2, 2) @ right.mT
            weight.mul_(1 - rate * group["decay"]).sub_(change, alpha=rate)


def _eigenvectors(symmetric: torch.Tensor) -> torch.Tensor:
    return torch.linalg.eigh(symmetric.double())[1].float()
