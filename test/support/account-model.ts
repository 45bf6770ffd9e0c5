// What the account should say of a project whose production code is one number, and whose one edited test pins it.

/** The suite passes when `pinned` is 0, which pins nothing, or is the factor. */
export interface Code {
  factor: number;
  pinned: number;
}

interface Commit extends Code {
  parent?: Commit;
}

interface Fact {
  code: Code;
  head: Commit;
  /** The factor of its base. Absent when it was not replayed. */
  base?: number;
  isSuite: boolean;
  isAsked: boolean;
}

const same = (a: Code, b: Code) => a.factor === b.factor && a.pinned === b.pinned;
const passes = ({ factor, pinned }: Code) => pinned === 0 || pinned === factor;
const historyOf = (commit?: Commit): Commit[] => (commit ? [commit, ...historyOf(commit.parent)] : []);

export class AccountModel {
  code: Code = { factor: 2, pinned: 0 };
  branch: 'main' | 'other' = 'main';
  private readonly root: Commit = { ...this.code };
  private readonly heads = { main: this.root, other: this.root };
  private readonly facts: Fact[] = [];
  private stashed?: { code: Code; on: Commit };
  private openedAt: Code = this.root;

  private get head() {
    return this.heads[this.branch];
  }

  get depth() {
    return historyOf(this.head).length - 1;
  }

  private get isClean() {
    return same(this.code, this.head);
  }

  private get current() {
    return this.facts.filter(({ code }) => same(code, this.code));
  }

  edit(change: Partial<Code>) {
    return (this.code = { ...this.code, ...change });
  }

  commit() {
    return !this.isClean && Boolean((this.heads[this.branch] = { ...this.code, parent: this.head }));
  }

  amend() {
    const { parent } = this.head;
    return parent !== undefined && Boolean((this.heads[this.branch] = { ...this.code, parent }));
  }

  stash() {
    if (this.isClean) return false;
    this.stashed = { code: this.code, on: this.head };
    return Boolean(this.checkOut());
  }

  unstash() {
    if (!this.isClean || this.stashed?.on !== this.head) return false;
    [this.code, this.stashed] = [this.stashed.code, undefined];
    return true;
  }

  switch() {
    if (!this.isClean) return false;
    this.branch = this.branch === 'main' ? 'other' : 'main';
    return Boolean(this.checkOut());
  }

  private checkOut() {
    return (this.code = { factor: this.head.factor, pinned: this.head.pinned });
  }

  restart() {
    this.openedAt = this.head;
  }

  /** Gives whether it passed. A failed suite is replayed once a subset passes on the same code. */
  run(kind: 'suite' | 'subset') {
    const passed = kind === 'subset' || passes(this.code);
    const base =
      passed && (!same(this.code, this.openedAt) || this.base() !== this.code.factor)
        ? this.base()
        : undefined;
    this.facts.push({ code: this.code, head: this.head, base, isSuite: kind === 'suite', isAsked: false });
    return passed;
  }

  replayAt(back: number) {
    const base = historyOf(this.head)[back].factor;
    this.facts.push({ code: this.code, head: this.head, base, isSuite: true, isAsked: true });
  }

  /** That of the first unasked replay of this code, if it has only been committed since. */
  private keptBase() {
    const onlyCommittedSince = (then: Commit) =>
      historyOf(this.head)
        .filter((commit) => !historyOf(then).includes(commit))
        .every((commit) =>
          (['factor', 'pinned'] as const).every((file) =>
            [commit.parent!, this.code, then].some((known) => known[file] === commit[file]),
          ),
        );
    return this.current.find(
      ({ base, isAsked, head }) => base && base !== this.code.factor && !isAsked && onlyCommittedSince(head),
    )?.base;
  }

  /** Else the newest commit whose production code is not the present one. */
  private base() {
    const differing = historyOf(this.head).find(({ factor }) => factor !== this.code.factor);
    return this.keptBase() ?? (differing ?? this.head).factor;
  }

  account() {
    const { code, head, current } = this;
    const atBase = current.filter(({ base }) => base === this.base());
    const baseFactor = atBase.length > 0 ? this.base() : head.factor;
    const hasChange = baseFactor !== code.factor;
    const isPinEvidence = hasChange && code.pinned === code.factor && atBase.some(({ isSuite }) => isSuite);
    const isFailing = !passes(code) && current.some(({ isSuite }) => isSuite);
    const judged = isPinEvidence ? 'backed' : atBase.length > 0 ? 'hollow' : 'unchecked';
    const state = isFailing ? 'failing' : hasChange ? judged : 'no-change';
    return { state, baseFactor, isPinEvidence, isModified: code.factor !== head.factor };
  }
}
