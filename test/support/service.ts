import { countingServer } from './servers';

/** A service that runs outside the replay, and a test of the percent project that needs it. */
export async function serviceAndItsTest() {
  const service = await countingServer({ host: '127.0.0.1', port: 0 }, '130');
  const source = `require('node:test')('caps the rate', async () => {
  const rate = await require('node:stream/consumers').json(require('node:net').connect(${service.port}, '127.0.0.1'));
  require('node:assert').equal(require('../src/percent.js').percent(rate), 100);
});\n`;
  return { service, files: { 'test/rate.test.js': source } };
}
