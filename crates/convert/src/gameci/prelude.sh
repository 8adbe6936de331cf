podwright_status=0 podwright_next=0 podwright_hooks_started= podwright_worker= podwright_stopped=
# Runs the next `after` hook. Each has a subshell inside the one before it, so it
# inherits that one's state, and its `exit` neither skips the rest nor hides a failure.
podwright_finish() {
  podwright_keep_failure $?
  set +e
  trap - EXIT
  trap : TERM
  # Within one EXIT trap BusyBox runs no other, so there the hooks run side by side.
  podwright_chain=$( (trap 'echo podwright_finish' EXIT; exit) )
  while [ $podwright_next -lt $podwright_after_hooks ]; do
    [ $podwright_next != 0 ] || kill -USR1 $$
    podwright_next=$((podwright_next + 1))
    (
      trap "$podwright_chain" EXIT
      trap 'exit 143' TERM
      eval "eval \"\$podwright_after_$podwright_next\""
      ${podwright_chain:-exit}
    )
    podwright_keep_failure $?
    [ -z "$podwright_chain" ] || break
  done
  exit $podwright_status
}
podwright_keep_failure() { [ $podwright_status != 0 ] || podwright_status=$1; }
podwright_stop_on_failure() { [ $1 = 0 ] || exit $1; }
# Sends SIGTERM to a process and all below it, pausing each so that it starts no more.
podwright_terminate() (
  kill -STOP $1 || exit
  for stat in /proc/[0-9]*/stat; do
    read -r fields <"$stat" || continue
    case ${fields##*) } in ?" $1 "*) podwright_terminate "${fields%% *}" ;; esac
  done
  kill -TERM $1
  kill -CONT $1
) 2>/dev/null
podwright_pass_on() { [ -z "$podwright_worker" ] || podwright_terminate $podwright_worker; }
podwright_wait() {
  while :; do
    podwright_woken=
    wait $podwright_worker
    podwright_status=$?
    [ $podwright_status -gt 128 ] && [ "$podwright_woken" ] || break
  done
  podwright_worker=
}
trap 'podwright_woken=1; [ "$podwright_worker" ] || podwright_stopped=1; podwright_pass_on' TERM INT
trap 'podwright_woken=1 podwright_hooks_started=1' USR1
