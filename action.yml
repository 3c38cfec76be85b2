name: autorig check
description: Finds faults of topology, rigs and weights in 3D characters, and annotates their files.
branding:
  icon: user-check
  color: orange

inputs:
  paths:
    description: Models, or folders to search for them, one a line.
    default: .
  target:
    description: The engine whose limits apply, of three, godot, bevy, unity and unreal.
  fail-on:
    description: The least severity that fails the step, of error, warning and never.
  baseline:
    description: A file of accepted findings.
  config:
    description: The config. By default it is the nearest autorig.toml.
  formats:
    description: Formats to search folders for besides glTF, such as fbx,obj.
  shard:
    description: K/N, to take the Kth of N shares of the files.
  program:
    description: An autorig that is installed already. By default the action's own version is built, and cached.

# Inputs reach a shell only as variables, and so stay text.
runs:
  using: composite
  steps:
    - if: ${{ !inputs.program }}
      id: sources
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        hash=$(find Cargo.toml Cargo.lock src viewer/dist -type f -print0 | sort -z | xargs -0 cat | git hash-object --stdin)
        echo "key=autorig-$RUNNER_OS-$RUNNER_ARCH-${ImageOS-}-$hash" >> "$GITHUB_OUTPUT"
    - if: ${{ !inputs.program }}
      id: cache
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/autorig
        key: ${{ steps.sources.outputs.key }}
    - if: ${{ !inputs.program && steps.cache.outputs.cache-hit != 'true' }}
      shell: bash
      run: cargo install --locked --path "$GITHUB_ACTION_PATH" --root "$RUNNER_TEMP/autorig"
    # Saved at once, since a job that the check fails would save nothing at its end.
    - if: ${{ !inputs.program && steps.cache.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/autorig
        key: ${{ steps.sources.outputs.key }}
    - shell: bash
      env:
        PROGRAM: ${{ inputs.program }}
        PATHS: ${{ inputs.paths }}
        TARGET: ${{ inputs.target }}
        FAIL_ON: ${{ inputs.fail-on }}
        BASELINE: ${{ inputs.baseline }}
        CONFIG: ${{ inputs.config }}
        FORMATS: ${{ inputs.formats }}
        SHARD: ${{ inputs.shard }}
      run: |
        paths=()
        while read -r path; do
          if [[ $path ]]; then paths+=("$path"); fi
        done <<< "${PATHS//$'\r'/}"
        "${PROGRAM:-$RUNNER_TEMP/autorig/bin/autorig}" check --format=github \
          ${TARGET:+"--target=$TARGET"} ${FAIL_ON:+"--fail-on=$FAIL_ON"} ${BASELINE:+"--baseline=$BASELINE"} \
          ${CONFIG:+"--config=$CONFIG"} ${FORMATS:+"--formats=$FORMATS"} ${SHARD:+"--shard=$SHARD"} \
          -- "${paths[@]}"
