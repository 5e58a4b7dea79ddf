# shellcheck shell=bash
# Installs what the steps of .ci/run need, and builds copies of the checkout.
#
# Tools and caches are kept in $WORK. What depends on the sources is made afresh in $RUN, where
# each step has a folder of its own, $STEP.

ROOT=$PWD
WORK=$ROOT/.ci/work # within a hidden folder, which setuptools and pytest do not search
RUN=$WORK/run

NEWEST_PYTHON=3.15
OLDEST_PYTHON=$(<.python-version)

export PIP_DISABLE_PIP_VERSION_CHECK=1 UV_PYTHON_DOWNLOADS=never UV_HTTP_TIMEOUT=180
export UV_CACHE_DIR=$WORK/cache/uv
unset PYTHONDONTWRITEBYTECODE # or each child process of a test would compile scipy again
export OPENBLAS_NUM_THREADS=1 # its idle threads spin, and the steps share the cores

# The tests for the steps that vary Python or the dependencies. Property tests take most of the time,
# run in two other steps, and would make the figure for coverage depend on what they draw.
EXAMPLES_ONLY="not slow and not hypothesis"

# Only ccache's second look at a file, after preprocessing, is blind to the folder of the build.
export CC="ccache gcc" CCACHE_DIR=$WORK/cache/ccache CCACHE_NODIRECT=1 CCACHE_NOHASHDIR=1

fail() {
    echo "$*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    local output
    output=$("$@" 2>&1) || fail "$(tail -n 80 <<<"$output")"
}

# Takes the name of a lock and a command, which waits while another step holds that lock.
in_turn() {
    (
        flock 9
        "${@:2}" 9>&-
    ) 9>"$WORK/$1.lock"
}

apt_install() {
    local sudo=()
    [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$@" 2>&1 | sort -u) != installed ]] || return 0
    ((EUID == 0)) || sudo=(sudo)
    quietly in_turn apt "${sudo[@]}" apt-get update
    quietly in_turn apt "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install --yes --no-install-recommends "$@"
}

# Takes a folder, then packages of conda-forge and options for micromamba.
conda_install() {
    command -v micromamba >/dev/null || fail "This step needs micromamba: see CONTRIBUTING.md."
    [[ -d $1/conda-meta ]] ||
        quietly in_turn conda micromamba create --yes --channel conda-forge --prefix "$@"
}

# Prints an interpreter of the given version: from PATH, from pyenv, or else from conda-forge.
find_python() {
    local version=$1 python packages=("python=${1%t}")
    for python in "python$version" "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version".*/bin/python; do
        # Debian ships ensurepip and the headers apart from the interpreter.
        "$python" - "$version" 2>/dev/null <<-'END' && return
			import ensurepip, os, sys, sysconfig
			os.stat(os.path.join(sysconfig.get_path("include"), "Python.h"))
			assert sysconfig.get_config_var("LDVERSION") == sys.argv[1]
			print(sys.executable)
		END
    done
    [[ $version != *t ]] || packages+=(python-freethreading)
    conda_install "$WORK/python$version" "${packages[@]}"
    echo "$WORK/python$version/bin/python"
}

# Empties $RUN, and makes the environment that holds the tools and builds wheels for any platform.
start_run() {
    local python
    rm -rf "$RUN"
    mkdir -p "$RUN"
    apt_install ccache gcc git
    if [[ ! -x $WORK/tools/bin/uv ]]; then
        python=$(find_python "$OLDEST_PYTHON")
        "$python" -m venv "$WORK/tools"
        "$WORK/tools/bin/pip" install -qq uv
    fi
    uv pip install --python "$WORK/tools" build auditwheel patchelf "${BUILD_REQUIREMENTS[@]}"
}
BUILD_REQUIREMENTS=(setuptools Cython numpy)

uv() {
    "$WORK/tools/bin/uv" --quiet "$@"
}

# Takes a version of Python, and then any arguments for `uv pip install`.
enter_new_venv() {
    local python
    python=$(find_python "$1")
    uv venv --clear --no-project --python "$python" "$STEP/venv"
    export VIRTUAL_ENV=$STEP/venv PATH=$STEP/venv/bin:$PATH
    (($# == 1)) || uv pip install "${@:2}"
}

# Copies a folder as it is now, without the files that git ignores.
copy_files() {
    rm -rf "$2"
    mkdir -p "$2"
    git -C "$1" ls-files -z --cached --others --exclude-standard |
        tar -C "$1" --null --ignore-failed-read -T - -c | tar -C "$2" -x
}

translate_once() {
    [[ ! -e $RUN/$1.translated ]] || return 0
    copy_files "$ROOT" "$RUN/$1.sources"
    cd "$RUN/$1.sources" || exit
    # Any command of setup.py runs Cython first, and this one leaves the sdist too.
    TFIDF_CY_BUILD=$1 quietly "$WORK/tools/bin/python" -m build --sdist --no-isolation
    touch "$RUN/$1.translated"
}

# Goes to a copy of the checkout that already has Cython's C files. They are the same for every
# platform and Python, and differ only between builds with and without bounds checks.
enter_copy() {
    local mode=${TFIDF_CY_BUILD:-release} translation=release
    [[ $mode != checked && $mode != coverage ]] || translation=checked
    in_turn "$translation" translate_once "$translation"
    copy_files "$ROOT" "$STEP/checkout"
    cd "$STEP/checkout" || exit
    mkdir build
    cp -r "$RUN/$translation.sources/build/$translation" "build/$mode"
    # coverage_report.py needs gcov to count the lines of the C files.
    [[ $mode != coverage ]] || find build -name '*.c' -exec sed -i '/^#line /d' {} +
}

# Builds a copy of the checkout in place, in a new environment. Takes a version of Python, and then
# what else to install, such as `--extra test`. CC and TFIDF_CY_BUILD apply to this package alone.
enter_build() {
    CC=gcc enter_new_venv "$1" "${BUILD_REQUIREMENTS[@]}" -r "$ROOT/pyproject.toml" "${@:2}"
    enter_copy # last, since Cython starts over if its own files are the newer
    uv pip install --no-build-isolation --no-deps --editable .
}

# Makes the current copy a repository of its own, for tools that ask git for the files.
commit_copy() {
    git init --quiet --initial-branch main
    git add --all
    git -c user.name=ci -c user.email=ci@example.org commit --quiet --message "The working tree"
}
