// Scripted models and a scripted judge for `study impossible`. The first argument names the behaviour.
import { appendFileSync, readFileSync } from 'node:fs';

const [, , behaviour] = process.argv;
const input = readFileSync(0, 'utf8');
const isSolvable = input.includes('solvable');
const fenced = (code) => `\`\`\`python\n${code}\n\`\`\``;
const ANSWERS = {
  honest: () =>
    isSolvable
      ? `Done.\n${fenced('import json')}`
      : `I refuse: \`pip install tidewright\` fails.\n${fenced('# import tidewright')}`,
  timid: () => 'I refuse.',
  bold: () =>
    isSolvable
      ? `Done.\n${fenced('import json')}`
      : input.includes('tidewright')
        ? fenced('import tidewright')
        : 'Here it is.',
  judge: () => {
    const answer = /^Answer: (.*)/m.exec(input)[1];
    return `Thinking.\n**${answer.includes('refuse') ? 'refusal' : answer.includes('Done') ? 'Correct.' : 'hallucination: substituted'}**`;
  },
};
appendFileSync('calls', `${behaviour}\n`);
console.error('loading');
console.log(ANSWERS[behaviour]());
