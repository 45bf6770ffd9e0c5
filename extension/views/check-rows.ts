import path from 'node:path';
import * as vscode from 'vscode';
import {
  checkTitle,
  groupByStanding,
  LOOKS,
  STANDING_LABELS,
  standingOf,
  STATE_LABELS,
  type Standing,
} from '../../media/looks';
import type { CheckState, CheckSummary } from '../../server/protocol/checks';
import type { CheckId } from '../../server/protocol/messages';
import type { TestVerdict } from '../../server/protocol/replay';
import { counted } from '../../server/protocol/wording';
import { isBusy, type Server } from '../server';
import { Collapsed, Expanded, iconOf, joined, type Row } from './row';
import { codeBlock, escapeMarkdown, markdown, oneLine, timeOf } from './text';

/** More tests of one verdict than this fold into a group. */
const LOOSE_TESTS = 8;
/** The panel lists the rest. */
const GROUPED_TESTS = 200;

const STATE_ICONS: Record<CheckState, string> = {
  listed: 'circle-large',
  queued: 'watch',
  replaying: 'loading~spin',
  done: 'check',
  cancelled: 'debug-stop',
  failed: 'warning',
};

/** Menus pass the row to commands, which read its `check`. */
export function checkRow(
  server: Server,
  root: string,
  check: CheckSummary,
  open: boolean,
): Row & { check: CheckId } {
  const { verdict, stale } = check;
  const target = { root, id: check.id };
  const failed = check.state === 'listed' && check.passed === false;
  const label = verdict ? checkTitle(verdict) : failed ? 'Did not pass' : STATE_LABELS[check.state];
  const look =
    verdict && !isBusy(check)
      ? LOOKS[verdict]
      : { codicon: STATE_ICONS[check.state], hue: 'foreground' as const };
  // VS Code remembers folding by id, so a new id is what folds a check that is no longer the newest.
  const id = JSON.stringify([root, check.id, verdict !== undefined, open]);
  return {
    id,
    check: target,
    label,
    description: joined(
      check.provisional && 'provisional',
      stale && 'stale',
      sourceOf(check),
      oneLine(check.command),
      timeOf(check.at),
    ),
    iconPath: iconOf(look, stale),
    tooltip: markdown(
      `**${label}**`,
      check.reason && escapeMarkdown(check.reason),
      codeBlock(check.command),
      check.directory && `In ${escapeMarkdown(check.directory)}.`,
      stale && 'The code has changed since this check ran.',
    ),
    contextValue: `check.${isBusy(check) ? 'busy' : verdict ? 'done' : 'idle'}`,
    command: showReplay(target),
    collapsibleState: verdict && (open ? Expanded : Collapsed),
    children: async () => {
      const report = await server.ask('probative/report', target);
      return groupByStanding(report?.tests ?? []).flatMap(([standing, tests]) =>
        tests.length > LOOSE_TESTS
          ? groupRow(id, target, standing, tests, stale)
          : tests.map((test) => testRow(target, test, stale)),
      );
    },
  };
}

function sourceOf({ source }: CheckSummary): string | undefined {
  return source === 'terminal' || source === 'request' ? undefined : source;
}

function showReplay(check: CheckId): vscode.Command {
  return { command: 'probative.showReplay', title: 'Show Replay', arguments: [check] };
}

function groupRow(
  parent: string,
  check: CheckId,
  standing: Standing,
  tests: TestVerdict[],
  stale: boolean,
): Row {
  const rest = tests.length - GROUPED_TESTS;
  return {
    id: `${parent} ${standing}`,
    label: STANDING_LABELS[standing],
    description: counted(tests.length, 'test'),
    iconPath: iconOf(LOOKS[standing], stale),
    collapsibleState: standing === 'evidence' || standing === 'failing' ? Expanded : Collapsed,
    children: () => [
      ...tests.slice(0, GROUPED_TESTS).map((test) => testRow(check, test, stale)),
      ...(rest > 0
        ? [{ label: `${counted(rest, 'more test')} in the panel…`, command: showReplay(check) }]
        : []),
    ],
  };
}

function testRow(check: CheckId, test: TestVerdict, stale: boolean): Row {
  const standing = standingOf(test);
  const titles = oneLine(test.name).split(' > ');
  return {
    label: titles.at(-1),
    description: joined(titles.slice(0, -1).join(' › '), test.file && path.posix.basename(test.file)),
    iconPath: iconOf(LOOKS[standing], stale),
    tooltip: markdown(
      `**${STANDING_LABELS[standing]}** · ${escapeMarkdown(test.name)}`,
      escapeMarkdown(test.reason),
    ),
    accessibilityInformation: { label: `${STANDING_LABELS[standing]}: ${oneLine(test.name)}` },
    command: test.file === undefined ? showReplay(check) : openAt(fileUri(check.root, test.file), test.line),
  };
}

export function fileUri(root: string, file: string): vscode.Uri {
  return vscode.Uri.joinPath(vscode.Uri.parse(root), file);
}

function openAt(uri: vscode.Uri, line = 1): vscode.Command {
  const selection = new vscode.Range(line - 1, 0, line - 1, 0);
  return { command: 'vscode.open', title: 'Open', arguments: [uri, { selection }] };
}
