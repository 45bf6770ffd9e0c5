import { blank } from '../../../formats/mask';
import type { DataNode } from '../../../formats/tree';
import type { Project } from '../../../deps/project/project';
import { lacking, type Problem } from '../../../deps/reference';
import { toolchainTable, unlessNewer } from './toolchain';

/** Flags of earlier nightlies, since dropped, renamed or made stable. Model-written from the compiler's history. */
const FORMER_FLAGS =
  `asm-comments ast-json ast-json-noexpand borrowck borrowck-stats cgu-partitioning-strategy chalk check-cfg
  codegen-time-graph collapse-macro-debuginfo continue-parse-after-error debug-macros default-hidden-visibility dep-tasks
  diagnostic-width dlltool dont-buffer-diagnostics drop-tracking drop-tracking-mir dump-drop-tracking-cfg dump-mir-spanview
  dump-solver-proof-tree emit-artifact-notifications emit-future-incompat-report emit-thin-lto emscripten-wasm-eh external-macro-backtrace
  force-overflow-checks fuel gcc-ld hir-stats incremental inline-in-all-cgus insert-sideeffect instrument-coverage jump-tables
  keep-hygiene-data linker-flavor lower-impl-trait-in-trait-to-assoc-ty mir-emit-retag mir-keep-place-mention mir-pretty-relative-line-numbers
  move-size-limit new-llvm-pass-manager nll no-interleave-lints no-jump-tables no-landing-pads no-parallel-llvm no-trans oom orbit osx-rpath-install-name
  parse-only perf-stats pgo-gen pgo-use polymorphize print-fuel print-link-args print-vtable-sizes profile profile-emit query-stats relro-level
  remap-path-scope report-delayed-bugs run-dsymutil save-analysis split-dwarf strip symbol-mangling-version terminal-width thinlto time
  trait-solver translate-additional-ftl translate-directionality-markers translate-lang unsound-mir-opts verbose wasm-c-abi`.split(
    /\s+/,
  );

const FLAG = /(?<![\w-])-Z(?:["']?\s*,\s*["']|["']? *)([a-z][\w-]*)(?![\w$%{-])/g;
/** A variable's value to the end of its quotes, else of its word, its line or its YAML block. */
const VARIABLE =
  /^([ \t]*)(?![ \t#]).*?\b\w*RUST(?:DOC)?FLAGS["']?(?:[:?+]?=(?:"[^"]*"|'[^']*'|\S*)|: *[>|].*(?:\r?\n\1[ \t].*)*|(?:: | +[:?+]?= *| +(?=["'-]))(?:"[^"]*"|'[^']*'|[^#\n]*))/gm;
const SETTING = /^(rust(doc)?flags|rust(c|doc)-args|RUST(DOC)?FLAGS)$/;

/** Checks each `-Z` flag in a text that begins at `offset` and is meant for rustc. */
export function checkFlags(project: Project, folder: string, text: string, offset: number): Problem[] {
  return [...text.matchAll(FLAG)].flatMap(({ 0: whole, 1: typed = '', index }) => {
    const flag = typed.replaceAll('_', '-');
    const known = toolchainTable().flags.split(' ');
    if (known.includes(flag) || FORMER_FLAGS.includes(flag) || /^(help$|miri-)/.test(flag)) return [];
    const end = offset + index + whole.length;
    const [word, name] = [{ start: end - typed.length, end, text: flag }, `-Z${typed}`];
    const found = lacking('unknown-flag', word, `rustc has no unstable option "${name}".`, known, { name });
    return [unlessNewer(project, folder, found)];
  });
}

/** RUSTFLAGS and its kin in a script, a Makefile, a Dockerfile or a workflow. */
export function checkFlagVariables(project: Project, folder: string, text: string): Problem[] {
  if (!text.includes('-Z')) return [];
  return [...text.matchAll(VARIABLE)].flatMap(({ 0: line, index }) => {
    const from = line.search(/RUST(DOC)?FLAGS/);
    return checkFlags(project, folder, line.slice(from), index + from);
  });
}

/** `rustflags` and its kin at any depth of a TOML document. */
export function checkFlagSettings(
  project: Project,
  folder: string,
  text: string,
  table?: DataNode,
): Problem[] {
  return (table?.entries ?? []).flatMap(({ key, node }) => {
    if (!SETTING.test(key)) return checkFlagSettings(project, folder, text, node);
    const value = text.slice(node.start, node.end).replace(/#.*/g, blank);
    return checkFlags(project, folder, value, node.start);
  });
}
