import type { Project } from '../../../../deps/project/project';
import { manifestsOver } from '../manifest/manifests';

interface HostProgram {
  name: string;
  modules: RegExp;
  /** Dependencies or files that show the host is in use. Without any, the names are its alone everywhere. */
  packages?: RegExp;
  files?: string[];
}

/** Programs that supply modules which no registry has, from each one's documentation. */
const HOSTS: HostProgram[] = [
  { name: 'VS Code', modules: /^vscode$/ },
  { name: 'k6', modules: /^k6(\/|$)/ },
  { name: 'Bun', modules: /^bun$/ },
  { name: 'Yarn', modules: /^pnpapi$/ },
  { name: 'Electron', modules: /^(electron\/(main|renderer|common|utility)|original-fs)$/ },
  { name: 'Atom', modules: /^atom$/ },
  { name: 'Meteor', modules: /^meteor\// },
  { name: 'Vite', modules: /^(vite\/(modulepreload|dynamic-import)-polyfill|@vite\/(client|env))$/ },
  { name: 'a CSS plugin', modules: /^(uno|windi)([-:]\w+)?\.css$/ },
  { name: 'an Adobe application', modules: /^(uxp|photoshop|indesign|premierepro)$/ },
  { name: 'SAPUI5', modules: /^sap\// },
  { name: 'NetSuite', modules: /^N(\/|$)/ },
  { name: 'Odoo', modules: /^@(odoo|web|mail|point_of_sale|website)\// },
  { name: 'Odoo', modules: /^@\w+\//, files: ['__manifest__.py'] },
  { name: 'Fastly', modules: /^fastly\// },
  { name: 'Cloudflare Workers', modules: /^__STATIC_CONTENT_MANIFEST$/ },
  { name: 'Salesforce', modules: /^(@salesforce|c|lightning|lwc)(\/|$)/, files: ['sfdx-project.json'] },
  { name: 'Wix', modules: /^(wix-|backend\/|public\/)/, files: ['wix.config.json'] },
  {
    name: 'Docusaurus',
    modules:
      /^@(docusaurus\/([A-Z]|use|router|constants|renderRoutes|isInternalUrl)|(theme(-original|-init)?|site|generated)\/)/,
    packages: /^@docusaurus\//,
  },
  {
    name: 'VitePress or VuePress',
    modules: /^@(theme|internal|temp|source)\//,
    packages: /^(@?v(ite|ue)press)/,
  },
  {
    name: 'Ember',
    modules:
      /^(@(ember|glimmer|ember-data|embroider)\/|(ember|rsvp|require|htmlbars-inline-precompile|dummy)(\/|$))/,
    packages: /^ember-(source|cli)$/,
  },
  { name: 'Ember', modules: /^@(ember|glimmer)\/(?!test-|optional-|string|render-|edition-|legacy-|jquery)/ },
  {
    name: 'Discourse',
    modules:
      /^(discourse(-common|-i18n)?|admin|select-kit|float-kit|truth-helpers|pretty-text|I18n|rsvp)(\/|$)/,
    files: ['plugin.rb', 'about.json'],
  },
  { name: 'Gatsby', modules: /^@reach\/router/, packages: /^gatsby$/ },
  {
    name: 'Next.js',
    modules: /^(server-only|client-only|next\/font\/.*|next\/root-params)$/,
    packages: /^next$/,
  },
  { name: 'Nuxt', modules: /^(nuxt\/schema|@nuxt\/schema)$/, packages: /^nuxt$/ },
  { name: 'Contentlayer', modules: /^contentlayer2?\/generated$/ },
  { name: 'Panda CSS', modules: /^styled-system\//, packages: /^@pandacss\// },
  { name: 'Wasp', modules: /^wasp\//, files: ['.wasproot'] },
  { name: 'a routing plugin', modules: /^(pages|layouts)-generated$/ },
  { name: 'Content Collections', modules: /^content-collections$/ },
  { name: 'Vue Router', modules: /^vue-router\/auto(-\w+)?$/ },
  { name: 'Sapper', modules: /^@sapper\//, packages: /^sapper$/ },
  { name: 'Umi', modules: /^umi(\/|$)/, packages: /^(umi|@umijs\/max)$/ },
  { name: 'Vue I18n', modules: /^@intlify\/[\w-]+\/messages$/ },
  { name: 'RedwoodJS', modules: /^(src|types)\//, files: ['redwood.toml'] },
];

function isInUse({ packages, files = [] }: HostProgram, project: Project, folder: string): boolean {
  if (!packages) return files.length === 0 || project.inAndAbove(folder, ...files).length > 0;
  return manifestsOver(project, folder).some(({ name = '', dependencies }) =>
    [name, ...dependencies.keys()].some((key) => packages.test(key)),
  );
}

/** The program that supplies this module, if one does. A code block shows no manifest, so there any host may. */
export function hostOf(
  request: string,
  project: Project,
  folder: string,
  isSnippet: boolean,
): string | undefined {
  return HOSTS.find(
    (host) => host.modules.test(request) && ((isSnippet && !host.files) || isInUse(host, project, folder)),
  )?.name;
}
