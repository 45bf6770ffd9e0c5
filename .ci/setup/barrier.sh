# The tests use bubblewrap to stand in for a system that refuses user namespaces, such as Ubuntu 24.04.
apt_install bubblewrap
