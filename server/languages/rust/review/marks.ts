import { hitFile, type Mark, type MarkRules } from '../../../questions/coverage/tool';

/** A crate without the standard library can still name it inside a block. */
const statement = (mark: Mark): string =>
  `{ extern crate std as probative; static ONCE: probative::sync::Once = probative::sync::Once::new(); ONCE.call_once(|| { let _ = probative::fs::File::create(${hitFile(mark)}); }); }`;

export const marks: MarkRules = { statement, expression: (mark) => [`{ ${statement(mark)} `, ' }'] };
