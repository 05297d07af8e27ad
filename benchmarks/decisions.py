"""The time of one decision, beside the peers' and under a budget. Part of `speed.py`."""

from itertools import count, product

import common

import numpy as np
import threadpoolctl
import torch

import peers
import pendulum
import wm_control as wm
from timing import Row, faster, spread, take_turns, timed
from wm_control.control.goals.paths import sines
from wm_control.plants.arm import TwinArm
from wm_control.plants.setup import twin_build
from wm_sim.so101 import So101

ARM = wm.load_system("so101")
PATH = sines(ARM, "1")
SWINGING, LEANING = np.array([1.0, 0.5]), np.array([0.1, 0.01])
MLP_FLOPS = 2 * 100 * 30 * (4 * 128 + 128 * 128 + 128 * 2)
SHARES = (0.5, 0.25, 0.1)  # of the time that a planner needs

# The peer's samples and horizon, quickest first; and then its noise, temperature and any weight.
PENDULUM_SIZES = (100, 15), (100, 20), (100, 30), (300, 20)
PENDULUM_TUNINGS = list(product((1.0, 3.0), (0.3, 3.0), (0.01, 0.1)))
ARM_SIZES = (128, 6), (128, 10), (256, 6), (256, 10), (512, 10)
ARM_TUNINGS = list(product((0.008, 0.02), (3e-4, 2e-3, 1e-2, 5e-2)))


def on_logged_motion(act):
    """A function that calls `act(angles, applied)` on one logged frame after another."""
    (log,), frames = common.log("so101"), count()

    def decide():
        frame = next(frames) % len(log)
        act(log.observations[frame], log.actions[frame])

    return decide


def tracking_error(act, seconds=8):
    """RMS in mrad, on the twin, with no delay."""
    twin, goals, errors = TwinArm(ARM, So101(twin_build(ARM))).twin, ARM.ready, []
    twin.step(goals, 2.0)
    PATH.begin(twin.observe(), 0.0)
    with torch.inference_mode():
        for step in range(1, ARM.steps(seconds)):
            twin.step(goals := act(twin.observe(), goals), ARM.period)
            errors.append(twin.angles - PATH.target(np.array([step * ARM.period]))[0])
    return 1e3 * np.sqrt(np.mean(np.array(errors)[50:, :5] ** 2))


def same_settings():
    """Beside pytorch_mppi, with the same net, cost, samples and horizon."""
    mlp, arm = common.model("pendulum", "mlp"), common.model("so101")
    ours = wm.Controller(mlp, pendulum.articles_cost, optimizer="mppi", samples=100, horizon=30)
    peer = peers.pendulum_mppi(mlp, 100, 30)
    times = take_turns(lambda: ours.act(SWINGING), lambda: peer(SWINGING))
    share = MLP_FLOPS / np.median(times[0]) / _peak_flops()
    kernels = {blas.get("architecture") for blas in threadpoolctl.threadpool_info()} - {None}
    remark = f"{share:.0%} of sgemm's peak ({', '.join(kernels)})"
    yield faster("MPPI on the article's MLP, 100 × 30", *times, 3, remark)

    form = peers.torch_form(arm, common.log("so101"))
    for samples, horizon in ((100, 30), (256, 10)):
        ours = wm.Controller(arm, PATH, optimizer="mppi", samples=samples, horizon=horizon)
        peer = peers.ArmMppi(arm, PATH, samples, horizon, form=form)
        times = take_turns(on_logged_motion(ours.act), on_logged_motion(peer))
        yield faster(f"MPPI on our arm model, {samples} × {horizon}", *times, 4)


def _peak_flops():
    a, b = np.ones((2, 1024, 1024), np.float32)
    return 2 * 1024**3 / min(timed(np.dot, a, b) for _ in range(10))


def defaults():
    """Beside a tuned peer, which plans in the article's net."""
    return [_pendulum_defaults(), *_arm_defaults(), _cartpole_defaults()]


def _tuned(sizes, tunings, cost):
    """The quickest settings that come within 5 % of the best closed-loop cost, and theirs."""
    costs = {size + tuning: cost(size + tuning) for size in sizes for tuning in tunings}
    return next((s, c) for s, c in costs.items() if c <= 1.05 * min(costs.values()))


