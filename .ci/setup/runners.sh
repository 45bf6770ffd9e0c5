# Bun, Deno, and the oldest and newest releases that the probes claim, each apart from the machine's own.
runners_home="${XDG_CACHE_HOME:-$HOME/.cache}/probative-ci/runners"
conda_tool() {
  [ -d "$runners_home/$1/bin" ] || micromamba create -q -y -p "$runners_home/$1" -c conda-forge "${@:2}"
}
conda_tool bun bun=1.3.11
conda_tool deno deno=2.8.0
conda_tool node-oldest nodejs=18.20.5
conda_tool node-newest nodejs=26.10.0
conda_tool pytest-oldest python=3.8.20 pytest=6.2.5
mkdir -p "$runners_home/exposed"
ln -sf "$runners_home/bun/bin/bun" "$runners_home/deno/bin/deno" "$runners_home/exposed"
export PATH="$PATH:$runners_home/exposed"
export NODE_OLDEST="$runners_home/node-oldest/bin" NODE_NEWEST="$runners_home/node-newest/bin"
export PYTEST_OLDEST="$runners_home/pytest-oldest/bin"

# The newest pnpm and Yarn, which only the tests that ask them for their registries put on the PATH.
export PACKAGE_MANAGERS="$runners_home/managers/node_modules/.bin"
[ -x "$PACKAGE_MANAGERS/pnpm" ] ||
  npm install --silent --prefix "$runners_home/managers" pnpm@12.31.0 @yarnpkg/cli-dist@4.19.0
