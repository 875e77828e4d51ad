#!/usr/bin/env bash
# The fastest way to run a fleet without Muster: bash, tmux and jq. $BASELINE is its folder, and holds `repo`.
set -euo pipefail
repo=$BASELINE/repo

tmux() { command tmux -S "$BASELINE/tmux.sock" -f /dev/null "$@"; }

# The server runs before anything is timed, as Muster's core does.
start() {
  mkdir -p "$BASELINE/agents" "$BASELINE/worktrees"
  tmux start-server \; set -g exit-empty off
}

stop() { tmux kill-server; }

# spawn <count> <command…>
spawn() {
  local count=$1 existing=("$BASELINE"/agents/*) index name worktree link
  shift
  [[ -e ${existing[0]} ]] || existing=()
  for ((index = ${#existing[@]} + 1; count > 0; index++, count--)); do
    name=agent-$index
    worktree=$BASELINE/worktrees/$name
    git -C "$repo" worktree add --quiet -b "$name" "$worktree" main
    for link in .venv .env .claude CLAUDE.local.md; do ln -s "$repo/$link" "$worktree/$link"; done
    printf 'worktree=%s\nbranch=%s\n' "$worktree" "$name" >"$BASELINE/agents/$name"
    tmux new-session -d -x 120 -y 36 -s "$name" -c "$worktree" "$@"
  done
}

# One line of tab-separated fields: name, pid, branch, age, summary, last event.
status_of() {
  local name=$1 worktree=$BASELINE/worktrees/$1 pid branch age summary event
  local transcript=("$HOME/.claude/projects/${worktree//[^A-Za-z0-9]/-}"/*.jsonl)
  pid=$(tmux list-panes -t "=$name" -F '#{pane_pid}')
  branch=$(git -C "$worktree" branch --show-current)
  age=$((EPOCHSECONDS - $(stat -c %Y "${transcript[0]}")))
  {
    read -r summary
    read -r event
  } < <(
    {
      grep -F '"type":"ai-title"' "${transcript[0]}" | tail -n 1
      tail -n 1 "${transcript[0]}"
    } | jq -r '.aiTitle // .subtype // .type'
  )
  printf '%s\t' "$name" "$pid" "$branch" "$age" "$summary"
  echo "$event"
}

status() {
  local agent
  for agent in "$BASELINE"/agents/*; do status_of "${agent##*/}"; done
}

peek() { tmux capture-pane -p -S -120 -t "=$1:"; }

tell() {
  tmux send-keys -t "=$1:" -l "$2"
  tmux send-keys -t "=$1:" Enter
}

broadcast() {
  local agent
  for agent in "$BASELINE"/agents/*; do tell "${agent##*/}" "$1"; done
}

# Uncommitted edits are lost.
cleanup() {
  local agent name
  for agent in "$BASELINE"/agents/*; do
    name=${agent##*/}
    tmux kill-session -t "=$name"
    git -C "$repo" worktree remove --force "$BASELINE/worktrees/$name"
    git -C "$repo" branch --quiet -D "$name"
    rm "$agent"
  done
}

poll_board() {
  while sleep 3; do status; done
}

# A watcher with 1 s latency hands over each second's changes together.
watch_transcripts() {
  local seen=$BASELINE/seen folder
  touch "$seen"
  while sleep 1; do
    touch "$seen.next"
    for folder in $(find "$HOME/.claude/projects" -path '*-worktrees-agent-*.jsonl' -newer "$seen" -printf '%h\n'); do
      status_of "agent-${folder##*-}"
    done
    mv "$seen.next" "$seen"
  done
}

# Prints each change of an agent's last event, and notifies when that is the end of a turn.
watch() {
  local -A last=()
  local name summary event
  { poll_board & watch_transcripts; } | while IFS=$'\t' read -r name _ _ _ summary event; do
    [[ ${last[$name]:-turn_duration} != "$event" ]] || continue
    last[$name]=$event
    echo "$name $event"
    if [[ $event == turn_duration ]]; then dunstify "$name" "$summary"; fi
  done
}

"$@"
