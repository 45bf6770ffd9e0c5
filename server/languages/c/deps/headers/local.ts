import path from 'node:path';
import { folderOf, type Project } from '../../../../deps/project/project';

const BUILD_FILE =
  /(^|\/)((gnu)?makefile[\w.]*|CMakeLists\.txt|configure(\.ac|\.in)?|meson\.build|BUILD(\.bazel|\.gn)?|MODULE\.bazel|SCons\w+|conanfile\.\w+|vcpkg\.json|platformio\.ini|xmake\.lua|premake\d\.lua|binding\.gyp|build\.(rs|zig|sh)|setup\.py|\.gitmodules|\.gitignore)$|\.(cmake|mk|m4|pr[oi]|wrap|vcxproj)$/i;
/** Where the project brings its own copy of a library, whose version may not be the installed one. */
const FETCHING = /(?:FetchContent_Declare|ExternalProject_Add|CPM\w*Package|hunter_add_package)\s*\([^)]*/gi;
const PACKAGE_LIST = /(conanfile\.\w+|vcpkg\.json|\.gitmodules|\.wrap|MODULE\.bazel|platformio\.ini)$/;
/** What a generator adds to its input's name: `parser.tab.h`, `api.grpc.pb.h`, `ui_main.h`. */
const GENERATED =
  /^(?:ui_|moc_)?(.+?)(?:\.tab|\.yy|(?:\.grpc)?\.pb(?:-c)?|_generated|\.capnp|\.skel|-(?:client-|server-)?protocol)?\.\w+$/;
const GENERATOR_INPUTS = [
  'proto',
  'y',
  'yy',
  'ypp',
  'l',
  'll',
  'fbs',
  'capnp',
  'ui',
  'idl',
  'x',
  'rl',
  'gperf',
  'bpf.c',
  'xml',
  'pio',
  'pyx',
];
const TEMPLATE_ENDINGS = [
  '',
  '.in',
  '.cmake',
  '.cmake.in',
  '.cmakein',
  '.meson',
  '.template',
  '.tmpl',
  '.generic',
  '.dist',
];

/** What the project's files say about headers. */
interface HeaderLayout {
  /** Base names in lower case, since Windows and macOS ignore it. */
  fileNames: Set<string>;
  folderNames: Set<string>;
  /** The text of the build files, in lower case. */
  buildText: string;
  /** The parts of it that fetch libraries. */
  fetchText: string;
}

export function layoutOf(project: Project): HeaderLayout {
  const builds = project.files
    .filter((file) => BUILD_FILE.test(file))
    .map((file) => ({ file, text: project.read(file) ?? '' }));
  const folders = new Set(project.files.map(folderOf));
  return {
    fileNames: new Set(project.files.map((file) => path.posix.basename(file).toLowerCase())),
    folderNames: new Set([...folders].flatMap((folder) => folder.toLowerCase().split('/'))),
    buildText: builds
      .map(({ text }) => text)
      .join('\n')
      .toLowerCase(),
    fetchText: builds
      .flatMap(({ file, text }) => (PACKAGE_LIST.test(file) ? text : (text.match(FETCHING) ?? [])))
      .join('\n')
      .toLowerCase(),
  };
}

/** Whether the project has the header or makes it. Its search path is not known, so any folder will do. */
export function isOwnHeader(project: Project, file: string, name: string): boolean {
  const { fileNames, folderNames } = project.memo(layoutOf);
  const { dir, base } = path.posix.parse(name.toLowerCase());
  const stem = GENERATED.exec(base)?.[1];
  const sources = [
    ...TEMPLATE_ENDINGS.map((ending) => base + ending),
    base.replace(/\.(\w+)$/, '.in.$1'),
    ...(stem ? GENERATOR_INPUTS.map((ending) => `${stem}.${ending}`) : []),
  ];
  // The project's own `hash.h` doesn't vouch for `<openssl/hash.h>`.
  const isElsewhere =
    dir !== '' &&
    !folderNames.has(path.posix.basename(dir)) &&
    project.memo(installedFolders, dir).length > 0;
  return (
    (!isElsewhere && sources.some((source) => fileNames.has(source))) ||
    [folderOf(file), '', 'include', 'build'].some((folder) => project.isFile(path.posix.join(folder, name)))
  );
}

function wordsOfBuild(project: Project): Set<string> {
  return new Set(project.memo(layoutOf).buildText.match(/[\w+-]+(\.[\w+]+)*/g));
}

/** Whether a build file names the header, as one does to generate it or to probe for it. */
export function isNamedByBuild(project: Project, name: string): boolean {
  const base = path.posix.basename(name).toLowerCase();
  return (
    project.memo(wordsOfBuild).has(base) &&
    (base.includes('.') || project.memo(layoutOf).buildText.includes(`find_package(${base}`))
  );
}

/** The folders that compilers search on this machine. */
function systemFolders(project: Project): string[] {
  const { CPATH, C_INCLUDE_PATH, CPLUS_INCLUDE_PATH, INCLUDE, CONDA_PREFIX, SDKROOT } = project.env;
  const given = [CPATH, C_INCLUDE_PATH, CPLUS_INCLUDE_PATH, INCLUDE].flatMap(
    (list) => list?.split(path.delimiter) ?? [],
  );
  const prefixes = [
    CONDA_PREFIX,
    SDKROOT && path.join(SDKROOT, 'usr'),
    '/usr',
    '/usr/local',
    '/opt/homebrew',
    '/opt/local',
  ];
  const usual = prefixes.flatMap((prefix) => (prefix ? [path.join(prefix, 'include')] : []));
  // Debian's folder for the architecture, and the versioned ones that pkg-config adds, such as glib-2.0.
  const inner = usual.flatMap((folder) =>
    project
      .list(folder)
      .filter((name) => /-linux-|\d$/.test(name))
      .map((name) => path.join(folder, name)),
  );
  return [...given.filter(Boolean), ...usual, ...inner].filter((folder) => project.isFolder(folder));
}

/** The installed copies of a folder of headers, such as `openssl`. */
export function installedFolders(project: Project, name: string): string[] {
  return project
    .memo(systemFolders)
    .map((folder) => path.join(folder, name))
    .filter((folder) => project.isFolder(folder));
}

export function isInstalledHeader(project: Project, name: string): boolean {
  return project.memo(systemFolders).some((folder) => project.isFile(path.join(folder, name)));
}
