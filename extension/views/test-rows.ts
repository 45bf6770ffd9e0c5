import path from 'node:path';
import * as vscode from 'vscode';
import { labelOfTest, LOOKS, lookOfTest } from '../../media/looks';
import { isNotable, isUntouchedGuard, type AccountTest } from '../../server/protocol/account';
import type { CheckId } from '../../server/protocol/messages';
import { counted } from '../../server/protocol/wording';
import { Collapsed, commandOf, Expanded, groupRows, iconOf, openCommand, type Row } from './row';
import { escapeMarkdown, markdown, oneLine } from './text';

/** The panel lists the rest. */
const LISTED_TESTS = 200;
const PREFIXES = { added: 'New: ', edited: 'Edited: ' };

export interface TestsContext {
  /** Of the parent row. */
  id: string;
  root: string;
  /** The check whose panel lists these tests. */
  check?: CheckId;
  dimmed: boolean;
  isHollow: boolean;
}

export function fileUri(root: string, file: string): vscode.Uri {
  return vscode.Uri.joinPath(vscode.Uri.parse(root), file);
}

export function showReplay(check: CheckId | undefined): vscode.Command | undefined {
  return check && commandOf('showReplay', check);
}

function testRow(test: AccountTest, { root, check, dimmed, isHollow }: TestsContext): Row {
  const { name, file, line = 1, change, reason } = test;
  const label = labelOfTest(test);
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  return {
    label: (change ? PREFIXES[change] : '') + (oneLine(name).split(' > ').at(-1) ?? ''),
    description: isUntouchedGuard(test) ? undefined : label.toLowerCase(),
    iconPath: iconOf(lookOfTest(test, isHollow), dimmed),
    tooltip: markdown(
      `**${label}** · ${escapeMarkdown(name)}`,
      escapeMarkdown(test.backsNothingBecause ?? reason),
    ),
    accessibilityInformation: { label: `${label}: ${oneLine(name)}` },
    command: file === undefined ? showReplay(check) : openCommand(fileUri(root, file), selection),
  };
}

/** Tests stand under their file, whose name a long title would push out of a narrow view. */
export function fileRows(tests: AccountTest[], context: TestsContext, more = 0): Row[] {
  const byFile = new Map<string | undefined, AccountTest[]>();
  for (const test of tests.slice(0, LISTED_TESTS))
    byFile.set(test.file, [...(byFile.get(test.file) ?? []), test]);
  const rows = [...byFile].flatMap(([file, own]): Row[] => {
    const children = own.map((test) => testRow(test, context));
    if (file === undefined) return children;
    const { dir: description, base } = path.posix.parse(file);
    return groupRows(`${context.id} ${file}`, base, 'file', children, {
      description,
      collapsibleState: Expanded,
    });
  });
  const rest = more + Math.max(0, tests.length - LISTED_TESTS);
  const last = { label: `${counted(rest, 'more test')} in the panel…`, command: showReplay(context.check) };
  return rest > 0 ? [...rows, last] : rows;
}

export function guardsRows(count: number, context: TestsContext, load: () => Promise<AccountTest[]>): Row[] {
  const id = `${context.id} guards`;
  const row: Row = {
    id,
    label: counted(count, 'untouched regression guard'),
    iconPath: iconOf(LOOKS.guard, context.dimmed),
    tooltip:
      'These tests pass with and without the change, which does not edit them. They are no proof of a fix.',
    collapsibleState: Collapsed,
    children: async () => fileRows((await load()).filter(isUntouchedGuard), { ...context, id }),
  };
  return count > 0 ? [row] : [];
}

/** The change's own tests and any that are more than guards, and then the other guards as one count. */
export function testRows(tests: AccountTest[], context: TestsContext): Row[] {
  return [
    ...fileRows(tests.filter(isNotable), context),
    ...guardsRows(tests.filter(isUntouchedGuard).length, context, () => Promise.resolve(tests)),
  ];
}
