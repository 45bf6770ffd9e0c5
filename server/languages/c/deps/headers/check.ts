import path from 'node:path';
import type { SourceText } from '../../../../deps/ecosystem';
import { isPlaceholder } from '../../../../deps/judge/placeholders';
import type { Project } from '../../../../deps/project/project';
import { doubted, lacking, resolved, type Problem, type Reference } from '../../../../deps/reference';
import { isKnownHeader, knownBeside } from './known';
import { installedFolders, isInstalledHeader, isNamedByBuild, isOwnHeader, layoutOf } from './local';
import { scanIncludes, type Include } from './scan';

const LANGUAGE_HEADER =
  /^((experimental|tr1|std)\/)?[a-z][a-z\d_]*$|^std(?!.*(afx|pch))\w+\.h$|^bits\/std[\w+]+\.h$/;
const SYSTEM_HEADER = /^(sys|arpa|netinet|linux)\//;
/** Folders that many packages share, or whose content differs widely between systems and releases. */
const OPEN_FOLDER =
  /^(asm(-generic)?|bits|gnu|net\w*|rpc\w*|scsi|sound|video|misc|drm|rdma|xen|security|X11|xcb|E?GL\w*|CL|vulkan|boost|google|absl|llvm(-c)?|clang(-c)?|mlir|aws|gst|node|python[\d.]*|perf|file|c\+\+|unicode|opencv2?|Qt\w*|cpython|internal|config)$/;
/** A file or folder for a system that the table doesn't cover. */
const OTHER_SYSTEM =
  /(^|[/_.-])(aix|sunos|solaris|illumos|os390|zos|os400|ibmi|hpux|irix|qnx|haiku|beos|hurd|vms|vxworks|\w*bsd|dragonfly|darwin|macos|osx|ios|android|cygwin|win(32|dows)?|dos|os2|amiga|zephyr|nuttx|rtems|esp32|fuchsia|kernel|kmod|ports?|arch|platforms?)([/_.-]|$)/i;
const OTHER_SYSTEM_BUILD =
  /zephyr|idf_component_register|nuttx|vxworks|\bobj-m\b|bsd\.kmod|devkitpro|pico_sdk/;
/** Apple's frameworks and Qt's classes. */
const FRAMEWORK = /^([A-Z]\w+)\/\1\.h$|^(Qt\w+\/)?Q[A-Zt]\w+$/;

interface IncludeContext extends SourceText {
  project: Project;
  /** The file includes the C library, so it is no kernel code. */
  isHosted: boolean;
}

function missing(include: Include, message: string, known = knownBeside(include.name)): Problem {
  return lacking('missing-header', { ...include, text: include.name }, message, known);
}

function isForOtherSystem({ project, file }: IncludeContext): boolean {
  return OTHER_SYSTEM.test(file) || OTHER_SYSTEM_BUILD.test(layoutOf(project).buildText);
}

function asLibraryHeader({ project }: IncludeContext, include: Include): Problem | undefined {
  const [library = '', ...rest] = include.name.split('/');
  const [home] = rest.length > 0 && !OPEN_FOLDER.test(library) ? installedFolders(project, library) : [];
  if (!home) return undefined;
  const folder = path.posix.dirname(include.name);
  const beside = project.list(path.join(home, ...rest.slice(0, -1))).map((name) => `${folder}/${name}`);
  const found = missing(
    include,
    `The installed ${library} (${home}) has no header "${include.name}".`,
    beside,
  );
  const { folderNames, fetchText } = layoutOf(project);
  const stem = library.toLowerCase().replace(/^g(test|mock)$/, 'test');
  const isOwnCopy = folderNames.has(library.toLowerCase()) || fetchText.includes(stem);
  if (isOwnCopy) return doubted(found, 'The project may bring another version.');
  // The installed release is one of many. Only the table, or a slip in a real name, shows that none has the header.
  const isInNoRelease = knownBeside(`${library}/_`).length > 0 || found.suggestions !== undefined;
  return isInNoRelease ? found : doubted(found, 'Another release may have it.');
}

/** Whether a build file names the library that the header seems to belong to. */
function isOfNamedLibrary(project: Project, name: string): boolean {
  const stem = /^(?:lib)?([a-z]{3,})/.exec(name.toLowerCase())?.[1];
  return stem !== undefined && layoutOf(project).buildText.includes(stem);
}

function unknownHeader(site: IncludeContext, include: Include): Problem | undefined {
  const { project, isSnippet, isHosted } = site;
  const { name, isAngled, isConditional } = include;
  if (isAngled && LANGUAGE_HEADER.test(name)) {
    const found = missing(
      include,
      `No C or C++ standard has the header <${name}>, and the project has none of that name.`,
    );
    return isConditional ? doubted(found, 'It is only included under a condition.') : found;
  }
  if (isConditional) return undefined;
  if (SYSTEM_HEADER.test(name)) {
    const isKernelCode = name.startsWith('linux/') && !isHosted;
    if (!isAngled || isKernelCode || isForOtherSystem(site)) return undefined;
    return missing(include, `Neither POSIX nor Linux, macOS, the BSDs or Windows has the header <${name}>.`);
  }
  const found = asLibraryHeader(site, include);
  if (found || isSnippet || FRAMEWORK.test(name) || isForOtherSystem(site) || isOfNamedLibrary(project, name))
    return found;
  return doubted(
    missing(include, `"${name}" is not in the project, and not installed.`, []),
    'It may be generated, or belong to a library.',
  );
}

function checkInclude(site: IncludeContext, include: Include): Reference | undefined {
  const { project, file, isSnippet } = site;
  const name = include.name.replaceAll('\\', '/');
  if (!/^[\w./+-]+$/.test(name)) return undefined;
  if (isOwnHeader(project, file, name)) return resolved(include, name, "One of the project's own headers.");
  if (isKnownHeader(name))
    return resolved(include, name, 'A header of a standard, a platform or a well-known library.');
  if (isInstalledHeader(project, name)) return resolved(include, name, 'Installed on this machine.');
  if (isNamedByBuild(project, name))
    return resolved(include, name, 'The build generates it or looks for it.');
  const isStandIn =
    isPlaceholder(path.posix.parse(name).name, isSnippet) || /^(header|file)_?(name|file)?$/.test(name);
  return isStandIn || name.startsWith('.') ? undefined : unknownHeader(site, { ...include, name });
}

export function checkIncludes(source: SourceText, project: Project): Reference[] {
  const includes = scanIncludes(source.text);
  const isHosted = includes.some(({ name }) => /^(c?std(io|lib)(\.h)?|unistd\.h|iostream)$/.test(name));
  return includes.flatMap((include) => checkInclude({ ...source, project, isHosted }, include) ?? []);
}
