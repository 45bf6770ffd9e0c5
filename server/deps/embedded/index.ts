import type { Excerpt } from './excerpt';
import { dockerfileScripts, makefileScripts, shellScript, toxCommands, windowsScripts } from './scripts';

/** A kind of file that holds commands or code of any ecosystem. */
export interface Container {
  files: RegExp;
  /** The languages of code blocks that hold such a file. */
  languages?: RegExp;
  /** Its code is for reading, and may be an excerpt with placeholders. */
  isDocument?: boolean;
  excerpts(text: string): Excerpt[] | Promise<Excerpt[]>;
}

/** Scripts that run on this machine's tools. A pipeline or a Dockerfile brings its own. */
export const LOCAL_SCRIPTS =
  /\.(sh|bash|zsh|ps1|bat|cmd|mk)$|(^|\/)(package\.json|tox\.ini|(GNU)?[Mm]akefile|(\.husky|bin|tools|scripts?)\/[\w-]+)$/;

export const CONTAINERS: Container[] = [
  {
    // A change log names packages and APIs that no longer exist.
    files:
      /(^|\/)(?!(change(log|s)|history|news|release[-_]?notes)\b)[^/]*\.(md|mdx|mdc|markdown)$|(^|\/)\.(cursor|windsurf|cline)rules$/i,
    languages: /^(md|markdown)$/,
    isDocument: true,
    excerpts: async (text) => (await import('./markdown')).markdownExcerpts(text),
  },
  { files: /\.(sh|bash|zsh)$|(^|\/)\.husky\/[\w-]+$/, excerpts: shellScript },
  { files: /\.(ps1|bat|cmd)$/i, excerpts: windowsScripts },
  {
    files: /(^|\/)(bin|tools|hack|scripts?|\.?ci)\/(?!\w*[Ff]ile$)[\w-]+$/,
    excerpts: (text) => (/^#!.*\b(ba|z|da)?sh\b/.test(text) ? shellScript(text) : []),
  },
  {
    files: /(^|[/.])(docker|container)file(\.(?!dockerignore$|[cm]?[jt]s$|py$|go$|rs$|java$)[\w.-]+)?$/i,
    languages: /^(docker|dockerfile|containerfile)$/,
    excerpts: dockerfileScripts,
  },
  { files: /(^|\/)(gnu)?makefile$|\.mk$/i, languages: /^(make|makefile)$/, excerpts: makefileScripts },
  { files: /(^|\/)tox\.ini$/, excerpts: toxCommands },
  {
    files:
      /(^|\/)(\.(github|gitea|forgejo)\/workflows\/[^/]+|action|\.gitlab-ci|\.travis|\.circleci\/config|(azure|bitbucket)-pipelines)\.ya?ml$/,
    languages: /^ya?ml$/,
    excerpts: async (text) => (await import('./workflow')).workflowScripts(text),
  },
];
