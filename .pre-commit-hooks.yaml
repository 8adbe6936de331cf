- id: podwright
  name: podwright check
  description: Gives the Kubernetes API server's verdict on the repository's manifests.
  entry: podwright check
  args: [.]
  language: system
  files: (\.(ya?ml|json)|podwright\.toml)$
  # A changed file can break one that did not change, and only a folder tells manifests from other YAML.
  pass_filenames: false
