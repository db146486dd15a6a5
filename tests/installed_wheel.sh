#!/usr/bin/env bash
# Builds a wheel from this repository's git URL, installs it apart, and runs it outside the checkout with no kernel cache.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

"${PYTHON:-python3}" -m venv venv
venv/bin/pip wheel --quiet --no-deps "git+file://$root"
venv/bin/pip install --quiet --constraint "$root/infra/constraints.txt" termchurn-*.whl
cp "$root/examples/sotu.jsonl.gz" .

export TERMCHURN_CACHE="$folder/cache"
venv/bin/termchurn run sotu.jsonl.gz --prefect
venv/bin/termchurn phrases --limit 1 --output csv | grep 'united states'
venv/bin/python -c '
import importlib.util, termchurn
assert "site-packages" in termchurn.__file__
assert not any(map(importlib.util.find_spec, ["compute", "sql", "flows"]))
assert termchurn.Store("termchurn-store").sql("SELECT documents FROM run").item() == 233
'
echo "The wheel works outside the checkout."
