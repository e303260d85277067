#!/usr/bin/env bash
# Lints the project's Python, and runs the client against the daemons of AMALGAM_BINARY.
set -euo pipefail
cd "$(dirname "$0")/../.."
# shellcheck source=deploy/lib/python.sh
source deploy/lib/python.sh

use_requirements clients/python/requirements-dev.txt
stubs=$PWD/target/python/stubs
rm -rf "$stubs"
clients/python/generate.sh "$stubs"
PYTHONPATH+=:$stubs

cd clients/python
ruff check --config pyproject.toml . ../../deploy ../../docs
ruff format --config pyproject.toml --check . ../../deploy ../../docs
MYPYPATH=$stubs mypy . ../../deploy/lib ../../docs/chart
pytest
