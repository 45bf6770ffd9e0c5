import { existsSync } from 'node:fs';
import path from 'node:path';
import { readText } from '../../../platform/files';
import { foldersAbove, relativeInside, toPosix } from '../../../platform/paths';
import { nodeAt } from '../../../formats/tree';
import { readManifest } from '../formats/cargo';

/** Finds the files behind the names that Cargo and its test harness print. */
export class CrateFiles {
  private readonly texts = new Map<string, string | undefined>();

  constructor(private readonly root: string) {}

  private read(file: string): string | undefined {
    if (!this.texts.has(file)) this.texts.set(file, readText(path.join(this.root, file)));
    return this.texts.get(file);
  }

  fromRoot(absolute: string): string {
    return relativeInside(this.root, absolute) ?? '';
  }

  /** A path that starts at the workspace of the package with this manifest, from the project's root. */
  inWorkspace(file: string, manifest: string | undefined = ''): string {
    if (path.isAbsolute(file)) return relativeInside(this.root, file) ?? file;
    const places = foldersAbove(this.fromRoot(manifest)).map((folder) =>
      path.posix.join(folder, toPosix(file)),
    );
    const isWorkspace = (folder: string): boolean =>
      nodeAt(readManifest(this.read(path.posix.join(folder, 'Cargo.toml')) ?? '').root, 'workspace') !==
      undefined;
    const workspace = places[foldersAbove(this.fromRoot(manifest)).findIndex(isWorkspace)];
    return [workspace ?? [], places].flat().find((place) => existsSync(path.join(this.root, place))) ?? file;
  }

  /** The file that holds the module at this path in the crate that starts at `crateRoot`. */
  ofModule(crateRoot: string, modules: string[]): string {
    let file = crateRoot;
    let folder = path.posix.dirname(file);
    for (const name of modules.map((each) => each.replace(/^r#|\W/g, ''))) {
      const text = this.read(file) ?? '';
      const declaration = String.raw`(?:pub(?:\([^)]*\))?\s+)?mod\s+(?:r#)?${name}\s*`;
      const named = new RegExp(String.raw`#\[path\s*=\s*"([^"]+)"\]\s*(?:#\[.*\]\s*)*${declaration};`).exec(
        text,
      )?.[1];
      const places = named
        ? [path.posix.join(path.posix.dirname(file), named)]
        : [`${name}.rs`, `${name}/mod.rs`].map((each) => path.posix.join(folder, each));
      const isInline = new RegExp(String.raw`^\s*${declaration}\{`, 'm').test(text);
      file = (isInline ? undefined : places.find((place) => this.read(place) !== undefined)) ?? file;
      folder = named ? path.posix.dirname(file) : path.posix.join(folder, name);
    }
    return file;
  }
}
