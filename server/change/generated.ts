// Finds generated and vendored files. They are part of the change, but get no findings.
import { PRIVATE_INDEX, type ObjectStore } from '../project/store';

const HEADER = /@generated|\bDO NOT EDIT\b|\b(auto-?|automatically )generated\b/i;

/** Pass the base's text of a file that exists there, so that a change cannot exempt a file by adding the header. */
export const hasGeneratedHeader = (text: string): boolean => HEADER.test(text.slice(0, 1000));

/** Those of `files` that the `.gitattributes` of `commit` mark, or that `go mod vendor` copied. */
export async function markedGenerated(
  store: ObjectStore,
  commit: string,
  files: string[],
): Promise<string[]> {
  const listing = await store.files(commit);
  const vendored = files.filter(
    (file) =>
      listing.has(file.replace(/(?<=(^|\/)vendor\/).*/, 'modules.txt')) && /(^|\/)vendor\//.test(file),
  );
  const attributeFiles = [...listing].filter(([file]) => file.endsWith('.gitattributes'));
  const texts = await store.read(attributeFiles.map(([, entry]) => entry));
  if (files.length === 0 || !texts.some((text) => text?.includes('linguist-'))) return vendored;
  const answer = await store.withIndex(async (index) => {
    const env = { GIT_INDEX_FILE: index };
    await store.git([...PRIVATE_INDEX, 'read-tree', commit], { env });
    const query = ['check-attr', '--cached', '--stdin', '-z', 'linguist-generated', 'linguist-vendored'];
    return store.git(query, { env, input: `${files.join('\0')}\0` });
  });
  const marks = [...answer.matchAll(/([^\0]*)\0[^\0]*\0([^\0]*)\0/g)];
  return [
    ...vendored,
    ...marks.flatMap(([, file = '', value]) => (value === 'set' || value === 'true' ? file : [])),
  ];
}
