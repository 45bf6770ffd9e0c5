import path from 'node:path';
import { cached, folderOf, type Project } from '../../../../deps/project/project';

const BUILD_FILE =
  /(^|\/)((gnu)?makefile[\w.]*|CMakeLists\.txt|configure(\.ac|\.in)?|meson\.build|BUILD(\.bazel|\.gn)?|MODULE\.bazel|SCons\w+|conanfile\.\w+|vcpkg\.json|platformio\.ini|xmake\.lua|premake\d\.lua|binding\.gyp|build\.(rs|zig|sh)|setup\.py|\.gitmodules|\.gitignore)$|\.(cmake|mk|m4|pr[oi]|wrap|vcxproj)$/i;
/** Where the project brings its own copy of a library, whose version may not be the installed one. */
const FETCHING = /(?:FetchContent_Declare|ExternalProject_Add|CPM\w*Package|hunter_add_package)\s*\([^)]*/gi;
const PACKAGE_LIST = /(conanfile\.\w+|vcpkg\.json|\.gitmodules|\.wrap|MODULE\.bazel|platformio\.ini)$/;
/** What a generator adds to its input's name: `parser.tab.h`, `api.grpc.pb.h`, `ui_main.h`. */
const GENERATED =
  /^(?:ui_|moc_)?(.+?)(?:\.tab|\.yy|(?:\.grpc)?\.pb(?:-c)?|_generated|\.capnp|\.skel|-(?:client-|server-)?protocol)?\.\w+$/;
/** The endings of a generator's input, and of a header's template. */
const GENERATOR_INPUT = /\.(proto|y|yy|ypp|l|ll|fbs|capnp|ui|idl|x|rl|gperf|bpf\.c|xml|pio|pyx)$/;
const TEMPLATE = /\.(cmake\.in|in|cmake|cmakein|meson|template|tmpl|generic|dist)$|\.in(?=\.\w+$)/;

/** What the project's files say about headers. */
interface HeaderLayout {
  /** Base names in lower case, since Windows and macOS ignore it. A template counts as the file made from it. */
  fileNames: Set<string>;
  /** The names of generators' inputs, without their endings. */
  inputs: Set<string>;
  folderNames: Set<string>;
  /** The text of the build files, in lower case. */
  buildText: string;
  buildWords: Set<string>;
  /** The parts of it that fetch libraries. */
  fetchText: string;
}

export const layoutOf = cached((project): HeaderLayout => {
  const builds = project.files.filter((file) => BUILD_FILE.test(file));
  const textOf = (file: string): string => project.read(file)?.toLowerCase() ?? '';
  const buildText = builds.map(textOf).join('\n');
  const fetching = builds.flatMap((file) =>
    PACKAGE_LIST.test(file) ? textOf(file) : (textOf(file).match(FETCHING) ?? []),
  );
  const folders = new Set(project.files.map(folderOf));
  const names = project.files.map((file) => path.posix.basename(file).toLowerCase());
  return {
    fileNames: new Set(names.flatMap((name) => [name, name.replace(TEMPLATE, '')])),
    inputs: new Set(
      names.filter((name) => GENERATOR_INPUT.test(name)).map((name) => name.replace(GENERATOR_INPUT, '')),
    ),
    folderNames: new Set([...folders].flatMap((folder) => folder.toLowerCase().split('/'))),
    buildText,
    buildWords: new Set(buildText.match(/[\w+-]+(\.[\w+]+)*/g)),
    fetchText: fetching.join('\n'),
  };
});

/** Whether the project has the header or makes it. Its search path is not known, so any folder will do. */
export function isOwnHeader(project: Project, file: string, name: string): boolean {
  const { fileNames, inputs, folderNames } = layoutOf(project);
  const { dir, base } = path.posix.parse(name.toLowerCase());
  const hasSource = fileNames.has(base) || inputs.has(GENERATED.exec(base)?.[1] ?? '/');
  // The project's own `hash.h` doesn't vouch for `<openssl/hash.h>`.
  const isElsewhere =
    dir !== '' && !folderNames.has(path.posix.basename(dir)) && installedFolders(project, dir).length > 0;
  return (
    (!isElsewhere && hasSource) ||
    [folderOf(file), '', 'include', 'build'].some((folder) => project.isFile(path.posix.join(folder, name)))
  );
}

/** Whether a build file names the header, as one does to generate it or to probe for it. */
export function isNamedByBuild(project: Project, name: string): boolean {
  const base = path.posix.basename(name).toLowerCase();
  const { buildWords, buildText } = layoutOf(project);
  return buildWords.has(base) && (base.includes('.') || buildText.includes(`find_package(${base}`));
}

/** The folders that compilers search on this machine. */
const systemFolders = cached((project): string[] => {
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
});

/** The installed copies of a folder of headers, such as `openssl`. */
export const installedFolders = cached((project, name: string): string[] =>
  systemFolders(project)
    .map((folder) => path.join(folder, name))
    .filter((folder) => project.isFolder(folder)),
);

export function isInstalledHeader(project: Project, name: string): boolean {
  return systemFolders(project).some((folder) => project.isFile(path.join(folder, name)));
}
