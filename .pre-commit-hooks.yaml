- id: probative
  name: probative check
  description: Fails a change that no test backs, that games its tests, or that names a dependency which doesn't exist.
  entry: probative check
  language: node
  pass_filenames: false
  always_run: true
  # So that warnings, waivers and declarations show when the gate passes.
  verbose: true
  stages: [pre-commit, pre-push, manual]
  minimum_pre_commit_version: 3.2.0
