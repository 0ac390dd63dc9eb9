name: Lacuna
description: Annotates what a branch's tests miss, and the tests that check nothing.
inputs:
  base:
    description: Report only the findings that this revision lacks. It must have been fetched with its history.
    default: ''
  fail-on:
    description: The lowest level of finding that fails the step.
    default: warning
  token:
    description: A token that may read the releases of Lacuna's repository.
    default: ${{ github.token }}
runs:
  using: composite
  steps:
    - name: Download the binary of the action's own release
      shell: bash
      env:
        GH_TOKEN: ${{ inputs.token }}
        GH_REPO: ${{ github.action_repository }}
        TAG: ${{ github.action_ref }}
      run: |
        system=$(echo "$RUNNER_OS" | sed 's/Linux/linux/; s/macOS/darwin/; s/Windows/win32/')
        processor=$(echo "$RUNNER_ARCH" | tr '[:upper:]' '[:lower:]')
        mkdir -p "$RUNNER_TEMP/lacuna"
        gh release download "$TAG" --pattern "lacuna-$system-$processor.tar.gz" --output - | (cd "$RUNNER_TEMP/lacuna" && tar -xz)
        echo "$RUNNER_TEMP/lacuna" >> "$GITHUB_PATH"
    - name: Check
      shell: bash
      env:
        BASE: ${{ inputs.base }}
        FAIL_ON: ${{ inputs.fail-on }}
      run: lacuna check --format github --fail-on "$FAIL_ON" ${BASE:+--base "$BASE"}
