name: Probative
description: Fails a change that no test backs, that games its tests, or that names a dependency which doesn't exist.
branding:
  icon: check-circle
  color: green

inputs:
  command:
    description: The shell line that runs the tests. By default the project's own.
    default: ''
  base:
    description: Where the change began. By default the merge base with the target branch.
    default: ''
  fail-on:
    description: '"never", "error" or "warning". By default "failOn" in probative.json, else "error".'
    default: ''
  refactor:
    description: '"true" declares the change a refactor.'
    default: 'false'
  access:
    description: Addresses of services that the tests may use, separated by spaces or lines. Old and altered code will use them too.
    default: ''
  working-directory:
    description: A folder of the checkout, where the command starts.
    default: .

runs:
  using: composite
  steps:
    - name: Fetch the history
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        TARGET: ${{ github.base_ref || github.event.repository.default_branch }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/fetch.sh"
    - name: Check the change
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PROBATIVE_COMMAND: ${{ inputs.command }}
        PROBATIVE_BASE: ${{ inputs.base }}
        PROBATIVE_FAIL_ON: ${{ inputs.fail-on }}
        PROBATIVE_REFACTOR: ${{ inputs.refactor }}
        PROBATIVE_ACTION_ACCESS: ${{ inputs.access }}
      run: bash "$GITHUB_ACTION_PATH/scripts/action/check.sh"
