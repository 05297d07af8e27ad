"""How well a model foresees the failures that end episodes."""

import numpy as np

from wm_control.logs.episode import Episode
from wm_control.logs.windows import Windows
from wm_control.models.dynamics import Dynamics
from wm_control.models.model import BATCH
from wm_control.models.table import Crashes


def score_crashes(dynamics: Dynamics, episodes: list[Episode], horizon: int) -> Crashes | None:
    history = dynamics.history
    falls = [episode for episode in episodes if episode.terminated and len(episode) > history]
    if not falls or not dynamics.system.can_fail:
        return None

    windows, alarms = Windows(episodes, history, 1), []
    for k in range(0, len(windows), BATCH):
        observations, actions = windows[k : k + BATCH]
        alarms.append(dynamics.failures(dynamics.rollout(observations[:-1], actions))[0])
    alarm, crash = np.concatenate(alarms), windows.terminal[windows.starts + history]

    timing = []
    for fall in falls:
        last = fall[-(history + horizon) :]
        # The log ends at the fall, so a prediction that is late goes on with the last action.
        actions = np.pad(last.actions[:-1], ((0, horizon), (0, 0)), "edge")
        outputs = dynamics.rollout(last.observations[:history, :, None], actions[..., None])
        foreseen = np.append(dynamics.failures(outputs), True).argmax() + 1
        timing.append(abs(foreseen - (len(last) - history)))
    recall, false_alarms = float(alarm[crash].mean()), int((alarm & ~crash).sum())
    return Crashes(len(falls), recall, false_alarms, float(np.median(timing)))
