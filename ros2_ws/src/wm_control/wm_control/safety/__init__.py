"""Bounds, the guard, kinematics and clearance."""
