"""Forward kinematics and gravity torques of a serial chain, as a product of exponentials.

Everything is given in the zero pose. Frame 0 is the base, and frame j + 1 moves with joint j.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.system import System

GRAVITY = 9.81


class Chain(NamedTuple):
    origins: Array  # (J, 3)
    axes: Array  # (J, 3)
    masses: Array  # (J,)
    centres: Array  # (J, 3)
    tip: Array  # (3,)
    tip_frame: int

    @classmethod
    def of(cls, system: System) -> "Chain":
        """A system with no geometry gets a chain of no links, on which all of this still works."""
        links = system.geometry.links.values()
        axes = np.reshape([link.axis for link in links], (-1, 3)).astype(float)
        return cls(
            np.reshape([link.origin for link in links], (-1, 3)).astype(float),
            axes / np.linalg.norm(axes, axis=1, keepdims=True),
            np.array([link.mass for link in links], float),
            np.reshape([link.centre for link in links], (-1, 3)).astype(float),
            np.array(system.geometry.tip, float),
            int((~system.grippers).sum()) if links else 0,
        )


@njit(inline="always", **JIT)
def carry(frames: Array, k: int, x: float, y: float, z: float, w: float = 1.0) -> tuple:
    """Where frame k takes a point of the zero pose or, with w = 0, a direction."""
    return (
        frames[k, 0, 0] * x + frames[k, 0, 1] * y + frames[k, 0, 2] * z + frames[k, 0, 3] * w,
        frames[k, 1, 0] * x + frames[k, 1, 1] * y + frames[k, 1, 2] * z + frames[k, 1, 3] * w,
        frames[k, 2, 0] * x + frames[k, 2, 1] * y + frames[k, 2, 2] * z + frames[k, 2, 3] * w,
    )


@njit(**JIT)
def frames_at(chain: Chain, angles: Array) -> Array:
    """Each frame's rotation and translation, (J + 1, 3, 4)."""
    frames = np.zeros((len(chain.axes) + 1, 3, 4))
    frames[0, 0, 0] = frames[0, 1, 1] = frames[0, 2, 2] = 1.0
    for j in range(len(chain.axes)):
        x, y, z = chain.axes[j, 0], chain.axes[j, 1], chain.axes[j, 2]
        ox, oy, oz = chain.origins[j, 0], chain.origins[j, 1], chain.origins[j, 2]
        sin, cos = np.sin(angles[j]), np.cos(angles[j])
        for row in range(3):  # Rodrigues' formula, a row at a time.
            a, b, c = frames[j, row, 0], frames[j, row, 1], frames[j, row, 2]
            along = (a * x + b * y + c * z) * (1 - cos)
            u = a * cos + (b * z - c * y) * sin + x * along
            v = b * cos + (c * x - a * z) * sin + y * along
            w = c * cos + (a * y - b * x) * sin + z * along
            frames[j + 1, row, 0], frames[j + 1, row, 1], frames[j + 1, row, 2] = u, v, w
            frames[j + 1, row, 3] = frames[j, row, 3] + (a - u) * ox + (b - v) * oy + (c - w) * oz
    return frames


@njit(**JIT)
def tip_of(chain: Chain, frames: Array) -> tuple:
    return carry(frames, chain.tip_frame, chain.tip[0], chain.tip[1], chain.tip[2])


@njit(inline="always", **JIT)
def tip_motion(chain: Chain, frames: Array, j: int) -> tuple:
    """How the tip moves as joint j turns, in m/rad."""
    o, a, (x, y, z) = chain.origins[j], chain.axes[j], tip_of(chain, frames)
    ox, oy, oz = carry(frames, j, o[0], o[1], o[2])
    ax, ay, az = carry(frames, j, a[0], a[1], a[2], 0.0)
    x, y, z = x - ox, y - oy, z - oz
    return ay * z - az * y, az * x - ax * z, ax * y - ay * x


@njit(**JIT)
def tips(chain: Chain, poses: Array) -> Array:
    """The tip's position, (N, 3), in each pose (N, J)."""
    points = np.empty((len(poses), 3))
    for i in range(len(poses)):
        points[i, 0], points[i, 1], points[i, 2] = tip_of(chain, frames_at(chain, poses[i]))
    return points


@njit(**JIT)
def gravity_torques(chain: Chain, angles: Array, payload: float) -> Array:
    """N·m with which gravity turns each joint, with `payload` kg at the tip."""
    frames, torques = frames_at(chain, angles), np.zeros(len(angles))
    mass = moment_x = moment_y = 0.0  # Of everything beyond the joint.
    for j in range(len(chain.axes) - 1, -1, -1):
        if j + 1 == chain.tip_frame:
            x, y, _ = tip_of(chain, frames)
            mass += payload
            moment_x += payload * x
            moment_y += payload * y
        c, o, a, m = chain.centres[j], chain.origins[j], chain.axes[j], chain.masses[j]
        x, y, _ = carry(frames, j + 1, c[0], c[1], c[2])
        mass, moment_x, moment_y = mass + m, moment_x + m * x, moment_y + m * y
        x, y, _ = carry(frames, j, o[0], o[1], o[2])
        axis_x, axis_y, _ = carry(frames, j, a[0], a[1], a[2], 0.0)
        torques[j] = GRAVITY * (axis_y * (moment_x - mass * x) - axis_x * (moment_y - mass * y))
    return torques
