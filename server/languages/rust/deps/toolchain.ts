import path from 'node:path';
import { stringAt } from '../../../formats/tree';
import { cached, type Project } from '../../../deps/project/project';
import { beyondTable, type Problem } from '../../../deps/reference';
import { lazyTable } from '../../../deps/table';
import { manifestsOver } from './manifest/manifest';

interface ToolchainTable {
  /** The release and the date of the nightly that the table was made from. */
  newest: string;
  date: string;
  flags: string;
  /** The members of each module and the variants of each enum. A module that is not here may have any. */
  modules: Record<string, string | undefined>;
}

export const toolchainTable = lazyTable('rust-toolchain.json', (table: ToolchainTable) => table);

/** The release that rustup has installed for a channel such as `stable`. */
const installedRelease = cached((project, channel: string): string | undefined => {
  const toolchains = path.join(project.env.RUSTUP_HOME ?? path.join(project.home, '.rustup'), 'toolchains');
  const name = project.list(toolchains).find((one) => new RegExp(`^${channel}-\\D`).test(one));
  const manifest =
    name && project.read(path.join(toolchains, name, 'lib/rustlib/multirust-channel-manifest.toml'));
  return /\[pkg\.rustc\]\s+version = "([\d.]+)/.exec(manifest ?? '')?.[1];
});

const newerToolchain = cached((project, folder: string): string | undefined => {
  const { newest, date } = toolchainTable();
  const [file] = project.inAndAbove(folder, 'rust-toolchain.toml', 'rust-toolchain');
  const pinned = /(?:^|channel\s*=\s*["'])((?:nightly|beta|stable|\d)[\w.-]*)/.exec(
    (file && project.read(file)) ?? '',
  )?.[1];
  if ((/\d{4}-\d\d-\d\d/.exec(pinned ?? '')?.[0] ?? '') > date) return pinned;
  const channels = ['stable', 'beta', 'nightly'].filter((channel) => channel === (pinned ?? channel));
  const minorOf = (release = ''): number => Number(/^1\.(\d+)/.exec(release)?.[1] ?? 0);
  return [
    pinned,
    ...manifestsOver(project, folder).flatMap(({ manifest: { root } }) => [
      stringAt(root, 'package', 'rust-version'),
      stringAt(root, 'workspace', 'package', 'rust-version'),
    ]),
    ...channels.map((channel) => installedRelease(project, channel)),
  ].find((release) => minorOf(release) > minorOf(newest));
});

export function unlessNewer(project: Project, folder: string, found: Problem): Problem {
  const toolchain = newerToolchain(project, folder);
  return toolchain ? beyondTable(found, `Rust ${toolchainTable().newest}`, toolchain) : found;
}
