import path from 'node:path';
import { languageOf } from '../change/language';
import { FOLDERS, LANGUAGES } from '../languages';
import { readText } from '../platform/files';
import { readConfig } from '../project/config';
import type { Finding } from '../protocol/findings';
import { reviewFile } from '../questions';
import { earlierText } from './earlier-text';
import type { OpenProject } from './project';
import type { Projects } from './projects';
import type { EditorSession } from './session';
import type { DocumentCheck, LiveChecks } from './typing';
import { pathOf, uriOf } from './uris';

/** A larger burst is a checkout or a build, and not an edit. */
const EDITED_FILES = 30;
const MAX_LENGTH = 1_000_000;

/** Findings about the change: from the syntax of the text in the editor, and from the assessment of the saved code. */
export class Review {
  constructor(
    private readonly session: EditorSession,
    private readonly projects: Projects,
    private readonly live: LiveChecks,
  ) {
    live.add(this.checkDocument);
    session.documents.onDidClose(({ document: { uri } }) => {
      if (session.diagnostics.findingsOf(['syntax'], uri).length > 0)
        void session.work.track(this.checkOnDisk(uri));
    });
    projects.onChange = () => void session.work.track(this.publishAssessed());
  }

  private readonly checkDocument: DocumentCheck = async (document, signal, { cursor }) => {
    await this.publishAssessed();
    // Half-written code is full of empty bodies.
    if (cursor) return;
    const text = document.getText();
    const findings = await this.syntaxFindings(pathOf(document.uri), text);
    if (!signal.aborted) this.session.diagnostics.set('syntax', document.uri, findings, text);
  };

  /** Files with findings are checked again too, because committed lines are no longer part of the change. */
  async filesChanged(files: string[]): Promise<void> {
    const sources = files.filter((file) => languageOf(LANGUAGES, file));
    const flagged = this.session.diagnostics.urisOf(['syntax']);
    if (flagged.length > 0) this.live.recheck(this.checkDocument);
    const open = this.session.openFiles();
    for (const uri of new Set([...flagged, ...(sources.length <= EDITED_FILES ? sources.map(uriOf) : [])])) {
      if (!open.has(pathOf(uri))) await this.checkOnDisk(uri);
    }
  }

  private async checkOnDisk(uri: string): Promise<void> {
    const file = pathOf(uri);
    this.session.diagnostics.set('syntax', uri, await this.syntaxFindings(file, file && readText(file)));
  }

  private async syntaxFindings(file: string | undefined, text: string | undefined): Promise<Finding[]> {
    const found = await this.projects.holding(file);
    if (
      !found ||
      !text ||
      text.length > MAX_LENGTH ||
      !languageOf(LANGUAGES, found.inner) ||
      FOLDERS.isPassedOver(found.inner)
    )
      return [];
    const { root } = found.project.repository;
    const earlier = await earlierText(root, found.inner, text);
    if (earlier.isIgnored || earlier.text === text) return [];
    return reviewFile(LANGUAGES, {
      file: found.inner,
      base: earlier.text,
      text,
      config: readConfig(root),
      tests: await testTexts(found.project),
    });
  }

  private async publishAssessed(): Promise<void> {
    const { diagnostics, documents } = this.session;
    const outdated = new Set(diagnostics.urisOf(['execution']));
    for (const project of await this.projects.all()) {
      const { present } = project;
      for (const file of new Set(present?.account.findings.map((finding) => finding.file))) {
        const uri = uriOf(path.join(project.shownRoot, file));
        const text = present && documents.get(uri) && (await project.textAt(present.snapshot, file));
        if (project.present !== present) return this.publishAssessed();
        const own = present?.account.findings.filter((finding) => finding.file === file) ?? [];
        diagnostics.set('execution', uri, own.map(onFirstLine), text);
        outdated.delete(uri);
      }
    }
    for (const uri of outdated) diagnostics.set('execution', uri, []);
  }
}

/** The gutter marks all the changed lines. An underline on each of them would hide the code. */
function onFirstLine(finding: Finding): Finding {
  return finding.endLine > finding.line
    ? { ...finding, endLine: finding.line, endColumn: MAX_LENGTH }
    : finding;
}

/** The test files of the last check, which are those that an agent would fit its code to. */
async function testTexts(project: OpenProject): Promise<Map<string, string>> {
  const { repository, present } = project;
  const judged = present?.account.checkIds.length ? present : await project.earlierAccount();
  const files = new Set(judged?.account.tests.flatMap(({ file }) => file ?? []));
  return new Map(
    [...files].slice(0, EDITED_FILES).map((file) => [file, readText(path.join(repository.root, file)) ?? '']),
  );
}
