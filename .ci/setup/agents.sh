# The real coding agents, in the versions that test/agents/versions.json pins. The tests give them only loopback.
apt_install iproute2 util-linux
agents_home="${XDG_CACHE_HOME:-$HOME/.cache}/probative-ci/agents"
if ! cmp -s test/agents/versions.json "$agents_home/ready"; then
  mkdir -p "$agents_home"
  echo "{ \"dependencies\": $(cat test/agents/versions.json) }" >"$agents_home/package.json"
  npm install --prefix "$agents_home" --no-audit --no-fund --no-package-lock --loglevel=error
  cp test/agents/versions.json "$agents_home/ready"
fi
