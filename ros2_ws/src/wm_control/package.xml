<?xml version="1.0"?>
<package format="3">
  <name>wm_control</name>
  <version>0.2.0</version>
  <description>Learn a robot's dynamics from its logs, then run MPC in that model</description>
  <maintainer email="maintainers@example.org">wm_control maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>rmw_fastrtps_cpp</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>trajectory_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <exec_depend>wm_sim</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
