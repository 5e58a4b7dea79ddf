# shellcheck shell=bash
# The steps of .ci/run for other Pythons, compilers, processors and systems.

# In place of the flags that a Python was built with, which may suit only its own compiler.
PLAIN_C="-DNDEBUG -fwrapv"

# What GCC and Clang accept, with a warning at most, and MSVC or a newer compiler refuses.
STRICT_C="-Werror=implicit-function-declaration -Werror=pointer-arith -Werror=vla"

# How the files of another platform's Python are named.
PYTHON_NAME=python$OLDEST_PYTHON PYTHON_TAG=${OLDEST_PYTHON/./}

# What the tests of the emulated and the free-threaded steps import.
TEST_PACKAGES=(scipy pytest hypothesis scikit-learn pandas pyarrow PyStemmer tqdm msgspec)

write_fingerprints_once() {
    [[ ! -e $RUN/fingerprints ]] || return 0
    STEP=$RUN/reference CC="ccache gcc" TFIDF_CY_BUILD=release enter_build "$NEWEST_PYTHON"
    python tests/platforms/fingerprints.py >"$RUN/fingerprints.new"
    mv "$RUN/fingerprints.new" "$RUN/fingerprints"
}

# Compares the results of the current `python` with those of GCC's build for this machine.
compare_bits() {
    python tests/platforms/fingerprints.py | tr -d '\r' >"$STEP/fingerprints" ||
        fail "$(head -n 80 "$STEP/fingerprints")"
    (unset -f python && in_turn fingerprints write_fingerprints_once)
    diff "$RUN/fingerprints" "$STEP/fingerprints"
    echo "$(wc -l <"$STEP/fingerprints") results equal x86-64 Linux's, bit for bit."
}

# Every Mac gets Clang's code, so it is run somewhere.
step_clang() {
    apt_install clang
    CFLAGS=$PLAIN_C CC=clang LDSHARED="clang -shared" enter_build "$OLDEST_PYTHON" --extra test
    python -m pytest --quiet -m "$EXAMPLES_ONLY" tests/{analysis,inputs,linear,matrix,model,search}
    compare_bits
}

step_free-threading() {
    CFLAGS=$PLAIN_C LDSHARED="gcc -shared" TFIDF_CY_BUILD=quick \
        enter_build "${OLDEST_PYTHON}t" "${TEST_PACKAGES[@]}"
    # PyStemmer would turn the GIL back on. One of the tests checks that our own modules do not.
    python -X gil=0 -m pytest --quiet tests/platforms tests/process/test_{faults,serving}.py \
        tests/model/test_stored_models.py -k "not out_of_memory and not leak"
}

# Puts the oldest Python for another platform in $STEP/python. Takes conda's name for the platform,
# uv's name for it, the folder for its packages, and then the packages.
install_foreign_python() {
    local numpy_version
    conda_install "$STEP/python" --platform "$1" "python=$OLDEST_PYTHON"
    FOREIGN_SITE=$STEP/python/$3
    FOREIGN_INSTALL=(uv pip install --python "$WORK/tools" --python-platform "$2"
        --only-binary :all: --target "$FOREIGN_SITE")
    # Cython's translation fits the headers of the version of numpy that it saw.
    numpy_version=$("$WORK/tools/bin/python" -c 'import numpy; print(numpy.__version__)')
    "${FOREIGN_INSTALL[@]}" "numpy==$numpy_version" "${@:4}"
}

