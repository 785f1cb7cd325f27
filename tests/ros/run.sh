#!/usr/bin/env bash
# Runs the tests of `tampr ros` in a network namespace that has only loopback, so that they can reach no real robot.
# The first argument is an environment from `install.sh`, and the rest go to pytest. TAMPR is the command to test.
set -euo pipefail
# Shared memory would lead out of the namespace.
export FASTDDS_BUILTIN_TRANSPORTS=UDPv4 TAMPR=${TAMPR:-target/debug/tampr}
exec unshare --map-root-user --net sh -ec 'ip link set lo up multicast on; ip route add 224.0.0.0/4 dev lo; exec "$@"' - \
  "$1/bin/python" -m pytest "$(dirname "$0")" "${@:2}"
