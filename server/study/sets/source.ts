import { existsSync, mkdtempSync } from 'node:fs';
import path from 'node:path';
import { LANGUAGES } from '../../languages';
import { UserError } from '../../platform/errors';
import { readConfig, type Config } from '../../project/config';
import { findRepository } from '../../project/repository';
import { takeSnapshot } from '../../project/snapshot';
import { ObjectStore } from '../../project/store';
import { surveyBorrowed, type Borrowed } from '../../lab/sandbox/borrowed';

/** A clone of the user's that bugs come from. It is only read: even our own objects lie outside it. */
export class Source {
  private constructor(
    readonly store: ObjectStore,
    readonly config: Config,
    readonly borrowed: Borrowed,
  ) {}

  static async open(folder: string, scratch: string): Promise<Source> {
    const repository = existsSync(folder) ? await findRepository(folder) : undefined;
    if (!repository) throw new UserError(`${folder} is not a git clone with a work tree.`);
    const store = new ObjectStore({ ...repository, stateDir: mkdtempSync(path.join(scratch, 'source-')) });
    const { unstored } = await takeSnapshot(store);
    return new Source(
      store,
      readConfig(repository.root),
      await surveyBorrowed(LANGUAGES, repository.root, unstored, []),
    );
  }

  get root(): string {
    return this.store.repository.root;
  }

  /** Writes the files of a commit or a tree. */
  async write(id: string, folder: string): Promise<void> {
    const store = this.freshStore();
    await store.checkOut([...(await store.files(id))], folder);
  }

  /** A store remembers all that it has read, which a long history would pile up. */
  freshStore(): ObjectStore {
    return new ObjectStore(this.store.repository);
  }
}
