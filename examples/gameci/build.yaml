image: unityci/editor:ubuntu-6000.0.58f1-base-3
targetPlatform: StandaloneLinux64
runNumber: 41
containerCpu: 1536
containerMemory: 6144
script: make player
commandHooks:
  - name: licence
    hook: before
    commands: activate-seat "$SEAT_TOKEN"
    secrets: [{name: seatToken, value: example}]
  - name: release
    hook: after
    commands: release-seat
postBuildSteps:
  - name: upload
    image: rclone/rclone:1.71
    commands: rclone copy /data/out builds:nightly
    allowFailure: true
