hook: after
commands: ls -l
