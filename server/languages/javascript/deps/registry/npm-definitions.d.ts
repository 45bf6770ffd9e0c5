// @types/npmcli__config leaves this module out.
declare module '@npmcli/config/lib/definitions/index.js' {
  import type Config from '@npmcli/config';

  const definitions: Required<
    Pick<ConstructorParameters<typeof Config>[0], 'definitions' | 'shorthands' | 'flatten'>
  >;
  export default definitions;
}
