<?xml version="1.0"?>
<package format="3">
  <name>acme_moveit_config</name>
  <version>1.0.0</version>
  <description>MoveIt's settings for Acme's arms</description>
  <maintainer email="nobody@example.org">tampr</maintainer>
  <license>MIT OR Apache-2.0</license>
</package>
