export const MAKEFILE = /(^|\/)(gnu)?makefile(\.(am|in|inc|common|config))?$|\.mk$/i;
export const CMAKE = /(^|\/)CMakeLists\.txt$|\.cmake$/;
