<mujoco model="cartpole">
  <option timestep="0.02" gravity="0 0 -9.8"/>
  <default>
    <geom contype="0" conaffinity="0"/>
  </default>
  <worldbody>
    <light pos="0 -3 3" dir="0 1 -1"/>
    <geom name="rail" type="capsule" fromto="-2.4 0 0 2.4 0 0" size="0.01"/>
    <body name="cart">
      <joint name="x" type="slide" axis="1 0 0"/>
      <geom type="box" size="0.2 0.1 0.05" mass="1"/>
      <body name="pole">
        <joint name="theta" axis="0 1 0"/>
        <!-- A thin rod 1 m long: inertia m / 12 about its centre. -->
        <inertial pos="0 0 0.5" mass="0.1" diaginertia="0.008333333333333333 0.008333333333333333 1e-6"/>
        <geom type="capsule" fromto="0 0 0 0 0 1" size="0.02" rgba="0.9 0.4 0.1 1"/>
      </body>
    </body>
  </worldbody>
  <actuator>
    <motor name="push" joint="x" gear="10" ctrlrange="-1 1"/>
  </actuator>
</mujoco>
