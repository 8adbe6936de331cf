podwright_status=0 podwright_next=0 podwright_worker= podwright_stopped=
podwright_keep_failure() { [ "$podwright_status" != 0 ] || podwright_status=$1; }
podwright_stop_on_failure() { [ "$1" = 0 ] || exit "$1"; }
# Runs the remaining parts. Each has a subshell and starts the rest from there, so they inherit
# its state. If it cannot, as after `exec` or with its own EXIT trap, this loop goes on.
podwright_run() {
  trap podwright_stopped=1 TERM
  trap 'podwright_next=$podwright_parts' USR1
  while [ "$podwright_next" -lt "$podwright_parts" ]; do
    podwright_next=$((podwright_next + 1))
    podwright_parent=$(exec /bin/sh -c 'echo $PPID') || podwright_parent=unknown
    (
      trap podwright_go_on EXIT
      trap 'podwright_stop_on_failure "$?"; exit 143' TERM
      [ "$podwright_next" != 1 ] || [ -z "$podwright_stopped" ] || exit 143
      "podwright_part_$podwright_next"
    )
    podwright_keep_failure "$?"
  done
  exit "$podwright_status"
}
podwright_go_on() {
  podwright_keep_failure "$?"
  set +ex
  [ "$podwright_next" = "$podwright_parts" ] || kill -USR1 "$podwright_parent" || exit "$podwright_status"
  podwright_run
}
# Sends SIGTERM to a process and all below it, pausing each so that it starts no more.
podwright_terminate() (
  kill -STOP "$1" || exit
  for stat in /proc/[0-9]*/stat; do
    read -r fields <"$stat" || continue
    case ${fields##*) } in ?" $1 "*) podwright_terminate "${fields%% *}" ;; esac
  done
  kill -TERM "$1"
  kill -CONT "$1"
) 2>/dev/null
podwright_pass_on() {
  if [ "$podwright_worker" ]; then podwright_terminate "$podwright_worker"; else podwright_stopped=1; fi
}
trap 'podwright_woken=1; podwright_pass_on' TERM INT
podwright_run &
podwright_worker=$!
[ -z "$podwright_stopped" ] || podwright_pass_on
while :; do
  podwright_woken=
  wait "$podwright_worker"
  podwright_status=$?
  [ "$podwright_status" -gt 128 ] && [ "$podwright_woken" ] || break
done
podwright_worker=
