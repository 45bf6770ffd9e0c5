import type { Ecosystem } from '../../../deps/ecosystem';
import { lazyTable } from '../../../deps/table';

const FILES = /\.(java|gradle(\.kts)?|versions\.toml)$|(^|\/)pom\.xml$/;
/** Templates, and the inputs of tests, which may be wrong on purpose. */
const SAMPLES = /(^|\/)src\/(it|\w+\/(resources[\w-]*|projects|java-templates))\//;
const GRADLE_DEPENDENCY =
  /^\s*(\w*([iI]mplementation|[aA]pi|Only|Processor)|classpath)[\s(]+(\w+\()?(["'][\w.-]+:[\w.-]+|group\s*[:=])/m;

const popular = lazyTable('maven-popular.json', ({ names }: { names: string[] }) => names);

function fence(language: string, text: string): string | undefined {
  if (/^(xml|maven|pom|)$/.test(language) && text.includes('<artifactId>')) return 'pom.xml';
  if (/^(gradle|groovy|kotlin|kts?|java|)$/.test(language) && GRADLE_DEPENDENCY.test(text))
    return 'snippet.gradle';
  if (/^(toml|)$/.test(language) && /^\[libraries\]/m.test(text)) return 'snippet.versions.toml';
  const isJava = language === 'java' || (language === '' && /^import (static )?\w+(\.[\w*]+)+;/m.test(text));
  return isJava ? 'Snippet.java' : undefined;
}

export const java: Ecosystem = {
  id: 'maven',
  title: 'the Maven repository',
  reads: (file) => FILES.test(file) && !SAMPLES.test(file),
  fence,
  watches: [
    '**/{pom.xml,gradle.properties,.java-version,.sdkmanrc}',
    '**/*.{gradle,gradle.kts,versions.toml}',
    '**/.mvn/*',
  ],
  popular: () => Promise.resolve(popular()),
  load: () => import('./resolver'),
  deep: [{ files: /\.java$/, starts: 'compiler', load: () => import('./compiler') }],
};
