import type { TextRange } from '../../../../formats/positions';
import { grouped } from '../../../../formats/maps';

/** Words that reach a compiler together. */
export interface FlagList {
  words: TextRange[];
  /** They may go straight to a linker, which has options of its own. */
  isForLinker?: boolean;
}

/** Compilers whose flags are not in the table, as build files name them. */
export const OTHER_COMPILER =
  /(?<![a-z])(intel(llvm)?|icp?[cx]|xl(c|clang)?|ibm\w*|sun(pro|cc|os)?|solaris|aix|hp(ux)?|os390|zos|pgi|pgcc|nvhpc|nvcc?|nvidia|cuda|cray|iar|icc\w+|arm(cc|clang)|keil|ti|cl(6x|430|2000)|sdcc|xc(8|16|32)|tcc|tinycc|watcom|borland|ghs|qcc|lcc|ccomp|c[cl]65|zcc|fujitsu|tasking|em(cc|\+\+|scripten)|fortran|swift|ispc)(?![a-z])/i;

/** Whether a variable's name says that it holds flags for a C or C++ compiler, or for linking with one. */
export function holdsFlags(name: string): boolean {
  return (
    /(^|_)(HOST|EXTRA|MY|X)?((C|CXX|CPP|CC|LD)_?FLAGS|COPTS?|COMPILER?_(FLAGS|OPTIONS)|LINK(ER)?_(FLAGS|OPTIONS))($|_)/i.test(
      name,
    ) &&
    !OTHER_COMPILER.test(name) &&
    !/(^|_)(ASM\w*|RC|CSharp|HIP|GO|JAVA|TIDY|OCAML\w*|SWIG|D|PROTOC?)_/i.test(name)
  );
}

export const isForLinker = (name: string): boolean => /LD_?FLAGS|LINK/i.test(name);

/** Follows `if` and `else`, to tell the branches that are for another compiler. */
export class Branches {
  private readonly open: { isForeign: boolean; wasMainstream: boolean }[] = [];

  get isForeign(): boolean {
    return this.open.some((branch) => branch.isForeign);
  }

  enter(condition: string): void {
    this.open.push({ isForeign: false, wasMainstream: false });
    this.turn(condition);
  }

  /** Without a condition, this is the last branch: after those for GCC and Clang, it is for anything else. */
  turn(condition = ''): void {
    const branch = this.open.at(-1);
    if (!branch) return;
    const isMainstream = /gnu|gcc|clang/i.test(condition.replace(/armclang|xlclang/gi, ''));
    const isNegated = /^\s*(NOT\b|ifn)/.test(condition);
    branch.isForeign = condition ? OTHER_COMPILER.test(condition) && !isNegated : branch.wasMainstream;
    branch.wasMainstream ||= isMainstream && !isNegated;
  }

  leave(): void {
    this.open.pop();
  }
}

/** The names that `seeds` lead to. `uses` pairs each assigned variable with the variables in its value. */
export function reachable(seeds: Iterable<string>, uses: (readonly [string, string[]])[]): Set<string> {
  const [names, byName] = [new Set(seeds), grouped(uses)];
  for (const name of names) for (const used of byName.get(name)?.flat() ?? []) names.add(used);
  return names;
}
