"""Stencils agree with the libraries that they stand in for."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import wm_control as wm
from helpers import needs_ros
from wm_control.logs.cdr import deserialize, typestore
from wm_control.logs.records import PLAN_LIFE, Plan
from wm_control.logs.stencil import Decoder, Stencil, stamp_of
from wm_control.logs.wire import JOINT_STATE, TRAJECTORY, Layout, nanoseconds

TYPES = typestore().types
LAYOUT = Layout([("a", "position"), ("b", "position"), ("a", "velocity")])
STAMPS = st.integers(0, 2**31 * 10**9 - 1)


@st.composite
def joint_states(draw):
    """Of many shapes, several of which have one length."""
    names = draw(st.permutations(["a", "b", *draw(st.sampled_from([[], ["c"], ["längs"]]))]))
    numbers = st.lists(st.floats(), min_size=len(names), max_size=len(names))
    fields = draw(numbers), draw(numbers), draw(numbers | st.just([]))
    time = TYPES["builtin_interfaces/msg/Time"](*divmod(draw(STAMPS), 10**9))
    header = TYPES["std_msgs/msg/Header"](time, draw(st.sampled_from(["", "x", "base_link"])))
    message = TYPES[JOINT_STATE](header, names, *(np.array(field, float) for field in fields))
    return bytes(typestore().serialize_cdr(message, JOINT_STATE, little_endian=draw(st.booleans())))


@given(st.lists(joint_states(), max_size=8))
def test_a_decoder_reads_what_rosbags_reads(stream):
    decoder = Decoder(JOINT_STATE, LAYOUT.pick)
    for raw in stream * 2:
        message, (stamp, values) = deserialize(raw, JOINT_STATE), decoder.read(raw)
        assert stamp == stamp_of(raw) == nanoseconds(message.header.stamp)
        np.testing.assert_array_equal(values, LAYOUT.pick(message))


@given(joint_states(), STAMPS, st.lists(st.floats(), min_size=3, max_size=3))
def test_rosbags_reads_what_a_stencil_writes(sample, stamp, values):
    raw = Stencil(sample, JOINT_STATE, LAYOUT.pick).write(stamp, values)
    written = deserialize(raw, JOINT_STATE)
    assert nanoseconds(written.header.stamp) == stamp
    np.testing.assert_array_equal(LAYOUT.pick(written), values)
    np.testing.assert_array_equal(written.effort, deserialize(sample, JOINT_STATE).effort)


@needs_ros
class TestPlans:
    @pytest.fixture
    def ros(self):
        from rclpy import serialization
        from trajectory_msgs import msg

        from wm_control.nodes.plans import Plans

        self.plans, self.msg = Plans(wm.load_system("so101")), msg
        self.names = list(wm.load_system("so101").observations)
        return serialization

    def trajectory(self, names, rows):
        points = [self.msg.JointTrajectoryPoint(positions=row, velocities=row) for row in rows]
        return self.msg.JointTrajectory(joint_names=names, points=points)

    @pytest.mark.parametrize("length", [0, 1, 5, 10])
    def test_ours_are_standard_messages(self, ros, length):
        actions = np.random.default_rng(0).normal(size=(length, 6))
        raw = self.plans.encode(Plan(10**18 + 7, actions))
        message = ros.deserialize_message(raw, self.msg.JointTrajectory)
        assert nanoseconds(message.header.stamp) == 10**18 + 7
        assert deserialize(raw, TRAJECTORY).joint_names == self.names  # It refuses unused bytes.
        assert [list(point.positions) for point in message.points] == actions[:PLAN_LIFE].tolist()
        times = [nanoseconds(point.time_from_start) for point in message.points]
        assert times == [20_000_000 * (step + 1) for step in range(len(times))]
        np.testing.assert_array_equal(self.plans.decode(raw).actions, actions[:PLAN_LIFE])

    def test_another_planners_are_matched_by_name(self, ros):
        actions = np.arange(48.0).reshape(8, 6)
        for order in ([0, 1, 2, 3, 4, 5], [0, 1, 2, 4, 3, 5], [5, 4, 3, 2, 1, 0]):
            message = self.trajectory([self.names[j] for j in order], actions[:, order].tolist())
            plan = self.plans.decode(ros.serialize_message(message))
            np.testing.assert_array_equal(plan.actions, actions[:PLAN_LIFE])

    @pytest.mark.parametrize(("joints", "values"), [(5, 5), (6, 5), (6, 7), (6, 0)])
    def test_a_malformed_one_is_not_a_number(self, ros, joints, values):
        message = self.trajectory(self.names[:joints], [[0.1] * values])
        assert np.isnan(self.plans.decode(ros.serialize_message(message)).actions).all()

    def test_so_is_one_that_is_cut_short(self, ros):
        raw = self.plans.encode(Plan(1, np.zeros((5, 6))))
        assert np.isnan(self.plans.decode(raw[:40]).actions).all()
