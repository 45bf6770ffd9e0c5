# The editor tests drive code-server, which is VS Code's workbench and extension host, in Chromium.
command -v chromium >/dev/null || apt_install chromium
if ! command -v "${CODE_SERVER:-code-server}" >/dev/null; then
  code_server_home="${XDG_CACHE_HOME:-$HOME/.cache}/probative-ci/code-server"
  [ -x "$code_server_home/bin/code-server" ] || micromamba create -q -y -p "$code_server_home" -c conda-forge code-server=4.114.0
  # Named, and not put on PATH, where its own Node.js would hide the one under test.
  export CODE_SERVER="$code_server_home/bin/code-server"
fi
