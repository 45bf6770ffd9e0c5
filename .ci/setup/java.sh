# A JDK, Maven and Gradle. Debian's Gradle is too old for JUnit 5, so that comes from conda-forge.
command -v javac >/dev/null || apt_install default-jdk-headless
command -v mvn >/dev/null || apt_install maven

if ! command -v gradle >/dev/null; then
  gradle_home="${XDG_CACHE_HOME:-$HOME/.cache}/probative-ci/gradle"
  [ -x "$gradle_home/bin/gradle" ] || micromamba create -y -q -p "$gradle_home" -c conda-forge --no-deps gradle=9.3.1
  export PATH="$PATH:$gradle_home/bin"
fi
