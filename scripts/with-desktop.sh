#!/usr/bin/env bash
# Runs a command on a private desktop: an X server, a session bus, a window manager, a notification server and a tray.
set -euo pipefail

if (($# == 0)); then
  echo "usage: $0 <command…>" >&2
  exit 2
fi

if [[ $1 != --inside ]]; then
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  unset WAYLAND_DISPLAY XDG_CURRENT_DESKTOP
  # This bus starts no services on demand, so nothing of the user's own desktop comes along.
  cat >"$scratch/bus.conf" <<CONF
<busconfig>
  <type>session</type>
  <listen>unix:dir=$scratch</listen>
  <policy context="default"><allow send_destination="*" eavesdrop="true"/><allow eavesdrop="true"/><allow own="*"/></policy>
</busconfig>
CONF
  xvfb-run --auth-file="$scratch/xauth" --auto-servernum --server-args='-screen 0 1920x1200x24 -nolisten tcp -noreset' \
    dbus-run-session --config-file="$scratch/bus.conf" -- "$0" --inside "$scratch" "$@"
  exit
fi

scratch=$2
shift 2
pids=()
trap 'kill "${pids[@]}" 2>/dev/null || true; wait' EXIT

start() {
  HOME=$scratch XDG_CONFIG_HOME=$scratch XDG_CACHE_HOME=$scratch NO_AT_BRIDGE=1 "$@" >>"$scratch/log" 2>&1 &
  pids+=($!)
}

await() {
  local deadline=$((SECONDS + 30))
  until "$@" >/dev/null 2>&1; do
    if ((SECONDS > deadline)); then
      echo "The test desktop did not start: \"$*\" still fails." >&2
      cat "$scratch/log" >&2
      exit 1
    fi
    sleep 0.05
  done
}

# Notifications stay until they are clicked or withdrawn, so that no test races a timer.
cat >"$scratch/dunstrc" <<'CONF'
[global]
markup = full
stack_duplicates = false
history_length = 0
# With their ages shown, a pile of them is redrawn without pause.
show_age_threshold = -1
origin = bottom-right
offset = 10x40
[keep]
summary = "*"
override_dbus_timeout = 0
timeout = 0
CONF

start openbox --sm-disable --startup "touch $scratch/openbox-ready"
start dunst -config "$scratch/dunstrc"
await test -e "$scratch/openbox-ready"
start trayer --edge bottom --align right --widthtype pixel --width 120 --height 28
await dunstctl count
await xdotool search --onlyvisible --class trayer

MUSTER_TEST_DESKTOP=1 "$@"
