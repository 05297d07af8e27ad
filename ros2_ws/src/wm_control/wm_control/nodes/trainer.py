"""The trainer node: `wm train`, with ROS parameters."""

import signal
from pathlib import Path

from wm_control.errors import InputError
from wm_control.logs.reading import read_log
from wm_control.models.model import check_writable
from wm_control.nodes.base import WmNode, run_node
from wm_control.plants.operator import SIGNALS, Operator
from wm_control.training.train import train


class TrainerNode(WmNode):
    def __init__(self, operator: Operator) -> None:
        super().__init__("trainer", operator)

    def work(self) -> int:
        for number in SIGNALS:  # There is nothing to park, and the model is written atomically.
            signal.signal(number, signal.SIG_DFL)
        given = self.parameters({"logs": "", "out": "", "system": "", "kind": ""})
        logs, out, system, kind = map(str, given.values())
        if not (logs and out):
            raise InputError("The trainer needs the parameters `logs` and `out`.")
        episodes = read_log(logs, system)
        check_writable(Path(out))
        model = train(episodes, kind=kind or None, progress=True)
        model.save(out)
        print(f"{model.table}\nSaved {out}", flush=True)
        return 0


def main() -> None:
    run_node(TrainerNode)


if __name__ == "__main__":
    main()
