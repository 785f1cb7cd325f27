<!-- A gantry with two sliding fingers, and its surroundings, for the tests of MJCF. -->
<mujoco model="cell">
  <default>
    <default class="finger">
      <joint type="slide" range="0 0.03"/>
      <geom type="box" size="0.008 0.004 0.03" pos="0 0.004 -0.03"/>
    </default>
  </default>
  <worldbody>
    <geom name="floor" type="plane" size="1 1 0.1" pos="0 0 -0.1"/>
    <body name="bench" pos="0.3 0 -0.05">
      <geom type="box" size="0.3 0.4 0.05"/>
      <site name="tray" type="box" size="0.06 0.06 0.01" pos="0.1 0.25 0.06"/>
    </body>
    <body name="cube" pos="0.3 -0.1 0.015" euler="0 0 20">
      <freejoint/>
      <geom type="box" size="0.015 0.015 0.015" mass="0.05" rgba="1 0 0 1"/>
    </body>
    <body name="egg" pos="0.5 -0.3 0.02">
      <geom type="ellipsoid" size="0.03 0.04 0.02"/>
    </body>
    <body name="gate" pos="-0.4 0 0">
      <geom type="cylinder" fromto="0 0 0 0 0 0.3" size="0.01"/>
      <body name="leaf" pos="0 0.02 0.15">
        <joint name="hinge" range="0 90"/>
        <geom type="box" size="0.005 0.1 0.1" pos="0 0.1 0"/>
      </body>
    </body>
    <body name="frame" pos="0 0 0.6">
      <geom type="capsule" fromto="-0.2 -0.4 0.1 -0.2 0.4 0.1" size="0.02"/>
      <body name="carriage">
        <joint name="x" type="slide" axis="1 0 0" range="0 0.6"/>
        <joint name="y" type="slide" axis="0 1 0" range="-0.4 0.4"/>
        <joint name="z" type="slide" axis="0 0 1" range="-0.55 0"/>
        <geom type="cylinder" size="0.02 0.05" pos="0 0 0.05"/>
        <body name="palm" pos="0 0 -0.01" zaxis="0 0 1">
          <joint name="turn" range="-180 180"/>
          <geom type="box" size="0.015 0.045 0.009"/>
          <body name="left" pos="0 0 -0.01" childclass="finger"><joint name="left" axis="0 1 0"/><geom/></body>
          <body name="right" pos="0 0 -0.01" quat="0 0 0 1" childclass="finger"><joint name="right" axis="0 1 0"/><geom/></body>
        </body>
      </body>
    </body>
  </worldbody>
  <equality><joint joint1="left" joint2="right"/></equality>
  <actuator>
    <position joint="x"/><position joint="y"/><position joint="z"/><position joint="turn"/><position joint="left"/>
  </actuator>
  <keyframe><key name="home" qpos="0.3 -0.1 0.015 1 0 0 0  0  0.2 0.1 -0.2 0 0 0"/></keyframe>
</mujoco>
