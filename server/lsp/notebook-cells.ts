// A cell's imports rest on the other cells, which may install a package or extend the path. So a cell is checked as
// part of a notebook that is put together from the open cells.
import type { TextDocument } from 'vscode-languageserver-textdocument';
import type { Finding } from '../protocol/findings';
import { notebookOf } from './uris';

const linesOf = (cell: TextDocument): string[] => cell.getText().split(/\r?\n/);

/** A cell as JSON. Each line of its code has a line of its own, after one line that opens the cell. */
function jsonOf(cell: TextDocument): string {
  const source = linesOf(cell).map((line) => JSON.stringify(`${line}\n`));
  return `{"cell_type": "code", "source": [\n${source.join(',\n')}\n]}`;
}

/** The column in a line of code, from the column in that line's JSON string. */
function columnIn(line: string, jsonColumn: number): number {
  let length = 0;
  while (length < line.length && JSON.stringify(line.slice(0, length)).length < jsonColumn) length += 1;
  return length + 1;
}

/** The findings of one cell, placed in its own text. `check` is given the text of the whole notebook. */
export async function findingsInCell(
  cell: TextDocument,
  open: TextDocument[],
  check: (notebook: string) => Promise<Finding[]>,
): Promise<Finding[]> {
  const cells = open.filter(({ uri }) => notebookOf(uri) === notebookOf(cell.uri));
  const parts = cells.map(jsonOf);
  const linesBefore = ['', ...parts.slice(0, cells.indexOf(cell))].join('\n').split('\n').length + 1;
  const lines = linesOf(cell);
  return (await check(`{"cells": [\n${parts.join(',\n')}\n]}`)).flatMap((finding) => {
    const line = finding.line - linesBefore;
    const text = lines[line - 1];
    if (text === undefined) return [];
    const endColumn = columnIn(text, finding.endLine === finding.line ? finding.endColumn : Infinity);
    return { ...finding, line, endLine: line, column: columnIn(text, finding.column), endColumn };
  });
}
