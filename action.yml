name: podwright check
description: Gives the Kubernetes API server's verdict on manifests, as annotations on their lines.
inputs:
  paths:
    description: The files and folders to check, one on each line.
    default: .
  args:
    description: Further options for `podwright check`, separated by spaces or line breaks.
    default: ""
  output:
    description: The format of the report.
    default: github
  report:
    description: A file to write the report to, in place of the log.
    default: ""
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        digest=$(find Cargo.lock Cargo.toml crates -type f -exec git hash-object {} + | sort | git hash-object --stdin)
        echo "digest=$digest" >> "$GITHUB_OUTPUT"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/podwright
        key: podwright-${{ runner.os }}-${{ runner.arch }}-${{ steps.source.outputs.digest }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: >-
        cargo install --locked --no-default-features
        --path "$GITHUB_ACTION_PATH/crates/podwright" --root "$RUNNER_TEMP/podwright"
    # Saved at once: a cache that waits for the job's end is lost whenever the check fails.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/podwright
        key: ${{ steps.cache.outputs.cache-primary-key }}
    # Inputs travel as variables, so that the shell never reads them as code.
    - shell: bash
      env:
        PATHS: ${{ inputs.paths }}
        ARGS: ${{ inputs.args }}
        OUTPUT: ${{ inputs.output }}
        REPORT: ${{ inputs.report }}
      run: |
        set -o noglob
        paths=()
        while IFS= read -r path; do [ -z "$path" ] || paths+=("$path"); done <<< "$PATHS"
        [ -z "$REPORT" ] || exec > "$REPORT"
        "$RUNNER_TEMP/podwright/bin/podwright" check --output "$OUTPUT" $ARGS -- "${paths[@]}"
