# pytest for the machine's Python, and the environment managers that the cases drive, apart from it.
python3 -c 'import pytest, setuptools' 2>/dev/null || python3 -m pip install --quiet pytest==9.2.0 setuptools

python_tools="${XDG_CACHE_HOME:-$HOME/.cache}/probative-ci/python"
if [ ! -x "$python_tools/exposed/ty" ]; then
  python3 -m venv "$python_tools"
  "$python_tools/bin/pip" install --quiet uv==0.14.0
  "$python_tools/bin/uv" pip install --quiet --python "$python_tools/bin/python" poetry==2.5.4 tox==4.71.1 ty==1.5.0
  mkdir -p "$python_tools/exposed"
  ln -sf "$python_tools"/bin/{uv,poetry,tox,ty} "$python_tools/exposed"
fi
export PATH="$PATH:$python_tools/exposed"
