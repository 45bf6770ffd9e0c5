// Reads the parents and static members of a Java class file, for jdk.mjs.
const ACCESS_STATIC = 0x8;
const ACCESS_PUBLIC_OR_PROTECTED = 0x5;
const TAG_UTF8 = 1;
const TAG_CLASS = 7;
/** The bytes that follow each other tag of the constant pool (JVM specification, 4.4). */
const CONSTANT_SIZES = {
  3: 4,
  4: 4,
  5: 8,
  6: 8,
  7: 2,
  8: 2,
  9: 4,
  10: 4,
  11: 4,
  12: 4,
  15: 3,
  16: 2,
  17: 4,
  18: 4,
  19: 2,
  20: 2,
};

function parse(bytes) {
  let at = 8;
  const next = () => bytes.readUInt16BE((at += 2) - 2);
  const pool = [];
  for (let index = 1, count = next(); index < count; index += 1) {
    const tag = bytes.readUInt8(at++);
    const size = tag === TAG_UTF8 ? next() : CONSTANT_SIZES[tag];
    if (size === undefined) return undefined;
    if (tag === TAG_UTF8) pool[index] = bytes.toString('utf8', at, at + size);
    else if (tag === TAG_CLASS) pool[index] = bytes.readUInt16BE(at);
    // A long or a double takes two places.
    else if (size === 8) index += 1;
    at += size;
  }
  at += 4;
  const parents = [next(), ...Array.from({ length: next() }, next)]
    .filter((index) => index > 0)
    .map((index) => String(pool[Number(pool[index])]).replaceAll('/', '.'));
  const found = { parents, statics: [], exported: [] };
  // Fields and methods are laid out alike.
  for (let list = 0; list < 2; list += 1) {
    for (let members = next(); members > 0; members -= 1) {
      const [access, name] = [next(), String(pool[next()]), next()];
      for (let attributes = next(); attributes > 0; attributes -= 1) at += 6 + bytes.readUInt32BE(at + 2);
      if (!(access & ACCESS_STATIC) || name.startsWith('<')) continue;
      found.statics.push(name);
      if (access & ACCESS_PUBLIC_OR_PROTECTED) found.exported.push(name);
    }
  }
  return found;
}

/** Gives a class's `parents`, its `statics`, and those of them that are `exported`. Returns undefined for other bytes. */
export function readClassFile(bytes) {
  try {
    const buffer = Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
    return buffer.readUInt32BE(0) === 0xcafebabe ? parse(buffer) : undefined;
  } catch {
    return undefined;
  }
}
