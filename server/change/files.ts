const SAMPLE = /(^|\/)(examples?|_examples|samples?|bench(es|marks?)?)\/|\.bench\.\w+$/;
const NOT_OUR_OWN =
  /(^|\/)(vendor|vendored|third[_-]?party|node_modules|dist|templates?)\/|\.(min\.js|d\.[cm]?ts|pb\.go)$|_pb2(_grpc)?\.py$/;
const GENERATED = /@generated|\bDO NOT EDIT\b|\b(auto-?|automatically )generated\b/i;

const TOOLING = [
  /(^|\/)((Docker|Container|Jenkins|Vagrant|Proc|Earth|Brew)file[\w.-]*|[\w.-]+\.(dockerfile|nix|mk|cmake|tf)|(docker-)?compose[\w.-]*\.ya?ml)$/,
  /(^|\/)((GNU)?[mM]akefile|[jJ]ustfile|Taskfile\.\w+|CMakeLists\.txt|meson\.build|pom\.xml|[\w.]*\.gradle(\.kts)?|gradle\.properties|(gradlew|mvnw)(\.\w+)?)$/,
  /(^|\/)((nox|gulp|Grunt)file\.\w+|(tox|mypy|pytest)\.ini|setup\.(py|cfg)|MANIFEST\.in|[jt]sconfig[\w.-]*\.json|(renovate|biome|knip|turbo|nx|lerna|typedoc)\.json\w?)$/,
  /(^|\/)((rustfmt|clippy|deny|ruff|cliff|release|mise|netlify|Cross|_?typos)\.toml|rust-toolchain(\.toml)?|(codecov|mkdocs|appveyor|azure-pipelines|lefthook|pnpm-workspace)\.ya?ml|CITATION\.cff)$/,
  /^((packages|apps)\/[^/]+\/)?[\w.-]+\.(config|conf)\.([cm]?[jt]s|json)$/,
  /^(scripts?|tools|hack|ci|docker|deploy|helm|k8s|gradle|fuzz|completions)\/|(^|\/)\.[^/]/,
];

// A replay borrows the installed packages, so no test can be evidence for a change of their versions.
const PACKAGE_LIST =
  /(^|\/)(package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|bun\.lockb|[^/]+\.lock(file)?|go\.(mod|sum|work)|(requirements|constraints)[\w./-]*\.(txt|in))$/;

export const isPackageList = (file: string): boolean => PACKAGE_LIST.test(file);

/** Containers, CI, build scripts and the settings of tools, which the product's tests don't load. */
export const isTooling = (file: string): boolean => TOOLING.some((pattern) => pattern.test(file));

/** A package may well be called `com.example`. */
const withoutPackage = (file: string): string => file.replace(/\/main\/java\/.*/, '');

export const isSample = (file: string): boolean => SAMPLE.test(withoutPackage(file));

/** False for generated and vendored code, samples and benchmarks, which no test is expected to back. */
export function isHandWritten(file: string, text: string): boolean {
  return !isSample(file) && !mayBeBuilt(file) && !GENERATED.test(text.slice(0, 1000));
}

/** By its place or name. */
export function mayBeBuilt(file: string): boolean {
  return NOT_OUR_OWN.test(withoutPackage(file));
}
