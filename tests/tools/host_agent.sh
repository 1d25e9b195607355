#!/bin/sh
# Stands in for rsh: starts a launcher's daemon on this machine, and tells it which host it plays.
export FAKE_HOST="$1"
exec "$(dirname "$0")/../support/fork_agent.sh" "$@"
