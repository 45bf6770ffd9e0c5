import path from 'node:path';
import picomatch from 'picomatch';
import { cached, installationOf, type Project } from '../../../deps/project/project';
import { defaultRegistry } from '../../../deps/registry/defaults';
import { prefixesOf } from './paths';
import { goSettingsFile } from '../../../platform/tool-settings';
import { readProperties } from '../../../formats/ini';

/** A variable of the environment, or else of `go env -w`. Empty when neither sets it. */
export function setting(project: Project, name: string): string {
  const file = goSettingsFile(project.env, project.home);
  const written = path.isAbsolute(file) ? project.parsed(file, readProperties) : undefined;
  return project.env[name] || (written?.get(name) ?? '');
}

/** A file of the installed Go. Running `go env` would tell the same, but it starts a telemetry process. */
export function toolchainFile(project: Project, name: string): string {
  const root = setting(project, 'GOROOT') || installationOf(project, 'go');
  return (root && project.read(path.join(root, name))) ?? '';
}

export const proxyList = cached(
  async (project): Promise<string> =>
    setting(project, 'GOPROXY') ||
    readProperties(toolchainFile(project, 'go.env')).get('GOPROXY') ||
    defaultRegistry('golang', true),
);

export function goPaths(project: Project): string[] {
  const folders = setting(project, 'GOPATH').split(path.delimiter).filter(Boolean);
  return folders.length > 0 ? folders : [path.join(project.home, 'go')];
}

export function moduleCache(project: Project): string {
  return setting(project, 'GOMODCACHE') || path.join(goPaths(project)[0] ?? '', 'pkg', 'mod');
}

/** Whether one of the comma-separated globs matches the start of a path, as for GOPRIVATE. */
export function matchesPrefix(globs: string, importPath: string): boolean {
  const patterns = globs
    .split(',')
    .map((glob) => glob.trim().replace(/\/$/, ''))
    .filter(Boolean);
  if (patterns.length === 0) return false;
  const matches = picomatch(patterns, { dot: true, nonegate: true, noextglob: true, nobrace: true });
  return prefixesOf(importPath).some((prefix) => matches(prefix));
}
