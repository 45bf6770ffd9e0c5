import { isDeepStrictEqual } from 'node:util';
import { getNodeValue, parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import { UserError } from '../../platform/errors';
import { append, remove } from './json-edits';

/** What we put in a settings file: one entry under each of these events of its `hooks`, and `header` if it is missing. */
export interface HookSettings {
  header?: Record<string, unknown>;
  events: Record<string, object>;
}

/** What a settings file was like before we wrote to it, as far as taking our entries out would not show. */
export interface Skeleton {
  /** The source of each empty part that we filled: the whole text under `''`, `hooks`, or `hooks.EVENT`. */
  empty: Record<string, string>;
  /** The keys of the header that we added. */
  added: string[];
  existed: boolean;
}

const propertyOf = (parent: Node | undefined, key: string): Node | undefined =>
  parent?.children?.findLast(({ children }) => children?.[0]?.value === key);

const valueOf = (parent: Node | undefined, key: string): Node | undefined =>
  propertyOf(parent, key)?.children?.[1];

/** The text of an agent's settings, edited in place so that the user's own entries, comments and layout stay. */
export class SettingsText {
  private text: string;
  private readonly byteOrderMark: string;

  constructor(
    private readonly name: string,
    private readonly original: string | undefined,
    private readonly isOurCommand: (command: string) => boolean,
    /** Absent when the hooks were written on another machine, or by hand. */
    private readonly skeleton?: Skeleton,
  ) {
    this.byteOrderMark = original?.startsWith('\uFEFF') ? '\uFEFF' : '';
    this.text = original?.trim() ? original.slice(this.byteOrderMark.length) : '{\n}\n';
  }

  private refusal(problem: string): UserError {
    return new UserError(`${this.name}${problem}. Nothing was changed; correct the file and try again.`);
  }

  private get root(): Node {
    const errors: ParseError[] = [];
    const root = parseTree(this.text, errors, { allowTrailingComma: true });
    if (errors[0]) {
      const line = this.text.slice(0, errors[0].offset).split('\n').length;
      throw this.refusal(`, line ${line}: not valid JSON (${printParseErrorCode(errors[0].error)})`);
    }
    if (root?.type !== 'object') throw this.refusal(' must hold a JSON object');
    return root;
  }

  private get hooks(): Node | undefined {
    const hooks = valueOf(this.root, 'hooks');
    if (hooks && hooks.type !== 'object') throw this.refusal(': "hooks" must be an object');
    return hooks;
  }

  private isOurs(entry: Node): boolean {
    return ['command', 'bash'].some((key) => this.isOurCommand(String(valueOf(entry, key)?.value ?? '')));
  }

  /** Our entries by event. One that shares a group with the user's stands for itself, and otherwise for its group. */
  private ourEntries(): { event: string; node: Node }[] {
    return (this.hooks?.children ?? []).flatMap(({ children: [key, list] = [] }) => {
      const nodes = (list?.type === 'array' ? (list.children ?? []) : []).flatMap((entry) => {
        const group = valueOf(entry, 'hooks')?.children ?? [];
        const ours = group.filter((hook) => this.isOurs(hook));
        return this.isOurs(entry) || (ours.length > 0 && ours.length === group.length) ? [entry] : ours;
      });
      return nodes.map((node) => ({ event: String(key?.value), node }));
    });
  }

  get isConnected(): boolean {
    return this.ourEntries().length > 0;
  }

  /** Puts back what the user had there, or else removes a list or object that has become empty. */
  private tidy(property: Node | undefined, place: string): void {
    const value = property?.children?.[1];
    if (!property || value?.children?.length !== 0) return;
    const theirs = this.skeleton?.empty[place];
    if (theirs !== undefined)
      this.text = this.text.slice(0, value.offset) + theirs + this.text.slice(value.offset + value.length);
    else if (/^[[{]\s*[\]}]$/.test(this.sourceOf(value))) this.text = remove(this.text, property);
  }

  /** To be kept until the disconnect. Ask before `connected`. */
  skeletonFor({ header = {} }: HookSettings): Skeleton {
    const { root, hooks, original } = this;
    const parts = [
      ['hooks', hooks] as const,
      ...(hooks?.children ?? []).map(
        ({ children: [key, list] = [] }) => [`hooks.${String(key?.value)}`, list] as const,
      ),
    ];
    const empty = parts
      .filter(([, node]) => node?.children?.length === 0)
      .map(([place, node]) => [place, this.sourceOf(node)] as const);
    return {
      empty: Object.fromEntries(original !== undefined && !root.children?.length ? [['', original]] : empty),
      added: Object.keys(header).filter((key) => !propertyOf(root, key)),
      existed: original !== undefined,
    };
  }

  private sourceOf(node: Node | undefined): string {
    return node ? this.text.slice(node.offset, node.offset + node.length) : '';
  }

  private removeOurs(): void {
    for (let [entry] = this.ourEntries(); entry; [entry] = this.ourEntries()) {
      this.text = remove(this.text, entry.node);
      this.tidy(propertyOf(this.hooks, entry.event), `hooks.${entry.event}`);
    }
  }

  connected({ header = {}, events }: HookSettings): string | undefined {
    const present = this.ourEntries().map(({ event, node }) => JSON.stringify([event, getNodeValue(node)]));
    const wanted = Object.entries(events).map((entry) => JSON.stringify(entry));
    if (isDeepStrictEqual(present.sort(), wanted.sort())) return this.original;

    this.removeOurs();
    for (const [key, value] of Object.entries({ ...header, hooks: {} })) {
      if (!propertyOf(this.root, key)) this.text = append(this.text, this.root, value, key);
    }
    for (const [event, entry] of Object.entries(events)) {
      const { hooks = this.root } = this;
      const list = valueOf(hooks, event);
      if (list && list.type !== 'array') throw this.refusal(`: "hooks.${event}" must be a list`);
      this.text = list ? append(this.text, list, entry) : append(this.text, hooks, [entry], event);
    }
    return this.byteOrderMark + this.text;
  }

  /** Nothing when the file held only what we put there. */
  disconnected({ header = {} }: HookSettings): string | undefined {
    if (!this.isConnected) return this.original;
    this.removeOurs();
    this.tidy(propertyOf(this.root, 'hooks'), 'hooks');
    const { skeleton } = this;
    if (!skeleton)
      return this.text.replace(/\s/g, '') === JSON.stringify(header)
        ? undefined
        : this.byteOrderMark + this.text;
    // Hooks that the user has added since need the header.
    for (const key of this.hooks?.children?.some(({ children }) => children?.[1]?.children?.length)
      ? []
      : skeleton.added) {
      const property = propertyOf(this.root, key);
      if (property) this.text = remove(this.text, property);
    }
    if (this.root.children?.length) return this.byteOrderMark + this.text;
    return skeleton.existed ? (skeleton.empty[''] ?? this.byteOrderMark + this.text) : undefined;
  }
}
