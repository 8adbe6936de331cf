spec:
  restartPolicy: OnFailure
