# The toolchains of the Go, Cargo, CTest, make, just and LFS cases.
apt_install build-essential cmake ninja-build libgtest-dev git-lfs

native_missing=()
command -v go >/dev/null || native_missing+=(go-nocgo)
command -v cargo >/dev/null || native_missing+=(rust)
command -v cargo-nextest >/dev/null || native_missing+=(cargo-nextest=0.9.132)
command -v just >/dev/null || native_missing+=(just=1.48.1)
if [ ${#native_missing[@]} -gt 0 ]; then
  native_home="${XDG_CACHE_HOME:-$HOME/.cache}/probative-ci/native-$(IFS=-; echo "${native_missing[*]%%=*}")"
  [ -d "$native_home/bin" ] || micromamba create -q -y -p "$native_home" -c conda-forge "${native_missing[@]}"
  export PATH="$PATH:$native_home/bin"
fi