def _pendulum_defaults():
    model, mlp = common.model("pendulum"), common.model("pendulum", "mlp")

    def peers_cost(settings, trials=2):
        torch.manual_seed(0)
        with torch.inference_mode():
            return pendulum.swing_ups(lambda _: peers.pendulum_mppi(mlp, *settings), trials).cost

    best, _ = _tuned(PENDULUM_SIZES, PENDULUM_TUNINGS, peers_cost)
    cost, its_cost = pendulum.swing_ups(pendulum.our_planner(model), 20).cost, peers_cost(best, 20)
    ours, peer = wm.Controller(model), peers.pendulum_mppi(mlp, *best)
    times = take_turns(lambda: ours.act(SWINGING), lambda: peer(SWINGING))
    what = f"Our defaults, pendulum; peer at {best[0]} × {best[1]}"
    return faster(what, *times, 10, f"cost {cost:.0f} against {its_cost:.0f}", cost <= its_cost)


def _arm_defaults():
    model, mlp = common.model("so101"), common.model("so101", "mlp")

    def peers_error(settings):
        torch.manual_seed(0)
        return tracking_error(peers.ArmMppi(mlp, PATH, *settings))

    best, its_error = _tuned(ARM_SIZES, ARM_TUNINGS, peers_error)
    error = tracking_error(wm.Controller(model, PATH).act)
    ours, peer = wm.Controller(model, PATH, delay=1), peers.ArmMppi(mlp, PATH, *best)
    times = take_turns(on_logged_motion(ours.act), on_logged_motion(peer))
    what = f"Our defaults, arm; peer at {best[0]} × {best[1]}"
    yield faster(what, *times, 10, f"{error:.1f} mrad against {its_error:.0f}", error <= its_error)
    met = np.percentile(times[0], 99) <= 1.5e-3
    yield Row("An arm's decision, in a loop", spread(times[0]), target="p99 ≤ 1.5 ms", met=met)


def _cartpole_defaults():
    log = common.log("cartpole")
    untrained = wm.train(log[:60], kind="gru", steps=1)  # It takes as long as a trained one.
    ours = wm.Controller(common.model("cartpole"), "park:1.0")
    peer = peers.cartpole_planner(peers.torch_form(untrained, log[:60]))
    times = take_turns(lambda: ours.act(LEANING), lambda: peer(LEANING))
    return faster("Our defaults, CartPole; the article's planner", *times, 10)


def budget():
    """The default is one pass, which no budget can cut, so these planners make many."""
    curves = {}
    for optimizer, iterations in (("gauss_newton", 100), ("mppi", 20)):
        name, settings = f"{optimizer} × {iterations}", {"optimizer": optimizer}
        one_pass, *_ = _under_budget(**settings)
        unhurried, _, error = _under_budget(iterations=iterations, **settings)
        result = f"{error:.2f} mrad; one pass takes {spread(one_pass)}"
        yield Row(f"{name}, with no budget", spread(unhurried), result=result)
        limits = {f"{share:g} of that": share * np.median(unhurried) for share in SHARES}
        limits["a pass and a half"] = 1.5 * np.median(one_pass)
        errors = [error]
        for label, limit in limits.items():
            times, passes, error = _under_budget(iterations=iterations, budget=limit, **settings)
            errors.append(error)
            late = times > limit
            needless = np.mean(late & (passes > 1))  # Otherwise even one pass did not fit.
            what = f"{name}, within {label}: {limit * 1e3:.2f} ms"
            result = f"{error:.2f} mrad; {late.mean():.1%} late, {needless:.1%} after a second pass"
            yield Row(what, spread(times), "", result, "met if one pass fits", needless <= 0.01)
        budgets = 1e3 * np.array([np.median(unhurried), *limits.values()])
        curves[name] = np.sort(budgets), np.array(errors)[budgets.argsort()]
    panel = "Tracking under a budget", "budget, ms", "RMS error, mrad", curves
    common.plot("budget", [panel], "linear")


def _under_budget(**settings):
    """Each decision's time and passes, and the tracking error."""
    controller, decisions = wm.Controller(common.model("so101"), PATH, **settings), []

    def act(angles, applied):
        decisions.append((timed(controller.act, angles, applied), controller.passes))
        return controller.plan[0]

    error = tracking_error(act, seconds=20)
    return *np.transpose(decisions[1:]), error  # The first also plans the way to the path's start.
