import { parse } from 'jsonc-parser';

/** The fields of a package.json; none when it is absent or unreadable. */
export function manifestOf(text: string | undefined): Record<string, unknown> {
  const manifest: unknown = parse(text ?? '');
  return typeof manifest === 'object' && manifest !== null ? (manifest as Record<string, unknown>) : {};
}
