#!/usr/bin/env bash
# Runs the `sh` blocks of each page of the manual as they are written, with AMALGAM_BINARY. A page gets an empty
# folder, and in it a file for each other block that starts with a comment such as `# verifier.toml`.
set -euo pipefail
cd "$(dirname "$0")/.."

PATH=$(dirname "$(realpath -e "${AMALGAM_BINARY:-target/release/amalgam}")"):$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

pages=$(grep -l '^```sh$' README.md docs/*.md)
for page in $pages; do
    folder=$(mktemp -d -p "$scratch")
    awk -v folder="$folder" '
        /^```/ { file = $0 == "```sh" ? "commands.sh" : ""; opening = $0 != "```" ? NR : 0; next }
        NR == opening + 1 && !file && /^# [a-z]+\.[a-z]+$/ { file = $2 }
        file { print > (folder "/" file) }' "$page"
    echo "== $page"
    # The daemons that a page starts end with it.
    (cd "$folder" && bash -ec 'trap "jobs -p | xargs -r kill; wait" EXIT; source commands.sh') | tee "$folder/output"
    grep -q '^accepted' "$folder/output"
done
