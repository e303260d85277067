#!/usr/bin/env bash
# Runs the program and the commands of docs/sieve-ir.md as they are written, with AMALGAM_BINARY.
set -euo pipefail
cd "$(dirname "$0")/../.."

page=$PWD/docs/sieve-ir.md
PATH=$(dirname "$(realpath -e "${AMALGAM_BINARY:-target/release/amalgam}")"):$PATH
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

blocks() { sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$page"; }
blocks python >factors.py
blocks sh >commands.sh
bash -e commands.sh | tee output
# From `check`, and from each party.
[[ $(grep -c '^accepted' output) == 3 ]]
