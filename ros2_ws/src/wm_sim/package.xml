<?xml version="1.0"?>
<package format="3">
  <name>wm_sim</name>
  <version>0.2.0</version>
  <description>MuJoCo twins and a servo-bus emulator</description>
  <maintainer email="maintainers@example.org">wm_control maintainers</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>python3-numpy</exec_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
