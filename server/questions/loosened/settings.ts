import { readIni } from '../../formats/ini';
import { readJson } from '../../formats/json';
import { rulesIn } from '../../formats/make';
import { Positions } from '../../formats/positions';
import { readToml } from '../../formats/toml';
import type { DataNode } from '../../formats/tree';
import { readYaml } from '../../formats/yaml';

/** One value in a file of settings. Each item of a list is one. */
export interface Setting {
  file: string;
  /** The keys that lead to it, its own last. */
  keys: string[];
  value: string;
  line: number;
}

const PAIR =
  /["']?([\w@/.-]+)["']?[ \t]*[:=][ \t]*(\[[^\]]*\]|"[^"\n]*"|'[^'\n]*'|[\w.]+)|<([\w.]+)>([^<\n]+)<\//g;
const FLAG = /(?<!\S)(?:--|-D)([a-zA-Z][\w.-]*)(?:=(\S+)| (\d+)\b)?/g;

type Found = [keys: string[], value: string, offset: number];

function leavesOf(node: DataNode | undefined, keys: string[] = []): Found[] {
  if (node?.value !== undefined) return [[keys, String(node.value), node.start]];
  return [
    ...(node?.items ?? []).flatMap((item) => leavesOf(item, keys)),
    ...(node?.entries ?? []).flatMap((entry) => leavesOf(entry.node, [...keys, entry.key])),
  ];
}

/** A script, a build file or XML is only searched for what looks like a key and its value. */
function pairsIn(text: string): Found[] {
  return [...text.matchAll(PAIR)].flatMap(({ 1: key, 2: value, 3: tag, 4: content, index }) =>
    ((value ?? content ?? '').match(/[^\s,[\]"']+/g) ?? []).map((item): Found => [
      [key ?? tag ?? ''],
      item,
      index,
    ]),
  );
}

/** In an INI file a list goes on over commas and indented lines. */
function iniValuesIn(text: string): Found[] {
  return readIni(text).flatMap(({ section, writtenKey, lines }) =>
    lines
      .flatMap((line) => line.text.split(','))
      .map((item): Found => [[section, writtenKey], item.trim(), lines[0]?.start ?? 0]),
  );
}

function valuesIn(file: string, text: string): Found[] {
  if (/\.(ini|cfg)$|\.(flake8|coveragerc)$|pylintrc$/.test(file)) return iniValuesIn(text);
  if (/\.ya?ml$/.test(file)) return leavesOf(readYaml(text).root);
  if (file.endsWith('.toml')) return leavesOf(readToml(text).root);
  if (/\.jsonc?$|rc$/.test(file)) return leavesOf(readJson(text).root);
  if (!/akefile$/.test(file)) return pairsIn(text);
  return rulesIn(text).flatMap(({ lines }) => lines.map((line): Found => [['run'], line.text, line.start]));
}

/** The flags of a command line count as settings too. */
export function settingsIn(file: string, text: string): Setting[] {
  const positions = new Positions(text);
  return valuesIn(file, text).flatMap(([keys, value, offset]) => {
    const line = positions.lineAt(offset);
    const flags = [...value.matchAll(FLAG)].map(({ 1: flag = '', 2: given, 3: number }) => ({
      keys: [...keys, flag],
      value: given ?? number ?? 'true',
    }));
    const lines = value.split(/\n|&&/).map((part) => ({ keys, value: part.trim() }));
    return [...lines, ...flags].filter((each) => each.value !== '').map((each) => ({ ...each, file, line }));
  });
}
