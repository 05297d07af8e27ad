"""How far a pose is from the table, the arm itself, keep-out boxes and the workspace's walls."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numba import njit

from wm_control.arrays import JIT, Array
from wm_control.safety.kinematics import Chain, carry, frames_at, gravity_torques, tip_of
from wm_control.system import Box, System

# What each of a pose's margins keeps the arm from, and the setting that governs it.
HAZARDS = (
    "comes too close to the table (limits.table_clearance, limits.wrist_camera)",
    "comes too close to the arm itself (limits.clearance, limits.wrist_camera)",
    "comes too close to a keep-out box (limits.keep_out)",
    "takes the tip out of the workspace (limits.workspace)",
)
FAR = 1e3  # m


class Scene(NamedTuple):
    chain: Chain
    spheres: Array  # (S, 4): centre in the zero pose, radius
    frames: Array  # (S,) the frame that carries each sphere
    pairs: Array  # (P, 2) spheres that could collide
    keep_out: Array  # (B, 2, 3)
    workspace: Array  # (2, 3)
    floor: float  # m: the table's height plus its clearance
    clearance: float  # m
    stiffness: float  # N·m/rad

    @classmethod
    def of(cls, system: System, workspace: Box | None = None) -> "Scene":
        geometry, limits, chain = system.geometry, system.limits, Chain.of(system)
        groups = [(0, geometry.base)]
        groups += [(j + 1, link.spheres) for j, link in enumerate(geometry.links.values())]
        groups += [(chain.tip_frame, geometry.camera if limits.wrist_camera else [])]
        spheres = np.reshape([s for _, group in groups for s in group], (-1, 4)).astype(float)
        frames = np.array([frame for frame, group in groups for _ in group], np.int64)
        # Neighbouring links overlap by design; their joints' limits keep them apart.
        pairs = [
            (a, b)
            for a, b in combinations(range(len(frames)), 2)
            if abs(min(frames[a], chain.tip_frame) - min(frames[b], chain.tip_frame)) > 1
        ]
        walls = [(box.low, box.high) for box in (limits.workspace, workspace or limits.workspace)]
        return cls(
            chain,
            spheres,
            frames,
            np.reshape(pairs, (-1, 2)).astype(np.int64),
            np.reshape([(box.low, box.high) for box in limits.keep_out], (-1, 2, 3)).astype(float),
            np.array([np.max(walls, axis=0)[0], np.min(walls, axis=0)[1]], float),
            float(limits.table + limits.table_clearance),
            float(limits.clearance),
            float(system.response.stiffness),
        )


@njit(**JIT)
def margins(scene: Scene, angles: Array) -> tuple[float, float, float, float]:
    """Metres to spare from each of the HAZARDS; negative where the pose is not allowed."""
    frames = frames_at(scene.chain, angles)
    spheres, at = scene.spheres, np.empty((len(scene.spheres), 3))
    table = itself = boxes = walls = FAR
    for s in range(len(spheres)):
        frame, radius = scene.frames[s], spheres[s, 3]
        x, y, z = carry(frames, frame, spheres[s, 0], spheres[s, 1], spheres[s, 2])
        at[s, 0], at[s, 1], at[s, 2] = x, y, z
        if frame > 1:  # The base and the first link stand on the table.
            table = min(table, z - radius - scene.floor)
        for b in range(len(scene.keep_out) if frame else 0):
            outside, depth = 0.0, -FAR
            for i in range(3):
                gap = max(scene.keep_out[b, 0, i] - at[s, i], at[s, i] - scene.keep_out[b, 1, i])
                outside, depth = outside + max(gap, 0.0) ** 2, max(depth, gap)
            boxes = min(boxes, np.sqrt(outside) + min(depth, 0.0) - radius - scene.clearance)
    for p in range(len(scene.pairs)):
        a, b = scene.pairs[p, 0], scene.pairs[p, 1]
        x, y, z = at[a, 0] - at[b, 0], at[a, 1] - at[b, 1], at[a, 2] - at[b, 2]
        gap = np.sqrt(x * x + y * y + z * z) - spheres[a, 3] - spheres[b, 3]
        itself = min(itself, gap - scene.clearance)
    tip = tip_of(scene.chain, frames)
    for i in range(3):
        walls = min(walls, tip[i] - scene.workspace[0, i], scene.workspace[1, i] - tip[i])
    return table, itself, boxes, walls


@njit(**JIT)
def settled(scene: Scene, goals: Array, payload: float) -> Array:
    """Where the arm comes to rest under these goals: a servo carries gravity by its error."""
    pose = gravity_torques(scene.chain, goals, payload)
    for j in range(len(pose)):
        pose[j] = goals[j] + pose[j] / scene.stiffness
    return pose


@njit(**JIT)
def path_margins(scene: Scene, poses: Array) -> Array:
    """`margins` of each pose (N, J), as (N, 4)."""
    result = np.empty((len(poses), len(HAZARDS)))
    for i in range(len(poses)):
        spare = margins(scene, poses[i])
        for h in range(len(spare)):
            result[i, h] = spare[h]
    return result
