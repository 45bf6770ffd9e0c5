import path from 'node:path';
import picomatch from 'picomatch';
import type { Project } from '../../../deps/project/project';
import { defaultRegistry } from '../../../deps/registry/defaults';
import { installationOf } from '../../../deps/installation';
import { prefixesOf } from './paths';
import { goSettingsFile } from '../../../platform/tool-settings';

function parseSettings(text: string): Map<string, string> {
  return new Map(
    [...text.matchAll(/^([A-Z]\w*)=(.*)/gm)].map(([, name = '', value = '']) => [name, value.trim()]),
  );
}

/** A variable of the environment, or else of `go env -w`. Empty when neither sets it. */
export function setting(project: Project, name: string): string {
  const file = goSettingsFile(project.env, project.home);
  const written = path.isAbsolute(file) ? project.parsed(file, parseSettings) : undefined;
  return project.env[name] || (written?.get(name) ?? '');
}

/** A file of the installed Go. Running `go env` would tell the same, but it starts a telemetry process. */
export function toolchainFile(project: Project, name: string): string {
  const root = setting(project, 'GOROOT') || project.memo(installationOf, 'go');
  return (root && project.read(path.join(root, name))) ?? '';
}

export async function proxyList(project: Project): Promise<string> {
  return (
    setting(project, 'GOPROXY') ||
    parseSettings(toolchainFile(project, 'go.env')).get('GOPROXY') ||
    defaultRegistry('golang', true)
  );
}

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
