#!/usr/bin/env bash
# Run the tests on the lowest versions that pyproject.toml declares, in an environment of their own.
# Usage: scripts/test_lowest_versions.sh [pytest arguments]. It needs uv (pip install uv).
set -euo pipefail
cd "$(dirname "$0")/.."
environment="${LOWEST_VENV:-build/lowest}"

uv venv --quiet --allow-existing --seed "$environment"
uv pip install --quiet --python "$environment" --resolution lowest-direct --editable '.[concepts,ray,serve,space,umap]'
# The test tools have no floors. This adds them, and leaves alone what is installed.
uv pip install --quiet --python "$environment" --editable '.[dev]'
"$environment/bin/python" -m pytest "$@"
