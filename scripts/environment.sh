# Sourced by scripts/run and scripts/test, to make or reuse a virtual environment with the project.
# VENV moves it from .venv, and PYTHON chooses the interpreter of a new one.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
venv=${VENV:-$root/.venv}

find_python() {
    local python
    for python in ${PYTHON:-python3 python3.13 python3.12 python3.11 python}; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            echo "$python"
            return
        fi
    done
    echo "tfidf-cy needs Python 3.11 or newer. Set PYTHON to such an interpreter." >&2
    return 1
}

# Takes the names of extras. Standard output is left to the command that follows.
prepare() {
    local python
    if [[ ! -x $venv/bin/python || ! -e $venv/bin/pip ]]; then
        python=$(find_python)
        echo "Making a virtual environment in $venv" >&2
        "$python" -m venv "$venv" >&2
    fi
    venv=$(cd "$venv" && pwd)
    "$venv/bin/python" "$root/scripts/install.py" "$@" >&2
    export PATH=$venv/bin:$PATH
}
