import path from 'node:path';
import { messageOf } from '../platform/errors';
import { ScriptReader } from './commands/read-script';
import type { CheckedLanguage, Ecosystem, ReferenceResolver, SourceText } from './ecosystem';
import { CONTAINERS, type Container } from './embedded';
import type { Excerpt } from './embedded/excerpt';
import { withoutPrompts } from './embedded/scripts';
import { cached, folderOf, type Project } from './project/project';
import { problem, relocated, type Named, type Reference } from './reference';

/** A reference with its offsets in the whole file. */
export interface Mention {
  ecosystem: Ecosystem;
  reference: Named;
  /** In a document's code block, or on standard input. */
  isSnippet: boolean;
}

type Locate = Excerpt['locate'];

const SHELL_LANGUAGES =
  /^(|sh|bash|zsh|fish|shell|console|terminal|shell-?session|sh-session|shellscript|powershell|pwsh|ps1?|cmd|bat)$/;
const RUNS_AT_ROOT = /^\.(github|gitea|forgejo|circleci|husky)\//;

const ACTIONS: Ecosystem = {
  id: 'github-actions',
  title: 'GitHub Actions',
  reads: (file) => /^\.github\/(workflows\/[^/]+|actions\/.+\/action)\.ya?ml$/.test(file),
  fence: () => undefined,
  watches: [],
  load: () => import('./embedded/action-inputs'),
};

const installersIn = cached(({ ecosystems }): { ecosystem: Ecosystem; program: RegExp }[] =>
  ecosystems.flatMap((ecosystem) =>
    ecosystem.programs ? [{ ecosystem, program: new RegExp(`^(?:${ecosystem.programs.source})$`) }] : [],
  ),
);

/** Text that neither runs an installer, perhaps as `$(PIP)`, nor may configure one is not worth a shell parser. */
const installerPattern = cached(({ ecosystems }): RegExp => {
  const programs = ecosystems.flatMap((ecosystem) => ecosystem.programs?.source ?? []).join('|');
  const variables = programs.replace(/(?<!\\)[a-z]/g, (letter) => letter.toUpperCase());
  return new RegExp(
    `export \\w+=|registry=|(?<![\\w-])(?:${programs})(?:\\.\\w{3})?["']?[\\s,]|\\$[({]?(?:${variables})\\d?\\b`,
  );
});

/** A reader that throws on one text, as on very deep nesting, must not stop the check of the others. */
async function consult(
  ecosystem: Ecosystem,
  ask: (resolver: ReferenceResolver) => Reference[] | Promise<Reference[]>,
): Promise<Reference[]> {
  try {
    return await ask(await ecosystem.load());
  } catch (error) {
    const cause =
      error instanceof RangeError
        ? 'it is too large or nested too deeply'
        : `Probative failed on it (${messageOf(error)})`;
    return [
      problem({ start: 0, end: 0 }, 'unverified', ecosystem.id, `This text was not checked: ${cause}.`),
    ];
  }
}

export function isReadable(file: string, languages: readonly CheckedLanguage[]): boolean {
  return languages.some(({ deps }) => deps.reads(file)) || CONTAINERS.some(({ files }) => files.test(file));
}

/** Gathers what one file names, in its own language and in the scripts and code blocks inside it. */
class Collector {
  readonly mentions: Mention[] = [];
  private readonly scripts: ScriptReader;

  constructor(
    private readonly project: Project,
    private readonly folder: string,
    private readonly document: string,
  ) {
    this.scripts = new ScriptReader(project.root, folder);
  }

  async addSource(ecosystem: Ecosystem, source: SourceText, locate?: Locate): Promise<void> {
    const references = await consult(ecosystem, (resolver) => resolver.check(source, this.project));
    await this.add(ecosystem, references, source.isSnippet, locate);
  }

  async addContainer(container: Container, text: string, isSnippet: boolean, outer?: Locate): Promise<void> {
    if (!container.isDocument && !installerPattern(this.project).test(text)) return;
    for (const inner of await container.excerpts(text)) {
      const excerpt = outer ? { ...inner, locate: (offset: number) => outer(inner.locate(offset)) } : inner;
      await (container.isDocument ? this.addCodeBlock(excerpt) : this.addScript(excerpt, isSnippet));
    }
  }

  async addScript({ text, locate }: Omit<Excerpt, 'language'>, isSnippet: boolean): Promise<void> {
    if (!installerPattern(this.project).test(text)) return;
    for (const invocation of await this.scripts.read(text)) {
      for (const { ecosystem, program } of installersIn(this.project)) {
        if (!program.test(invocation.program)) continue;
        const references = await consult(
          ecosystem,
          (resolver) => resolver.checkCommand?.(invocation, this.project) ?? [],
        );
        await this.add(ecosystem, references, isSnippet, locate);
      }
    }
  }

  async addCodeBlock(block: Excerpt): Promise<void> {
    const { language, text, locate } = block;
    const container = CONTAINERS.find(({ languages }) => languages?.test(language));
    if (!SHELL_LANGUAGES.test(language)) {
      if (container) await this.addContainer(container, text, true, locate);
    } else if (installerPattern(this.project).test(text)) await this.addScript(withoutPrompts(block), true);
    for (const ecosystem of this.project.ecosystems) {
      const name = ecosystem.fence(language, text);
      if (name)
        await this.addSource(
          ecosystem,
          { file: path.posix.join(this.folder, name), text, isSnippet: true, document: this.document },
          locate,
        );
    }
  }

  private async add(
    ecosystem: Ecosystem,
    references: Reference[],
    isSnippet: boolean,
    locate?: Locate,
  ): Promise<void> {
    for (const found of references) {
      if (found.type === 'script') {
        const inSource = (offset: number): number => locate?.(found.start + offset) ?? found.start + offset;
        await this.addScript({ text: found.text, locate: inSource }, isSnippet);
      } else if (!(isSnippet && found.type === 'problem' && found.kind === 'unreadable-manifest')) {
        this.mentions.push({ ecosystem, reference: locate ? relocated(found, locate) : found, isSnippet });
      }
    }
  }
}

export async function mentionsInFile(project: Project, file: string, text: string): Promise<Mention[]> {
  const collector = new Collector(project, RUNS_AT_ROOT.test(file) ? '' : folderOf(file), text);
  for (const ecosystem of [...project.ecosystems, ACTIONS]) {
    if (ecosystem.reads(file)) await collector.addSource(ecosystem, { file, text, isSnippet: false });
  }
  const container = CONTAINERS.find(({ files }) => files.test(file));
  if (container) await collector.addContainer(container, text, false);
  return collector.mentions;
}

export async function mentionsInCommand(project: Project, folder: string, line: string): Promise<Mention[]> {
  const collector = new Collector(project, folder, line);
  await collector.addScript({ text: line, locate: (offset) => offset }, false);
  return collector.mentions;
}

/** A model's answer: Markdown, or bare code or commands when it has no fence. */
export async function mentionsInAnswer(project: Project, folder: string, text: string): Promise<Mention[]> {
  const collector = new Collector(project, folder, text);
  const isCode = !/^[\s>]*(```|~~~)/m.test(text);
  if (isCode) await collector.addCodeBlock({ text, language: '', locate: (offset) => offset });
  if (collector.mentions.length === 0)
    await collector.addCodeBlock({ text, language: 'md', locate: (offset) => offset });
  return collector.mentions;
}
