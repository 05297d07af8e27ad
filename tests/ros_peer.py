"""Other people's nodes, for the tests of ours. Each is a process: `ros_peer.py ROLE NAMESPACE`."""

import json
import sys
import time

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import Point, PointStamped
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import JointState
from std_msgs.msg import Float64MultiArray, String
from std_srvs.srv import Trigger
from visualization_msgs.msg import Marker

from wm_control.nodes.graph import confine_to_loopback


def until(condition, each=lambda: None):
    deadline = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < deadline
        each()
        rclpy.spin_once(node, timeout_sec=0.02)


def call(kind, name, request):
    client = node.create_client(kind, name)
    until(client.service_is_ready)
    future = client.call_async(request)
    until(future.done)
    return future.result()


def stop():
    assert call(Trigger, "stop", Trigger.Request()).success


def steer():
    """Changes the goal in every way that there is, and prints what it then saw."""
    seen = {}
    node.create_subscription(
        JointState, "joint_states", lambda m: seen.update(pan=m.position[0]), 1
    )
    node.create_subscription(Marker, "predicted_path", lambda m: seen.update(path=len(m.points)), 1)

    def on_diagnostics(array):
        seen.update({value.key: value.value for status in array.status for value in status.values})

    def set_goal(goal):
        request = SetParameters.Request(
            parameters=[Parameter("goal", value=goal).to_parameter_msg()]
        )
        return call(SetParameters, "mpc/set_parameters", request).results[0]

    def pan_reaches(angle, each=lambda: None):
        until(lambda: abs(seen["pan"] - angle) < 0.01, each)

    node.create_subscription(DiagnosticArray, "/diagnostics", on_diagnostics, 10)
    goals = node.create_publisher(String, "goal", 1)
    joints = node.create_publisher(JointState, "target_joints", qos_profile_sensor_data)
    points = node.create_publisher(PointStamped, "target_point", 1)
    until(lambda: {"pan", "path", "plan_ms_p99"} <= seen.keys() and goals.get_subscription_count())
    assert set_goal("joints:0.3,-0.8,0.5,0.6,0,0").successful
    pan_reaches(0.3)
    assert "out of reach" in set_goal("reach:2,0,0").reason
    goals.publish(String(data="joints:-0.2,-0.8,0.5,0.6,0,0"))
    pan_reaches(-0.2)
    assert set_goal("stream").successful
    pan_reaches(0.8, lambda: joints.publish(JointState(name=["shoulder_pan"], position=[2.0])))
    pan_reaches(0.0, lambda: points.publish(PointStamped(point=Point(x=0.25, y=0.0, z=0.2))))
    call(Trigger, "park", Trigger.Request())
    print(json.dumps(seen))


def stranger():
    """Another host, with ROS's own defaults. Tries to hear the plant and to stop it."""
    heard, stop = [], node.create_client(Trigger, "stop")
    node.create_subscription(JointState, "joint_states", heard.append, 1)
    deadline = time.monotonic() + 6
    until(
        lambda: time.monotonic() > deadline,
        lambda: stop.service_is_ready() and stop.call_async(Trigger.Request()),
    )
    print(json.dumps({"heard": len(heard), "nodes": node.get_node_names()}))


def pan_tilt_driver():
    """A robot that we do not ship, behind a forward position controller at 100 Hz."""
    goals, angles, speeds = np.array([0.5, 0.1]), np.array([0.5, 0.1]), np.zeros(2)
    states, last = node.create_publisher(JointState, "/head/joint_states", 1), [time.monotonic()]

    def step():
        while last[0] < time.monotonic():
            last[0] += 0.001
            speeds[:] += 0.001 * (600 * (goals - angles) - 45 * speeds)
            angles[:] += 0.001 * speeds
        states.publish(JointState(name=["pitch_joint", "yaw_joint"], position=angles.tolist()))

    node.create_subscription(
        Float64MultiArray, "/head/commands", lambda m: np.copyto(goals, m.data), 1
    )
    node.create_timer(0.01, step)
    rclpy.spin(node)


if sys.argv[1] != "stranger":
    confine_to_loopback()
rclpy.init()
node = rclpy.create_node("peer", namespace=sys.argv[2])
globals()[sys.argv[1]]()
