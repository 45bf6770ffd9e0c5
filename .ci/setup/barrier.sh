# The barrier that a replay falls back to where util-linux can't make a namespace.
apt_install bubblewrap
