# Builds the interfaces of one PACKAGE for rclpy on Fast DDS. PyPI has no wheels of these packages.
# Only the order and the types of their fields matter on the wire, so nested messages are written out in place.
cmake_minimum_required(VERSION 3.24)
project(${PACKAGE})
find_package(ament_cmake REQUIRED)
# The generators ask for this package, which brings in test frameworks, only to have shared libraries.
file(WRITE ${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}/ament_cmake_ros-config.cmake "")
set(BUILD_SHARED_LIBS ON)

set(dependencies action_msgs sensor_msgs shape_msgs trajectory_msgs)
foreach(package rosidl_cmake rosidl_generator_type_description rosidl_generator_c rosidl_typesupport_fastrtps_c
                rosidl_typesupport_introspection_c rosidl_typesupport_c rosidl_generator_py ${dependencies})
  find_package(${package} REQUIRED)
endforeach()
# The wheels name the headers of the Python that they were built with.
get_directory_property(imported IMPORTED_TARGETS)
list(FILTER imported INCLUDE REGEX "generator_py$")
set_target_properties(${imported} PROPERTIES INTERFACE_INCLUDE_DIRECTORIES "")

file(GLOB interfaces RELATIVE ${CMAKE_SOURCE_DIR} action/* msg/* srv/*)
rosidl_generate_interfaces(${PACKAGE} ${interfaces} DEPENDENCIES ${dependencies})
ament_package()
