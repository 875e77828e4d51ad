#!/usr/bin/env bash
# Stands in for Claude Code where that is too heavy, and gives the same signals in the same order: OSC 7501 reports, the
# hooks in --settings and a transcript. SIGUSR1 starts a turn and SIGUSR2 ends it. With $RECORDING it takes prompts
# instead, and plays that file for each, again and again while $RECORDING.held is there.
[[ $1 == auth || $1 == --version ]] && exit
session=stand-in
settings=
while (($#)); do
  case $1 in
    --session-id | --resume) session=$2 ;;
    --settings=*) settings=${1#*=} ;;
  esac
  shift
done

folder=$HOME/.claude/projects/${PWD//[^A-Za-z0-9]/-}
transcript=$folder/$session.jsonl
mkdir -p "$folder"
: >>"$transcript"

report() { printf '\e]7501;state=%s:app=claude-code\a' "$1"; }

# hook <event> <own fields>. A pattern finds the command, because starting jq would cost more than all the rest.
hook() {
  local pattern='"'$1'":[^]]*"command": ?"((\\.|[^"\\])*)"' command
  [[ $settings =~ $pattern ]] || return 0
  printf -v command %b "${BASH_REMATCH[1]//\\\"/\"}"
  sh -c "$command" >/dev/null <<<"{\"hook_event_name\":\"$1\",\"session_id\":\"$session\",\"transcript_path\":\"$transcript\",\"cwd\":\"$PWD\",$2}"
}

record() {
  TZ=UTC printf '{%s,"uuid":"%s","sessionId":"%s","timestamp":"%(%FT%T)T.%.3sZ"}\n' \
    "$1" "$EPOCHREALTIME" "$session" -1 "${EPOCHREALTIME#*.}" >>"$transcript"
}

start_turn() {
  local prompt=${1:-Go on}
  hook UserPromptSubmit '"prompt":"'"$prompt"'"'
  report working
  record '"type":"user","origin":{"kind":"human"},"message":{"role":"user","content":"'"$prompt"'"}'
}

end_turn() {
  echo 'All done.'
  hook Stop '"last_assistant_message":"All done.","background_tasks":[]'
  report done
  sleep "${TRANSCRIPT_LAG_SECONDS:?}"
  record '"type":"assistant","message":{"id":"'"$EPOCHREALTIME"'","model":"claude-opus-5-6","stop_reason":"end_turn","content":[{"type":"text","text":"All done."}],"usage":{"input_tokens":100,"output_tokens":20}}'
  record '"type":"system","subtype":"turn_duration","durationMs":1000'
}

# Pairs of a pause and the bytes that follow it. `read` serves as a sleep that starts no process.
play() {
  local pause bytes
  while read -rd '' pause && IFS= read -rd '' bytes; do
    read -rt "$pause" -u "$silence"
    printf %s "$bytes"
  done <"$RECORDING"
}

input_box() { printf '\e[999B\n────\n❯ \n────\e[A\e[3G'; }

# Bash runs the trap for a resize only between two reads.
read_line() {
  local part status
  line=
  while :; do
    IFS= read -rt 2 part
    status=$?
    line+=$part
    ((status > 128)) || return $status
  done
}

take_prompts() {
  exec {silence}<> <(:)
  stty -echo
  trap input_box WINCH
  input_box
  report idle
  while read_line; do
    start_turn "${line//$'\e'\[20[01]~/}"
    play
    while [[ -e $RECORDING.held ]]; do play; done
    echo "$EPOCHREALTIME" >>"notes-$session.txt"
    end_turn
    input_box
  done
  exit
}

trap start_turn USR1
trap end_turn USR2
printf 'Line %s of what the agent has printed so far.\n' {1..200}
hook SessionStart '"source":"startup"'
[[ $RECORDING ]] && take_prompts
report idle
# A trap interrupts `wait` at once, which it does not do to a command in the foreground.
sleep infinity &
trap 'kill $!' EXIT
while kill -0 $!; do wait $!; done
