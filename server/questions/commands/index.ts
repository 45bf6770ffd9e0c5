// Finds how a project runs its own tests.
import path from 'node:path';
import { SAMPLE_FOLDER } from '../../change/sides';
import type { Tree } from '../../change/tree';
import { foldersAbove, relativeInside } from '../../platform/paths';
import { classifyLine, type CheckInvocation, type ClassifiedStep } from '../../shell/classify';
import { textOf } from '../../shell/steps';
import { quote } from '../../shell/words';
import type { ReviewLanguage } from '../language';
import type { DeclaredLine } from './rules';
import { workflowLines } from './workflows';

/** One way to run all the tests of one project. Its lines start in `folder`. */
export interface TestCommand extends Pick<DeclaredLine, 'line' | 'source' | 'spelledOut'> {
  /** From the root. */
  folder: string;
  language: ReviewLanguage;
  invocations: CheckInvocation[];
  /** No file of the project holds it. */
  isConvention?: boolean;
}

const NAME_FILTER =
  /^(-[ktg]|--(grep|tests|test-name-pattern|testNamePattern|doc|lib|bins)|-run|-Dtest)(=|$)/;
const ONE_FILE = /(^|\/)test_\w+\.py$|[._-](test|spec)\.[a-z]+$/;

export function picksByName({ argv }: Pick<CheckInvocation, 'argv'>): boolean {
  return argv.some(
    (arg, at) => /^[^-].*::/.test(arg) || (NAME_FILTER.test(arg) && !/^\.\*?$/.test(argv[at + 1] ?? '')),
  );
}

/** Whether a command picks some tests by name or by file. */
export function picksTests({ argv }: Pick<CheckInvocation, 'argv'>): boolean {
  return (
    picksByName({ argv }) ||
    argv.some((arg) => ONE_FILE.test(arg) && !arg.includes('*') && !arg.startsWith('-'))
  );
}

/** One line, from the root, that runs these one after another. */
export function joinedLine(commands: Pick<TestCommand, 'line' | 'folder'>[]): string {
  const lines = new Set(
    commands.map(({ line, folder }) => (folder ? `cd ${quote(folder)} && ${line}` : line)),
  );
  return [...lines].map((line) => (lines.size > 1 && line.includes('&&') ? `(${line})` : line)).join(' && ');
}

/** Two commands that differ only in their reports run the same tests. */
const signatureOf = ({ invocations, line, folder }: TestCommand): string =>
  invocations
    .map(({ runner, argv }) => [
      folder,
      runner,
      ...argv
        .slice(1)
        .filter((arg) => !/^-(v+|q|m$|-verbose|-ci|-cov.*|-report.*)$/.test(arg) && arg !== runner),
    ])
    .join() || line;

export class TestCommandFinder {
  private workflows?: Promise<DeclaredLine[]>;
  /** The folders that hold a manifest. */
  private readonly homes = new Map<ReviewLanguage, Set<string>>();

  constructor(
    private readonly languages: readonly ReviewLanguage[],
    /** The user's own root, where the environment lies. */
    private readonly root: string,
    /** The state whose scripts and settings are read. */
    private readonly tree: Tree,
    private readonly env: NodeJS.ProcessEnv,
  ) {}

  /** For each project that holds some of these files, its commands with the likeliest first. */
  async commandsFor(files: string[]): Promise<TestCommand[][]> {
    const isCode = (file: string): boolean => this.languages.some((each) => each.owns(file));
    const projects = new Map<string, TestCommand[]>();
    const known = new Map<string, TestCommand[]>();
    const code = files.filter(isCode);
    for (const file of code.length > 0 ? code : files) {
      const commands: TestCommand[] = [];
      for (const [at, language] of this.languages.entries()) {
        if (isCode(file) && !language.owns(file)) continue;
        for (const folder of this.foldersFor(file, language)) {
          const key = `${at} ${folder}`;
          if (!known.has(key)) known.set(key, await this.commandsIn(folder, language));
          commands.push(...(known.get(key) ?? []));
        }
      }
      const signatures = commands.map(signatureOf);
      const distinct = commands.filter((command, at) => signatures.indexOf(signatureOf(command)) === at);
      if (distinct[0]) projects.set(joinedLine([distinct[0]]), distinct);
    }
    const all = [...projects.values()];
    const isMember = await Promise.all(
      all.map(async ([own]) =>
        (await Promise.all(all.map(([outer]) => this.includes(outer, own)))).includes(true),
      ),
    );
    return all.filter((_, at) => !isMember[at]);
  }

