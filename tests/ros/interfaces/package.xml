<package format="3">
  <name>PACKAGE</name>
  <version>0.0.0</version>
  <description>The fields of the interfaces that tampr uses, for its tests</description>
  <maintainer email="nobody@example.org">tampr</maintainer>
  <license>MIT OR Apache-2.0</license>
  <member_of_group>rosidl_interface_packages</member_of_group>
</package>
