import type { Definitions } from '../../change/definitions';
import { erase, withEdits } from '../../change/edits';
import type { TestDefinition } from '../../change/language';
import type { Node, ParsedFile } from '../../change/source/tree';
import type { Tree } from '../../change/tree';
import type { TestRun } from '../../lab/results';
import type { ReviewContext } from '../context';

/** The test side of one state of the project, as syntax. */
export class TestCode {
  readonly definitions: Definitions;

  constructor(
    private readonly replay: ReviewContext,
    readonly tree: Tree,
  ) {
    this.definitions = replay.definitionsIn(tree);
  }

  async parse(file: string): Promise<ParsedFile | undefined> {
    return this.replay.parser.parse(file, await this.tree.read(file));
  }

  async testsIn(file: string): Promise<TestDefinition[]> {
    const text = await this.tree.read(file);
    return text === undefined ? [] : this.replay.testsIn(file, text);
  }

  /** The text of each test in a file. */
  async sourcesIn(file: string): Promise<string[]> {
    const lines = (await this.tree.read(file))?.split(/\r?\n/) ?? [];
    return (await this.testsIn(file)).map(({ line, endLine }) => lines.slice(line - 1, endLine).join('\n'));
  }

  /** The text of a file without its comments. Line numbers stay as they are. */
  async codeOf(file: string): Promise<string | undefined> {
    const [text, source] = [await this.tree.read(file), await this.parse(file)];
    const comments = source?.comments ?? [];
    return (
      text &&
      withEdits(
        text,
        comments.map(({ start, end }) => erase(text, start, end)),
      )
    );
  }

  /** The nodes that lie wholly on these lines, by default all. */
  async nodesIn(file: string, lines = { line: 1, endLine: Infinity }): Promise<Node[]> {
    const source = await this.parse(file);
    const [start, end] = [source?.startOfLine(lines.line) ?? 0, source?.startOfLine(lines.endLine + 1) ?? 0];
    return source?.nodes.filter((node) => node.parent && start <= node.start && node.end <= end) ?? [];
  }

  /** The syntax of a test. For one that can't be found in its file, it is all of that file. */
  async nodesOf(test: TestRun): Promise<Node[]> {
    return this.nodesIn(test.file, await this.definitions.find(test));
  }
}