  /** Whether the one runs all that the other does, as a workspace's command runs its members' tests. */
  private async includes(outer?: TestCommand, inner?: TestCommand): Promise<boolean> {
    if (!outer || !inner?.isConvention || outer.language !== inner.language) return false;
    const member = path.posix.relative(`/${outer.folder}`, `/${inner.folder}`);
    const [{ argv = [] } = {}] = outer.invocations;
    const rules = (await outer.language.review?.())?.commands;
    return /^(\.\.|$)/.test(member)
      ? false
      : ((await rules?.includes?.(argv, member, this.readerIn(outer.folder))) ?? false);
  }

  private readerIn(folder: string): (name: string) => Promise<string | undefined> {
    return (name) => this.tree.read(path.posix.join(folder, name));
  }

  /** The nearest first, but a folder with no manifest is seldom a project of its own. */
  private foldersFor(file: string, language: ReviewLanguage): string[] {
    const homes =
      this.homes.get(language) ??
      new Set(
        [...this.tree.files.keys()]
          .filter((each) => !language.grammarFor?.(each) && language.owns(each))
          .map((each) => path.posix.dirname(each)),
      );
    this.homes.set(language, homes);
    const isHome = (folder: string): number => Number(folder === '' || homes.has(folder));
    return foldersAbove(file)
      .filter((folder) => !SAMPLE_FOLDER.test(`${folder}/`))
      .toSorted((a, b) => isHome(b) - isHome(a));
  }

  private async stepsOf(line: string, folder: string): Promise<ClassifiedStep[]> {
    const supports = await Promise.all(this.languages.map((language) => language.replay()));
    const runners = supports.flatMap((support) => support.runners);
    const { root, env } = this;
    return (await classifyLine(line, { root, cwd: path.join(root, folder), env, runners })).steps;
  }

  private async commandsIn(folder: string, language: ReviewLanguage): Promise<TestCommand[]> {
    const read = this.readerIn(folder);
    const commands: (TestCommand | undefined)[] = [];
    const whole = async (declared: DeclaredLine): Promise<TestCommand> => {
      const steps = await this.stepsOf(declared.spelledOut ?? declared.line, folder);
      return { ...declared, folder, language, invocations: steps.flatMap((step) => step.invocations) };
    };
    for (const owner of new Set([language, ...this.languages])) {
      for (const declared of (await (await owner.review?.())?.commands?.declared?.(read)) ?? []) {
        if (!declared.isWhole) commands.push(await this.runnerStepsOf(declared, folder, folder, language));
        else if (owner === language) commands.push(await whole(declared));
      }
    }
    for (const declared of await (this.workflows ??= workflowLines(this.tree)))
      commands.push(await this.runnerStepsOf(declared, '', folder, language));
    const line = (await language.replay()).tests?.projectCommand?.(path.join(this.root, folder));
    if (line) commands.push({ ...(await whole({ line, source: 'the usual command' })), isConvention: true });
    return commands.filter((command) => command !== undefined);
  }

  /** The steps of a line that run this language's tests in `folder`, with the settings and builds before them. */
  private async runnerStepsOf(
    { line, source }: DeclaredLine,
    start: string,
    folder: string,
    language: ReviewLanguage,
  ): Promise<TestCommand | undefined> {
    const names = (await language.replay()).runners.map(({ name }) => name);
    const rules = (await language.review?.())?.commands;
    const steps = (await this.stepsOf(line, start)).filter(
      ({ directory }) => directory !== undefined && relativeInside(this.root, directory) === folder,
    );
    const runs = steps.filter(
      (step) =>
        step.role === 'runner' &&
        !step.nested &&
        step.invocations.every((call) => names.includes(call.runner ?? '') && !picksTests(call)),
    );
    const [first] = runs;
    if (!first || runs.some(({ command }) => command.words.some((word) => !word.literal))) return undefined;
    const before = steps
      .slice(0, steps.indexOf(first))
      .filter(({ role, argv }) => role === 'build' || argv[0] === 'export');
    const adopted = runs.map(
      (step) => rules?.adopt?.(step, this.root) ?? textOf({ ...step.command, redirects: [] }),
    );
    const lines = new Set([...before.map(({ command }) => textOf(command)), ...adopted]);
    const invocations = runs.flatMap((step) => step.invocations);
    return { line: [...lines].join(' && '), source, folder, language, invocations };
  }
}
