"""Our speed beside each peer's, interleaved on one core: `python benchmarks/speed.py [PART...]`.

The parts are same, defaults, training, interfaces, budget and growth. `realtime.py` has the nodes'.
"""

import subprocess
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

import common

import numpy as np
import threadpoolctl
import torch

import peers
import pendulum
import wm_control as wm
from wm_control.control.goals.paths import sines
from wm_control.plants.arm import TwinArm
from wm_control.plants.setup import twin_build
from wm_sim.so101 import So101

ARM, HEADER = wm.load_system("so101"), ["", "ours, ms", "p99", "peer, ms", "p99", "times faster"]
arm_log, pendulum_log = (
    common.collect("so101", duration=120),
    common.collect("pendulum", episodes=400),
)
cartpole_log = common.collect("cartpole", episodes=60)
arm, arm_mlp = (
    common.kept("so101", lambda: wm.train(arm_log)),
    common.kept("so101_mlp", lambda: wm.train(arm_log, kind="mlp")),
)
pendulum_mlp = common.kept("pendulum_mlp", lambda: wm.train(pendulum_log, kind="mlp"))
PATH = sines(ARM, "1")


def timed(function, *arguments):
    started = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - started


def race(name, ours, peer, rounds=30, calls=20):
    """Turns of a few calls each, so that both meet the same machine."""
    with torch.inference_mode():
        times = np.array(
            [[[timed(f) for _ in range(calls)] for f in (ours, peer)] for _ in range(rounds + 1)]
        )[1:]
    (a, b), (a99, b99) = 1e3 * np.percentile(times, [50, 99], axis=(0, 2))
    return [name, *(f"{ms:.3g}" for ms in (a, a99, b, b99)), f"{b / a:.1f}"]


def along_path(act):
    """Calls `act(angles, applied)` on the logged motion, frame after frame."""
    frames = iter(range(10**9))
    return lambda: act(arm_log[0].observations[t := next(frames) % 5000], arm_log[0].actions[t])


def follow(act, seconds=8):
    """The RMS error on the twin, in mrad, with no delay."""
    twin, goals, errors = TwinArm(ARM, So101(twin_build(ARM))).twin, ARM.ready, []
    twin.step(goals, 2.0)
    PATH.begin(twin.observe(), 0.0)
    with torch.inference_mode():
        for step in range(1, ARM.steps(seconds)):
            twin.step(goals := act(twin.observe(), goals), ARM.period)
            errors.append(twin.angles - PATH.target(np.array([step * ARM.period]))[0])
    return 1e3 * np.sqrt(np.mean(np.array(errors)[50:, :5] ** 2))


def same():
    state = np.array([1.0, 0.5])
    ours = wm.Controller(
        pendulum_mlp, pendulum.articles_cost, optimizer="mppi", samples=100, horizon=30
    )
    peer = peers.pendulum_mppi(pendulum_mlp, 100, 30)
    rows = [race("The article's MLP, 100 × 30", lambda: ours.act(state), lambda: peer(state))]
    for samples, horizon in ((100, 30), (128, 10), (256, 10)):
        planner = wm.Controller(arm, PATH, optimizer="mppi", samples=samples, horizon=horizon)
        rival = peers.ArmMppi(arm, PATH, samples, horizon, form=peers.torch_form(arm, arm_log))
        rows.append(
            race(
                f"Our arm model, {samples} × {horizon}", along_path(planner.act), along_path(rival)
            )
        )
    common.show(
        "A decision by MPPI beside pytorch_mppi: same net, cost, samples and horizon", HEADER, rows
    )
    a, b = np.ones((2, 1024, 1024), np.float32)
    peak = 2 * 1024**3 / min(timed(np.dot, a, b) for _ in range(10))
    kernels = {blas.get("architecture") for blas in threadpoolctl.threadpool_info()} - {None}
    used = 2 * 3000 * (4 * 128 + 128 * 128 + 128 * 2) / (float(rows[0][1]) / 1e3)
    print(f"\nThe first is {used / 1e9:.0f} GFLOP/s, {used / peak:.0%} of sgemm's peak {kernels}.")


def tuned(grid, cost):
    """The quickest settings, given first, that come within 5 % of the best closed-loop cost."""
    costs = {settings: cost(settings) for settings in grid}
    return next((s, c) for s, c in costs.items() if c <= 1.05 * min(costs.values()))


