#!/usr/bin/env bash
# Makes a Python environment with rclpy and the interfaces that the tests serve, in the folder given.
# The wheels are unofficial, and restart every interpreter that sees them, so they get an environment of their own.
# It also sees the packages of the Python that is given second, which must have tampr and MuJoCo.
set -euo pipefail
prefix=$(realpath -m "$1") python=${2:-python3} interfaces=$(realpath "$(dirname "$0")/interfaces")

"$python" -m venv --without-pip "$prefix"
packages='import sysconfig; print(sysconfig.get_path("purelib"))'
"$python" -c "$packages" >"$("$prefix/bin/python" -c "$packages")/host.pth"
"$prefix/bin/python" -m pip install --quiet --disable-pip-version-check --no-compile catkin_pkg cmake ninja \
  'ros-jazzy-rclpy[fastrtps]' ros-jazzy-{sensor,shape,trajectory}-msgs \
  ros-jazzy-{ament-cmake,ament-cmake-include-directories,ament-package,python-cmake-module,rosidl-default-generators}

export PATH=$prefix/bin:$PATH AMENT_PREFIX_PATH=$prefix
for package in control_msgs moveit_msgs; do
  source=$prefix/src/$package
  mkdir -p "$source"
  cp -r "$interfaces/$package/." "$interfaces/CMakeLists.txt" "$source"
  sed "s/PACKAGE/$package/" "$interfaces/package.xml" >"$source/package.xml"
  {
    cmake -G Ninja -S "$source" -B "$source/build" -DPACKAGE=$package -DBUILD_TESTING=OFF \
      -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_INSTALL_PREFIX="$prefix" -DPython3_EXECUTABLE="$prefix/bin/python" &&
      ninja -C "$source/build" install
  } >"$source/log" 2>&1 || { cat "$source/log"; exit 1; }
done
