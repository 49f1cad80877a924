name: Install Mayfly
description: Builds the provider into the runner's own mirror, and puts its commands on the PATH. For Linux and macOS.
inputs:
  go-version:
    description: The Go that builds it. If you commit a lock file, give the exact version that made its checksum.
    default: 1.26.x
runs:
  using: composite
  steps:
    - uses: actions/setup-go@44694675825211faa026b3c33043df3e48a5fa00 # v6.0.0
      with:
        go-version: ${{ inputs.go-version }}
        cache: false # Its key must come from a file in the job's own repository.
    - shell: bash
      run: |
        make -C "$GITHUB_ACTION_PATH/../../.." install BINDIR="$RUNNER_TEMP/mayfly"
        echo "$RUNNER_TEMP/mayfly" >>"$GITHUB_PATH"
