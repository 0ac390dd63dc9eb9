#!/bin/sh
# A hook for after a coding agent has edited a file. It tells the agent of the slop that it has put in a test.
# It needs `jq` and `lacuna`, and a repository with a commit.
file=$(jq -r '.tool_input.file_path // empty') || exit 1

# Only source files of this project.
case $file in "${CLAUDE_PROJECT_DIR:-$PWD}"/*) ;; *) exit 0 ;; esac
case ${file##*.} in java | kt | go | py | [jt]s | [jt]sx | [cm][jt]s) ;; *) exit 0 ;; esac

lacuna check --tests-only --base HEAD --fail-on info -- "$file" >&2
case $? in
  0) exit 0 ;;
  # With status 2 the agent is shown the findings. With 1 only the user is shown what went wrong.
  1) exit 2 ;;
  *) exit 1 ;;
esac