# Builds a wheel with setup.py and its flags, installs it for the foreign Python, and goes to a
# copy of the checkout without the package. Takes the wheel's platform, the suffix of extensions,
# Python's headers, the compiler and the linker's options.
cross_build() {
    enter_copy
    _PYTHON_HOST_PLATFORM=$1 SETUPTOOLS_EXT_SUFFIX=$2 CC=$4 LDSHARED="$4 $5" \
        CFLAGS="-I$3 -I$FOREIGN_SITE/numpy/_core/include $PLAIN_C $STRICT_C" \
        quietly "$WORK/tools/bin/python" -m build --wheel --no-isolation
    "${FOREIGN_INSTALL[@]}" --no-deps dist/*.whl
    rm -r tfidf_cy ./*.egg-info
}

# The test files that run a vector kernel with each instruction set.
vector_tests() {
    grep -rl --include 'test_*.py' instruction_set tests
}

step_aarch64() {
    apt_install gcc-aarch64-linux-gnu libc6-dev-arm64-cross qemu-user
    install_foreign_python linux-aarch64 aarch64-manylinux_2_28 "lib/$PYTHON_NAME/site-packages" \
        "${TEST_PACKAGES[@]}"
    cross_build linux-aarch64 ".cpython-$PYTHON_TAG-aarch64-linux-gnu.so" \
        "$STEP/python/include/$PYTHON_NAME" "ccache aarch64-linux-gnu-gcc" -shared
    # Bytecode is the same on every processor, and compiling it under emulation is very slow.
    "$WORK/tools/bin/python" -m compileall -qq -x '/tests?/' "$STEP/python/lib/$PYTHON_NAME" || true
    # With -0, Python takes this script for itself, so that its children are emulated too.
    cat >"$STEP/python/bin/emulated" <<-END
		#!/bin/sh
		exec qemu-aarch64 -cpu neoverse-n1 -L /usr/aarch64-linux-gnu -0 "\$0" \\
		    "$STEP/python/bin/$PYTHON_NAME" "\$@"
	END
    chmod +x "$STEP/python/bin/emulated"
    python() { "$STEP/python/bin/emulated" "$@"; }
    compare_bits
    # shellcheck disable=SC2046
    python -m pytest --quiet --assert plain $(vector_tests) tests/model/test_stored_models.py \
        -k "neon or test_it_gives_the_rows or test_same_bits"
}

step_windows() {
    apt_install gcc-mingw-w64-x86-64-win32 wine wine64
    install_foreign_python win-64 x86_64-pc-windows-msvc Lib/site-packages "${TEST_PACKAGES[@]}"
    # MinGW does not align the stack for AVX, so its assembler must not assume that it does.
    TFIDF_CY_BUILD=quick cross_build win-amd64 ".cp$PYTHON_TAG-win_amd64.pyd" "$STEP/python/include" \
        "ccache x86_64-w64-mingw32-gcc -DMS_WIN64= -Wa,-muse-unaligned-vector-move" \
        "-shared -static-libgcc $STEP/python/python$PYTHON_TAG.dll"
    # Wine's folder links to the root of the file system, so it is kept away from the checkout.
    WINEPREFIX=$(mktemp -d)
    trap 'wineserver --kill || true; rm -rf "$WINEPREFIX"' EXIT
    # Wine 8's own C runtime lacks functions that numpy calls, so Python's copy is used.
    export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=;ucrtbase=n,b"
    rm "$STEP/python/DLLs/_wmi.pyd" # which crashes Wine 8, and which Python can do without
    # Wine 8 lacks the library that gives hypothesis its random bytes, so an older one stands in.
    printf 'EXPORTS\nProcessPrng=advapi32.SystemFunction036\n' >"$STEP/random.def"
    x86_64-w64-mingw32-gcc -shared "$STEP/random.def" -o "$STEP/python/bcryptprimitives.dll"
    wine winecfg -v win10 </dev/null >"$STEP/wine.log" 2>&1
    # Under Wine, Python can write to a pipe but not to a file that the shell opened.
    python() { wine "$STEP/python/python.exe" "$@" </dev/null 2>&1 | cat; }
    compare_bits
    # Wine only pretends to make symbolic links.
    python -m pytest --quiet -k "not link" tests/platforms tests/process/test_faults.py \
        tests/model/test_stored_models.py tests/model/test_model_files.py \
        tests/fit/test_streaming.py tests/cli/test_commands.py tests/cli/test_process.py
}

# Linking against libpython, which a real build does not, shows that every symbol resolves.
step_macos() {
    export CONDA_OVERRIDE_OSX=14 # the version of macOS, which micromamba cannot detect here
    install_foreign_python osx-arm64 aarch64-apple-darwin "lib/$PYTHON_NAME/site-packages"
    uv pip install --python "$WORK/tools" --target "$STEP/zig" ziglang
    export ZIG_GLOBAL_CACHE_DIR=$WORK/cache/zig
    TFIDF_CY_BUILD=quick cross_build macosx-11.0-arm64 ".cpython-$PYTHON_TAG-darwin.so" \
        "$STEP/python/include/$PYTHON_NAME" "$STEP/zig/ziglang/zig cc -target aarch64-macos.11.0" \
        "-shared $STEP/python/lib/lib$PYTHON_NAME.dylib"
    echo "$(find "$FOREIGN_SITE/tfidf_cy" -name '*-darwin.so' | wc -l) extensions are linked."
}
