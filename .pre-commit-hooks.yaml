- id: probative
  name: probative check
  description: Fails a change that no test backs, that games its tests, or that names a dependency which doesn't exist.
  # With `language: node`, npm installs the clone globally, and then leaves out the tools that build it.
  entry: scripts/action/probative.sh check
  language: script
  pass_filenames: false
  always_run: true
  # So that warnings, waivers and declarations show when the gate passes.
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
