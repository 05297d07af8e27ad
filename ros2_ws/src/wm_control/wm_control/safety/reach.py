"""Inverse kinematics: the pose nearest to a given one that puts the tip at a point."""

import numpy as np

from wm_control.arrays import Array
from wm_control.safety.kinematics import Chain, tips

PROBE = 1e-5  # rad
DAMPING = 1e-4  # m²
LONGEST_STEP = 0.3  # rad


def reach(chain: Chain, bounds: Array, points: Array, near: Array, iterations: int = 60) -> Array:
    """Poses (N, J) for points (N, 3), within `bounds`. For a point out of reach, the closest."""
    poses, joints = np.tile(near, (len(points), 1)), len(near)
    probes = np.vstack([np.zeros(joints), PROBE * np.eye(joints)])
    for i in range(iterations):
        probed = (poses[:, None] + probes).reshape(-1, joints)
        moved = tips(chain, probed).reshape(len(poses), -1, 3)
        jacobian = (moved[:, 1:] - moved[:, :1]) / PROBE  # (N, J, 3)
        error = points - moved[:, 0]
        # The spare joints drift back towards `near`, until the last iterations close the error.
        drift = 0.5 * (near - poses) * (i < iterations * 2 // 3)
        push = np.einsum("njx,nx->nj", jacobian, error)
        jacobian[(poses <= bounds[0]) & (push < 0) | (poses >= bounds[1]) & (push > 0)] = 0
        error -= np.einsum("njx,nj->nx", jacobian, drift)
        normal = jacobian.swapaxes(1, 2) @ jacobian + DAMPING * np.eye(3)
        step = drift + (jacobian @ np.linalg.solve(normal, error[..., None]))[..., 0]
        step /= np.maximum(np.abs(step).max(axis=1, keepdims=True) / LONGEST_STEP, 1)
        poses = np.clip(poses + step, *bounds)
    return poses
