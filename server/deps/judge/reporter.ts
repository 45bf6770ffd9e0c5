import { CONFIG_FILE } from '../../project/config';
import type { Finding } from '../../protocol/findings';
import type { Mention } from '../collect';
import { findingOf } from '../findings';
import { Positions } from '../../formats/positions';
import type { Project } from '../project/project';
import { isSettled, type Problem } from '../reference';
import type { RegistryClient } from '../registry/client';
import type { Rules } from '../rules';
import { log } from '../../platform/log';
import { isNewlyAdded, judgePackage, type PackageJudgement } from './judge';

/** Turns what one file names into findings. */
export class Reporter {
  constructor(
    private readonly project: Project,
    private readonly client: RegistryClient,
    private readonly rules: Rules,
    private readonly file: string,
  ) {}

  async judge({ reference, ecosystem, isSnippet }: Mention): Promise<PackageJudgement> {
    const { project, client, file } = this;
    if (reference.type === 'resolved') return { problems: [], notes: [reference.note] };
    if (this.rules.isAllowed(reference.name)) return { problems: [], notes: [`Allowed by ${CONFIG_FILE}.`] };
    if (reference.type === 'problem') return { problems: [reference], notes: [] };
    return judgePackage(reference, { ecosystem, project, client, file, isSnippet });
  }

  /** `shownAs` is the path that the findings carry. */
  async report(text: string, mentions: Mention[], shownAs: string): Promise<Finding[]> {
    let positions: Positions | undefined;
    const findingsOf = async (mention: Mention): Promise<Finding[]> => {
      const findings: Finding[] = [];
      const { problems, notes } = await this.judge(mention);
      log(
        'deps',
        () =>
          `${shownAs}: "${mention.reference.name}" is ${problems.map(({ kind }) => kind).join(', ') || 'fine'}. ${notes.join(' ')}`,
      );
      for (const found of problems) {
        const span = (positions ??= new Positions(text)).spanOf(found);
        const finding = findingOf(found, shownAs, span, mention.ecosystem.id);
        const isExample = finding.severity === 'error' && (await this.isOldExample(mention, found));
        const message = `${finding.message} The example predates this change, and may only be an illustration.`;
        findings.push(isExample ? { ...finding, severity: 'warning', message } : finding);
      }
      return findings;
    };
    const open = mentions.filter(({ reference }) => !isSettled(reference));
    return (await Promise.all(open.map(findingsOf))).flat();
  }

  /** Healthy documents show code with made-up or bygone names. An install command stays an error, since readers paste it. */
  private async isOldExample({ reference, isSnippet }: Mention, { name }: Problem): Promise<boolean> {
    if (!isSnippet || (reference.type === 'package' && reference.role === 'install')) return false;
    return !(await isNewlyAdded(name, this.project, this.file));
  }
}
