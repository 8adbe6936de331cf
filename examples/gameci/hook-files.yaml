image: busybox:1.37
script: echo built > player
commandHookFiles: report
containerCpu: 100m
containerMemory: 64Mi
