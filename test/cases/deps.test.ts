// Each archive in deps/ is a project, with these headers:
//   registry: ECOSYSTEM NAME...    what the stand-in registry knows (see startRegistry)
//   error: FILE:LINE NAME          must be an error, and no other line may be
//   warning: FILE:LINE NAME        likewise for warnings, once a case has such a line; `warning: none` allows none
//   finding: KIND FILE:LINE        must be reported; `never:` must not be. The place may also be FILE or *
//   says: TEXT                     must be in some message
//   secret: TEXT                   must be in no request's path
//   env: NAME=VALUE, trusted: no, offline: yes, committed: DATE, needs: SHELL LINE
// Files under committed/ are committed first, files under ~/ go to the home folder, and {{registry}}, {{root}},
// {{home}} and {{host}} (the registry's address without its scheme) are filled in. No compiler is started: see
// test/full/deps-checkers.test.ts for those.
import path from 'node:path';
import { expect, test } from 'vitest';
import type { Finding } from '../../server/protocol/findings';
import { archivesIn, type Archive } from '../support/archive';
import { depsProject } from '../support/deps-project';
import { needs } from '../support/toolchain';

const placeOf = ({ file, line }: Finding) => `${file}:${line}`;
const spelling = (text: string) => text.toLowerCase().replaceAll('_', '-');

function faultsOfSeverity(archive: Archive, findings: Finding[], severity: 'error' | 'warning') {
  const wanted = archive.values(severity).flatMap((line) => {
    const [, place, name] = /^(.+?:\d+) (.+)$/.exec(line) ?? [];
    return place ? [{ place, name }] : [];
  });
  const reported = findings.filter((finding) => finding.severity === severity);
  const isReported = ({ place, name }: (typeof wanted)[0]) =>
    reported.some(
      (one) => placeOf(one) === place && spelling(`${one.name} ${one.message}`).includes(spelling(name)),
    );
  return [
    ...wanted
      .filter((one) => !isReported(one))
      .map(({ place, name }) => `missed ${severity} ${place} ${name}`),
    ...reported
      .filter((one) => !wanted.some(({ place }) => place === placeOf(one)))
      .map((one) => `false ${severity} ${placeOf(one)} ${one.message}`),
  ];
}

function faultsOf(archive: Archive, findings: Finding[], asked: string[]) {
  const isFound = (line: string) => {
    const [kind, place] = line.split(' ');
    return findings.some((one) => one.kind === kind && ['*', one.file, placeOf(one)].includes(place));
  };
  const broken = (header: string, holds: (value: string) => boolean) =>
    archive.values(header).flatMap((value) => (holds(value) ? [] : [`${header}: ${value}`]));
  return [
    ...faultsOfSeverity(archive, findings, 'error'),
    ...(archive.value('warning') ? faultsOfSeverity(archive, findings, 'warning') : []),
    ...broken('finding', isFound),
    ...broken('never', (line) => !isFound(line)),
    ...broken('says', (text) => findings.some(({ message }) => message.includes(text))),
    ...broken('secret', (text) => !asked.some((route) => route.includes(text))),
  ];
}

for (const archive of archivesIn(path.join(import.meta.dirname, 'deps'))) {
  test(`${archive.name}: ${archive.value('why')}`, async (context) => {
    for (const probe of archive.values('needs')) needs(context, probe);
    const committed = archive.filesUnder('committed/');
    const project = await depsProject(committed, archive.values('registry'));
    project.env.GIT_COMMITTER_DATE = archive.value('committed');
    if (Object.keys(committed).length > 0) project.commit();
    project.write(
      Object.fromEntries(
        Object.entries(archive.filesUnder('')).filter(([name]) => !name.startsWith('committed/')),
      ),
    );
    for (const [name, ...value] of archive.values('env').map((line) => line.split('='))) {
      project.env[name] = project.fill(value.join('='));
    }

    const options = {
      trusted: archive.value('trusted') !== 'no',
      offline: archive.value('offline') === 'yes',
    };
    const findings = await project.checker(options).checkFiles(['.'], { skipsCompilers: true });

    const asked = project.registry.requests.map((request) => request.path);
    expect(faultsOf(archive, findings, asked)).toEqual([]);
  });
}
