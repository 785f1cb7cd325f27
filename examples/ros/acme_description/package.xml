<?xml version="1.0"?>
<package format="3">
  <name>acme_description</name>
  <version>1.0.0</version>
  <description>The model of Acme's six-axis arms, a made-up family</description>
  <maintainer email="nobody@example.org">tampr</maintainer>
  <license>MIT OR Apache-2.0</license>
</package>
