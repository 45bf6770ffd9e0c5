# The shells whose lines are translated for a replay.
apt_install zsh fish
if ! command -v pwsh >/dev/null; then
  powershell_home="${XDG_CACHE_HOME:-$HOME/.cache}/probative-ci/powershell"
  [ -x "$powershell_home/bin/pwsh" ] || micromamba create -q -y -p "$powershell_home" -c conda-forge powershell=7.6.6
  export PATH="$PATH:$powershell_home/bin"
fi
