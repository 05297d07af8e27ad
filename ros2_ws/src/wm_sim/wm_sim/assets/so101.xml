<!-- The SO-101 in primitive shapes. Dimensions and inertias: TheRobotStudio/SO-ARM100 (Apache-2.0).
     At zero every body is aligned with the world: x forward, z up.
     Each axis is two hinges in series: the geared motor, then the play in its gears. -->
<mujoco model="so101">
  <compiler angle="radian"/>
  <option timestep="0.002" integrator="implicitfast"/>
  <statistic center="0.15 0 0.15" extent="0.6"/>
  <default>
    <geom type="box" rgba="0.95 0.75 0.1 1" solref="0.005 1" friction="0.8 0.005 0.0001"/>
    <default class="motor">
      <!-- A hard impedance, or a joint held by friction would creep. -->
      <joint solreffriction="0.004 1" solimpfriction="0.999 0.999 0.001" solreflimit="0.005 1"/>
    </default>
    <default class="play">
      <joint range="-0.008 0.008" armature="0.001" damping="0.05" solreflimit="0.004 1" solimplimit="0.99 0.999 0.001"/>
    </default>
  </default>
  <worldbody>
    <light pos="0.3 -0.5 1" dir="-0.2 0.4 -1"/>
    <geom name="table" type="plane" pos="0 0 -0.0024" size="0.6 0.6 0.01" rgba="0.55 0.5 0.45 1"/>
    <body name="obstacle" mocap="true" pos="0 0 -0.1">
      <geom name="obstacle" size="0.05 0.05 0.05" rgba="0.8 0.2 0.2 1"/>
    </body>
    <body name="base">
      <inertial pos="0.013718 -0.000052 0.033484" mass="0.147" diaginertia="114.7e-6 136.1e-6 130.4e-6"/>
      <geom name="base" pos="0.0168 0 0.0336" size="0.0478 0.05 0.035"/>
      <body name="shoulder" pos="0.038835 0 0.0624">
        <joint name="shoulder_pan" class="motor" axis="0 0 -1" range="-1.92 1.92"/>
        <joint class="play" axis="0 0 -1"/>
        <inertial pos="0.03076 -0.00002 0.02527" mass="0.100006" fullinertia="83.76e-6 81.04e-6 23.98e-6 -0.08e-6 -1.16e-6 -0.15e-6"/>
        <geom name="shoulder" pos="0.017 0 0.004" size="0.026 0.026 0.048"/>
        <body name="upper_arm" pos="0.030399 -0.018278 0.0542">
          <joint name="shoulder_lift" class="motor" axis="0 1 0" range="-1.81 1.81"/>
          <joint class="play" axis="0 1 0"/>
          <inertial pos="0.008382 0.018409 0.089847" mass="0.103" fullinertia="147.32e-6 142.49e-6 40.8e-6 -0.01e-6 -19.78e-6 0.04e-6"/>
          <geom name="upper_arm" pos="0 0.0183 0.061" size="0.012 0.03 0.063"/>
          <geom name="elbow_servo" pos="0.016 0.0183 0.1126" size="0.022 0.02 0.012" rgba="0.1 0.1 0.1 1"/>
          <body name="forearm" pos="0.028 0 0.11257">
            <joint name="elbow_flex" class="motor" axis="0 1 0" range="-1.7 1.7"/>
            <joint class="play" axis="0 1 0"/>
            <inertial pos="0.09807 0.018283 0.003244" mass="0.104" fullinertia="28.74e-6 145.29e-6 159.84e-6 -1.26e-6 -7.41e-6 -0.05e-6"/>
            <geom name="forearm" pos="0.0665 0.0183 0.0034" size="0.076 0.028 0.012"/>
            <body name="wrist" pos="0.1349 0 0.0052">
              <joint name="wrist_flex" class="motor" axis="0 1 0" range="-1.75 1.75"/>
              <joint class="play" axis="0 1 0"/>
              <inertial pos="0.038614 0.028116 0.000103" mass="0.079" fullinertia="25.39e-6 21e-6 36.83e-6 -3.64e-6 0.02e-6 0.05e-6"/>
              <geom name="wrist" pos="0.029 0.0183 0" size="0.034 0.026 0.012" rgba="0.1 0.1 0.1 1"/>
              <body name="hand" pos="0.0611 0.0181 0">
                <joint name="wrist_roll" class="motor" axis="-1 0 0" range="-2.95 2.95"/>
                <joint class="play" axis="-1 0 0"/>
                <inertial pos="0.025187 0.000234 0.000225" mass="0.087" fullinertia="34.51e-6 43.36e-6 27.51e-6 -0.23e-6 5.73e-6 0.44e-6"/>
                <geom name="hand" pos="0.02 0 0" size="0.018 0.022 0.027"/>
                <geom name="finger" pos="0.068 0 -0.0125" size="0.031 0.007 0.0045"/>
                <site name="tip" pos="0.098127 0.000167 -0.007901" size="0.003"/>
                <body name="payload" pos="0.08 0 0">
                  <inertial pos="0 0 0" mass="1e-9" diaginertia="1e-9 1e-9 1e-9"/>
                </body>
                <body name="jaw" pos="0.0234 0.017795 0.021091">
                  <joint name="gripper" class="motor" axis="0 -0.99882 -0.04866" range="-0.1745 2.1"/>
                  <joint class="play" axis="0 -0.99882 -0.04866"/>
                  <inertial pos="0.030024 -0.019176 -0.002511" mass="0.012" fullinertia="1.89e-6 5.29e-6 6.61e-6 -0.13e-6 0.31e-6 -0.06e-6"/>
                  <geom name="jaw" pos="0.04 -0.0178 -0.008" size="0.038 0.007 0.0045"/>
                </body>
              </body>
            </body>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <!-- MuJoCo ignores contacts with a parent, unless that is welded to the world. -->
  <contact>
    <exclude body1="base" body2="shoulder"/>
  </contact>
</mujoco>
