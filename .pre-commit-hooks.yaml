- id: ffinav
  name: ffinav check
  description: Report where Python and native code disagree
  entry: ffinav check --format text
  language: rust
  # A change on one side breaks files on the other, which the commit does not touch.
  pass_filenames: false
  # A commit that only deletes files has none for a hook to run on.
  always_run: true
- id: ffinav-system
  name: ffinav check
  description: The same, with the ffinav that is on PATH
  entry: ffinav check --format text
  language: system
  pass_filenames: false
  always_run: true
- id: ffinav-stubs
  name: ffinav stubs
  description: Fail if the stubs of native modules are out of date
  entry: ffinav stubs --check
  args: [--in-place]
  language: rust
  pass_filenames: false
  always_run: true
