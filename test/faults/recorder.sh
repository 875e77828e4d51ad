#!/usr/bin/env bash
# The least that passes for Claude Code: an input box, status reports, and a transcript of each prompt that it is sent.
[[ $1 == auth || $1 == --version ]] && exit
while (($#)); do
  [[ $1 == --session-id || $1 == --resume ]] && session=$2
  shift
done
folder=$HOME/.claude/projects/${PWD//[^A-Za-z0-9]/-}
mkdir -p "$folder"

report() { printf '\e]7501;state=%s:app=claude-code\a' "$1"; }

record() {
  local now=$EPOCHREALTIME ahead=0
  [[ -e $HOME/clock ]] && read -r ahead <"$HOME/clock"
  TZ=UTC printf '{%s,"timestamp":"%(%FT%T)T.%.3sZ"}\n' "$1" $((${now%.*} + ahead)) "${now#*.}" >>"$folder/$session.jsonl"
}

# A server that the agent has started, which no hang-up reaches.
setsid sleep 600 <&- >&- 2>&- &
[[ $MUSTER_AGENT == typist ]] || stty -echo
if [[ $MUSTER_AGENT == asker ]]; then
  printf 'Do you want to proceed?\n❯ 1. Yes\n  2. No\n'
  report blocked:kind=permission
  while read -r -N 1 key; do printf %s "$key" >>"$HOME/answered"; done
  exit
fi
printf '────\n❯ \n────\e[2;3H'
report idle
while read -r line; do
  while [[ ${line##*$'\e[201~'} == *$'\e[200~'* ]] && read -r more; do line+=" $more"; done
  line=${line//$'\e'\[20[01]~/}
  line=${line//\"/\\\"}
  record '"type":"user","origin":{"kind":"human"},"message":{"content":"'"$line"'"}'
  report working
  # A turn for a team's task lasts until the test ends this process.
  [[ $line == Task* ]] && { sleep 601; } 2>/dev/null
  record '"type":"system","subtype":"turn_duration"'
  report done
done
