image: gcc:15
script: make player
containerMemory: 4GB
kubeVolumSize: 10Gi
