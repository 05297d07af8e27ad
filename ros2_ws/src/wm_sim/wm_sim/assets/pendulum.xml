<mujoco model="pendulum">
  <option timestep="0.01" integrator="Euler"/>
  <worldbody>
    <light pos="0 -2 2" dir="0 1 -1"/>
    <body name="pendulum">
      <joint name="theta" axis="0 1 0" damping="0.05"/>
      <geom type="capsule" fromto="0 0 0 0 0 -0.5" size="0.008" mass="0" contype="0" conaffinity="0"/>
      <geom type="sphere" pos="0 0 -0.5" size="0.03" mass="1" contype="0" conaffinity="0" rgba="0.9 0.4 0.1 1"/>
    </body>
  </worldbody>
  <actuator>
    <motor name="torque" joint="theta" ctrlrange="-2 2"/>
  </actuator>
</mujoco>
