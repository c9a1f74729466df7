<?xml version="1.0"?>
<!-- A made-up right hand of three fingers, each with a last joint that mimics the one before. -->
<robot name="three_fingers" version="1.1">
  <link name="palm">
    <inertial><origin xyz="0.045 0 0"/><mass value="0.3"/><inertia ixx="2e-4" iyy="2e-4" izz="3e-4" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.045 0 0"/><geometry><box size="0.08 0.06 0.02"/></geometry></collision>
  </link>
  <link name="thumb_1"/>
  <joint name="thumb_1" type="revolute">
    <parent link="palm"/><child link="thumb_1"/><origin xyz="0.035 -0.035 0.01" rpy="0 0 -0.9"/><axis xyz="-0.6 -0.8 0"/>
    <limit lower="-0.1" upper="1.6" effort="1" velocity="8"/>
  </joint>
  <link name="thumb_2">
    <inertial><origin xyz="0.022 0 0"/><mass value="0.02"/><inertia ixx="1e-6" iyy="4e-6" izz="4e-6" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.022 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.008" length="0.036"/></geometry></collision>
  </link>
  <joint name="thumb_2" type="revolute">
    <parent link="thumb_1"/><child link="thumb_2"/><origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.2" upper="1.5" effort="1" velocity="8"/>
  </joint>
  <link name="thumb_3">
    <inertial><origin xyz="0.022 0 0"/><mass value="0.02"/><inertia ixx="1e-6" iyy="4e-6" izz="4e-6" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.022 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.008" length="0.036"/></geometry></collision>
  </link>
  <joint name="thumb_3" type="revolute">
    <parent link="thumb_2"/><child link="thumb_3"/><origin xyz="0.05 0 0" rpy="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.2" upper="1.5" effort="1" velocity="8"/><mimic joint="thumb_2" multiplier="0.8"/>
  </joint>
  <link name="index_1"/>
  <joint name="index_1" type="revolute">
    <parent link="palm"/><child link="index_1"/><origin xyz="0.09 -0.02 0" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.3" upper="0.3" effort="1" velocity="8"/>
  </joint>
  <link name="index_2">
    <inertial><origin xyz="0.022 0 0"/><mass value="0.02"/><inertia ixx="1e-6" iyy="4e-6" izz="4e-6" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.022 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.008" length="0.036"/></geometry></collision>
  </link>
  <joint name="index_2" type="revolute">
    <parent link="index_1"/><child link="index_2"/><origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.2" upper="1.5" effort="1" velocity="8"/>
  </joint>
  <link name="index_3">
    <inertial><origin xyz="0.022 0 0"/><mass value="0.02"/><inertia ixx="1e-6" iyy="4e-6" izz="4e-6" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.022 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.008" length="0.036"/></geometry></collision>
  </link>
  <joint name="index_3" type="revolute">
    <parent link="index_2"/><child link="index_3"/><origin xyz="0.05 0 0" rpy="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.2" upper="1.5" effort="1" velocity="8"/><mimic joint="index_2" multiplier="0.8"/>
  </joint>
  <link name="middle_1"/>
  <joint name="middle_1" type="revolute">
    <parent link="palm"/><child link="middle_1"/><origin xyz="0.09 0.01 0" rpy="0 0 0"/><axis xyz="0 0 1"/>
    <limit lower="-0.3" upper="0.3" effort="1" velocity="8"/>
  </joint>
  <link name="middle_2">
    <inertial><origin xyz="0.022 0 0"/><mass value="0.02"/><inertia ixx="1e-6" iyy="4e-6" izz="4e-6" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.022 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.008" length="0.036"/></geometry></collision>
  </link>
  <joint name="middle_2" type="revolute">
    <parent link="middle_1"/><child link="middle_2"/><origin xyz="0 0 0" rpy="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.2" upper="1.5" effort="1" velocity="8"/>
  </joint>
  <link name="middle_3">
    <inertial><origin xyz="0.022 0 0"/><mass value="0.02"/><inertia ixx="1e-6" iyy="4e-6" izz="4e-6" ixy="0" ixz="0" iyz="0"/></inertial>
    <collision><origin xyz="0.022 0 0" rpy="0 1.5708 0"/><geometry><capsule radius="0.008" length="0.036"/></geometry></collision>
  </link>
  <joint name="middle_3" type="revolute">
    <parent link="middle_2"/><child link="middle_3"/><origin xyz="0.05 0 0" rpy="0 0 0"/><axis xyz="0 -1 0"/>
    <limit lower="-0.2" upper="1.5" effort="1" velocity="8"/><mimic joint="middle_2" multiplier="0.8"/>
  </joint>
</robot>
