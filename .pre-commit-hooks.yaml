# pre-commit gives a pre-push hook neither all of the refs nor word of --dry-run, so publishing
# stays with Surfex's own hook (`git surfex hooks install`), or with `git surfex push`.
- id: surfex
  name: surfex
  description: Block a commit that leaves the spec, the tests and the code out of line.
  entry: git-surfex hooks run pre-commit
  language: python
  stages: [pre-commit]
  always_run: true
  pass_filenames: false
  minimum_pre_commit_version: "3.2.0"
- id: surfex-post-merge
  name: surfex (after a merge)
  description: Fetch missing recordings, and report conflicted and dangling relations.
  entry: git-surfex hooks run post-merge
  language: python
  stages: [post-merge]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
- id: surfex-post-commit
  name: surfex (after a commit)
  description: Write the commit's note, and report on a merge that was finished by hand.
  entry: git-surfex hooks run post-commit
  language: python
  stages: [post-commit]
  always_run: true
  pass_filenames: false
  verbose: true
  minimum_pre_commit_version: "3.2.0"
