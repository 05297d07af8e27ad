"""The explorer node: seeded random motion, within the guard's bounds."""

from wm_control.control.explorers import make_explorer
from wm_control.control.policy import Policy
from wm_control.logs.records import RunInfo
from wm_control.nodes.base import run_node
from wm_control.nodes.planner import PlannerNode
from wm_control.plants.operator import Operator


class ExplorerNode(PlannerNode):
    def __init__(self, operator: Operator) -> None:
        super().__init__("explorer", operator)

    def make_policy(self, info: RunInfo) -> Policy:
        return make_explorer(info.system, self.run.seed)

    def work(self) -> int:
        self.follow()
        return 0


def main() -> None:
    run_node(ExplorerNode)


if __name__ == "__main__":
    main()
