# The Windows build of Node.js, and Wine to run it.
apt_install wine wine64
windows_home="${XDG_CACHE_HOME:-$HOME/.cache}/probative-ci/windows"
[ -f "$windows_home/node/node.exe" ] ||
  micromamba create -q -y --platform win-64 -p "$windows_home/node" -c conda-forge nodejs=22.22.2
export WINDOWS_NODE="$windows_home/node/node.exe" WINEPREFIX="$windows_home/prefix"
export WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
if [ ! -f "$WINEPREFIX/ready" ]; then
  wine wineboot -i && wine winecfg -v win10 && touch "$WINEPREFIX/ready"
fi
