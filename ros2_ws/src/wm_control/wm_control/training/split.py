"""Which part of the logs is held out."""

from wm_control.logs.episode import Episode
from wm_control.system import System
from wm_control.validation.validate import context_frames

HELD_OUT = 0.1
LONG_EPISODE = 30.0  # s
SHORTEST_HORIZON = 10  # steps that a held-out episode must allow


def split(system: System, episodes: list[Episode]) -> tuple[list[Episode], list[Episode]]:
    """Training and held-out data: the middle of each long episode, and the last of the short ones.

    Never shuffled frames, whose neighbours would give the answer away.
    """
    context = context_frames(system, system.model.history)
    window = context + system.steps(system.validation.horizon)
    long = [e for e in episodes if len(e) * system.period >= LONG_EPISODE]
    short = [e for e in episodes if len(e) * system.period < LONG_EPISODE]
    short.sort(key=lambda e: len(e) >= context + SHORTEST_HORIZON)  # Scraps between gaps go first.
    if len(short) >= 1 / HELD_OUT or (len(short) > 1 and not long and len(short[-1]) >= window):
        count = max(1, round(HELD_OUT * len(short)))
        training, held_out = short[:-count], short[-count:]
    elif long:
        training, held_out = short, []
    else:
        training, held_out = sorted(short, key=len), []
        long = [training.pop()]
    for episode in long:
        block = max(round(HELD_OUT * len(episode)), min(2 * window, len(episode) // 3), 2)
        first = (len(episode) - block) // 2  # A sweep's extremes, at its ends, are trained on.
        training += [episode[:first], episode[first + block :]]
        held_out.append(episode[first : first + block])
    return training, held_out
