import path from 'node:path';
import type { Project } from '../project/project';

/** `user:password` for a host, from the user's .netrc. */
export function netrcLogin(project: Project, hostname: string): string | undefined {
  const { env, home } = project;
  const netrc =
    project.read(env.NETRC ?? path.join(home, '.netrc')) ?? project.read(path.join(home, '_netrc')) ?? '';
  const entry = netrc.split(/\bmachine\s+|^default\b/m).find((part) => part.split(/\s/, 1)[0] === hostname);
  const field = (key: string): string => new RegExp(`\\b${key}\\s+(\\S+)`).exec(entry ?? '')?.[1] ?? '';
  return entry && `${field('login')}:${field('password')}`;
}
