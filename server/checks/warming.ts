import { FOLDERS } from '../languages';
import { namesIn } from '../platform/files';
import { startWorker } from '../platform/process';
import { ProjectCache } from '../lab/sandbox/project-cache';
import type { WarmingJob } from './warming-job';

const hasPackages = (folder: string): boolean =>
  namesIn(folder).some((name) => name !== '.git' && FOLDERS.isInstalled(`${name}/`));

/** Copying the installed packages is most of a first replay's overhead, so it begins when the user's own run does. */
export async function warmSandbox(job: WarmingJob, env = process.env): Promise<void> {
  const { root } = job.repository;
  if (![root, job.cwd].some(hasPackages) || ProjectCache.of(root, env).usage.bytes > 0) return;
  await startWorker('sandbox', root, job, { env });
}