def defaults():
    def swing_cost(settings, trials=2):
        torch.manual_seed(0)
        with torch.inference_mode():
            return pendulum.swing_ups(
                lambda seed: peers.pendulum_mppi(pendulum_mlp, *settings), trials
            )[3]

    grid = [
        (*size, *rest)
        for size in ((100, 15), (100, 20), (100, 30), (300, 20))
        for rest in product((1.0, 3.0), (0.3, 3.0), (0.01, 0.1))
    ]
    best, _ = tuned(grid, swing_cost)
    model, state = wm.train(pendulum_log), np.array([1.0, 0.5])
    ours, peer = wm.Controller(model), peers.pendulum_mppi(pendulum_mlp, *best)
    costs = pendulum.swing_ups(pendulum.our_planner(model), 20)[3], swing_cost(best, 20)
    rows = [
        [
            *race(f"Pendulum; peer at {best}", lambda: ours.act(state), lambda: peer(state)),
            "{:.0f} and {:.0f}".format(*costs),
        ]
    ]

    grid = [
        (*size, *rest)
        for size in ((128, 6), (128, 10), (256, 6), (256, 10), (512, 10))
        for rest in product((0.008, 0.02), (3e-4, 2e-3, 1e-2, 5e-2))
    ]
    best, error = tuned(grid, lambda settings: follow(peers.ArmMppi(arm_mlp, PATH, *settings)))
    costs = f"{follow(wm.Controller(arm, PATH).act):.1f} and {error:.1f} mrad"
    planner, rival = wm.Controller(arm, PATH, delay=1), peers.ArmMppi(arm_mlp, PATH, *best)
    rows.append([*race(f"Arm; peer at {best}", along_path(planner.act), along_path(rival)), costs])

    cart, lean = wm.Controller(wm.train(cartpole_log), "park:1.0"), np.array([0.1, 0.01])
    article = peers.cartpole_planner(
        peers.torch_form(wm.train(cartpole_log, kind="gru", steps=1), cartpole_log)
    )
    rows.append(
        [
            *race("CartPole; the article's planner", lambda: cart.act(lean), lambda: article(lean)),
            "",
        ]
    )
    common.show(
        "A decision with our defaults, beside a tuned peer on the article's net",
        [*HEADER, "closed-loop costs"],
        rows,
    )


def training():
    log, steps = common.collect("cartpole", episodes=500), 20 * 140_000 // 256
    wm.train(pendulum_log)
    pairs = {
        "Pendulum": [
            (timed(wm.train, pendulum_log), timed(peers.train_pendulum, pendulum_log))
            for _ in range(5)
        ],
        "CartPole (the peer from 100 of its steps)": [
            (timed(wm.train, log), timed(peers.train_cartpole, 100) * steps / 100) for _ in range(3)
        ],
    }
    rows = [
        [name, f"{a:.2f}", f"{b:.2f}", f"{b / a:.1f}"]
        for name, (a, b) in ((n, np.median(p, axis=0)) for n, p in pairs.items())
    ]
    common.show(
        "Training, ours with its held-out table",
        ["", "ours, s", "the article's recipe, s", "times faster"],
        rows,
    )


def interfaces():
    def shell(*words):
        return np.median(
            [
                timed(lambda: subprocess.run(words, check=True, capture_output=True))
                for _ in range(5)
            ]
        )

    command = Path(sys.executable).with_name("wm")
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(
            [command, "log", "so101", "--fast", "--duration", "3600", "--out", folder],
            check=True,
            capture_output=True,
        )
        hour = wm.read_log(folder)
        rows = [
            [
                "wm.validate on an hour, to H = 50",
                np.median([timed(wm.validate, arm, hour) for _ in range(3)]),
            ],
            [
                "wm validate on that hour's bag",
                shell(command, "validate", common.OUT / "so101.safetensors", folder),
            ],
            ["wm --help", shell(command, "--help")],
        ]
    common.show("Whole calls", ["", "s"], [[name, f"{seconds:.2f}"] for name, seconds in rows])


def budget():
    rows, curves = [], {}
    for optimizer, iterations in (("gauss_newton", 30), ("mppi", 20)):
        need, errors = None, []
        for share in (1, 0.5, 0.25, 0.1):
            controller, times = (
                wm.Controller(
                    arm,
                    PATH,
                    optimizer=optimizer,
                    iterations=iterations,
                    budget=need and share * need,
                ),
                [],
            )

            def act(angles, applied, controller=controller, times=times):
                times.append(timed(controller.act, angles, applied))
                return controller.plan[0]

            errors.append(follow(act))
            need = need or np.median(times)
            met = "" if share == 1 else f"{np.mean(np.array(times[1:]) <= share * need):.1%}"
            rows.append(
                [
                    f"{optimizer} × {iterations}",
                    f"{share * need * 1e3:.2f}",
                    met,
                    f"{errors[-1]:.2f}",
                ]
            )
        curves[f"{optimizer} × {iterations}"] = (1, 0.5, 0.25, 0.1), errors
    common.show(
        "A budget of all, a half, a quarter and a tenth of the need",
        ["", "budget, ms", "met", "error, mrad"],
        rows,
    )
    common.plot(
        "budget",
        [("Tracking under a budget", "share of the usual need", "RMS error, mrad", curves)],
        "linear",
    )


def growth():
    def decision(**settings):
        act = along_path(wm.Controller(arm, PATH, **settings).act)
        return np.median([timed(act) for _ in range(100)])

    more = common.collect("pendulum", episodes=4000)
    pairs = {
        "Samples, arm MPPI": (decision(optimizer="mppi"), decision(optimizer="mppi", samples=1280)),
        "Horizon, arm MPPI": (decision(optimizer="mppi"), decision(optimizer="mppi", horizon=100)),
        "Horizon, arm default": (decision(), decision(horizon=100)),
        "Data, pendulum training": (
            min(timed(wm.train, pendulum_log) for _ in range(2)),
            timed(wm.train, more),
        ),
        "Data, arm validation": (
            timed(wm.validate, arm, arm_log * 3),
            timed(wm.validate, arm, arm_log * 30),
        ),
    }
    rows = [
        [name, f"{a * 1e3:.3g}", f"{b * 1e3:.4g}", f"{b / a:.1f}"] for name, (a, b) in pairs.items()
    ]
    common.show("Ten times the size", ["", "ms", "ms at ten times", "growth"], rows)


if __name__ == "__main__":
    for name in sys.argv[1:] or ("same", "defaults", "training", "interfaces", "budget", "growth"):
        globals()[name]()
