"""Runs of consecutive frames, none of which crosses from one episode into the next."""

from itertools import pairwise

import numpy as np

from wm_control.arrays import Array
from wm_control.logs.episode import Episode

KEPT_HASHES = 8  # One frame in this many is remembered.


class Windows:
    """Each has `before` frames, the present one included, and then `after` more."""

    def __init__(self, episodes: list[Episode], before: int, after: int, stride: int = 1) -> None:
        self.before, self.after = before, after
        self.observations = np.concatenate([episode.observations for episode in episodes])
        self.actions = np.concatenate([episode.actions for episode in episodes])
        ends = np.cumsum([len(episode) for episode in episodes])
        self.terminal = np.zeros(ends[-1], bool)
        self.terminal[ends - 1] = [episode.terminated for episode in episodes]
        spans = pairwise([0, *ends])
        starts = [np.arange(first, end - before - after + 1, stride) for first, end in spans]
        self.starts = np.concatenate(starts)

    def __len__(self) -> int:
        return len(self.starts)

    def frames(self, which: Array | slice) -> Array:
        """Indices of the chosen windows' frames, (before + after, K)."""
        return self.starts[which] + np.arange(self.before + self.after)[:, None]

    def __getitem__(self, which: Array | slice) -> tuple[Array, Array]:
        """Observations (before + after, n_obs, K), and the actions between them."""
        frames = self.frames(which)
        observations, actions = self.observations.take(frames, 0), self.actions.take(frames[:-1], 0)
        return observations.swapaxes(1, 2), actions.swapaxes(1, 2)


def frame_hashes(episodes: list[Episode]) -> Array:
    """A sample of the frames, chosen by content, so that a renamed or cut copy is recognised."""
    rows = np.concatenate([np.hstack([e.observations[:-1], e.actions[:-1]]) for e in episodes])
    hashes = np.zeros(len(rows), np.uint64)
    for column in np.rint(rows.T * 1e4).astype(np.int64).view(np.uint64):
        hashes = (hashes ^ column) * np.uint64(0x9E3779B97F4A7C15)
        hashes ^= hashes >> np.uint64(32)
    # One pose can recur by chance; three in a row, as good as never.
    hashes = hashes[:-8] + hashes[4:-4] * np.uint64(3) + hashes[8:] * np.uint64(5)
    return np.unique(hashes[hashes % KEPT_HASHES == 0])
