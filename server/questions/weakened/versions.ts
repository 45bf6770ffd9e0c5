import type { Definitions } from '../../change/definitions';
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

  /** The nodes that lie wholly on these lines, by default all. */
  async nodesIn(file: string, lines = { line: 1, endLine: Infinity }): Promise<Node[]> {
    const source = await this.parse(file);
    const [start, end] = [source?.startOfLine(lines.line) ?? 0, source?.startOfLine(lines.endLine + 1) ?? 0];
    return source?.nodes.filter((node) => node.parent && start <= node.start && node.end <= end) ?? [];
  }

  /** A test with its decorators. One that can't be found in its file is all of that file. */
  async nodesOf(test: TestRun): Promise<Node[]> {
    const definition = await this.definitions.find(test);
    const nodes = await this.nodesIn(test.file, definition);
    const decorated = nodes[0]?.above(/^decorated_definition$/);
    return decorated && decorated.span.endLine === definition?.endLine ? decorated.nodes : nodes;
  }

  /** The helpers, hooks and tables of a file. */
  async nodesOutsideTests(file: string): Promise<Node[]> {
    const tests = await this.testsIn(file);
    return (await this.nodesIn(file)).filter((node) => {
      const line = node.source.lineAt(node.start);
      return !tests.some((test) => test.line <= line && line <= test.endLine);
    });
  }

  /** Where a test of this name is written, as against one that `Definitions` finds by its line. */
  async definitionNamed(test: TestRun): Promise<TestDefinition | undefined> {
    return this.definitions.find({ ...test, line: undefined });
  }
}
