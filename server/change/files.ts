// The kinds of file that usually need no test, by their paths.
import { DOCUMENT, isProse } from './sides';

const BUILD_SETTINGS =
  /(^|\/)((GNU)?[mM]akefile|[jJ]ustfile|Taskfile\.\w+|CMakeLists\.txt|meson\.build|pom\.xml|[\w.]*\.gradle(\.kts)?|gradle\.properties|(gradlew|mvnw)(\.\w+)?|[\w.-]+\.(mk|cmake)|(tox|mypy|pytest)\.ini|setup\.(py|cfg)|MANIFEST\.in|[jt]sconfig[\w.-]*\.json|rust-toolchain(\.toml)?)$/;
const PACKAGE_LIST =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-(lock|workspace)\.yaml|bun\.lockb|[^/]+\.lock(file)?|go\.(mod|sum|work)|(requirements|constraints)[\w./-]*\.(txt|in))$/;
const TOOLS = [
  /(^|\/)((Docker|Container|Jenkins|Vagrant|Proc|Earth|Brew)file[\w.-]*|[\w.-]+\.(dockerfile|nix|tf)|(docker-)?compose[\w.-]*\.ya?ml)$/,
  /(^|\/)((nox|gulp|Grunt)file\.\w+|(renovate|biome|knip|turbo|nx|lerna|typedoc)\.json\w?|(rustfmt|clippy|ruff)\.toml|CITATION\.cff)$/,
  /^((packages|apps)\/[^/]+\/)?[\w.-]+\.(config|conf)\.([cm]?[jt]s|json)$/,
  /^(scripts?|tools|hack|ci|docker|deploy|helm|k8s|gradle|fuzz|completions)\/|(^|\/)\.[^/]/,
];
const SAMPLE = /(^|\/)(examples?|_examples|samples?|bench(es|marks?)?)\/|\.(bench|stories)\.\w+$/;
const BUILD_OUTPUT = /(^|\/)dist\/|\.min\.js$/;
const ROOT_SETTINGS = /^([^/]+\.(ya?ml|toml|txt)|[A-Z_-]+)$/;
export const ASSET =
  /\.(css|s[ac]ss|less|styl|svg|png|jpe?g|gif|webp|avif|ico|bmp|woff2?|[ot]tf|eot|mp[34]|wav|ogg|webm|pdf|pot?|mo|\d)$/i;

/** A replay uses the installed packages on both sides, so no test can be evidence for a change to these. */
export const isPackageList = (file: string): boolean => PACKAGE_LIST.test(file);

/** The tools that build the project and start its tests read these. That a run has read one says nothing about the tests. */
export const isBuildSettings = (file: string): boolean => BUILD_SETTINGS.test(file);

const isTool = (file: string): boolean => TOOLS.some((pattern) => pattern.test(file));

/** Whether the file may decide how the tests are built or run. */
export const isTooling = (file: string): boolean => isBuildSettings(file) || isTool(file);

/** Why the file is probably not part of the product. `isOwned` is true for a language's source files and manifests. */
export function inertByName(file: string, isOwned: boolean): string | undefined {
  if (isProse(file) || DOCUMENT.test(file) || /^docs?\//.test(file)) return 'documentation or housekeeping';
  if (isBuildSettings(file) || isPackageList(file)) return undefined;
  if (isTool(file) || (ROOT_SETTINGS.test(file) && !isOwned)) return 'a tool or its settings';
  // A Java package may well be called `com.example`.
  if (SAMPLE.test(file.replace(/\/main\/java\/.*/, ''))) return 'a sample or a benchmark';
  if (BUILD_OUTPUT.test(file)) return 'build output';
  return ASSET.test(file) ? 'a style sheet or an asset' : undefined;
}
